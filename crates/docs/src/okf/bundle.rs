//! A folder with its index, which follows the files and is rebuilt when it cannot be used.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use forge_base::{Problem, private, sqlite};

use crate::Result;
use crate::okf::folder::Folder;
use crate::okf::index::{self, Index, Indexed};

/// Up to this many files are looked at before every call. More would take longer than the call itself.
const CHECKED_AT_ONCE: usize = 1000;
const BACKGROUND_INTERVAL: Duration = Duration::from_secs(2);
/// An index that has not been written for so long probably belongs to a folder that is gone.
const ABANDONED_AFTER: Duration = Duration::from_secs(90 * 24 * 60 * 60);

pub(crate) struct Bundle {
    pub(crate) folder: Folder,
    index: Index,
    /// None once the index has moved to a temporary file.
    file: Option<PathBuf>,
    /// The digest of the files' stamps at the last look.
    stamps: Option<String>,
    /// The time of the folder itself at the last look, which a new import changes.
    modified: Option<SystemTime>,
    looked: Instant,
    looking: Option<JoinHandle<Option<String>>>,
}

impl Bundle {
    /// Keeps the index in `cache` if that can be written.
    pub(crate) fn open(root: &Path, cache: Option<&Path>) -> Result<Self> {
        let folder = Folder::list(root)?;
        let file = cache.and_then(|cache| index_file(cache, root));
        // An empty index stands in, so that a damaged file takes the same path as any later failure.
        let index = Index::open(None).map_err(|error| failure(root, error))?;
        let mut bundle =
            Self { folder, index, file, stamps: None, modified: None, looked: Instant::now(), looking: None };
        bundle.reopen().or_else(|error| bundle.recover(&error))?;
        Ok(bundle)
    }

    /// Takes in changes to the files. Those of a large folder are found in the background, and show one call later.
    pub(crate) fn refresh(&mut self) -> Result<()> {
        let found = self.looking.take_if(|thread| thread.is_finished()).map(|thread| thread.join().ok().flatten());
        let has_changed = found.is_some_and(|stamps| stamps.is_none() || stamps != self.stamps);
        if has_changed
            || self.folder.listing.files.len() <= CHECKED_AT_ONCE
            || modified(&self.folder.root) != self.modified
        {
            self.folder = Folder::list(&self.folder.root)?;
            return self.update().or_else(|error| self.recover(&error));
        }
        if self.looking.is_none() && self.looked.elapsed() > BACKGROUND_INTERVAL {
            let root = self.folder.root.clone();
            self.looking = std::thread::Builder::new().spawn(move || Folder::list(&root).ok()?.stamps().all).ok();
            self.looked = Instant::now();
        }
        Ok(())
    }

    pub(crate) fn query<T>(&mut self, query: impl Fn(&mut Index, &Folder) -> rusqlite::Result<T>) -> Result<T> {
        query(&mut self.index, &self.folder).or_else(|error| {
            self.recover(&error)?;
            query(&mut self.index, &self.folder).map_err(|error| failure(&self.folder.root, error))
        })
    }

    fn update(&mut self) -> rusqlite::Result<()> {
        let modified = modified(&self.folder.root);
        let stamps = self.folder.stamps();
        self.index.update(&self.folder, &stamps)?;
        self.stamps = stamps.all;
        self.modified = modified;
        self.looked = Instant::now();
        Ok(())
    }

    /// Builds the index anew: in its place if it is damaged, and in a temporary file if that place is no use.
    fn recover(&mut self, error: &rusqlite::Error) -> Result<()> {
        if let Some(file) = self.file.as_deref().filter(|_| sqlite::is_damage(error)) {
            let _ = sqlite::remove(file);
            if self.reopen().is_ok() {
                return Ok(());
            }
        }
        self.file = None;
        self.reopen().map_err(|error| failure(&self.folder.root, error))
    }

    fn reopen(&mut self) -> rusqlite::Result<()> {
        self.index = Index::open(self.file.as_deref())?;
        self.update()
    }
}

impl Indexed for Bundle {
    fn ask<T>(&mut self, query: impl Fn(&mut Index) -> rusqlite::Result<T>) -> Result<T> {
        self.query(|index, _| query(index))
    }
}

fn failure(root: &Path, error: rusqlite::Error) -> Problem {
    Problem::new(format!("cannot index `{}`: {error}", root.display())).with_hint("check that the disk has space")
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn index_file(cache: &Path, root: &Path) -> Option<PathBuf> {
    let name = blake3::hash(root.canonicalize().ok()?.as_os_str().as_encoded_bytes()).to_hex();
    let file = cache.join(format!("{}.v{}.db", &name[..24], index::VERSION));
    if !file.exists() {
        // An index holds the text of its pages, which may be private.
        private::create_directory(cache).ok()?;
        remove_abandoned(cache);
    }
    Some(file)
}

pub(crate) fn remove_abandoned(cache: &Path) {
    for file in std::fs::read_dir(cache).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let age = modified(&file).and_then(|time| time.elapsed().ok());
        if file.extension().is_some_and(|extension| extension == "db") && age.is_some_and(|age| age > ABANDONED_AFTER) {
            let _ = std::fs::remove_file(file);
        }
    }
}
