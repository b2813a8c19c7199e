//! A writer is stopped dead between each pair of steps, in a process of its own.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use forge_store::merge::Rules;
use forge_store::{Kind, Options, State, Step};
use tempfile::{TempDir, tempdir};

use crate::{add_to_both, items, open, open_with};

/// Each step, and whether a write that got that far is completed by the next process.
const STEPS: [(Step, bool); 7] = [
    (Step::Settled, false),
    (Step::Drafted, false),
    (Step::Staged, false),
    (Step::Journaled, true),
    (Step::Replaced(1), true),
    (Step::Replaced(2), true),
    (Step::Applied, true),
];
const STOPPED: i32 = 77;

/// Runs this test binary again as the writer. `exit` runs no destructor, so it leaves what a kill would.
fn crash(root: &Path, step: Step) {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "crashes::a_stopped_write_is_whole_or_absent"])
        .env("WRITER_ROOT", root)
        .env("WRITER_STOPS_AT", format!("{step:?}"))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(STOPPED), "the writer never reached {step:?}");
}

fn project() -> TempDir {
    let root = tempdir().unwrap();
    assert!(
        Command::new("git").args(["init", "-q"]).arg(root.path()).env("HOME", root.path()).status().unwrap().success()
    );
    root
}

fn assert_recovers(root: &Path, step: Step, completed: bool) {
    let store = open(root);
    let expected = if completed { vec!["old", "new"] } else { vec!["old"] };
    assert_eq!(
        (items(&store, "a.json"), items(&store, "b.json")),
        (to_owned(&expected), to_owned(&expected)),
        "after {step:?}"
    );
    assert_eq!(fs::read_to_string(root.join(".forge/b.json")).unwrap().contains("new"), completed);
    assert_eq!(store.read().unwrap().warnings(), []);

    add_to_both(&store, "next");
    let names =
        fs::read_dir(root.join(".forge/local")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(names.filter(|name| name.ends_with(".tmp") || name == "pending.json").count(), 0, "after {step:?}");
}

fn to_owned(items: &[&str]) -> Vec<String> {
    items.iter().map(|item| item.to_string()).collect()
}

#[test]
fn a_stopped_write_is_whole_or_absent() {
    if let (Some(root), Ok(stop)) = (std::env::var_os("WRITER_ROOT"), std::env::var("WRITER_STOPS_AT")) {
        let on_step = Arc::new(move |step: Step| {
            if format!("{step:?}") == stop {
                std::process::exit(STOPPED);
            }
        });
        add_to_both(&open_with(Path::new(&root), Options { on_step, ..Options::default() }), "new");
        return;
    }
    for (step, completed) in STEPS {
        let root = project();
        add_to_both(&open(root.path()), "old");
        crash(root.path(), step);
        assert_recovers(root.path(), step, completed);

        let log = open(root.path()).log(None, 10).unwrap();
        assert_eq!(log.len(), 2 + usize::from(completed));
        assert!(
            log.iter().all(|operation| (operation.kind, operation.state) == (Kind::Write, State::Applied)),
            "{log:?}"
        );
    }
}

#[test]
fn a_stopped_write_is_whole_or_absent_without_a_journal_too() {
    for (step, completed) in STEPS {
        let root = project();
        fs::write(root.path().join(".git/forge"), "in the way").unwrap();
        assert_eq!(add_to_both(&open(root.path()), "old"), None);
        crash(root.path(), step);
        assert_recovers(root.path(), step, completed);
    }
}

#[test]
fn a_file_edited_after_a_crash_is_left_alone_and_the_write_is_offered() {
    let root = project();
    let store = open(root.path());
    add_to_both(&store, "old");
    crash(root.path(), Step::Journaled);
    fs::write(root.path().join(".forge/b.json"), r#"{"items": ["old", "by hand"]}"#).unwrap();

    assert_eq!(items(&store, "b.json"), ["old", "by hand"]);
    assert_eq!(store.operation(2).unwrap().state, State::Interrupted);
    let warnings: Vec<String> = store.read().unwrap().warnings().iter().map(ToString::to_string).collect();
    assert_eq!(
        warnings,
        ["a write was interrupted, and 1 record did not reach `.forge/b.json`; `forge restore 2` brings it back"]
    );

    store.restore(2, &Rules::default()).unwrap();
    assert_eq!(
        (items(&store, "a.json"), items(&store, "b.json")),
        (to_owned(&["old", "new"]), to_owned(&["old", "new", "by hand"]))
    );
    assert_eq!(store.read().unwrap().warnings(), []);
}

#[test]
fn an_edit_made_in_mid_write_is_kept_and_the_write_starts_over() {
    for step in [Step::Settled, Step::Drafted, Step::Staged, Step::Journaled] {
        let root = project();
        add_to_both(&open(root.path()), "old");
        let (file, edited) = (root.path().join(".forge/b.json"), AtomicBool::new(false));
        let on_step = Arc::new(move |reached: Step| {
            if reached == step && !edited.swap(true, Ordering::Relaxed) {
                fs::write(&file, r#"{"items": ["old", "by hand"]}"#).unwrap();
            }
        });
        let store = open_with(root.path(), Options { on_step, ..Options::default() });
        add_to_both(&store, "new");
        assert_eq!(
            (items(&store, "a.json"), items(&store, "b.json")),
            (to_owned(&["old", "new"]), to_owned(&["old", "by hand", "new"]))
        );
        assert_eq!(store.read().unwrap().warnings(), []);
    }
}
