//! The index of a project's entries. It holds each one whole, so a search reads the best few and nothing else.

use std::cell::LazyCell;

use forge_base::files::mix_bytes;
use forge_base::secrets;
use forge_memory::decisions::{Model, Record};
use forge_memory::index::{Corpus, Document, Hit, Index, Matches};
use forge_memory::shelf::Global;
use forge_store::{Fingerprint, Project};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::Memory;
use crate::recall::entries::{self, Listed, Searchable};

/// History ranks below the present.
pub(super) const CLOSED_WEIGHT: f64 = 0.5;

/// What the entries are made from.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sources {
    /// `None` if it has the ADRs and rule files alone.
    files: Option<u64>,
    global: u64,
    /// 0 if the ADRs and rule files are no part of it.
    documents: u64,
}

impl Sources {
    pub(crate) fn new(files: Fingerprint, global: &Global, documents: u64) -> Self {
        let global = mix_bytes(0, format!("{:?} {:?}", global.constraints, global.preferences).as_bytes());
        Self { files: Some(files.all), global, documents }
    }

    pub(crate) fn of_documents(documents: u64) -> Self {
        Self { documents, ..Self::default() }
    }

    fn corpus(self) -> &'static str {
        match (self.files, self.documents) {
            (None, _) => "documents",
            (_, 0) => "memory",
            _ => "memory and documents",
        }
    }
}

/// What else a reader of the index alone must know of the memory that it was made from.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Facts {
    pub(crate) has_warnings: bool,
    /// The branch whose handoff it has.
    pub(crate) branch: Option<String>,
    handoff: u64,
    /// See [`Model::replaced_elsewhere`].
    pub(crate) replaced: Vec<String>,
}

pub(crate) enum Catalogue<'a> {
    /// Brought up to date with this.
    Of(&'a Memory),
    /// The same for a model that has only ADRs and rule files.
    OfDocuments(&'a Project, &'a Model),
    /// As the project's cache has it, provided that it was made from these.
    Stored(&'a Project, &'a Connection, Sources),
}

/// The best matches of a query.
pub(crate) struct Shortlist {
    /// One for each of its hits.
    rows: Vec<(Option<Record>, Vec<u8>)>,
    pub(super) matches: Matches,
    /// How many hits there were before the cut.
    pub(super) total: usize,
    /// The query is an entry's id, or the start of one.
    pub(super) is_an_id: bool,
    pub(super) facts: Facts,
}

impl Shortlist {
    pub(super) fn entries(&self) -> Vec<Searchable<'_>> {
        let entries = self.rows.iter().map(|(record, bytes)| {
            let mut entry: Searchable<'_> = postcard::from_bytes(bytes).unwrap_or_default();
            entry.decided = record.as_ref();
            entry
        });
        entries.collect()
    }
}

impl Catalogue<'_> {
    /// With the `limit` best hits, and as many that share a technology with the query. `None` if it is out of date.
    pub(super) fn shortlist(self, query: &str, with_bm25: bool, limit: usize) -> Option<Shortlist> {
        self.read(|index| {
            let mut matches = index.search(query, with_bm25)?;
            let total = matches.hits.len();
            let weight = |hit: &Hit| hit.relevance * if hit.is_closed { CLOSED_WEIGHT } else { 1.0 };
            matches.hits.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
            let rest = matches.hits.split_off(limit.min(total));
            matches.hits.extend(rest.into_iter().filter(|hit| hit.kinship > 0.0).take(limit));
            let row = |hit: &Hit| Ok(postcard::from_bytes(&index.content(hit)?).unwrap_or_default());
            Ok(Shortlist {
                rows: matches.hits.iter().map(row).collect::<rusqlite::Result<_>>()?,
                matches,
                total,
                is_an_id: index.has_name(query.trim(), super::may_start_an_id(query.trim()))?,
                facts: postcard::from_bytes::<(Sources, Facts)>(index.state()).unwrap_or_default().1,
            })
        })
    }

    /// All hits.
    pub(super) fn matches(self, query: &str, with_bm25: bool) -> Matches {
        self.read(|index| index.search(query, with_bm25)).unwrap_or_default()
    }

    fn read<T>(self, read: impl Fn(&Index<'_>) -> rusqlite::Result<T>) -> Option<T> {
        match self {
            Self::Stored(project, cache, sources) => {
                let index = Index::open(cache, &name(project, sources.corpus()))?;
                postcard::from_bytes(index.state())
                    .is_ok_and(|known: Sources| known == sources)
                    .then(|| read(&index).ok())?
            }
            Self::Of(memory) => {
                let Memory { project, model, snapshot, global, shelf, .. } = memory;
                let mut sources = Sources::new(snapshot.fingerprint(), global, model.documents_digest());
                // Just after a write, the model is ahead of its files. An undo may bring those back.
                sources.files = sources.files.map(|files| files ^ model.changes);
                let handoff = ["summary", "nextStep"].map(|key| shelf.session.text(key));
                let facts = Facts {
                    has_warnings: !memory.warnings.is_empty(),
                    branch: memory.work.branch.clone(),
                    handoff: mix_bytes(0, format!("{handoff:?}").as_bytes()),
                    replaced: model.replaced_elsewhere(),
                };
                let name = name(project, if memory.is_shared { "shared" } else { sources.corpus() });
                Some(update(project, &name, &(sources, facts), model, || entries::listed(memory), read))
            }
            Self::OfDocuments(project, model) => {
                let state = (Sources::of_documents(model.documents_digest()), Facts::default());
                Some(update(
                    project,
                    &name(project, state.0.corpus()),
                    &state,
                    model,
                    || entries::of_model(model).collect(),
                    read,
                ))
            }
        }
    }
}

/// Worktrees and the projects of a repository share one cache. Rows are in a form that only this version reads.
fn name(project: &Project, corpus: &str) -> String {
    format!("{corpus} {:?} {}", project.scope(), env!("CARGO_PKG_VERSION"))
}

fn update<'a, T>(
    project: &Project,
    name: &str,
    state: &(Sources, Facts),
    model: &'a Model,
    list: impl FnOnce() -> Vec<(i64, Listed<'a>)>,
    read: impl Fn(&Index<'_>) -> rusqlite::Result<T>,
) -> T {
    let listed = LazyCell::new(list);
    let corpus = Corpus {
        state: &postcard::to_stdvec(state).unwrap_or_default(),
        digests: &|| listed.iter().map(|(digest, _)| *digest).collect(),
        document: &|at| document(&listed[at].1.entry(model)),
    };
    Index::of(&project.cache_file(), name, &corpus, read)
}

fn document(entry: &Searchable<'_>) -> Document {
    // A hand-edited file can hold a secret, which must not spread to the cache.
    let redacted = |texts: &[&str]| Vec::from_iter(texts.iter().map(|text| secrets::redacted(text)));
    let keywords = redacted(&Vec::from_iter(entry.keywords()));
    let (title, details, files) = (secrets::redacted(entry.title), redacted(&entry.details), redacted(&entry.files));
    let mut clean = entry.clone();
    clean.title = &title;
    [clean.details, clean.files] = [&details, &files].map(|texts| texts.iter().map(String::as_str).collect());
    let bytes = postcard::to_stdvec(&clean).unwrap_or_default();
    Document {
        name: entry.id.clone(),
        title: [std::slice::from_ref(&title), &keywords].concat().join("\n"),
        body: [&details[..], &files].concat().join("\n"),
        is_closed: entry.closed,
        content: postcard::to_stdvec(&(entry.decided, bytes)).unwrap_or_default(),
    }
}
