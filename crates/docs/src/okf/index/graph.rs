//! Links and the summary. They depend on every page, so they are worked out on first need after a change.

use rusqlite::{OptionalExtension, Result, TransactionBehavior};

use super::{Index, from_json, set_meta, to_json};
use crate::okf::folder::Folder;
use crate::okf::page::Card;
use crate::okf::survey::{Summary, Survey};

/// More than a result has room for. `forge docs validate` lists them all.
const KEPT_ISSUES: usize = 200;

/// Keys and ids, in the order of the ids.
pub(crate) struct Links {
    pub(crate) outbound: Vec<(i64, String)>,
    pub(crate) backlinks: Vec<(i64, String)>,
}

impl Index {
    pub(crate) fn summary(&mut self, folder: &Folder) -> Result<Summary> {
        let sql = "SELECT value FROM meta WHERE name = 'summary' AND value IS NOT NULL";
        self.db.query_row(sql, [], |row| from_json(row, 0)).optional()?.map_or_else(|| self.survey(folder), Ok)
    }

    pub(crate) fn links(&mut self, folder: &Folder, key: i64) -> Result<Links> {
        if !self.db.prepare_cached("SELECT 1 FROM meta WHERE name = 'summary' AND value IS NOT NULL")?.exists([])? {
            self.survey(folder)?;
        }
        let ends =
            |sql: &str| self.db.prepare_cached(sql)?.query_map([key], |row| row.try_into())?.collect::<Result<_>>();
        Ok(Links {
            outbound: ends("SELECT key, id FROM links CROSS JOIN pages ON key = target WHERE source = ? ORDER BY id")?,
            backlinks: ends("SELECT key, id FROM links CROSS JOIN pages ON key = source WHERE target = ? ORDER BY id")?,
        })
    }

    fn survey(&mut self, folder: &Folder) -> Result<Summary> {
        let db = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let (keys, cards): (Vec<i64>, Vec<Card>) = db
            .prepare("SELECT key, card FROM pages WHERE id IS NOT NULL ORDER BY path")?
            .query_map([], |row| Ok((row.get::<_, i64>(0)?, from_json::<Card>(row, 1)?)))?
            .collect::<Result<_>>()?;
        let mut survey = Survey::new(folder, &cards, KEPT_ISSUES);
        db.execute("DELETE FROM links", [])?;
        let read = |row: &rusqlite::Row<'_>| Ok((row.get::<_, i64>(0)?, row.get(1)?, from_json(row, 2)?));
        for page in db.prepare("SELECT key, id IS NOT NULL, ties FROM pages ORDER BY path")?.query_map([], read)? {
            let (key, is_concept, references) = page?;
            for target in survey.add(is_concept, references) {
                db.prepare_cached("INSERT INTO links VALUES (?, ?)")?.execute([key, keys[target]])?;
            }
        }
        let summary = survey.finish();
        set_meta(&db, "summary", Some(&to_json(&summary)))?;
        db.commit()?;
        Ok(summary)
    }
}
