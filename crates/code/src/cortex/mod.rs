//! The bridge to GZOO Cortex, a knowledge graph that a model builds of a codebase. It only searches, and calls no model.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use forge_base::budget::line;
use forge_base::mcp::{Client, StrayOutput};
use forge_base::{Problem, secrets};
use serde_json::{Value, json};

use crate::Match;

const PROGRAM: &str = "cortex";
/// Its start takes up to 5 s on a busy machine.
const START_WITHIN: Duration = Duration::from_secs(20);
/// For all the calls of one search, each of which takes milliseconds.
const ANSWER_WITHIN: Duration = Duration::from_secs(3);
/// A failure is not tried again sooner, so that a broken Cortex is not started for every turn.
const RETRY_AFTER: Duration = Duration::from_secs(60);
/// Its search has no filter for projects, so all that it allows are asked for.
const ASKED_FOR: usize = 100;
const KEPT: usize = 5;
const RELATIONSHIPS: usize = 2;

/// Cortex, if it is installed. Nothing is looked for or started before the first use; clones share one process.
#[derive(Clone, Default)]
pub struct Cortex {
    search_path: Option<OsString>,
    home: Option<PathBuf>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
enum State {
    #[default]
    Idle,
    Starting,
    Running(Client),
    Failed(Problem, Instant),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    /// It takes seconds.
    ForStart,
    /// Until it has started, there are no matches.
    Never,
}

/// The project in Cortex that holds this one.
#[derive(Debug, PartialEq, Eq)]
pub struct Connected {
    pub name: String,
    pub entities: u64,
}

impl Cortex {
    /// `search_path` is the value of `PATH`, and `home` the user's own directory.
    pub fn new(search_path: Option<OsString>, home: Option<PathBuf>) -> Self {
        Self { search_path, home, state: Arc::default() }
    }

    /// A relative entry of the path would let a repository choose the program.
    pub fn program(&self) -> Option<PathBuf> {
        let folders = std::env::split_paths(self.search_path.as_ref()?).filter(|folder| folder.is_absolute());
        which::which_in(PROGRAM, std::env::join_paths(folders).ok(), self.home.as_ref()?).ok()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts it, unless it is not installed, is running, or has just failed.
    pub fn start(&self, wait: Wait) {
        let mut state = self.state();
        let is_due =
            matches!(&*state, State::Idle) || matches!(&*state, State::Failed(_, at) if at.elapsed() > RETRY_AFTER);
        let Some((program, home)) = is_due.then(|| self.program()).flatten().zip(self.home.clone()) else { return };
        *state = State::Starting;
        drop(state);
        let this = self.clone();
        let start = move || {
            let started = launch(&program, &home);
            *this.state() = started.map_or_else(|problem| State::Failed(problem, Instant::now()), State::Running);
        };
        if wait == Wait::ForStart { start() } else { drop(std::thread::spawn(start)) }
    }

    /// `None` if it is not installed, or has not started yet.
    fn with<T>(&self, wait: Wait, ask: impl FnOnce(&mut Client) -> Result<T, Problem>) -> Option<Result<T, Problem>> {
        self.start(wait);
        let mut state = self.state();
        let (answer, has_ended) = match &mut *state {
            State::Running(session) => {
                session.set_timeout(ANSWER_WITHIN);
                (ask(session).map_err(failed), session.has_ended())
            }
            State::Failed(problem, _) => return Some(Err(problem.clone())),
            State::Idle | State::Starting => return None,
        };
        if let Err(problem) = &answer
            && has_ended
        {
            *state = State::Failed(problem.clone(), Instant::now());
        }
        Some(answer)
    }

    /// Whether its matches join in for the project at `root`, or why not. `None` if it is not installed.
    pub fn check(&self, root: &Path) -> Option<Result<Connected, Problem>> {
        self.with(Wait::ForStart, |session| connect(session, root)).map(Result::flatten)
    }

    /// Its best matches inside the project. Where Cortex is absent or does not serve the project, there are none.
    pub fn search(&self, root: &Path, query: &str, wait: Wait) -> Result<Vec<Match>, Problem> {
        let found = self.with(wait, |session| {
            let keywords = crate::search::keywords(query);
            if keywords.is_empty() || connect(session, root)?.is_err() {
                return Ok(Vec::new());
            }
            let found = session.call("search_entities", json!({"query": keywords.join(" OR "), "limit": ASKED_FOR}))?;
            let own = items(&found["entities"])
                .filter_map(|entity| Some((entity, inside(root, entity["sourceFile"].as_str()?)?)));
            own.take(KEPT).map(|(entity, file)| expand(session, root, entity, file)).collect()
        });
        found.unwrap_or(Ok(Vec::new()))
    }
}

/// It runs in `home`: Cortex reads a configuration from its directory, and a repository's could choose a host.
fn launch(program: &Path, home: &Path) -> Result<Client, Problem> {
    let mut command = Command::new(program);
    // In its default mode it exits without an API key.
    command.arg("mcp").env("CORTEX_LLM_MODE", "local-only").current_dir(home);
    let client = Client::start(command, START_WITHIN, StrayOutput::Skip).map_err(failed)?;
    if client.server["name"] != "cortex" {
        return Err(Problem::new(format!("`{}` is some other program than GZOO Cortex", program.display())));
    }
    Ok(client)
}

fn failed(cause: Problem) -> Problem {
    Problem::new(format!("Cortex {cause}")).with_hint("see what `cortex mcp` says with CORTEX_LLM_MODE=local-only")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The outer error is a failure of Cortex, and the inner one says why it does not serve this project.
fn connect(session: &mut Client, root: &Path) -> Result<Result<Connected, Problem>, Problem> {
    if session.call("get_status", json!({}))?["ready"] != true {
        return Ok(Err(
            Problem::new("Cortex's graph is empty").with_hint("fill it with `cortex ingest` or `cortex watch`")
        ));
    }
    let projects = session.call("list_projects", json!({}))?;
    let root = real(root);
    let folder =
        |project: &Value| project["rootPath"].as_str().map(Path::new).filter(|path| path.is_absolute()).map(real);
    let folders: Vec<(&Value, PathBuf)> =
        items(&projects["projects"]).filter_map(|it| Some((it, folder(it)?))).collect();
    let Some((project, _)) =
        folders.iter().filter(|(_, folder)| root.starts_with(folder)).max_by_key(|(_, folder)| folder)
    else {
        return Ok(Err(Problem::new("Cortex has no project that holds this folder")
            .with_hint("add the folder as a project in Cortex")));
    };
    // Whatever Forge returns may be read by an agent, and so by a cloud model.
    let mut overlapping = folders.iter().filter(|(_, folder)| root.starts_with(folder) || folder.starts_with(&root));
    if let Some((private, _)) = overlapping.find(|(project, _)| project["privacyLevel"] != "standard") {
        let message = format!(
            "Cortex marks `{}` as {}, so its text is kept from agents",
            text(&private["name"]),
            text(&private["privacyLevel"])
        );
        return Ok(Err(Problem::new(message).with_hint("only `standard` projects join in")));
    }
    Ok(Ok(Connected { name: text(&project["name"]), entities: project["entityCount"].as_u64().unwrap_or(0) }))
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// The path within the project of a file that is still there.
fn inside(root: &Path, file: &str) -> Option<String> {
    let file = Some(Path::new(file)).filter(|file| file.is_absolute())?.canonicalize().ok()?;
    Some(file.strip_prefix(real(root)).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// A model wrote it from the project's files, so it may quote a secret.
fn text(value: &Value) -> String {
    let text = value.as_str().unwrap_or_default();
    line(&secrets::redacted(text), 300)
}

fn look_up(session: &mut Client, id: &Value, expand: bool) -> Result<Value, Problem> {
    let found = session.call("find_entity", json!({"name": id, "expand": expand}))?;
    Ok(items(&found["matches"]).find(|entity| entity["id"] == *id).cloned().unwrap_or_default())
}

fn expand(session: &mut Client, root: &Path, entity: &Value, file: String) -> Result<Match, Problem> {
    let full = look_up(session, &entity["id"], true)?;
    let mut relationships = Vec::new();
    for link in items(&full["relationships"]).take(RELATIONSHIPS) {
        // The other end may lie in another project.
        let other = look_up(session, &link["otherEntityId"], false)?;
        if other["sourceFile"].as_str().and_then(|file| inside(root, file)).is_some() {
            let kind = text(&link["type"]);
            let other = text(&other["name"]);
            relationships.push(if link["direction"] == "incoming" {
                format!("{other} {kind} it")
            } else {
                format!("{kind} {other}")
            });
        }
    }
    Ok(Match {
        entity_type: text(&entity["type"]),
        name: text(&entity["name"]),
        description: text(if entity["summary"].is_string() { &entity["summary"] } else { &full["content"] }),
        file,
        line: full["sourceRange"]["startLine"].as_u64().and_then(|line| line.try_into().ok()).unwrap_or(1).max(1),
        confidence: entity["confidence"].as_f64().unwrap_or(0.5).clamp(0.0, 1.0),
        relationships,
        is_from_cortex: true,
    })
}
