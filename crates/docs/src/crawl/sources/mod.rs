//! The user's registered websites, in OKFy's layout.

mod files;
mod lock;
mod refresh;
mod serving;
mod status;

use std::path::{Path, PathBuf};

use forge_base::files::Fault;
use forge_store::Home;
use fs_err as fs;
use lock::Lock;

use crate::crawl::error::{Error, Result};

pub use files::{Failure, Manifest};
pub use refresh::{Changes, Refresh, Registration, Update};
pub use serving::Serving;
pub use status::{Row, Status};

const MAX_NAME_BYTES: usize = 100;

/// Whether `word` can name a source.
pub fn is_name(word: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"._-".contains(&byte);
    (1..=MAX_NAME_BYTES).contains(&word.len()) && word.bytes().all(is_allowed) && !matches!(word, "." | "..")
}

pub struct Sources {
    home: Home,
    root: PathBuf,
}

/// One source's folder. Its files are read anew for each question, since other processes change them.
#[derive(Clone, Debug)]
pub struct Website {
    pub name: String,
    pub folder: PathBuf,
    home: Home,
}

impl Sources {
    pub fn of(home: &Home) -> Result<Self> {
        Ok(Self { root: home.okfy.clone().ok_or(Error::NoHome)?, home: home.clone() })
    }

    /// `~/.okfy`, or the folder that the user chose.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Every source by name, even one whose files cannot be read.
    pub fn all(&self) -> Result<Vec<Website>> {
        let entries = match fs::read_dir(self.root.join("sources")) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut all: Vec<Website> =
            entries.flatten().filter_map(|entry| self.find(entry.file_name().to_str()?)).collect();
        // An interrupted `okfy add --force` leaves a copy of the source under such a name.
        all.retain(|website| !website.name.contains(".backup-") || website.manifest().is_ok());
        all.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(all)
    }

    pub fn find(&self, name: &str) -> Option<Website> {
        self.place_for(name).ok().filter(|website| website.folder.is_dir())
    }

    /// As [`Self::find`], with an error that lists the sources.
    pub fn get(&self, name: &str) -> Result<Website> {
        self.find(name).ok_or_else(|| Error::UnknownSource {
            name: name.to_owned(),
            known: self.all().unwrap_or_default().into_iter().map(|website| website.name).collect(),
        })
    }

    /// Deletes a source's folder, and says whether there was one. A bundle that is kept elsewhere stays.
    pub fn remove(&self, name: &str) -> Result<bool> {
        let website = self.place_for(name)?;
        if !website.folder.is_dir() {
            return Ok(false);
        }
        let _lock = Lock::acquire(&website)?;
        fs::remove_dir_all(&website.folder)?;
        Ok(true)
    }

    fn place_for(&self, name: &str) -> Result<Website> {
        if !is_name(name) {
            return Err(Error::BadName(name.to_owned()));
        }
        Ok(Website { name: name.to_owned(), folder: self.root.join("sources").join(name), home: self.home.clone() })
    }
}

impl Website {
    pub fn manifest(&self) -> Result<Manifest> {
        let path = self.folder.join(files::MANIFEST);
        let manifest: Option<Manifest> = files::read(&path)?;
        let checked =
            manifest.ok_or("it is missing").and_then(|manifest| manifest.check(&self.name).map(|()| manifest));
        checked.map_err(|reason| Error::Unreadable { path, fault: Fault::Other(reason.to_owned()) })
    }

    /// Where the bundle is or will be.
    pub fn bundle(&self) -> PathBuf {
        self.bundle_by(self.manifest().ok().as_ref())
    }

    fn bundle_by(&self, manifest: Option<&Manifest>) -> PathBuf {
        self.folder.join(manifest.map_or(Path::new(files::BUNDLE), |manifest| &manifest.bundle.dir))
    }
}
