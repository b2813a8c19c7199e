//! The actions that follow from the records. Nothing here makes a request.

use forge_base::budget::line;
use forge_base::{Problem, secrets, slug};
use forge_memory::decisions::{Key, Kind, Model, Record, SPEC_PATH, Severity, Spec, State};
use forge_store::{Project, Store};

use super::action::{Action, Status, Task, marker};
use super::ledger::{self, Attempt, Stage};
use super::markdown::{code, inline, plain, title};
use super::remote::{Remote, Repo};
use super::settings::Settings;

const DECISIONS_FOR_A_REPOSITORY: usize = 3;
const TITLE_CHARACTERS: usize = 100;
// Together these keep a body under GitHub's 65,536 characters, however much has to be escaped.
const TEXT_BYTES: usize = 1000;
const ITEM_BYTES: usize = 300;
const MOST_ITEMS: usize = 20;

/// What the proposals are made from.
pub struct Inputs<'a> {
    pub store: &'a Store,
    pub settings: &'a Settings,
    pub model: &'a Model,
    pub spec: Option<&'a Spec>,
    /// The project's name.
    pub name: &'a str,
    /// Stands in for the Git remote.
    pub repo: Option<&'a Repo>,
}

/// The actions that are open, then the completed ones.
pub fn propose(inputs: &Inputs<'_>) -> Result<Vec<Action>, Problem> {
    let model = inputs.model;
    let entries = ledger::read(inputs.store)?;
    let found = Remote::of(inputs.store.project(), inputs.settings)?;
    let mut actions: Vec<Action> = repository(inputs).filter(|_| found == Remote::Absent).into_iter().collect();
    actions.extend(model.live(Kind::Tension).into_iter().filter_map(|record| tension(model, record)));
    actions.extend(model.live(Kind::Exploration).into_iter().filter_map(|record| exploration(model, record)));
    actions.extend(inputs.spec.map(|spec| specification(inputs.store.project(), spec)));

    let made = entries.iter().find_map(created_repo).filter(|_| found == Remote::Absent);
    let remote = inputs.repo.cloned().or(made).map_or(found, Remote::Named);
    for action in &mut actions {
        action.remote = remote.clone();
        action.catch_up(&entries);
    }
    for entry in entries.iter().filter(|entry| matches!(entry.stage, Stage::Completed { .. })) {
        if actions.iter().all(|action| action.id != entry.id) {
            actions.push(past(entry.clone()));
        }
    }
    actions.sort_by_key(|action| action.status() == Status::Completed);
    Ok(actions)
}

impl Action {
    /// The id depends on the source alone, so it is the same in every clone.
    fn new(source: &str, description: String, reason: String, make: impl FnOnce(&str) -> Task) -> Self {
        let id = format!("act_{}", digest(source));
        let task = make(&id);
        Self {
            id,
            action_type: <&str>::from(&task).to_owned(),
            description,
            reason,
            sources: Vec::new(),
            edition: String::new(),
            task: Some(task),
            remote: Remote::Absent,
            last: None,
        }
    }
}

fn digest(text: &str) -> String {
    // The last bytes of a text reach the upper bits only through further rounds.
    format!("{:010x}", forge_language::hash(forge_language::hash(0, text), " action") >> 24)
}

fn past(entry: Attempt) -> Action {
    let Attempt { id, action_type, description, sources, edition, .. } = entry.clone();
    let reason = String::new();
    let remote = Remote::Absent;
    Action { id, action_type, description, reason, sources, edition, task: None, remote, last: Some(entry) }
}

fn created_repo(entry: &Attempt) -> Option<Repo> {
    let Stage::Completed { result } = &entry.stage else { return None };
    result["fullName"].as_str()?.parse().ok()
}

fn repository(inputs: &Inputs<'_>) -> Option<Action> {
    let decided = inputs.model.live(Kind::Decision).into_iter().filter(|record| record.is_firm()).count();
    if decided < DECISIONS_FOR_A_REPOSITORY {
        return None;
    }
    let (owner, name) = match inputs.repo {
        Some(repo) => (Some(repo.owner.clone()), repo.name.clone()),
        None => (inputs.settings.owner.as_deref().map(|owner| line(owner, 200)), slug::ascii(inputs.name, 100)),
    };
    let name = if name.is_empty() { "project".to_owned() } else { name };
    let full_name = owner.as_ref().map_or(name.clone(), |owner| format!("{owner}/{name}"));
    let description = inputs.model.goal().map(|goal| plain(goal.statement(), 350)).unwrap_or_default();
    // A first commit made by GitHub would share no history with the local ones.
    let auto_init = inputs.store.project().repository().is_none();
    Some(Action::new(
        &format!("repository {full_name}"),
        format!("Create the private repository {full_name}"),
        format!("{decided} decisions are committed, and the project has no Git remote"),
        |_| Task::CreateRepo { owner, name, description, auto_init },
    ))
}

fn tension(model: &Model, record: &Record) -> Option<Action> {
    let severity = record.severity();
    let sides = model.sides(record).into_iter().flatten().collect::<Vec<_>>();
    if model.state(record) != State::Active
        || severity == Severity::Informational
        || sides.iter().any(|side| side.is_noted())
    {
        return None;
    }
    let mut body =
        format!("**Severity:** {severity}\n**Status:** active\n\n{}\n", inline(record.statement(), TEXT_BYTES));
    for side in &sides {
        body += &format!(
            "\n### The {} {}\n\n{}\n",
            side.kind,
            code(&plain(&side.id, 80)),
            inline(side.statement(), TEXT_BYTES)
        );
        body += &paragraph("Why", Some(side.reason()));
    }
    let labels = vec!["forge-tension".to_owned(), severity.to_string()];
    let quoted = sides.iter().map(|side| format!("\"{}\"", title(side.statement(), TITLE_CHARACTERS / 2)));
    let heading = Some(quoted.collect::<Vec<_>>().join(" or ")).filter(|both| !both.is_empty());
    let heading = format!("[Tension] {}", heading.unwrap_or_else(|| title(record.statement(), TITLE_CHARACTERS)));
    let mut action = issue(record, heading, body, labels, format!("A {severity} tension is open"));
    action.sources.extend(sides.iter().map(|side| side.id.clone()));
    Some(action)
}

fn exploration(model: &Model, record: &Record) -> Option<Action> {
    if model.state(record) != State::Active {
        return None;
    }
    let body = [
        format!("{}\n", inline(record.statement(), TEXT_BYTES)),
        paragraph("Direction", Some(record.reason())),
        list("Open questions", "- [ ]", record.texts(Key::OpenQuestions).collect()),
        list("Options", "-", record.texts(Key::Alternatives).collect()),
        paragraph("Settled when", record.text(Key::ResolutionCondition)),
    ];
    let heading = format!("[Exploration] {}", title(record.statement(), TITLE_CHARACTERS));
    Some(issue(record, heading, body.concat(), vec!["forge-exploration".to_owned()], "A question is open".to_owned()))
}

fn issue(record: &Record, title: String, body: String, labels: Vec<String>, reason: String) -> Action {
    let cited = code(&plain(&record.id, 80));
    let since = record.time(Key::Created);
    let action = Action::new(&format!("issue {}", record.id), format!("Open the issue {title}"), reason, |id| {
        let body = format!("{body}\n---\nFrom the Forge record {cited}\n\n{}", marker(id));
        Task::CreateIssue { title, body, labels, since }
    });
    Action { sources: vec![record.id.clone()], ..action }
}

fn paragraph(label: &str, text: Option<&str>) -> String {
    let text = text.filter(|text| !text.trim().is_empty());
    text.map(|text| format!("\n**{label}:** {}\n", inline(text, TEXT_BYTES))).unwrap_or_default()
}

fn list(heading: &str, bullet: &str, items: Vec<&str>) -> String {
    let shown: String =
        items.iter().take(MOST_ITEMS).map(|item| format!("{bullet} {}\n", inline(item, ITEM_BYTES))).collect();
    match items.len() {
        0 => String::new(),
        1..=MOST_ITEMS => format!("\n### {heading}\n\n{shown}"),
        all => format!("\n### {heading}\n\n{shown}\nThe record has {} more.\n", all - MOST_ITEMS),
    }
}

fn specification(project: &Project, spec: &Spec) -> Action {
    let folder = project.repository().map(|git| git.folder()).filter(|folder| !folder.is_empty());
    let path = folder.map_or("docs/spec.md".to_owned(), |folder| format!("{folder}/docs/spec.md"));
    let text =
        format!("<!-- Made from {}. Edit that file instead. -->\n\n{}", Project::display(SPEC_PATH), spec.text());
    let content = secrets::redacted(&text);
    let edition = digest(&content);
    let action = Action::new(
        &format!("file {path}"),
        format!("Commit the specification as {} on the default branch", line(&path, 200)),
        "This text of it has not been committed".to_owned(),
        |_| Task::CommitFile { path, message: "Update the specification".to_owned(), content },
    );
    Action { sources: vec![spec.id.clone()], edition, ..action }
}
