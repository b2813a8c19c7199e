//! The tracked files as they stood at one moment.

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeMap, HashMap};
use std::fs::Metadata;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::document::Document;
use crate::error::{Error, Problem};
use crate::journal::Seen;
use crate::layout::{Fault, Format, Layout, MAX_FILE_BYTES};
use crate::project::Project;
use crate::text;

/// A file this young could change again within its clock's tick, so its stamp proves nothing yet.
const TOO_YOUNG: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Snapshot {
    pub(crate) files: BTreeMap<String, File>,
    /// Operations whose records are missing, each with the command that restores them.
    pub(crate) offers: Vec<Problem>,
    pub(crate) notices: Vec<Problem>,
    nothing: Document,
}

pub(crate) struct File {
    location: PathBuf,
    format: Format,
    /// `None` if the bytes could not be read.
    pub(crate) hash: Option<String>,
    pub(crate) stamp: Option<String>,
    bytes: Cell<Option<Result<Vec<u8>, Fault>>>,
    pub(crate) content: OnceCell<Content>,
}

#[derive(Default)]
pub(crate) struct Content {
    /// The file's records or, if it has a fault, its last good ones.
    pub(crate) document: Document,
    pub(crate) crlf: bool,
    pub(crate) fault: Option<Fault>,
    /// The records of a file whose encoding had to be guessed.
    guess: Option<Document>,
}

impl Snapshot {
    /// Hashes every JSON file, and each record file whose stamp is not in `seen`. Parsing waits for a reader.
    pub(crate) fn scan(project: &Project, layout: &'static Layout, seen: &HashMap<String, Seen>) -> Self {
        let mut snapshot = Self::default();
        for file in layout.files {
            let location = project.file(file.name);
            if let Some(bytes) = read_file(&location).transpose() {
                snapshot.files.insert(file.name.to_owned(), File::new(location, Format::Json(file), bytes, None));
            }
        }
        for folder in layout.folders {
            snapshot.scan_folder(&project.file(folder.name), folder.name, layout, seen);
        }
        snapshot
    }

    fn scan_folder(&mut self, directory: &Path, prefix: &str, layout: &'static Layout, seen: &HashMap<String, Seen>) {
        let now = SystemTime::now();
        for entry in std::fs::read_dir(directory).into_iter().flatten().flatten() {
            let (location, path) = (entry.path(), format!("{prefix}/{}", entry.file_name().to_string_lossy()));
            let Ok(metadata) = entry.metadata() else { continue };
            if metadata.is_dir() {
                self.scan_folder(&location, &path, layout, seen);
            } else if let Some(format) = layout.format_of(&path) {
                let stamp = stamp(&metadata, now);
                let file = match seen.get(&path).filter(|seen| stamp.is_some() && seen.stamp == stamp) {
                    Some(seen) => File { hash: Some(seen.hash.clone()), stamp, ..File::unread(location, format) },
                    None => match read_file(&location).transpose() {
                        Some(bytes) => File::new(location, format, bytes, stamp),
                        None => continue,
                    },
                };
                self.files.insert(path, file);
            }
        }
    }

    /// A state that exists only in memory, such as a past one.
    pub(crate) fn of(documents: BTreeMap<String, Document>, layout: &'static Layout) -> Self {
        let files =
            documents.into_iter().filter(|(_, document)| !document.is_empty()).filter_map(|(path, document)| {
                let format = layout.format_of(&path)?;
                let hash = Some(hash(format.render(&document, false).as_bytes()));
                let content = OnceCell::from(Content { document, ..Content::default() });
                Some((path, File { hash, content, ..File::unread(PathBuf::new(), format) }))
            });
        Self { files: files.collect(), ..Self::default() }
    }

    /// The records of a file, by its path inside `.forge/`. A missing file has none.
    pub fn document(&self, path: &str) -> &Document {
        self.files
            .get(path)
            .map(File::content)
            .map_or(&self.nothing, |content| content.guess.as_ref().unwrap_or(&content.document))
    }

    pub fn exists(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// Every file that exists, with the hash of its bytes.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, file)| (path.as_str(), file.hash.as_deref().unwrap_or_default()))
    }

    pub fn fault(&self, path: &str) -> Option<&Fault> {
        self.files.get(path)?.content().fault.as_ref()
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
        self.faults(|_| true).chain(self.offers.iter().chain(&self.notices).cloned()).collect()
    }

    pub(crate) fn faults(&self, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Problem> {
        self.files.iter().filter(move |(path, _)| wanted(path)).filter_map(|(path, file)| {
            let content = file.content.get()?;
            let mut problem =
                Problem::from(Error::Unreadable { path: Project::display(path), fault: content.fault.clone()? });
            if content.guess.is_none() && !content.document.is_empty() {
                problem.message.push_str(" (reads give its last good state)");
            }
            Some(problem)
        })
    }
}

impl File {
    fn unread(location: PathBuf, format: Format) -> Self {
        Self { location, format, hash: None, stamp: None, bytes: Cell::new(None), content: OnceCell::new() }
    }

    fn new(location: PathBuf, format: Format, bytes: Result<Vec<u8>, Fault>, stamp: Option<String>) -> Self {
        let hash = bytes.as_deref().ok().map(hash);
        Self { hash, stamp, bytes: Cell::new(Some(bytes)), ..Self::unread(location, format) }
    }

    pub(crate) fn content(&self) -> &Content {
        self.content.get_or_init(|| {
            let bytes = self.bytes.take().or_else(|| read_file(&self.location).transpose());
            match bytes {
                None => Content::default(),
                Some(Err(fault)) => Content { fault: Some(fault), ..Content::default() },
                Some(Ok(bytes)) => {
                    let text::Text { text, crlf, guessed } = text::decode(bytes);
                    match (self.format.parse(&text), guessed) {
                        (Ok(document), None) => Content { document, crlf, ..Content::default() },
                        (Ok(guess), fault) => Content { guess: Some(guess), crlf, fault, ..Content::default() },
                        (Err(fault), _) => Content { fault: Some(fault), crlf, ..Content::default() },
                    }
                }
            }
        })
    }
}

pub(crate) fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..32].to_owned()
}

/// Reads a regular file within the size limit; `None` if there is none.
pub fn read_file(location: &Path) -> Result<Option<Vec<u8>>, Fault> {
    let read = || match location.metadata()? {
        metadata if !metadata.is_file() => Ok(Err(Fault::Other("it is not a regular file".to_owned()))),
        metadata if metadata.len() > MAX_FILE_BYTES => Ok(Err(Fault::TooLarge)),
        _ => std::fs::read(location).map(|bytes| Ok(Some(bytes))),
    };
    read().unwrap_or_else(|error: std::io::Error| match error.kind() {
        ErrorKind::NotFound if location.is_symlink() => Err(Fault::Other("it is a link to nothing".to_owned())),
        ErrorKind::NotFound => Ok(None),
        _ => Err(Fault::Other(error.to_string())),
    })
}

/// What Git too compares before it reads a file.
fn stamp(metadata: &Metadata, now: SystemTime) -> Option<String> {
    let modified = metadata.modified().ok()?;
    if metadata.is_symlink() || now.duration_since(modified).ok()? < TOO_YOUNG {
        return None;
    }
    let stamp = format!("{}-{}", metadata.len(), modified.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_nanos());
    #[cfg(unix)]
    let stamp = {
        use std::os::unix::fs::MetadataExt;
        format!("{stamp}-{}-{}.{}", metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    Some(stamp)
}
