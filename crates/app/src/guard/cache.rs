//! What the hook keeps between calls. It is in the project's cache file, so a purge takes it too.

use std::path::Path;
use std::time::SystemTime;

use forge_base::Problem;
use forge_base::files::stamp;
use forge_code::guard::Rule;
use forge_language::hash;
use forge_memory::decisions::{FOLDERS, Model};
use forge_memory::index::open_cache;
use forge_store::{Project, Store};
use rusqlite::params;

use crate::guard::rules::{self, rules_of};

/// Raised whenever the same records would give other rules.
const VERSION: u64 = 2;

/// The rules of today's records. While no record's file has changed, this opens neither them nor the journal.
pub(crate) fn cached_rules(store: &Store) -> Result<Vec<Rule>, Problem> {
    let project = store.project();
    let seed = hash(VERSION ^ rules::DIGEST, env!("CARGO_PKG_VERSION"));
    // Taken before the records are read, so that a change in between makes it stale.
    let inherited = FOLDERS.iter().flat_map(|folder| project.inherited_folders(folder.name));
    let state = FOLDERS.iter().map(|folder| folder.name.to_owned()).chain(inherited).try_fold(seed, |state, folder| {
        Some(hash(state ^ fingerprint(&project.file(&folder), SystemTime::now())?, &folder))
    });
    let cached = get(project, "rules").and_then(|bytes| postcard::from_bytes::<(u64, Vec<Rule>)>(&bytes).ok());
    if let Some((_, rules)) = cached.filter(|(known, _)| Some(*known) == state) {
        return Ok(rules);
    }
    let rules = rules_of(&Model::read(&store.read()?, project), project.root());
    if let Some(bytes) = state.and_then(|state| postcard::to_stdvec(&(state, &rules)).ok()) {
        put(project, "rules", Some(&bytes));
    }
    Ok(rules)
}

/// A digest of the names, sizes and times of all below `folder`. `None` if a file is too young for its time to tell.
fn fingerprint(folder: &Path, now: SystemTime) -> Option<u64> {
    let mut sum: u64 = 0;
    for entry in std::fs::read_dir(folder).into_iter().flatten() {
        let entry = entry.ok()?;
        let own = match entry.file_type().ok()?.is_dir() {
            true => fingerprint(&entry.path(), now)?,
            false => stamp(&entry.metadata().ok()?, now)?.cast_unsigned(),
        };
        sum = sum.wrapping_add(hash(own, &entry.file_name().to_string_lossy()));
    }
    Some(sum)
}

fn key(project: &Project, name: &str) -> String {
    format!("{:?} {name}", project.scope())
}

pub(super) fn get(project: &Project, name: &str) -> Option<Vec<u8>> {
    let db = open_cache(Some(&project.cache_file()).filter(|file| file.exists())?).ok()?;
    db.query_row("SELECT value FROM guard WHERE key = ?", [key(project, name)], |row| row.get(0)).ok()
}

/// Trouble with the cache only makes the next call slower.
pub(super) fn put(project: &Project, name: &str, value: Option<&[u8]>) {
    let _ = open_cache(&project.cache_file()).and_then(|db| {
        db.execute_batch(
            "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS guard (key TEXT PRIMARY KEY, value BLOB NOT NULL)",
        )?;
        match value {
            Some(value) => db.execute("INSERT OR REPLACE INTO guard VALUES (?, ?)", params![key(project, name), value]),
            None => db.execute("DELETE FROM guard WHERE key = ?", [key(project, name)]),
        }
    });
}
