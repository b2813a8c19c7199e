//! One folder's index: an SQLite file that holds nothing which cannot be rebuilt.

mod analyser;
mod common;
mod graph;
mod passages;
mod posting;
mod spelling;
mod update;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use forge_base::sqlite;
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::okf::page::Card;

pub(crate) use analyser::{Analyser, is_spelt};
pub(crate) use graph::Links;
pub(crate) use posting::{Field, Posting};
pub(crate) use update::Writer;

/// Part of the file's name. Raise it whenever the tables, the terms or the conversion of pages change.
pub(crate) const VERSION: u32 = 4;
/// Long enough for another process to index a large folder, which is no slower than doing so again.
const BUSY_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) struct Index {
    db: Connection,
    /// With the data version at which it was read, which another process's write changes.
    catalogue: Option<(i64, Arc<Catalogue>)>,
}

/// What has an index, and knows what to do when that fails.
pub(crate) trait Indexed {
    fn ask<T>(&mut self, query: impl Fn(&mut Index) -> Result<T>) -> crate::Result<T>;
}

/// What ranking needs to know of every concept.
#[derive(Default)]
pub(crate) struct Catalogue {
    pub(crate) pages: FxHashMap<i64, PageStats>,
    pub(crate) passage_count: usize,
    pub(crate) term_count: usize,
}

pub(crate) struct PageStats {
    /// Its place in the order of ids, which settles ties.
    pub(crate) position: usize,
    pub(crate) length: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Passage {
    pub(crate) heading: Option<String>,
    pub(crate) anchor: Option<String>,
    pub(crate) skip: usize,
    pub(crate) text: String,
}

impl Index {
    /// Without a path, the index lives in a temporary file that SQLite removes.
    pub(crate) fn open(path: Option<&Path>) -> Result<Self> {
        let db = match path {
            Some(path) => sqlite::open_cache(path, BUSY_TIMEOUT)?,
            None => Connection::open("")?,
        };
        if sqlite::version(&db)? != VERSION {
            let schema = include_str!("schema.sql");
            db.execute_batch(&format!("BEGIN IMMEDIATE; {schema} PRAGMA user_version = {VERSION}; COMMIT"))?;
        }
        Ok(Self { db, catalogue: None })
    }

    /// For tables of the owner's, beside the index's own.
    pub(crate) fn db(&self) -> &Connection {
        &self.db
    }

    pub(crate) fn catalogue(&mut self) -> Result<Arc<Catalogue>> {
        let version = self.db.pragma_query_value(None, "data_version", |row| row.get(0))?;
        if let Some((_, catalogue)) = self.catalogue.as_ref().filter(|(known, _)| *known == version) {
            return Ok(catalogue.clone());
        }
        let mut catalogue = Catalogue::default();
        let mut select = self.db.prepare("SELECT key, length, passages FROM pages WHERE id IS NOT NULL ORDER BY id")?;
        for (position, row) in select.query_map([], |row| <(i64, u32, u32)>::try_from(row))?.enumerate() {
            let (key, length, passages) = row?;
            catalogue.pages.insert(key, PageStats { position, length: length as usize });
            catalogue.passage_count += passages as usize;
            catalogue.term_count += length as usize;
        }
        Ok(self.catalogue.insert((version, Arc::new(catalogue))).1.clone())
    }

    pub(crate) fn has(&self, stem: &str) -> Result<bool> {
        self.db.prepare_cached("SELECT 1 FROM postings WHERE postings MATCH ?")?.exists([format!("\"{stem}\"")])
    }

    /// The concepts of this type that have any of these tags. `None` when nothing is asked.
    pub(crate) fn filter(&self, kind: Option<&str>, tags: &[&str]) -> Result<Option<HashSet<i64>>> {
        let keys = |sql: &str, value: &str| -> Result<HashSet<i64>> {
            self.db.prepare_cached(sql)?.query_map([value], |row| row.get(0))?.collect()
        };
        let by_type = kind.map(|kind| keys("SELECT key FROM pages WHERE type = ?", kind)).transpose()?;
        let tagged = || keys("SELECT page FROM tags WHERE tag IN (SELECT value FROM json_each(?))", &to_json(&tags));
        Ok(match (by_type, (!tags.is_empty()).then(tagged).transpose()?) {
            (Some(by_type), Some(by_tag)) => Some(&by_type & &by_tag),
            (by_type, by_tag) => by_type.or(by_tag),
        })
    }

    pub(crate) fn key_of(&self, id: &str) -> Result<Option<i64>> {
        self.db.prepare_cached("SELECT key FROM pages WHERE id = ?")?.query_row([id], |row| row.get(0)).optional()
    }

    pub(crate) fn card(&self, key: i64) -> Result<Option<Card>> {
        self.db
            .prepare_cached("SELECT card FROM pages WHERE key = ?")?
            .query_row([key], |row| from_json(row, 0))
            .optional()
    }

    pub(crate) fn passage(&self, page: i64, number: usize) -> Result<Passage> {
        let read = |row: &Row<'_>| {
            let (heading, anchor, skip, text): (_, _, u32, _) = row.try_into()?;
            Ok(Passage { heading, anchor, skip: skip as usize, text })
        };
        let mut select = self.db.prepare_cached("SELECT heading, anchor, skip, text FROM passages WHERE key = ?")?;
        Ok(select.query_row([posting::passage_key(page, number)], read).optional()?.unwrap_or_default())
    }
}

fn get_meta(db: &Connection, name: &str) -> Result<Option<String>> {
    let mut select = db.prepare_cached("SELECT value FROM meta WHERE name = ?")?;
    Ok(select.query_row([name], |row| row.get(0)).optional()?.flatten())
}

fn set_meta(db: &Connection, name: &str, value: Option<&str>) -> Result<()> {
    let sql = "INSERT INTO meta VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value IS NOT ?2";
    db.prepare_cached(sql)?.execute(params![name, value]).map(drop)
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data")
}

fn from_json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}
