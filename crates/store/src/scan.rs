//! Looking at the tracked files: at all of them, or at those that a watch has named.

use std::collections::HashMap;
use std::fs::DirEntry;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use forge_base::files::{Fault, read_file, stamp};
use forge_base::{Problem, parallel};

use crate::document::hash;
use crate::error::Error;
use crate::glance::Sight;
use crate::layout::{Format, Layout, RecordFolder, is_plain};
use crate::project::Project;
use crate::snapshot::{File, Files, Seen, Snapshot};
use crate::watch::Watch;

/// How a file differs from what the journal has for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum News {
    Touched,
    /// With the hash that it had, if the journal knew it.
    Changed(Option<String>),
}

pub(crate) struct Scan<'a> {
    project: &'a Project,
    layout: &'static Layout,
    now: SystemTime,
    files: Vec<(String, Arc<File>)>,
    notices: Vec<Problem>,
    /// What the journal last saw. The files that are gone stay in it.
    pub(crate) seen: HashMap<String, Seen>,
    pub(crate) news: Vec<(String, News)>,
    /// Each folder, and each link, as it was just before it was read.
    pub(crate) sights: Vec<Sight>,
    /// It is dropped if a file could change without its hearing of that.
    pub(crate) watch: Option<Watch>,
}

impl<'a> Scan<'a> {
    pub(crate) fn new(project: &'a Project, layout: &'static Layout, seen: HashMap<String, Seen>) -> Self {
        let (files, now) = (Vec::with_capacity(seen.len() + 8), SystemTime::now());
        Self {
            project,
            layout,
            now,
            files,
            notices: Vec::new(),
            seen,
            news: Vec::new(),
            sights: Vec::new(),
            watch: None,
        }
    }

    /// Hashes every JSON file, and each record file whose stamp the journal lacks.
    ///
    /// A file that is as it was among the `earlier` ones keeps all that was read and derived from it.
    pub(crate) fn all(&mut self, earlier: &Files) -> Snapshot {
        for file in self.layout.files {
            self.file(file.name.to_owned(), Format::Json(file), None, Project::read_file);
        }
        for (folder, path) in self.layout.roots(self.project) {
            match self.project.safe_file(&path) {
                Ok(directory) => self.folder(folder, &directory, &path),
                Err(fault) => self.notices.push(Error::Unreadable { path: self.project.location(&path), fault }.into()),
            }
        }
        for (path, file) in &mut self.files {
            if let Some(old) = earlier.get(path).filter(|old| old.stands_for(file)) {
                *file = old.clone();
            }
        }
        let files = std::mem::take(&mut self.files).into_iter().collect();
        self.finish(Arc::new(files))
    }

    /// The same for these `paths` alone. `None` if one of them has become something that takes a whole scan.
    pub(crate) fn only(&mut self, mut files: Arc<Files>, paths: &[String]) -> Option<Snapshot> {
        for path in paths {
            let (format, file) = (self.layout.format_of(path)?, self.project.file(path));
            let found = file.symlink_metadata().ok();
            if found.as_ref().is_some_and(|found| !Watch::covers(found)) && matches!(format, Format::Record(_)) {
                return None;
            }
            let stamp = found.filter(|_| matches!(format, Format::Record(_))).and_then(|found| stamp(&found, self.now));
            self.file(path.clone(), format, stamp, Project::read_file);
            match self.files.pop() {
                Some((path, new)) if files.get(&path).is_some_and(|old| old.stands_for(&new)) => None,
                Some((path, new)) => Arc::make_mut(&mut files).insert(path, new),
                None if files.contains_key(path) => Arc::make_mut(&mut files).remove(path),
                None => None,
            };
        }
        Some(self.finish(files))
    }

    /// Files with new bytes are parsed at once, so that any fault is known. The others wait for a reader.
    fn finish(&mut self, files: Arc<Files>) -> Snapshot {
        let notices = std::mem::take(&mut self.notices);
        let snapshot = Snapshot { project: Some(self.project.clone()), files, notices, ..Snapshot::default() };
        for (path, _) in self.news.iter().filter(|(_, news)| matches!(news, News::Changed(_))) {
            snapshot.content(path);
        }
        snapshot
    }

    fn folder(&mut self, tracked: &'static RecordFolder, directory: &Path, prefix: &str) {
        const WORTH_A_THREAD: usize = 2_000;
        self.sights.push(Sight::of(directory.to_owned(), self.now));
        self.watch.take_if(|watch| !watch.add(directory, prefix, tracked));
        let entries = Vec::from_iter(std::fs::read_dir(directory).into_iter().flatten().flatten());
        let now = self.now;
        let look = |entry: &DirEntry| {
            entry.metadata().ok().map(|found| (found.file_type(), stamp(&found, now), Watch::covers(&found)))
        };
        for (entry, found) in entries.iter().zip(parallel::map(&entries, WORTH_A_THREAD, look)) {
            let name = entry.file_name();
            let path = [prefix, "/", &name.to_str().map_or_else(|| name.to_string_lossy(), Into::into)].concat();
            let Some((kind, stamp, is_covered)) = found else { continue };
            let name = &path[prefix.len() + 1..];
            if !is_covered && !kind.is_dir() && is_plain(name) {
                self.watch = None;
                self.sights.extend(kind.is_symlink().then(|| Sight::of(entry.path(), now)));
            }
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
        let (hash, bytes) = match self.seen.remove(&path) {
            Some(seen) if stamp.is_some() && seen.stamp == stamp => (Some(seen.hash), None),
            // The journal does not know these, so the stamp stands in for the hash.
            None if stamp.is_some() && Project::is_inherited(&path) => (stamp.map(|stamp| format!("{stamp:x}")), None),
            seen => {
                let Some(bytes) = read(self.project, &path).transpose() else {
                    return self.seen.extend(seen.map(|seen| (path, seen)));
                };
                let hash = bytes.as_deref().ok().map(hash);
                let news = match seen {
                    None if Project::is_inherited(&path) => None,
                    Some(seen) if Some(&seen.hash) == hash.as_ref() => (seen.stamp != stamp).then_some(News::Touched),
                    seen => Some(News::Changed(seen.map(|seen| seen.hash))),
                };
                self.news.extend(news.map(|news| (path.clone(), news)));
                (hash, Some(bytes))
            }
        };
        let file = Arc::new(File::new(&path, format, hash, stamp, bytes));
        self.files.push((path, file));
    }
}

impl Snapshot {
    /// Reads every file, with no journal to go by.
    pub(crate) fn scan(project: &Project, layout: &'static Layout) -> Self {
        Scan::new(project, layout, HashMap::new()).all(&Files::new())
    }
}

fn unread_link(project: &Project, path: &str) -> Problem {
    Problem::new(format!("`{}` is a link to a folder, whose records are not read", project.location(path)))
        .with_hint("put the folder itself in the link's place")
}
