//! Brings the index in line with its folder, file by file.

use std::collections::HashMap;
use std::sync::mpsc;

use rusqlite::{Connection, Result, TransactionBehavior, params};

use super::posting::{self, Field, Posting};
use super::{Analyser, Index, common, get_meta, passages, set_meta, to_json};
use crate::okf::folder::{Folder, Stamps};
use crate::okf::page::{Card, Page};

const PAGES_AHEAD: usize = 4;

struct Known {
    key: i64,
    stamp: Option<i64>,
    digest: i64,
}

impl Index {
    pub(crate) fn update(&mut self, folder: &Folder, stamps: &Stamps) -> Result<()> {
        if stamps.all.is_some() && get_meta(&self.db, "stamps")? == stamps.all {
            return Ok(());
        }
        let db = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut gone: HashMap<String, Known> = db
            .prepare("SELECT path, key, stamp, digest FROM pages")?
            .query_map([], |row| {
                Ok((row.get(0)?, Known { key: row.get(1)?, stamp: row.get(2)?, digest: row.get(3)? }))
            })?
            .collect::<Result<_>>()?;
        let kind = format!("{:?}", folder.kind);
        let same_kind = get_meta(&db, "kind")?.as_ref() == Some(&kind);

        let mut suspects = Vec::new();
        let mut previous_path = "";
        for (file, stamp) in folder.page_files().zip(&stamps.files) {
            // Two names that are not Unicode can read the same.
            if std::mem::replace(&mut previous_path, &file.path) == file.path {
                continue;
            }
            let known = gone.remove(&file.path);
            if !same_kind || stamp.is_none() || known.as_ref().is_none_or(|known| known.stamp != *stamp) {
                suspects.push((file, *stamp, known));
            }
        }

        let mut writer = Writer::new(&db);
        let mut replaced = Vec::new();
        let mut added = 0;
        // Another thread reads and parses, a little ahead.
        std::thread::scope(|scope| -> Result<()> {
            let (sender, read) = mpsc::sync_channel(PAGES_AHEAD);
            scope.spawn(move || {
                suspects.into_iter().try_for_each(|(file, stamp, known)| {
                    let source = folder.read(&file.path, &file.location);
                    let digest = digest(source.as_ref().map_or_else(|reason| reason, |source| &source.text).as_bytes());
                    let stamp = stamp.filter(|_| !source.as_ref().is_ok_and(|source| source.has_includes));
                    let is_same = same_kind && known.as_ref().is_some_and(|known| known.digest == digest);
                    let page = (!is_same).then(|| Page::of(folder.kind, &file.path, source));
                    sender.send((&file.path, stamp, digest, known.map(|known| known.key), page)).ok()
                })
            });
            for (path, stamp, digest, key, page) in read {
                if let Some(page) = page {
                    replaced.extend(key);
                    writer.add(path, stamp, digest, &page)?;
                    added += 1;
                } else {
                    let sql = "UPDATE pages SET stamp = ?1 WHERE key = ?2 AND stamp IS NOT ?1";
                    db.prepare_cached(sql)?.execute(params![stamp, key])?;
                }
            }
            Ok(())
        })?;
        writer.save_words()?;
        // FTS5 writes a new segment whenever row ids go down, so the old rows go last, and in order.
        replaced.extend(gone.into_values().map(|known| known.key));
        replaced.sort_unstable();
        replaced.iter().try_for_each(|key| remove(&db, *key))?;

        let changed = added + replaced.len();
        common::repack_if_due(&db)?;
        if changed > 0 || get_meta(&db, "names")?.as_ref() != Some(&stamps.names) {
            set_meta(&db, "summary", None)?;
        }
        set_meta(&db, "kind", Some(&kind))?;
        set_meta(&db, "names", Some(&stamps.names))?;
        // A page with includes has no stamp, and is read each time.
        let has_includes = db.prepare("SELECT 1 FROM pages WHERE stamp IS NULL")?.exists([])?;
        set_meta(&db, "stamps", stamps.all.as_deref().filter(|_| !has_includes))?;
        db.commit()?;
        if changed > 0 {
            self.catalogue = None;
        }
        Ok(())
    }
}

fn digest(bytes: &[u8]) -> i64 {
    i64::from_le_bytes(*blake3::hash(bytes).as_bytes().first_chunk().expect("32 bytes"))
}

fn remove(db: &Connection, page: i64) -> Result<()> {
    let keys = posting::keys_of(page);
    db.prepare_cached("DELETE FROM postings WHERE rowid BETWEEN ? AND ?")?.execute([keys.start(), keys.end()])?;
    db.prepare_cached("DELETE FROM passages WHERE key BETWEEN ? AND ?")?.execute([keys.start(), keys.end()])?;
    db.prepare_cached("DELETE FROM tags WHERE page = ?")?.execute([page])?;
    db.prepare_cached("DELETE FROM pages WHERE key = ?")?.execute([page]).map(drop)
}

/// The stems of a passage's fields, with repeats.
type Stems = Vec<(Field, Vec<u32>)>;

pub(crate) struct Writer<'a> {
    db: &'a Connection,
    analyser: Analyser,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(db: &'a Connection) -> Self {
        Self { db, analyser: Analyser::default() }
    }

    pub(crate) fn add(&mut self, path: &str, stamp: Option<i64>, digest: i64, page: &Page) -> Result<()> {
        if self.analyser.is_full() {
            self.save_words()?;
            self.analyser = Analyser::default();
        }
        let card = page.card.as_ref();
        let passages = card.map_or_else(Vec::new, |_| passages::of(page));
        let mut stems = Vec::from_iter(card.map(|card| self.card_stems(card)));
        for passage in &passages {
            // The page's title has a field of its own.
            let heading = passage.heading.map(|heading| heading.text.as_str());
            let heading = heading.filter(|text| card.is_some_and(|card| card.name() != *text));
            stems.push(vec![self.stems(Field::Body, [passage.text.as_str()]), self.stems(Field::Heading, heading)]);
        }

        let length: usize = stems.iter().map(body_length).sum();
        // Not `OR REPLACE`, which would make FTS5 write out a segment for each page.
        let key =
            self.db.prepare_cached("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.insert(params![
                path,
                stamp,
                digest,
                card.map(|card| &card.id),
                card.map(|card| &card.kind),
                length as i64,
                passages.len() as i64,
                card.map(to_json),
                to_json(&page.references),
            ])?;
        for tag in card.iter().flat_map(|card| &card.tags) {
            self.db.prepare_cached("INSERT OR IGNORE INTO tags VALUES (?, ?)")?.execute(params![key, tag])?;
        }
        let mut add_passage = self.db.prepare_cached("INSERT INTO passages VALUES (?, ?, ?, ?, ?)")?;
        for (passage, number) in passages.iter().zip(1..) {
            let (heading, anchor) = passage.heading.map(|heading| (&heading.text, &heading.anchor)).unzip();
            add_passage.execute(params![
                posting::passage_key(key, number),
                heading,
                anchor,
                passage.skip as i64,
                passage.text
            ])?;
        }
        stems.into_iter().enumerate().try_for_each(|(number, stems)| self.add_postings(key, number, stems))
    }

    fn card_stems(&mut self, card: &Card) -> Stems {
        let names = [card.name()].into_iter().chain(card.aliases.iter().map(String::as_str));
        let about = [&card.id, &card.kind].into_iter().chain(&card.description).chain(&card.tags).map(String::as_str);
        let mut stems = vec![self.stems(Field::Name, names), self.stems(Field::About, about)];
        // Tags and descriptions are often made from the title and the path, so a repeat says nothing new.
        for (_, stems) in &mut stems {
            stems.sort_unstable();
            stems.dedup();
        }
        stems
    }

    /// Function words count only in a name or a heading, where they can be the subject: `WHERE`, `for`, `this`.
    fn stems<'t>(&mut self, field: Field, texts: impl IntoIterator<Item = &'t str>) -> (Field, Vec<u32>) {
        let keeps_all = matches!(field, Field::Name | Field::Heading);
        let mut stems = Vec::new();
        for text in texts {
            self.analyser.each_token(text, |token, _| {
                if keeps_all || !token.is_stop_word {
                    stems.push(token.stem);
                }
            });
        }
        (field, stems)
    }

    fn add_postings(&self, page: i64, passage: usize, stems: Stems) -> Result<()> {
        let length = body_length(&stems);
        let mut postings = Vec::new();
        for (field, mut stems) in stems {
            stems.sort_unstable();
            let repeats = stems.chunk_by(|a, b| a == b);
            postings.extend(repeats.map(|same| (Posting::new(page, passage, length, field, same.len()), same[0])));
        }
        postings.sort_unstable();
        let mut insert = self.db.prepare_cached("INSERT INTO postings (rowid, terms) VALUES (?, ?)")?;
        let mut terms = String::new();
        for row in postings.chunk_by(|a, b| a.0 == b.0) {
            terms.clear();
            row.iter().for_each(|(_, stem)| terms.extend([self.analyser.stem_of(*stem), " "]));
            insert.execute(params![row[0].0.0, terms])?;
        }
        Ok(())
    }

    pub(crate) fn save_words(&mut self) -> Result<()> {
        let mut words = self.analyser.take_new_words();
        words.sort_unstable();
        self.db.execute("INSERT OR IGNORE INTO words SELECT value FROM json_each(?)", [to_json(&words)]).map(drop)
    }
}

fn body_length(stems: &Stems) -> usize {
    stems.iter().filter(|(field, _)| *field == Field::Body).map(|(_, stems)| stems.len()).sum()
}
