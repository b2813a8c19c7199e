//! The tracked files as they stood at one moment.

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeMap, HashMap};
use std::fs::DirEntry;
use std::path::Path;
use std::time::SystemTime;

use forge_base::files::{Fault, read_file, stamp};
use forge_base::{Problem, json, parallel};

use crate::document::{Document, ROOT, hash};
use crate::error::{Error, Result};
use crate::layout::{Format, Layout, RecordFolder, is_plain};
use crate::project::Project;

#[derive(Default)]
pub struct Snapshot {
    /// `None` for a state that exists only in memory.
    project: Option<Project>,
    pub(crate) files: BTreeMap<String, File>,
    pub(crate) offers: Vec<Offer>,
    pub(crate) notices: Vec<Problem>,
    nothing: Document,
}

type Bytes = Result<Vec<u8>, Fault>;

pub(crate) struct File {
    format: Format,
    /// `None` if the bytes could not be read.
    pub(crate) hash: Option<String>,
    pub(crate) stamp: Option<i64>,
    /// What the journal has for it, where that is not this hash and stamp.
    pub(crate) news: News,
    bytes: Cell<Option<Box<Bytes>>>,
    pub(crate) content: OnceCell<Box<Content>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum News {
    None,
    Touched,
    /// With the hash that it had, if the journal knew it.
    Changed(Option<String>),
}

#[derive(Default)]
pub(crate) struct Content {
    /// The file's records or, if it has a fault, its last good ones.
    pub(crate) document: Document,
    pub(crate) crlf: bool,
    pub(crate) fault: Option<Fault>,
}

struct Scan<'a> {
    project: &'a Project,
    seen: &'a mut HashMap<String, Seen>,
    now: SystemTime,
    files: Vec<(String, File)>,
    notices: Vec<Problem>,
}

impl Scan<'_> {
    fn folder(&mut self, tracked: &'static RecordFolder, directory: &Path, prefix: &str) {
        const WORTH_A_THREAD: usize = 2_000;
        let entries = Vec::from_iter(std::fs::read_dir(directory).into_iter().flatten().flatten());
        let now = self.now;
        let look = |entry: &DirEntry| entry.metadata().ok().map(|found| (found.file_type(), stamp(&found, now)));
        for (entry, found) in entries.iter().zip(parallel::map(&entries, WORTH_A_THREAD, look)) {
            let name = entry.file_name();
            let path = [prefix, "/", &name.to_str().map_or_else(|| name.to_string_lossy(), Into::into)].concat();
            let Some((kind, stamp)) = found else { continue };
            let name = &path[prefix.len() + 1..];
            if kind.is_dir() && is_plain(name) {
                self.folder(tracked, &entry.path(), &path);
            } else if kind.is_symlink() && tracked.holds(name) {
                self.file(path, Format::Record(tracked), stamp, Project::read_file);
            } else if kind.is_symlink() && is_plain(name) {
                self.notices.extend(self.project.file(&path).is_dir().then(|| unread_link(self.project, &path)));
            } else if tracked.holds(name) && !kind.is_dir() {
                self.file(path, Format::Record(tracked), stamp, |_, _| read_file(&entry.path()));
            }
        }
    }

    fn file(
        &mut self,
        path: String,
        format: Format,
        stamp: Option<i64>,
        read: impl Fn(&Project, &str) -> Result<Option<Vec<u8>>, Fault>,
    ) {
        let file = match self.seen.remove(&path) {
            Some(seen) if stamp.is_some() && seen.stamp == stamp => File::new(format, Some(seen.hash), stamp),
            // The journal does not know these, so the stamp stands in for the hash.
            None if stamp.is_some() && Project::is_inherited(&path) => {
                File::new(format, stamp.map(|stamp| format!("{stamp:x}")), stamp)
            }
            seen => {
                let Some(bytes) = read(self.project, &path).transpose() else {
                    return self.seen.extend(seen.map(|seen| (path, seen)));
                };
                let hash = bytes.as_deref().ok().map(hash);
                let news = match seen {
                    None if Project::is_inherited(&path) => News::None,
                    Some(seen) if Some(&seen.hash) == hash.as_ref() && seen.stamp == stamp => News::None,
                    Some(seen) if Some(&seen.hash) == hash.as_ref() => News::Touched,
                    seen => News::Changed(seen.map(|seen| seen.hash)),
                };
                File { news, bytes: Cell::new(Some(Box::new(bytes))), ..File::new(format, hash, stamp) }
            }
        };
        self.files.push((path, file));
    }
}

fn unread_link(project: &Project, path: &str) -> Problem {
    Problem::new(format!("`{}` is a link to a folder, whose records are not read", project.location(path)))
        .with_hint("put the folder itself in the link's place")
}

impl Snapshot {
    /// Hashes every JSON file, and each record file whose stamp is not in `seen`, which keeps the files that are gone.
    ///
    /// Files with new bytes are parsed at once, so that any fault is known. The others wait for a reader.
    pub(crate) fn scan(project: &Project, layout: &'static Layout, seen: &mut HashMap<String, Seen>) -> Self {
        let files = Vec::with_capacity(seen.len() + 8);
        let mut scan = Scan { project, files, seen, now: SystemTime::now(), notices: Vec::new() };
        for file in layout.files {
            scan.file(file.name.to_owned(), Format::Json(file), None, Project::read_file);
        }
        for folder in layout.folders {
            for path in [folder.name.to_owned()].into_iter().chain(project.inherited_folders(folder.name)) {
                match project.safe_file(&path) {
                    Ok(directory) => scan.folder(folder, &directory, &path),
                    Err(fault) => scan.notices.push(Error::Unreadable { path: project.location(&path), fault }.into()),
                }
            }
        }
        let files = scan.files.into_iter().collect();
        let notices = scan.notices;
        let snapshot = Self { project: Some(project.clone()), files, notices, ..Self::default() };
        for (path, file) in snapshot.files.iter().filter(|(_, file)| matches!(file.news, News::Changed(_))) {
            file.content(Some(project), path);
        }
        snapshot
    }

    /// A state that exists only in memory, such as a past one.
    pub(crate) fn of(documents: BTreeMap<String, Document>, layout: &'static Layout) -> Self {
        let files =
            documents.into_iter().filter(|(_, document)| !document.is_empty()).filter_map(|(path, document)| {
                let format = layout.format_of(&path)?;
                let hash = Some(hash(format.render(&document, false).as_bytes()));
                let content = OnceCell::from(Box::new(Content { document, ..Content::default() }));
                Some((path, File { content, ..File::new(format, hash, None) }))
            });
        Self { files: files.collect(), ..Self::default() }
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

    /// Changes whenever any file's bytes do.
    pub fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for (path, hash) in self.files() {
            hasher.update(path.as_bytes()).update(hash.as_bytes());
        }
        hasher.finalize().to_string()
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
    fn new(format: Format, hash: Option<String>, stamp: Option<i64>) -> Self {
        Self { format, hash, stamp, news: News::None, bytes: Cell::new(None), content: OnceCell::new() }
    }

    /// Needs no read: a file that the journal has seen was whole, and any other is parsed by the scan.
    pub(crate) fn is_broken(&self) -> bool {
        self.content.get().is_some_and(|content| content.fault.is_some())
    }

    fn content(&self, project: Option<&Project>, path: &str) -> &Content {
        self.content.get_or_init(|| {
            let bytes = self.bytes.take().map(|bytes| *bytes).or_else(|| read_file(&project?.file(path)).transpose());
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
