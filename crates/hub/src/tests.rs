//! The store's edge cases. The tools, commands and hooks are tested through the binary.

use std::time::Duration;

use forge_store::{Home, Project};
use serde_json::{Value, json};

use crate::*;

const HTTP: Origin = Origin { via: Via::Http, project: None };

struct Fixture {
    directory: tempfile::TempDir,
    home: Home,
    hub: Hub,
}

impl Fixture {
    /// With the workspaces `api` and `web`.
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let home = Home::new(Some(directory.path().to_owned()), None);
        let fixture = Self { hub: Hub::open(&home).unwrap(), home, directory };
        fixture
            .write(|store| ["api", "web"].into_iter().try_for_each(|name| store.register(name, &Profile::default())));
        fixture
    }

    #[track_caller]
    fn write<T>(&self, work: impl FnOnce(&Transaction<'_>) -> Result<T>) -> T {
        self.hub.transact(Access::Write, work).unwrap()
    }

    fn post(&self, content: &str) {
        self.write(|store| store.post("api", &note(content)));
    }

    fn ask(&self, question: &str, deadline: Option<Duration>) -> String {
        self.write(|store| store.ask(&NewTask { deadline, ..task(question, "web") })).id
    }

    fn notes(&self, filter: NoteFilter<'_>) -> (Vec<String>, usize) {
        let page = self.write(|store| store.notes(&store.workspace("api")?, &filter));
        (page.items.into_iter().map(|note| note.content).collect(), page.left_out)
    }

    fn inbox(&self, name: &str) -> Vec<String> {
        self.write(|store| store.inbox(name, false)).items.iter().map(|item| texts::message(item, 100)).collect()
    }

    /// A project that has joined as `api`.
    fn project(&self) -> Project {
        let root = self.directory.path().join("api");
        std::fs::create_dir(&root).unwrap();
        let project = Project::create(&root, &self.home).unwrap();
        self.write(|store| store.join(&self.home, &project, "".as_ref(), "api", None, None));
        project
    }

    fn import(&self, file: &Value) -> Imported {
        let path = self.directory.path().join("store.json");
        std::fs::write(&path, file.to_string()).unwrap();
        self.write(|store| store.import(&OldStore::read(&path)?))
    }
}

fn note(content: &str) -> NewNote<'_> {
    NewNote { content, tag: Some("info"), from: "web", origin: &HTTP }
}

fn task(question: &str, from: &str) -> NewTask {
    NewTask { target: "api".into(), question: question.into(), from: from.into(), origin: HTTP, deadline: None }
}

fn refusal<T>(result: Result<T>) -> String {
    result.err().unwrap().to_string()
}

fn limit(limit: i64) -> NoteFilter<'static> {
    NoteFilter { limit, ..NoteFilter::default() }
}

#[test]
fn a_negative_limit_drops_the_oldest_and_cleared_notes_stay_as_history() {
    let fixture = Fixture::new();
    ["a", "b", "c"].into_iter().for_each(|content| fixture.post(content));
    assert_eq!(fixture.notes(limit(-1)).0, ["c", "b"]);
    assert!(fixture.notes(limit(i64::MIN)).0.is_empty());
    fixture.write(|store| store.clear_notes("api"));
    fixture.post("d");
    assert_eq!((fixture.notes(limit(9)).0, fixture.inbox("api").len()), (vec!["d".to_owned()], 1));
    assert_eq!(fixture.notes(NoteFilter { with_cleared: true, ..limit(9) }).0, ["d", "c", "b", "a"]);
}

#[test]
fn paging_reaches_every_note_and_counts_what_it_leaves_out() {
    let fixture = Fixture::new();
    let contents = ["a".repeat(15_000), "b".repeat(15_000), "c".repeat(100_000), "d".repeat(15_000)];
    contents.iter().for_each(|content| fixture.post(content));
    let sizes =
        [0, 1, 2].map(|offset| fixture.notes(NoteFilter { offset, ..limit(20) })).map(|page| (page.0.len(), page.1));
    assert_eq!(sizes, [(1, 3), (1, 2), (2, 0)]);
}

#[test]
fn a_task_past_its_deadline_expires_even_in_a_read() {
    let fixture = Fixture::new();
    let (due, open) = (fixture.ask("Now?", Some(Duration::ZERO)), fixture.ask("Later?", Some(MAX_DEADLINE)));
    let statuses =
        fixture.hub.transact(Access::Read, |store| Ok([store.task(&due)?.status, store.task(&open)?.status]));
    assert_eq!(statuses.unwrap(), [Status::Expired, Status::Pending]);
    assert_eq!(fixture.inbox("web"), [format!("> Question {due} \"Now?\" to \"api\" expired")]);
    assert_eq!(fixture.inbox("api").len(), 1);
}

#[test]
fn a_cancellation_reaches_only_a_target_that_saw_the_question() {
    let fixture = Fixture::new();
    let seen = fixture.ask("Seen?", None);
    fixture.inbox("api");
    for id in [&seen, &fixture.ask("Unseen?", None)] {
        fixture.write(|store| store.close(id, &Closing::new(Status::Cancelled, "", &HTTP)));
    }
    let told = format!("> Question {seen} \"Seen?\" was cancelled by an HTTP client (signed \"web\", unverified)");
    assert_eq!((fixture.inbox("api"), fixture.inbox("web")), (vec![told], vec![]));
}

#[test]
fn a_workspace_that_leaves_closes_its_tasks_and_comes_back_with_its_notes() {
    let fixture = Fixture::new();
    fixture.post("Kept");
    let id = fixture.ask("Open?", None);
    assert_eq!(fixture.write(|store| store.leave(&fixture.home, "api", &HTTP)), 1);
    assert_eq!(fixture.write(|store| store.task(&id)).status, Status::Declined);
    assert_eq!(fixture.write(|store| store.broadcast(&note("To all"), &[])), ["web"]);
    fixture.write(|store| store.register("api", &Profile::default()));
    assert_eq!(fixture.notes(limit(9)).0, ["Kept"]);
}

#[test]
fn a_later_import_adds_only_what_is_new() {
    let (fixture, time) = (Fixture::new(), "2026-01-02T03:04:05.000Z");
    let note = json!({"content": "Twice", "tag": "", "from": "x", "timestamp": time});
    let task = json!({"id": "1", "question": "Why?", "from": "x", "status": "pending", "created_at": time});
    let api =
        json!({"description": "Old", "notes": [note], "tasks": [task], "registered_at": time, "updated_at": time});
    let mut file = json!({"workspaces": {"api": api}});
    assert_eq!(fixture.import(&file), Imported { workspaces: 0, notes: 1, tasks: 1 });
    assert_eq!(fixture.import(&file), Imported::default());
    file["workspaces"]["api"]["notes"] = json!([note, note]);
    file["workspaces"]["api"]["tasks"][0]["status"] = "completed".into();
    assert_eq!(fixture.import(&file), Imported { workspaces: 0, notes: 1, tasks: 1 });
    assert_eq!((fixture.notes(limit(9)).0.len(), fixture.inbox("api").len()), (2, 0));
}

#[test]
fn a_call_that_fails_or_panics_is_undone_and_the_rest_of_its_batch_is_kept() {
    let fixture = Fixture::new();
    let queue = Queue::new(fixture.home.clone());
    let submit = |content| {
        queue.run(Access::Write, move |store| {
            store.post("api", &note(content))?;
            assert_ne!(content, "panics");
            if content == "fails" { Err(Error::Busy) } else { Ok(()) }
        })
    };
    // While this holds the lock, the calls pile up.
    let calls = fixture.write(|_| Ok(["first", "fails", "panics", "last"].map(submit)));
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    assert_eq!(calls.map(|call| runtime.block_on(call).is_ok()), [true, false, false, true]);
    assert_eq!(fixture.notes(limit(9)).0, ["last", "first"]);
}

#[test]
fn delivery_keeps_to_any_budget_and_a_cut_message_stays_unread() {
    let fixture = Fixture::new();
    fixture.project();
    fixture.post(&"<\u{1b}".repeat(2_000));
    (0..30).for_each(|number| fixture.post(&format!("short {number}.")));
    let mut delivered = String::new();
    for budget in [0, 100, 300, 600].into_iter().chain([1_000; 8]) {
        let block =
            deliver(&fixture.home, "api", budget, &|_| false).unwrap().map(|(text, _)| text).unwrap_or_default();
        assert!(block.len() <= budget && block.matches('<').count() <= 2 && !block.contains('\u{1b}'), "{block}");
        delivered += &block;
    }
    assert!((0..30).all(|number| delivered.matches(&format!("short {number}.")).count() == 1));
    assert_eq!((delivered.matches('…').count(), fixture.inbox("api").len()), (1, 1));
}

#[test]
fn secrets_are_redacted_before_they_are_stored() {
    let (fixture, secret) = (Fixture::new(), "Zq8vN2xK7pLw4Rt9");
    let url = format!("postgres://app:{secret}@db.test/app");
    fixture.post(&url);
    let id = fixture.ask(&url, None);
    fixture.write(|store| store.close(&id, &Closing::new(Status::Completed, &url, &HTTP)));
    let metadata = [("password".to_owned(), secret.to_owned())].into();
    fixture.write(|store| store.register("api", &Profile { description: url, metadata, ..Profile::default() }));
    let stored =
        fixture.write(|store| Ok(json!([store.task(&id)?, store.workspace("api")?, store.inbox("api", true)?])));
    assert_eq!((stored.to_string().matches("[REDACTED]").count(), stored.to_string().contains(secret)), (5, false));
}

#[test]
fn no_label_or_import_puts_a_secret_into_the_files() {
    let (fixture, secret) = (Fixture::new(), "Zq8vN2xK7pLw4Rt9");
    let (text, time) = (&format!("DB_PASS={secret}"), "2031-05-01T09:00:00.000Z");
    fixture.write(|store| store.broadcast(&NewNote { content: text, tag: Some(text), from: text, origin: &HTTP }, &[]));
    fixture.write(|store| store.ask(&task(text, text)));
    let metadata = [(text.clone(), text.clone())].into();
    let profile = Profile { description: text.clone(), tech_stack: vec![text.clone()], metadata };
    fixture.write(|store| store.register("api", &profile));
    let refused = fixture.hub.transact(Access::Write, |store| store.register(text, &profile));
    assert_eq!(refusal(refused), "a workspace's name must not hold a secret");

    let workspace = json!({
        "description": text, "tech_stack": [text], "registered_at": time, "updated_at": time,
        "notes": [{"content": text, "tag": text, "from": text, "timestamp": time}],
        "tasks": [{"id": text, "question": text, "from": text, "status": "failed", "response": text, "created_at": time}],
    });
    let old = serde_json::from_value(json!({"workspaces": {text: workspace, format!("{text}b"): workspace}})).unwrap();
    assert_eq!(fixture.write(|store| store.import(&old)), Imported { workspaces: 2, notes: 2, tasks: 1 });
    assert_eq!(fixture.write(|store| store.import(&old)), Imported::default());

    assert_eq!(fixture.notes(NoteFilter { from: Some(text), limit: 9, ..NoteFilter::default() }).0.len(), 1);
    for file in std::fs::read_dir(fixture.directory.path().join(".forge")).unwrap() {
        assert!(!String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains(secret));
    }
}

#[test]
fn a_secret_that_is_already_stored_is_not_passed_on() {
    let fixture = Fixture::new();
    fixture.post("hello");
    fixture.write(|store| store.execute("UPDATE notes SET content = 'DB_PASS=hunter22'", &[]));
    assert_eq!(fixture.notes(NoteFilter { limit: 1, ..NoteFilter::default() }).0, ["DB_PASS=[REDACTED]"]);
}

#[test]
fn a_newer_store_or_list_of_members_is_refused() {
    let fixture = Fixture::new();
    fixture.write(|store| store.execute("PRAGMA user_version = 2", &[]));
    assert!(refusal(Hub::open(&fixture.home)).contains("has format 2"));
    std::fs::write(fixture.directory.path().join(".forge/hub-members.json"), r#"{"version": 2}"#).unwrap();
    assert!(refusal(Members::read(&fixture.home)).contains("has format 2"));
}

#[cfg(unix)]
#[test]
fn the_store_may_be_a_link() {
    let Fixture { directory, home, hub } = Fixture::new();
    drop(hub);
    let path = directory.path().join(".forge/hub.db");
    std::fs::rename(&path, directory.path().join("moved.db")).unwrap();
    std::os::unix::fs::symlink("../moved.db", path).unwrap();
    assert!(Hub::open(&home).unwrap().transact(Access::Read, |store| store.workspace("api")).is_ok());
}
