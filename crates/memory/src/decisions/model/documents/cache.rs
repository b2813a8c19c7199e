//! The parsed documents in the project's cache. Any trouble with it only costs time.

use forge_store::Project;
use rusqlite::{Connection, Row, params};

use super::Documents;
use crate::index::open_cache;

/// Raised whenever the same files would give other records.
const VERSION: u32 = 1;

fn key(project: &Project) -> String {
    format!("{VERSION} {} {:?}", env!("CARGO_PKG_VERSION"), project.scope())
}

fn select<T>(
    db: &Connection,
    project: &Project,
    column: &str,
    read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
) -> Option<T> {
    db.query_row(&format!("SELECT {column} FROM documents WHERE key = ?"), [key(project)], read).ok()
}

/// The digest of the documents as they were last read, for a hook that has no time to look.
pub fn digest(cache: &Connection, project: &Project) -> Option<u64> {
    select(cache, project, "digest", |row| row.get(0)).map(i64::cast_unsigned)
}

pub(super) fn load(project: &Project) -> Option<Documents> {
    let file = Some(project.cache_file()).filter(|file| file.is_file())?;
    select(&open_cache(&file).ok()?, project, "value", |row| Ok(postcard::from_bytes(row.get_ref(0)?.as_blob()?).ok()))?
}

pub(super) fn store(project: &Project, documents: &Documents) {
    let (Ok(db), Ok(value)) = (open_cache(&project.cache_file()), postcard::to_stdvec(documents)) else { return };
    let table = "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS documents (key TEXT PRIMARY KEY, digest INTEGER, value BLOB)";
    let row = params![key(project), documents.digest.cast_signed(), value];
    let _ = db.execute_batch(table).and_then(|()| db.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", row));
}
