//! The index's SQLite file: a row for each file with its entities, and a full-text table from terms to files.
//!
//! It has a file of its own, apart from `cache.db`, so that a long update holds up no hook.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_base::{Problem, sqlite};
use forge_language::{hash, packages, technology};
use forge_store::Project;
use rusqlite::{Connection, OptionalExtension, Result, Row, params};

use crate::entity::{Entity, Term};
use crate::skip::Skip;

const SCHEMA: &str = "
    CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp INTEGER, hash INTEGER NOT NULL,
        lines INTEGER NOT NULL, skip INTEGER);
    CREATE TABLE entities (file INTEGER PRIMARY KEY, list BLOB NOT NULL);
    CREATE TABLE symbols (file INTEGER PRIMARY KEY, list BLOB NOT NULL);
    CREATE VIRTUAL TABLE terms USING fts5(list, content='', contentless_delete=1, detail=none, tokenize=ascii);";
/// Raised whenever the same facts would give other entities or terms.
const FORMAT: u64 = 5;
/// An index of any other version, older or newer, is not read, and is built again.
const VERSION: u32 = {
    let tables = technology::DIGEST ^ packages::DIGEST ^ hash(0, include_str!("../data/words.txt"));
    (hash(tables ^ FORMAT << 32 ^ forge_syntax::VERSION as u64, SCHEMA) >> 33) as u32 | 1
};

pub struct Index {
    db: Connection,
}

/// How a file stood when it was last read.
#[derive(Clone, Copy)]
pub(crate) struct Known {
    pub stamp: Option<i64>,
    pub hash: i64,
    pub lines: u32,
    pub skip: Option<Skip>,
}

pub(crate) struct File {
    pub path: String,
    /// The symbols come last, if they were read.
    pub entities: Vec<Entity>,
}

/// What is stored of a file that was not skipped.
pub(crate) struct Content {
    entities: Vec<u8>,
    symbols: Vec<u8>,
    terms: String,
}

impl Content {
    pub(crate) fn new(entities: Vec<Entity>, terms: String) -> Self {
        let (symbols, others): (Vec<_>, Vec<_>) = entities.into_iter().partition(|entity| entity.kind.is_symbol());
        let [entities, symbols] = [others, symbols].map(|list| postcard::to_stdvec(&list).expect("plain data"));
        Self { entities, symbols, terms }
    }
}

/// Worktrees share a private directory, and each has its own index.
pub(crate) fn path(project: &Project) -> PathBuf {
    let (worktree, folder) = project.scope();
    project.code_directory().join(format!("{:016x}.db", hash(hash(hash(0, worktree), "\0"), folder)))
}

pub(crate) fn unusable(error: impl std::fmt::Display) -> Problem {
    Problem::new(format!("the code index cannot be used: {error}")).with_hint("`forge code --rebuild` builds it again")
}

impl Index {
    /// The index as it stands, if there is one. It neither waits nor looks at the project's files.
    pub fn open(project: &Project) -> Option<Self> {
        if project.code_directory().is_symlink() {
            return None;
        }
        let db = sqlite::open_existing(&path(project), Duration::from_millis(20)).ok()?;
        db.execute_batch("PRAGMA synchronous = OFF").ok()?;
        (sqlite::version(&db) == Ok(VERSION)).then_some(Self { db })
    }

    /// A new index in place of whatever is at `path`, or one in memory.
    pub(crate) fn create(path: Option<&Path>) -> Result<Self> {
        let db = match path {
            Some(path) => {
                let _ = sqlite::remove(path);
                sqlite::open_cache(path, Duration::from_secs(5))?
            }
            None => Connection::open_in_memory()?,
        };
        db.execute_batch(&format!(
            "PRAGMA journal_mode = WAL; BEGIN; {SCHEMA} PRAGMA user_version = {VERSION}; COMMIT"
        ))?;
        Ok(Self { db })
    }

    pub(crate) fn known(&self) -> Result<HashMap<String, Known>> {
        let mut files = self.db.prepare("SELECT path, stamp, hash, lines, skip FROM files")?;
        let rows = files.query_map([], |row| {
            let skip = row.get::<_, Option<u8>>(4)?.and_then(|number| Skip::ALL.get(usize::from(number)).copied());
            Ok((row.get(0)?, Known { stamp: row.get(1)?, hash: row.get(2)?, lines: row.get(3)?, skip }))
        })?;
        rows.collect()
    }

    pub(crate) fn begin(&self) -> Result<()> {
        self.db.busy_timeout(Duration::from_secs(2))?;
        self.db.execute_batch("BEGIN IMMEDIATE")
    }

    pub(crate) fn commit(&self) -> Result<()> {
        self.db.execute_batch("COMMIT")
    }

    pub(crate) fn forget(&self, path: &str) -> Result<()> {
        let Some(id) = self.id(path)? else { return Ok(()) };
        for table in ["files WHERE id", "entities WHERE file", "symbols WHERE file", "terms WHERE rowid"] {
            self.db.prepare_cached(&format!("DELETE FROM {table} = ?"))?.execute([id])?;
        }
        Ok(())
    }

    pub(crate) fn restamp(&self, path: &str, stamp: Option<i64>) -> Result<()> {
        self.db.prepare_cached("UPDATE files SET stamp = ? WHERE path = ?")?.execute(params![stamp, path]).map(drop)
    }

    pub(crate) fn put(&self, path: &str, known: Known, content: Option<&Content>) -> Result<()> {
        self.forget(path)?;
        let row = params![path, known.stamp, known.hash, known.lines, known.skip.map(|skip| skip as u8)];
        let id = self.db.prepare_cached("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)")?.insert(row)?;
        if let Some(Content { entities, symbols, terms }) = content {
            self.db.prepare_cached("INSERT INTO symbols VALUES (?, ?)")?.execute(params![id, symbols])?;
            self.db.prepare_cached("INSERT INTO entities VALUES (?, ?)")?.execute(params![id, entities])?;
            self.db.prepare_cached("INSERT INTO terms (rowid, list) VALUES (?, ?)")?.execute(params![id, terms])?;
        }
        Ok(())
    }

    /// Runs `read` on one state of the index, whatever an update commits meanwhile.
    pub(crate) fn at_once<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T, Problem> {
        // Few pages are read twice, and a new process pays for each that it keeps.
        self.db.execute_batch("PRAGMA cache_size = 32").map_err(unusable)?;
        self.db.unchecked_transaction().and_then(|_state| read()).map_err(unusable)
    }

    pub(crate) fn id(&self, path: &str) -> Result<Option<i64>> {
        self.db.prepare_cached("SELECT id FROM files WHERE path = ?")?.query_row([path], |row| row.get(0)).optional()
    }

    pub(crate) fn count(&self) -> Result<u32> {
        self.db.query_row("SELECT count(*) FROM files", [], |row| row.get(0))
    }

    /// The files that have any of `terms`.
    pub(crate) fn having<'a>(&self, terms: impl IntoIterator<Item = Term<'a>>) -> Result<Vec<i64>> {
        let query = terms.into_iter().map(Term::token).collect::<Vec<_>>().join(" OR ");
        if query.is_empty() {
            return Ok(Vec::new());
        }
        self.db.prepare_cached("SELECT rowid FROM terms(?)")?.query_map([query], |row| row.get(0))?.collect()
    }

    pub(crate) fn path_of(&self, id: i64) -> Result<String> {
        self.db.prepare_cached("SELECT path FROM files WHERE id = ?")?.query_row([id], |row| row.get(0))
    }

    pub(crate) fn file(&self, id: i64, with_symbols: bool) -> Result<File> {
        let list = |sql: &str| -> Result<Vec<Entity>> {
            let decode = |row: &Row<'_>| Ok(postcard::from_bytes(row.get_ref(0)?.as_blob()?).unwrap_or_default());
            Ok(self.db.prepare_cached(sql)?.query_row([id], decode).optional()?.unwrap_or_default())
        };
        let mut entities = list("SELECT list FROM entities WHERE file = ?")?;
        if with_symbols {
            entities.extend(list("SELECT list FROM symbols WHERE file = ?")?);
        }
        Ok(File { path: self.path_of(id)?, entities })
    }

    /// The bytes that a file's symbols take, which are not read for this.
    pub(crate) fn size_of_symbols(&self, id: i64) -> Result<u32> {
        let mut size = self.db.prepare_cached("SELECT length(list) FROM symbols WHERE file = ?")?;
        Ok(size.query_row([id], |row| row.get(0)).optional()?.unwrap_or_default())
    }
}
