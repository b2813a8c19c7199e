//! The project's files and its journal.

use forge_base::Problem;
use forge_base::text::count;
use forge_store::Registry;

use super::{Subject, Verdict};
use crate::{Memory, records};

pub(super) fn files(subject: &Subject<'_>) -> Vec<Verdict> {
    const CHECK: &str = "project";
    let home = &subject.context.home;
    let read = subject.store.clone().and_then(|store| Ok((Memory::read(&store, home)?, store.check_journal().err())));
    let (memory, journal_error) = match read {
        Ok(read) => read,
        Err(problem) => return vec![Verdict::failure(CHECK, problem)],
    };
    let project = &memory.project;
    let failures: Vec<Problem> = memory.snapshot.faults(|_| true).chain(memory.config.problems.clone()).collect();
    let journal_error = journal_error.map(Problem::from);
    let is_news = |problem: &&Problem| !failures.contains(problem) && journal_error.as_ref() != Some(problem);

    let mut verdicts: Vec<Verdict> = failures.iter().map(|problem| Verdict::failure(CHECK, problem.clone())).collect();
    if failures.is_empty() {
        verdicts.push(Verdict::ok(CHECK, format!("`{}`", project.root().display())));
    }
    verdicts.extend(memory.warnings.iter().filter(is_news).map(|problem| Verdict::warning(CHECK, problem.clone())));
    verdicts.extend(memory.config.unknown_keys().map(|problem| Verdict::warning(CHECK, problem)));
    let clashes = records::unseen_clashes(&memory.model);
    verdicts.extend(clashes.map(|problem| Verdict::warning(CHECK, problem)));
    if let Err(error) = Registry::read(home) {
        verdicts.push(Verdict::failure(CHECK, error.into()));
    } else if !project.allows_hooks(home) {
        let problem = Problem::new("you have not set up Forge here, so hooks do nothing");
        verdicts.push(Verdict::warning(CHECK, problem.with_hint("run `forge setup`")));
    }
    verdicts
}

pub(super) fn journal(subject: &Subject<'_>) -> Vec<Verdict> {
    const CHECK: &str = "journal";
    let Ok(store) = &subject.store else { return Vec::new() };
    let mut verdicts = vec![match store.check_journal() {
        Ok(None) => Verdict::ok(CHECK, "sound and empty"),
        Ok(Some(newest)) => {
            let operations = count(newest.number as usize, "operation");
            Verdict::ok(CHECK, format!("sound, with {operations}; the last at {}", (subject.show_time)(newest.time)))
        }
        Err(error) => Verdict::failure(CHECK, error.into()),
    }];
    let waiting = store.spooled().len();
    if waiting > 0 {
        let problem = Problem::new(format!("not yet in the journal: {} from hooks", count(waiting, "message")))
            .with_hint("each call tries again; see that the disk has space, and that no other Forge hangs");
        verdicts.push(Verdict::warning(CHECK, problem));
    }
    verdicts
}
