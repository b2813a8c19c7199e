//! A folder with its index, which follows the files and is rebuilt when it cannot be used.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use rusqlite::ErrorCode;

use crate::okf::error::{Error, Result};
use crate::okf::folder::Folder;
use crate::okf::index::{self, Index};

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
    /// The stamps at the last look, and the time of the folder itself, which a new import changes.
    seen: (Option<String>, Option<SystemTime>),
    looked: Instant,
    looking: Option<JoinHandle<Option<String>>>,
}

impl Bundle {
    /// Keeps the index in `cache` if that can be written.
    pub(crate) fn open(root: &Path, cache: Option<&Path>) -> Result<Self> {
        let folder = Folder::list(root)?;
        let file = cache.and_then(|cache| index_file(cache, root));
        // An empty index stands in, so that a damaged file takes the same path as any later failure.
        let (index, is_open) = match Index::open(file.as_deref()) {
            Ok(index) => (index, Ok(())),
            Err(error) => {
                (Index::open(None).map_err(|source| Error::Index { path: root.to_owned(), source })?, Err(error))
            }
        };
        let mut bundle = Self { folder, index, file, seen: (None, None), looked: Instant::now(), looking: None };
        if let Err(error) = is_open.and_then(|()| bundle.update()) {
            bundle.recover(&error)?;
        }
        Ok(bundle)
    }

    /// Takes in changes to the files. Those of a large folder are found in the background, and show one call later.
    pub(crate) fn refresh(&mut self) -> Result<()> {
        let found = self.looking.take_if(|thread| thread.is_finished()).map(|thread| thread.join().ok().flatten());
        let has_changed = found.is_some_and(|stamps| stamps.is_none() || stamps != self.seen.0);
        if has_changed
            || self.folder.listing.files.len() <= CHECKED_AT_ONCE
            || modified(&self.folder.root) != self.seen.1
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
            query(&mut self.index, &self.folder).map_err(|source| self.failure(source))
        })
    }

    fn update(&mut self) -> rusqlite::Result<()> {
        let (modified, stamps) = (modified(&self.folder.root), self.folder.stamps());
        self.index.update(&self.folder, &stamps)?;
        (self.seen, self.looked) = ((stamps.all, modified), Instant::now());
        Ok(())
    }

    /// Builds the index anew: in its place if it is damaged, and in a temporary file if that place is no use.
    fn recover(&mut self, error: &rusqlite::Error) -> Result<()> {
        use ErrorCode::{CannotOpen, DatabaseBusy, DiskFull};
        let is_damaged = !matches!(error.sqlite_error_code(), Some(DatabaseBusy | CannotOpen | DiskFull));
        if let Some(file) = self.file.clone().filter(|_| is_damaged) {
            let _ = std::fs::remove_file(&file);
            if self.rebuild(Some(&file)).is_ok() {
                return Ok(());
            }
        }
        self.file = None;
        self.rebuild(None).map_err(|source| self.failure(source))
    }

    fn rebuild(&mut self, file: Option<&Path>) -> rusqlite::Result<()> {
        self.index = Index::open(file)?;
        self.update()
    }

    fn failure(&self, source: rusqlite::Error) -> Error {
        Error::Index { path: self.folder.root.clone(), source }
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn index_file(cache: &Path, root: &Path) -> Option<PathBuf> {
    let name = blake3::hash(root.canonicalize().ok()?.as_os_str().as_encoded_bytes()).to_hex();
    let file = cache.join(format!("{}.v{}.db", &name[..24], index::VERSION));
    if !file.exists() {
        // An index holds the text of its pages, which may be private.
        forge_base::private::create_directory(cache).ok()?;
        remove_abandoned(cache);
    }
    Some(file)
}

fn remove_abandoned(cache: &Path) {
    for file in std::fs::read_dir(cache).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let age = modified(&file).and_then(|time| time.elapsed().ok());
        if file.extension().is_some_and(|extension| extension == "db") && age.is_some_and(|age| age > ABANDONED_AFTER) {
            let _ = std::fs::remove_file(file);
        }
    }
}
