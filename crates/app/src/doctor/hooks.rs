//! When each hook last ran or failed.

use forge_agents::Client;
use forge_agents::hook::{Activity, HookLog};
use forge_agents::setup::Part;
use forge_base::Problem;
use forge_memory::gzoo;
use jiff::Timestamp;

use super::{Diagnosis, Subject};

const CHECK: &str = "hooks";

pub(super) fn check(subject: &Subject<'_>) -> Vec<Diagnosis> {
    let Ok(store) = &subject.store else { return Vec::new() };
    let activities = HookLog::of(store.project()).read();
    let mut diagnoses: Vec<Diagnosis> =
        activities.iter().filter_map(|activity| judge(activity, &activities, subject.show_time)).collect();
    if let Some(name) = HookLog::of(store.project()).unknown_event() {
        let problem = Problem::new(format!(
            "a client sent the event `{name}`, which Forge does not know, and got an empty answer"
        ));
        diagnoses
            .push(Diagnosis::warning(CHECK, problem.with_hint("take that hook out of its settings, or upgrade Forge")));
    }
    // That plugin acts wherever it finds this file.
    let findings = || Client::ALL.into_iter().flat_map(|client| subject.site.inspect(client));
    let has_hooks = || findings().any(|finding| finding.part == Part::Hooks && finding.is_there());
    if activities.is_empty() && store.project().file(gzoo::STATE).is_file() && !has_hooks() {
        let problem = Problem::new("GZOO Forge's plugin passes no prompts to Forge, and no hook of Forge's has run");
        diagnoses.push(Diagnosis::warning(CHECK, problem.with_hint("run `forge setup`, and remove that plugin")));
    }
    diagnoses
}

fn judge(activity: &Activity, all: &[Activity], show_time: fn(Timestamp) -> String) -> Option<Diagnosis> {
    let hook = activity.client.map_or("a hook".to_owned(), |client| format!("{client}: {}", activity.moment.name()));
    let Some(failure) = &activity.last_failure else {
        return Some(Diagnosis::ok(CHECK, format!("{hook} last ran at {}", show_time(activity.last_run?))));
    };
    let failed = format!("failed at {}: {}", show_time(failure.time), failure.reason);
    // Input that named no client has no later run of its own, so any hook's counts.
    let last_run =
        if activity.client.is_some() { activity.last_run } else { all.iter().filter_map(|it| it.last_run).max() };
    Some(match last_run.filter(|run| *run > failure.time) {
        Some(run) => Diagnosis::ok(CHECK, format!("{hook} last ran at {}; earlier it {failed}", show_time(run))),
        None => Diagnosis::failure(
            CHECK,
            Problem::new(format!("{hook} {failed}"))
                .with_hint("remove that cause; the hook's next good run clears this"),
        ),
    })
}
