//! The parsed documents in the project's cache. Any trouble with it only costs time.

use forge_store::Project;
use rusqlite::{Connection, Row, params};
use serde::de::DeserializeOwned;

use super::Documents;
use super::find::Listing;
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

fn decode<T: DeserializeOwned>(cache: &Connection, project: &Project, column: &str) -> Option<T> {
    select(cache, project, column, |row| Ok(postcard::from_bytes(row.get_ref(0)?.as_blob()?).ok()))?
}

pub(super) fn load(cache: &Connection, project: &Project) -> Option<Documents> {
    decode(cache, project, "value")
}

/// What tells whether they are current, without their records: the digest, the listing, and each file's stamp.
pub(super) type Stamps = (u64, Listing, Vec<(String, Option<i64>)>);

pub(super) fn stamps(cache: &Connection, project: &Project) -> Option<Stamps> {
    decode(cache, project, "stamps")
}

pub(super) fn store(project: &Project, documents: &Documents) {
    let Documents { files, digest, listing } = documents;
    let stamps = (digest, listing, Vec::from_iter(files.iter().map(|file| (&file.path, file.stamp))));
    let (Ok(stamps), Ok(value)) = (postcard::to_stdvec(&stamps), postcard::to_stdvec(documents)) else { return };
    let Ok(db) = open_cache(&project.cache_file()) else { return };
    let table = "CREATE TABLE IF NOT EXISTS documents (key TEXT PRIMARY KEY, digest INTEGER, stamps BLOB, value BLOB)";
    let row = params![key(project), digest.cast_signed(), stamps, value];
    let _ = db.execute_batch(table).and_then(|()| db.execute("REPLACE INTO documents VALUES (?, ?, ?, ?)", row));
}
