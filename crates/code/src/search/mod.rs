//! From a statement to the code that it bears on.
//!
//! `query` reads the statement. If it names a technology, `stack` finds what does that job now; `subject` finds the
//! names that share its words. `describe` makes matches of both.

mod describe;
mod jobs;
mod query;
mod stack;
mod subject;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use forge_base::Problem;
use rusqlite::Result;

use self::query::Query;
use crate::entity::{Entity, Kind, Term};
use crate::index::File;
use crate::{Index, Match};

pub(crate) use self::query::keywords;

/// The most files that one step of a search decodes.
const FILES_READ: usize = 120;
/// The most bytes of symbols that are decoded for a new record, which bounds a hook's time in a project of any size.
/// That is some 2,500 symbols. A search that was asked for may take longer.
const SYMBOL_BYTES_FOR_A_RECORD: u32 = 128 << 10;
const MATCHES_PER_FILE: usize = 3;

/// An entity that was found.
struct Hit {
    file: Rc<File>,
    at: usize,
    /// Orders the hits.
    score: f64,
    confidence: f64,
}

impl Hit {
    fn entity(&self) -> &Entity {
        &self.file.entities[self.at]
    }
}

struct Search<'a> {
    index: &'a Index,
    /// Without their symbols.
    files: HashMap<i64, Rc<File>>,
    tests: HashSet<i64>,
    symbol_bytes: u32,
}

impl<'a> Search<'a> {
    fn new(index: &'a Index) -> Result<Self> {
        let tests = index.having([Term::Test])?.into_iter().collect();
        Ok(Self { index, files: HashMap::new(), tests, symbol_bytes: u32::MAX })
    }

    /// The first of these files, tests last.
    fn load(&mut self, mut ids: Vec<i64>) -> Result<Vec<Rc<File>>> {
        ids.sort_by_key(|id| self.tests.contains(id));
        ids.truncate(FILES_READ);
        ids.into_iter().map(|id| self.file(id)).collect()
    }

    fn file(&mut self, id: i64) -> Result<Rc<File>> {
        if !self.files.contains_key(&id) {
            self.files.insert(id, Rc::new(self.index.file(id, false)?));
        }
        Ok(self.files[&id].clone())
    }

    /// The same with their symbols, passing over those for which there is no room.
    fn load_symbols(&self, mut ids: Vec<i64>) -> Result<Vec<Rc<File>>> {
        ids.sort_by_key(|id| self.tests.contains(id));
        let (mut files, mut room) = (Vec::new(), self.symbol_bytes);
        for id in ids {
            let size = self.index.size_of_symbols(id)?;
            // Generated bindings have every word, and would leave no room for the rest.
            if size <= room.min(self.symbol_bytes / 3) {
                files.push(Rc::new(self.index.file(id, true)?));
                room -= size;
            }
        }
        Ok(files)
    }

    fn hits(&mut self, text: &str) -> Result<Vec<Hit>> {
        let query = Query::read(text);
        let mut hits = stack::find(self, &query)?;
        let named = subject::find(self, &query, &hits)?;
        hits.extend(named);
        hits.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| (&a.file.path, a.at).cmp(&(&b.file.path, b.at))));
        let mut taken: HashMap<String, Vec<usize>> = HashMap::new();
        hits.retain(|hit| {
            let taken = taken.entry(hit.file.path.clone()).or_default();
            let is_new = taken.len() < MATCHES_PER_FILE && !taken.contains(&hit.at);
            if is_new {
                taken.push(hit.at);
            }
            is_new
        });
        Ok(hits)
    }

    /// All that one file declares and defines.
    fn outline(&mut self, id: i64) -> Result<Vec<Hit>> {
        let file = Rc::new(self.index.file(id, true)?);
        let shown = (0..file.entities.len()).filter(|at| file.entities[*at].kind != Kind::Column);
        let mut hits: Vec<Hit> = shown.map(|at| Hit { file: file.clone(), at, score: 1.0, confidence: 1.0 }).collect();
        hits.sort_by_key(|hit| hit.entity().line);
        Ok(hits)
    }
}

impl Index {
    /// The best matches for a statement or a few words, and how many were found. A file's path gives its outline.
    pub fn search(&self, query: &str, limit: usize) -> Result<(Vec<Match>, usize), Problem> {
        self.at_once(|| {
            let mut search = Search::new(self)?;
            let hits = match self.id(query.trim().trim_start_matches("./"))? {
                Some(id) => search.outline(id)?,
                None => search.hits(query)?,
            };
            let matches = hits.iter().take(limit).map(|hit| describe::linked(&search, hit));
            Ok((matches.collect::<Result<_>>()?, hits.len()))
        })
    }

    /// Where a function, type or constant of this very name is defined, if in one file alone.
    pub fn definition(&self, name: &str) -> Result<Option<Match>, Problem> {
        let hits = self.at_once(|| Search::new(self)?.hits(name))?;
        let is_it = |hit: &&Hit| {
            hit.entity().name == name
                && matches!(hit.entity().kind, Kind::Function | Kind::Type | Kind::Interface | Kind::Constant)
        };
        let found: Vec<Match> =
            hits.iter().filter(is_it).map(|hit| Match { name: name.to_owned(), ..describe::plain(hit) }).collect();
        Ok(found.first().filter(|first| found.iter().all(|other| other.file == first.file)).cloned())
    }

    /// The few matches that a record may keep: see [`related_files`](crate::related_files).
    pub fn related(&self, statement: &str) -> Result<Vec<Match>, Problem> {
        self.at_once(|| {
            let mut search = Search { symbol_bytes: SYMBOL_BYTES_FOR_A_RECORD, ..Search::new(self)? };
            Ok(crate::related_files(search.hits(statement)?.iter().map(describe::plain)))
        })
    }
}
