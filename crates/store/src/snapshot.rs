//! The tracked files as they stood at one moment.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use forge_base::files::{Fault, mix_bytes, read_file};
use forge_base::{Problem, json};
use serde::{Deserialize, Serialize};

use crate::document::{Document, ROOT, hash};
use crate::error::{Error, Result};
use crate::layout::{Format, Layout};
use crate::project::Project;

/// By their paths in the store. A running server shares them from one snapshot to the next.
pub(crate) type Files = BTreeMap<String, Arc<File>>;

#[derive(Default)]
pub struct Snapshot {
    /// `None` for a state that exists only in memory.
    pub(crate) project: Option<Project>,
    pub(crate) files: Arc<Files>,
    pub(crate) offers: Vec<Offer>,
    pub(crate) notices: Vec<Problem>,
    pub(crate) nothing: Document,
}

/// What a cache is keyed by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// Changes whenever a record file's bytes do.
    pub records: u64,
    /// The same for any file.
    pub all: u64,
    /// A reader has nothing to be warned of.
    pub is_clean: bool,
}

pub(crate) type Bytes = Result<Vec<u8>, Fault>;

pub(crate) struct File {
    format: Format,
    /// `None` if the bytes could not be read.
    pub(crate) hash: Option<Box<str>>,
    pub(crate) stamp: Option<i64>,
    /// Of its path and hash.
    pub(crate) digest: u64,
    bytes: Mutex<Option<Box<Bytes>>>,
    pub(crate) content: OnceLock<Box<Content>>,
    /// See [`Snapshot::derived`].
    pub(crate) derived: OnceLock<Option<Arc<dyn Any + Send + Sync>>>,
}

#[derive(Default)]
pub(crate) struct Content {
    /// The file's records or, if it has a fault, its last good ones.
    pub(crate) document: Document,
    pub(crate) crlf: bool,
    pub(crate) fault: Option<Fault>,
}

impl Snapshot {
    /// A state that exists only in memory, such as a past one.
    pub(crate) fn of(documents: BTreeMap<String, Document>, layout: &'static Layout) -> Self {
        let files =
            documents.into_iter().filter(|(_, document)| !document.is_empty()).filter_map(|(path, document)| {
                let format = layout.format_of(&path)?;
                let hash = Some(hash(format.render(&document, false).as_bytes()));
                let file = File::parsed(&path, format, hash, Content { document, ..Content::default() });
                Some((path, file))
            });
        Self { files: Arc::new(files.collect()), ..Self::default() }
    }

    /// Whether this is a past state, which no file holds.
    pub fn is_past(&self) -> bool {
        self.project.is_none()
    }

    pub(crate) fn content(&self, path: &str) -> Option<&Content> {
        Some(self.files.get(path)?.content(self.project.as_ref(), path))
    }

    /// The records of a file, by its path inside `.forge/`. A missing file has none.
    pub fn document(&self, path: &str) -> &Document {
        self.content(path).map_or(&self.nothing, |content| &content.document)
    }

    /// The text of a record file.
    pub fn text(&self, path: &str) -> Option<String> {
        json::parse(self.document(path).list(ROOT).next()?.1)
    }

    /// See [`Project::location`].
    pub fn location(&self, path: &str) -> String {
        self.project.as_ref().map_or_else(|| Project::display(path), |project| project.location(path))
    }

    pub fn exists(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// Every file that exists, with the hash of its bytes.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, file)| (path.as_str(), file.hash.as_deref().unwrap_or_default()))
    }

    pub fn fault(&self, path: &str) -> Option<&Fault> {
        self.content(path)?.fault.as_ref()
    }

    /// A digest of a file's size and times when it was looked at, unless it was too young for them to tell.
    pub fn stamp(&self, path: &str) -> Option<i64> {
        self.files.get(path)?.stamp
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let mut sums = Fingerprint { records: 0, all: 0, is_clean: self.offers.is_empty() && self.notices.is_empty() };
        for file in self.files.values() {
            sums.all = sums.all.wrapping_add(file.digest);
            if file.is_record() {
                sums.records = sums.records.wrapping_add(file.digest);
            }
            sums.is_clean &= !file.is_broken();
        }
        sums
    }

    /// Files that cannot be read, records that vanished, and trouble with the journal.
    pub fn warnings(&self) -> Vec<Problem> {
        self.faults(|_| true)
            .chain(self.offers.iter().map(|offer| &offer.problem).chain(&self.notices).cloned())
            .collect()
    }

    /// Why each of the `wanted` files cannot be read.
    pub fn faults(&self, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Problem> {
        self.files.iter().filter(move |(path, file)| file.is_broken() && wanted(path)).filter_map(|(path, file)| {
            let content = file.content.get()?;
            let mut problem =
                Problem::from(Error::Unreadable { path: self.location(path), fault: content.fault.clone()? });
            if !content.document.is_empty() {
                problem.message.push_str(" (reads give its last good state)");
            }
            Some(problem)
        })
    }
}

impl File {
    pub(crate) fn new(
        path: &str,
        format: Format,
        hash: Option<String>,
        stamp: Option<i64>,
        bytes: Option<Bytes>,
    ) -> Self {
        Self {
            format,
            digest: mix_bytes(mix_bytes(0, path.as_bytes()), hash.as_deref().unwrap_or_default().as_bytes()),
            hash: hash.map(Into::into),
            stamp,
            bytes: Mutex::new(bytes.map(Box::new)),
            content: OnceLock::new(),
            derived: OnceLock::new(),
        }
    }

    pub(crate) fn parsed(path: &str, format: Format, hash: Option<String>, content: Content) -> Arc<Self> {
        Arc::new(Self { content: OnceLock::from(Box::new(content)), ..Self::new(path, format, hash, None, None) })
    }

    /// Whether all that was read and derived from this holds for `new` too.
    pub(crate) fn stands_for(&self, new: &Self) -> bool {
        self.digest == new.digest && self.stamp == new.stamp && !self.is_broken()
    }

    pub(crate) fn is_record(&self) -> bool {
        matches!(self.format, Format::Record(_))
    }

    /// Needs no read: a file that the journal has seen was whole, and any other is parsed by the scan.
    pub(crate) fn is_broken(&self) -> bool {
        self.content.get().is_some_and(|content| content.fault.is_some())
    }

    pub(crate) fn content(&self, project: Option<&Project>, path: &str) -> &Content {
        self.content.get_or_init(|| {
            let kept = self.bytes.lock().unwrap_or_else(PoisonError::into_inner).take();
            let bytes = kept.map(|bytes| *bytes).or_else(|| read_file(&project?.file(path)).transpose());
            Box::new(match bytes.map(|bytes| self.format.decode(path, bytes?)) {
                None => Content::default(),
                Some(Ok((document, crlf))) => Content { document, crlf, fault: None },
                Some(Err(fault)) => Content { fault: Some(fault), ..Content::default() },
            })
        })
    }
}

/// What a file held when its records were last journaled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Seen {
    pub(crate) hash: String,
    pub(crate) stamp: Option<i64>,
}

/// An operation whose records are missing, with the command that restores them.
pub(crate) struct Offer {
    pub(crate) operation: u64,
    pub(crate) problem: Problem,
}
