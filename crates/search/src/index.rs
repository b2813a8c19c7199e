//! An FTS5 index that follows its source, kept in a cache file that can be deleted at any time.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, params};

use crate::cache::{self, digest};
use crate::senses::{self, Senses};
use crate::terms::{self, Word};

/// Raised whenever the tables or the terms change. A cache of another version is rebuilt.
const VERSION: u32 = 2;
const SHORTEST_PREFIX: usize = 4;
/// What a word counts for in each column. A word takes the best that it is in.
const COLUMNS: [(&str, f64); 3] = [("title", 1.0), ("body", 0.8), ("related", 0.5)];
const CONCEPT_WEIGHT: f64 = 0.6;
/// Rarity is judged as if there were this many more entries, so that a small corpus has common and rare words too.
const UNSEEN_ENTRIES: f64 = 20.0;
/// The power of an entry's length by which its score is divided.
const LENGTH_PENALTY: f64 = 0.15;
/// An entry with none of the query's own words must reach this share of the best score.
const WIDENED_FLOOR: f64 = 0.35;

/// One searchable thing.
pub struct Entry {
    /// Unique within its corpus.
    pub key: String,
    /// Counts for more than the body.
    pub title: String,
    pub body: String,
}

/// A set of entries that is searched as one.
pub struct Corpus<'a> {
    /// Tells it from the others in the same cache.
    pub name: &'a str,
    /// Changes whenever the entries might have. They are asked for only then.
    pub fingerprint: &'a str,
    pub entries: &'a dyn Fn() -> Vec<Entry>,
}

#[derive(Clone, Debug, Default)]
pub struct Hit {
    pub key: String,
    /// A word that no other entry has counts 1, a commoner one less, and a shared concept less again.
    pub score: f64,
    /// The share of the query's words and concepts that it has.
    pub coverage: f64,
    /// How rare the technology is that it shares with the query, from 0 (none) to 1.
    pub kinship: f64,
    has_word: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Matches {
    /// Best first.
    pub hits: Vec<Hit>,
    /// How many words the query has.
    pub words: usize,
    /// The share of the query's words and concepts that any entry has.
    pub known: f64,
}

/// Every entry that shares a word or a concept with `query`. If `cache` cannot be used, the index is built in memory.
pub fn search(cache: &Path, corpus: &Corpus<'_>, query: &str) -> Matches {
    let words = terms::of_query(query);
    if words.is_empty() {
        return Matches::default();
    }
    let senses = Senses::of(query);
    let run = |connection: rusqlite::Result<Connection>| Index::new(connection?, corpus)?.search(&words, &senses);
    let on_disk = || run(cache::open(cache));
    on_disk()
        .or_else(|error| match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::DiskFull) => {
                Err(error)
            }
            _ => std::fs::remove_file(cache).map_or(Err(error), |()| on_disk()),
        })
        .or_else(|_| run(Connection::open_in_memory()))
        .expect("an index in memory has nothing to fail on")
}

struct Index {
    db: Connection,
    /// Each corpus has tables of its own, so that another's words do not skew its ranking.
    table: String,
}

impl Index {
    fn new(db: Connection, corpus: &Corpus<'_>) -> rusqlite::Result<Self> {
        db.execute_batch(
            "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS corpora (name TEXT PRIMARY KEY, fingerprint TEXT)",
        )?;
        let table = format!("v{VERSION}_{:x}", digest(&[corpus.name, &senses::version().to_string()]));
        let known: Option<String> =
            db.query_row("SELECT fingerprint FROM corpora WHERE name = ?", [&table], |row| row.get(0)).optional()?;
        let mut index = Self { db, table };
        if known.as_deref() != Some(corpus.fingerprint) {
            index.update(corpus)?;
        }
        Ok(index)
    }

    /// Indexes the entries that are new or changed, and drops those that are gone.
    fn update(&mut self, corpus: &Corpus<'_>) -> rusqlite::Result<()> {
        let (table, entries) = (&self.table, (corpus.entries)());
        let db = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        db.execute_batch(&format!(
            "CREATE TABLE IF NOT EXISTS {table}_keys
                 (id INTEGER PRIMARY KEY, key TEXT NOT NULL, digest INTEGER NOT NULL, length INTEGER NOT NULL);
             CREATE VIRTUAL TABLE IF NOT EXISTS {table}
                 USING fts5(title, body, related, senses, content = '', contentless_delete = 1, tokenize = 'porter ascii')"
        ))?;
        let mut stale: HashMap<i64, i64> = db
            .prepare(&format!("SELECT digest, id FROM {table}_keys"))?
            .query_map([], |row| row.try_into())?
            .collect::<Result<_, _>>()?;
        {
            let mut add_key =
                db.prepare(&format!("INSERT INTO {table}_keys (key, digest, length) VALUES (?, ?, ?)"))?;
            let mut add_terms = db.prepare(&format!(
                "INSERT INTO {table} (rowid, title, body, related, senses) VALUES (?, ?, ?, ?, ?)"
            ))?;
            for Entry { key, title, body } in &entries {
                let digest = digest(&[key, title, body]);
                if stale.remove(&digest).is_none() {
                    let senses = Senses::of(&format!("{title}\n{body}"));
                    let [title, body, related] =
                        [title, body, &senses.related_words()].map(|text| terms::of_text(text));
                    let id = add_key.insert(params![key, digest, (title.len() + body.len()) as i64])?;
                    add_terms.execute(params![
                        id,
                        title.join(" "),
                        body.join(" "),
                        related.join(" "),
                        senses.index_terms()
                    ])?;
                }
            }
        }
        for id in stale.into_values() {
            db.prepare_cached(&format!("DELETE FROM {table}_keys WHERE id = ?"))?.execute([id])?;
            db.prepare_cached(&format!("DELETE FROM {table} WHERE rowid = ?"))?.execute([id])?;
        }
        db.execute("INSERT OR REPLACE INTO corpora VALUES (?, ?)", [table, corpus.fingerprint])?;
        db.commit()
    }

    fn search(&self, words: &[Word], senses: &Senses) -> rusqlite::Result<Matches> {
        let table = &self.table;
        let mut statement = self.db.prepare(&format!("SELECT rowid FROM {table} WHERE {table} MATCH ?"))?;
        let mut rows = |columns: &str, expression: &str| -> rusqlite::Result<Vec<i64>> {
            statement.query_map([format!("{{{columns}}} : {expression}")], |row| row.get(0))?.collect()
        };
        let entries: i64 = self.db.query_row(&format!("SELECT count(*) FROM {table}_keys"), [], |row| row.get(0))?;
        let size = entries as f64 + UNSEEN_ENTRIES;
        let rarity = |holders: usize| (size / holders as f64).ln() / size.ln();
        let (mut hits, mut terms, mut known) = (HashMap::<i64, Hit>::new(), 0.0, 0.0);

        for word in words {
            // A word that the index lacks may be the start of one that it has: `auth`, `authentication`.
            let (whole, prefix) = (expression(word, false), expression(word, true));
            let written = Some(rows("title body", &whole)?.len()).filter(|count| *count > 0);
            let (expression, written) = match written {
                Some(count) => (&whole, count),
                None => (&prefix, rows("title body", &prefix)?.len()),
            };
            let mut weights = HashMap::new();
            for (column, weight) in COLUMNS.into_iter().rev() {
                let is_own = column != "related";
                if !is_own || written > 0 {
                    let ids = rows(column, if is_own { expression } else { &whole })?;
                    let weight = weight * rarity(if is_own { written } else { ids.len().max(written) });
                    weights.extend(ids.into_iter().map(|id| (id, (weight, is_own))));
                }
            }
            (terms, known) = (terms + 1.0, known + f64::from(!weights.is_empty()));
            for (id, (weight, is_own)) in weights {
                hits.entry(id).or_default().count(weight, is_own);
            }
        }
        for concept in senses.concept_terms() {
            let ids = rows("senses", &concept)?;
            (terms, known) = (terms + 1.0, known + f64::from(!ids.is_empty()));
            let weight = CONCEPT_WEIGHT * rarity(ids.len());
            ids.into_iter().for_each(|id| hits.entry(id).or_default().count(weight, false));
        }
        for kin in senses.kin_terms() {
            let ids = rows("senses", &format!("({})", kin.join(" OR ")))?;
            for id in &ids {
                let hit = hits.entry(*id).or_default();
                hit.kinship = hit.kinship.max(rarity(ids.len()));
            }
        }
        Ok(Matches { hits: self.ranked(hits, terms)?, words: words.len(), known: known / terms })
    }

    /// Names and orders the hits of a query that had this many `terms`.
    fn ranked(&self, mut hits: HashMap<i64, Hit>, terms: f64) -> rusqlite::Result<Vec<Hit>> {
        if hits.is_empty() {
            return Ok(Vec::new());
        }
        let mut statement =
            self.db.prepare(&format!("SELECT id, key, length FROM {}_keys ORDER BY id DESC", self.table))?;
        let (mut rows, mut found, mut lengths) = (statement.query([])?, Vec::new(), Vec::new());
        while let Some(row) = rows.next()? {
            let length: f64 = row.get(2)?;
            lengths.push(length);
            if let Some(hit) = hits.remove(&row.get(0)?) {
                found.push((Hit { key: row.get(1)?, coverage: hit.coverage / terms, ..hit }, length));
            }
        }
        let usual = (lengths.iter().sum::<f64>() / lengths.len() as f64).max(1.0);
        let shortened = |(hit, length): (Hit, f64)| Hit {
            score: hit.score / (length.max(1.0) / usual).powf(LENGTH_PENALTY),
            ..hit
        };
        let mut hits: Vec<Hit> = found.into_iter().map(shortened).collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        let floor = hits.first().map_or(0.0, |best| best.score * WIDENED_FLOOR);
        hits.retain(|hit| hit.has_word || hit.kinship > 0.0 || hit.score >= floor);
        Ok(hits)
    }
}

impl Hit {
    fn count(&mut self, weight: f64, is_own_word: bool) {
        self.score += weight;
        self.coverage += 1.0;
        self.has_word |= is_own_word;
    }
}

/// Terms hold only letters and digits, so quoting them is enough to keep them from being syntax.
fn expression(word: &Word, as_prefix: bool) -> String {
    let spelling = |terms: &Vec<String>| {
        let star = if as_prefix && terms.last().is_some_and(|term| term.chars().count() >= SHORTEST_PREFIX) {
            "*"
        } else {
            ""
        };
        format!("(\"{}\"{star})", terms.join("\" AND \""))
    };
    format!("({})", word.spellings.iter().map(spelling).collect::<Vec<_>>().join(" OR "))
}
