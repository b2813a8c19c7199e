//! The SQLite file. Only a copy is opened, since even a reader writes beside a database in WAL mode.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use forge_base::files::read_file;
use forge_base::text;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::{Value, json};

use crate::gzoo::{Error, Loose, Project};

/// Its name inside `.forge/`.
pub const FILE: &str = "forge.db";
/// The latest events may be in the second alone.
const PARTS: [&str; 2] = [FILE, "forge.db-wal"];
pub const STATE: &str = "state.json";
/// All that is read.
pub const FILES: [&str; 3] = [PARTS[0], PARTS[1], STATE];
const COPY_ATTEMPTS: usize = 3;
const JSON_COLUMNS: [&str; 2] = ["payload", "target_node_ids"];

#[derive(Debug)]
pub struct Database {
    pub projects: Vec<Project>,
    /// The id that `state.json` names.
    current: Option<String>,
}

impl Database {
    /// Reads the store in `directory`, through a copy that it makes in `scratch` and removes again.
    pub fn read(directory: &Path, scratch: &Path) -> Result<Self, Error> {
        let path = directory.join(FILE);
        if !path.is_file() {
            return Err(Error::Missing(path));
        }
        let copy = copy(directory, scratch)?;
        let projects = projects(&copy.path().join(FILE)).map_err(|reason| Error::Damaged { path, reason })?;
        // Its `dbPath` is often stale, and is never followed.
        let state = read_file(&directory.join(STATE)).ok().flatten().unwrap_or_default();
        let state: Value = serde_json::from_str(&text::decode_lossy(&state)).unwrap_or_default();
        Ok(Self { projects, current: state["projectId"].text() })
    }

    /// The project that GZOO Forge was working on, or the only one.
    pub fn current(&self) -> Option<&Project> {
        let named = self.projects.iter().find(|project| Some(&project.id) == self.current.as_ref());
        named.or(self.projects.first().filter(|_| self.projects.len() == 1))
    }

    /// The project with this name or id, or else the current one.
    pub fn project(&self, wanted: Option<&str>) -> Result<&Project, Error> {
        if self.projects.is_empty() {
            return Err(Error::Empty);
        }
        let choices = || self.projects.iter().map(|project| format!("\"{}\" ({})", project.name, project.id)).collect();
        let Some(wanted) = wanted else { return self.current().ok_or_else(|| Error::NoCurrent { choices: choices() }) };
        let is_meant = |project: &&Project| project.id == wanted || project.name.eq_ignore_ascii_case(wanted);
        match self.projects.iter().filter(is_meant).collect::<Vec<_>>()[..] {
            [project] => Ok(project),
            _ => Err(Error::NoSuchProject { wanted: wanted.to_owned(), choices: choices() }),
        }
    }
}

/// Both files as of one moment, even if GZOO Forge is still running.
fn copy(directory: &Path, scratch: &Path) -> Result<tempfile::TempDir, Error> {
    let stamp = |path: PathBuf| path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
    let stamps = || PARTS.map(|name| stamp(directory.join(name)));
    for _ in 0..COPY_ATTEMPTS {
        let before = stamps();
        let copy = tempfile::Builder::new().prefix("gzoo-").tempdir_in(scratch)?;
        for name in PARTS.into_iter().filter(|name| directory.join(name).is_file()) {
            // `fs::copy` would carry over a read-only mode.
            match fs_err::File::open(directory.join(name)) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                source => drop(std::io::copy(&mut source?, &mut fs_err::File::create(copy.path().join(name))?)?),
            }
        }
        if stamps() == before {
            return Ok(copy);
        }
    }
    Err(Error::InUse(directory.join(FILE)))
}

fn projects(path: &Path) -> Result<Vec<Project>, String> {
    let reason = |error: rusqlite::Error| error.to_string();
    let db = Connection::open(path).map_err(reason)?;
    let verdict: String = db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)).map_err(reason)?;
    if verdict != "ok" {
        return Err(verdict.lines().last().unwrap_or_default().to_owned());
    }
    if !has_table(&db, "events").map_err(reason)? {
        return Err("it has no table `events`".to_owned());
    }
    let mut projects: Vec<Project> = Vec::new();
    let mut sort = |table: &str, list: fn(&mut Project) -> &mut Vec<Value>| {
        for row in rows(&db, table).map_err(reason)? {
            let id = row["project_id"].text().ok_or_else(|| format!("a row of `{table}` has no `project_id`"))?;
            let at = projects.iter().position(|project| project.id == id).unwrap_or_else(|| {
                projects.push(Project { name: id.clone(), id, ..Project::default() });
                projects.len() - 1
            });
            list(&mut projects[at]).push(row);
        }
        Ok::<_, String>(())
    };
    sort("events", |project| &mut project.events)?;
    sort("turns", |project| &mut project.turns)?;
    sort("sessions", |project| &mut project.sessions)?;
    sort("surfacing_events", |project| &mut project.notices)?;
    projects.iter_mut().for_each(complete);
    Ok(projects)
}

/// Adds the name, and the sessions that their table lacks.
fn complete(project: &mut Project) {
    let created = project.events.iter().rfind(|event| event["type"] == "PROJECT_CREATED");
    if let Some(name) = created.and_then(|event| event["payload"]["name"].text()) {
        project.name = name.replace(char::is_control, " ");
    }
    let id = |row: &Value| row["session_id"].text();
    let mut known: HashSet<String> = project.sessions.iter().filter_map(id).collect();
    let unlisted = project.events.iter().chain(&project.turns).filter_map(id).filter(|id| known.insert(id.clone()));
    project.sessions.extend(unlisted.map(|id| json!({"session_id": id})));
}

fn has_table(db: &Connection, name: &str) -> rusqlite::Result<bool> {
    db.prepare("SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ?")?.exists([name])
}

/// In the order of insertion: ids are random, and times tie. An older store lacks some tables.
fn rows(db: &Connection, table: &str) -> rusqlite::Result<Vec<Value>> {
    if !has_table(db, table)? {
        return Ok(Vec::new());
    }
    let mut statement = db.prepare(&format!("SELECT * FROM {table} ORDER BY rowid"))?;
    let columns: Vec<String> = statement.column_names().map(str::to_owned).collect();
    let rows = statement.query_map([], |row| {
        columns.iter().enumerate().map(|(at, name)| Ok((name.clone(), cell(name, row.get_ref(at)?)))).collect()
    })?;
    rows.collect()
}

/// JSON that cannot be parsed stays text.
fn cell(column: &str, value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            let text = String::from_utf8_lossy(bytes);
            let parsed = JSON_COLUMNS.contains(&column).then(|| parse(&text)).flatten();
            parsed.unwrap_or_else(|| text.into())
        }
    }
}

/// JavaScript writes half of an emoji, left by cutting a string, as an escape that JSON parsers refuse.
fn parse(json: &str) -> Option<Value> {
    serde_json::from_str(json).ok().or_else(|| {
        let mut parts = json.split("\\ud");
        let first = parts.next()?.to_owned();
        let mended = parts.fold(first, |mended, part| {
            let is_escape = mended.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0;
            match part.get(3..).filter(|_| is_escape && part.starts_with(['8', '9', 'a', 'b', 'c', 'd', 'e', 'f'])) {
                Some(rest) => mended + "\u{fffd}" + rest,
                None => mended + "\\ud" + part,
            }
        });
        serde_json::from_str(&mended).ok()
    })
}
