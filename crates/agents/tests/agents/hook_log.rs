use forge_agents::Client;
use forge_agents::hook::{HookLog, Moment};
use forge_store::{Home, Project};
use jiff::Timestamp;

use crate::event;

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

#[test]
fn parallel_notes_leave_whole_entries_without_secrets() {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::create(folder.path(), &Home::default()).unwrap();
    let (log, prompt) = (HookLog::of(&project), event("codex/prompt.json"));
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let (log, prompt) = (&log, &prompt);
            scope.spawn(move || (0..50).for_each(|_| log.failed(Some(prompt), at(1), "\"".repeat(writer * 200 + 1))));
        }
    });
    log.ran(&prompt, at(2));
    log.failed(None, at(3), "cannot reach https://me:hunter2secret@example.org");

    let [unknown, codex] = &log.read()[..] else { panic!() };
    assert_eq!((codex.client, codex.moment, codex.last_run), (Some(Client::Codex), Moment::Prompt, Some(at(2))));
    assert_eq!(codex.last_failure.as_ref().unwrap().time, at(1));
    assert!(!unknown.last_failure.as_ref().unwrap().reason.contains("hunter2"));
}

#[cfg(unix)]
#[test]
fn a_link_in_the_log_is_not_followed() {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::create(folder.path(), &Home::default()).unwrap();
    let (hooks, other) = (project.local_directory().join("hooks"), folder.path().join("other"));
    std::fs::create_dir_all(&hooks).unwrap();
    std::fs::write(&other, "mine").unwrap();
    std::os::unix::fs::symlink(&other, hooks.join("codex.prompt.ran")).unwrap();
    HookLog::of(&project).ran(&event("codex/prompt.json"), at(1));
    assert_eq!(std::fs::read_to_string(other).unwrap(), "mine");
}
