//! Packed copies of the postings of common stems, which FTS5 would hand over a row at a time.
//!
//! A page's key is never used twice, so a copy stays right: newer pages are read from FTS5, and removed ones are
//! dropped by the catalogue.

use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Result, Row, params};

use super::{Catalogue, Index, Posting, get_meta, set_meta};

/// Fewer postings than this take FTS5 well under a millisecond.
const COMMON: i64 = 2000;
/// After this many new pages, merging and packing again pays.
const REPACK_AFTER: i64 = 500;

impl Index {
    /// The postings of a stem, in order.
    pub(crate) fn postings(&self, stem: &str, catalogue: &Catalogue) -> Result<Vec<Posting>> {
        let mut select = self.db.prepare_cached("SELECT gaps FROM common WHERE stem = ?")?;
        let mut postings = select.query_row([stem], unpack).optional()?.unwrap_or_default();
        let newer = after(&self.db, stem, postings.last().map_or(0, |last| last.0))?;
        let mut checked = (0, false);
        postings.retain(|posting| {
            if checked.0 != posting.page() {
                checked = (posting.page(), catalogue.pages.contains_key(&posting.page()));
            }
            checked.1
        });
        postings.extend(newer);
        Ok(postings)
    }
}

/// A stem holds only letters and digits, so quoting it is enough to keep it from being syntax.
fn after(db: &Connection, stem: &str, last: i64) -> Result<Vec<Posting>> {
    let mut select = db.prepare_cached("SELECT rowid FROM postings WHERE postings MATCH ? AND rowid > ?")?;
    select.query_map(params![format!("\"{stem}\""), last], |row| row.get(0).map(Posting))?.collect()
}

pub(super) fn repack_if_due(db: &Connection) -> Result<()> {
    let newest: i64 = db.query_row("SELECT coalesce(max(key), 0) FROM pages", [], |row| row.get(0))?;
    if newest - get_meta(db, "packed")?.and_then(|key| key.parse().ok()).unwrap_or(0) <= REPACK_AFTER {
        return Ok(());
    }
    db.execute_batch("INSERT INTO postings (postings) VALUES ('optimize'); DELETE FROM common")?;
    let mut select = db.prepare("SELECT term FROM stems WHERE doc >= ?")?;
    for stem in select.query_map([COMMON], |row| row.get(0))?.collect::<Result<Vec<String>>>()? {
        db.prepare_cached("INSERT INTO common VALUES (?, ?)")?.execute(params![stem, pack(&after(db, &stem, 0)?)])?;
    }
    set_meta(db, "packed", Some(&newest.to_string()))
}

fn pack(postings: &[Posting]) -> Vec<u8> {
    let gaps = postings.iter().scan(0, |last, posting| Some(posting.0 - std::mem::replace(last, posting.0)));
    postcard::to_stdvec(&gaps.collect::<Vec<i64>>()).expect("plain numbers")
}

fn unpack(row: &Row<'_>) -> Result<Vec<Posting>> {
    let gaps: Vec<i64> = postcard::from_bytes(row.get_ref(0)?.as_blob()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Blob, error.into()))?;
    let mut last = 0_i64;
    let postings = gaps.into_iter().map(|gap| {
        last = last.wrapping_add(gap);
        Posting(last)
    });
    Ok(postings.collect())
}
