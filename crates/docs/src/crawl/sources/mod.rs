//! The user's registered websites, in OKFy's layout.

mod files;
mod refresh;
mod serving;
mod status;

use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_base::Problem;
use forge_base::files::Fault;
use forge_base::lock::Lock;
use forge_store::Home;
use fs_err as fs;

use crate::Result;

pub use files::{Failure, Manifest, Status};
pub use refresh::{Refresh, Registration, Update};
pub use serving::Serving;
pub(crate) use serving::{Freshness, ServedWebsite};
pub use status::Overview;

const MAX_NAME_BYTES: usize = 100;
/// Held while a source is refreshed, checked or removed.
const LOCK: &str = ".forge.lock";
/// A process that only asks for the status holds the lock for a moment, and is waited for.
const LOCK_WAIT: Duration = Duration::from_millis(200);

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
        let no_home =
            || Problem::new("there is no home directory to keep sources in").with_hint("set HOME or OKFY_HOME");
        Ok(Self { root: home.okfy.as_ref().ok_or_else(no_home)?.join("sources"), home: home.clone() })
    }

    /// Every source by name, even one whose files cannot be read.
    pub fn all(&self) -> Result<Vec<Website>> {
        let entries = match fs::read_dir(&self.root) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut all: Vec<Website> =
            entries.flatten().filter_map(|entry| self.find(entry.file_name().to_str()?)).collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(all)
    }

    pub fn find(&self, name: &str) -> Option<Website> {
        self.website(name).ok().filter(|website| website.folder.is_dir())
    }

    /// As [`Self::find`], with an error that lists the sources.
    pub fn get(&self, name: &str) -> Result<Website> {
        self.find(name).ok_or_else(|| {
            let known: Vec<String> = self.all().unwrap_or_default().into_iter().map(|website| website.name).collect();
            let hint = match known.as_slice() {
                [] => "`forge docs add NAME URL` registers one".to_owned(),
                known => format!("the sources are `{}`", known.join("`, `")),
            };
            Problem::new(format!("there is no source `{name}`")).with_hint(hint)
        })
    }

    /// Deletes a source's folder, and says whether there was one. A bundle that is kept elsewhere stays.
    pub fn remove(&self, name: &str) -> Result<bool> {
        let website = self.website(name)?;
        if !website.folder.is_dir() {
            return Ok(false);
        }
        let _lock = website.lock()?;
        fs::remove_dir_all(&website.folder)?;
        Ok(true)
    }

    fn website(&self, name: &str) -> Result<Website> {
        if !is_name(name) {
            let problem = Problem::new(format!("`{name}` cannot be the name of a source"));
            return Err(problem.with_hint("use at most 100 lower-case letters, digits, `.`, `_` and `-`"));
        }
        Ok(Website { name: name.to_owned(), folder: self.root.join(name), home: self.home.clone() })
    }
}

impl Website {
    pub fn manifest(&self) -> Result<Manifest> {
        let path = self.folder.join(files::MANIFEST);
        let read = || {
            let manifest: Manifest = files::read(&path)?.ok_or(Fault::Other("it is missing".to_owned()))?;
            manifest.check(&self.name).map_err(|reason| Fault::Other(reason.to_owned()))?;
            Ok(manifest)
        };
        read().map_err(|fault| files::unreadable(&path, fault))
    }

    /// `None` if another process is refreshing the source.
    fn try_lock(&self) -> Result<Option<Lock>> {
        Ok(Lock::acquire(&self.folder.join(LOCK), LOCK_WAIT, &|| false)?)
    }

    fn lock(&self) -> Result<Lock> {
        let busy = Problem::new(format!("another process is refreshing `{}`", self.name));
        self.try_lock()?.ok_or(busy.with_hint("try again when it has finished"))
    }

    fn is_locked(&self) -> bool {
        Lock::is_held(&self.folder.join(LOCK))
    }

    /// Where the bundle is or will be.
    pub fn bundle(&self) -> PathBuf {
        self.bundle_by(self.manifest().ok().as_ref())
    }

    fn bundle_by(&self, manifest: Option<&Manifest>) -> PathBuf {
        self.folder.join(manifest.map_or(Path::new(files::BUNDLE), |manifest| &manifest.bundle.dir))
    }
}
