//! Where a bundle may be written, and replacing one without ever losing it.

use std::collections::HashSet;
use std::fs::TryLockError;
use std::path::{Component, Path, PathBuf};

use fs_err as fs;

use crate::okf::error::{Error, Result};
use crate::okf::folder::name_of;
use crate::okf::paths;

pub struct Output {
    /// As the user gave it.
    pub folder: PathBuf,
    /// The absolute directory that `folder` is relative to.
    pub working_directory: PathBuf,
    /// Replace the folder if it is not empty.
    pub force: bool,
    /// Replace it even if it holds something that is protected.
    pub allow_unsafe: bool,
    /// Further places that must survive, such as the home directory, each with its description.
    pub protected: Vec<(&'static str, PathBuf)>,
}

impl Output {
    /// The real path of the folder, if it may be written.
    pub(super) fn check(&self, input: Option<&Path>) -> Result<PathBuf> {
        let refuse = |reason: String| Error::UnsafeOutput { path: self.folder.clone(), reason };
        if self.folder.as_os_str().is_empty() {
            return Err(refuse("is an empty path".to_owned()));
        }
        let target = real_path(&self.working_directory.join(&self.folder));
        if !target.exists() {
            return Ok(target);
        }
        if !target.is_dir() {
            return Err(Error::NotAFolder(self.folder.clone()));
        }
        if !self.force && !is_empty(&target)? {
            return Err(Error::OutputNotEmpty(self.folder.clone()));
        }
        match self.danger(&target, input) {
            Some(reason) if self.force && !self.allow_unsafe => Err(refuse(reason)),
            _ => Ok(target),
        }
    }

    fn danger(&self, target: &Path, input: Option<&Path>) -> Option<String> {
        let here = &self.working_directory;
        // Collecting drops a final slash, which would make a link read as its target.
        let typed: PathBuf = here.join(&self.folder).components().collect();
        if typed.is_symlink()
            || typed
                .ancestors()
                .take_while(|step| *step != here)
                .any(|step| step.starts_with(here) && step.is_symlink())
        {
            return Some("is reached through a symbolic link".to_owned());
        }
        let input = input.map(real_path);
        let places = [
            ("the working directory", Some(here.as_path())),
            ("the Git repository", here.ancestors().find(|folder| folder.join(".git").exists())),
            ("the input", input.as_deref()),
        ];
        let places = places.into_iter().filter_map(|(name, place)| Some((name, place?)));
        let (name, place) = (self.protected.iter().map(|(name, place)| (*name, place.as_path())).chain(places))
            .map(|(name, place)| (name, real_path(place)))
            .filter(|(_, place)| place.starts_with(target))
            .min_by_key(|(_, place)| place != target)?;
        Some(format!("{} {name}", if place == target { "is" } else { "holds" }))
    }
}

/// With links and `..` resolved, though the end of the path may not exist yet.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}

fn is_empty(folder: &Path) -> Result<bool> {
    Ok(fs::read_dir(folder)?.next().is_none())
}

/// The file as the present bundle has it.
pub(super) fn current(bundle: &Path, path: &str) -> Option<String> {
    let location = bundle.join(path);
    location.symlink_metadata().ok().filter(|metadata| metadata.is_file())?;
    String::from_utf8(crate::okf::files::read(&location).ok()?).ok()
}

fn work_folder(target: &Path) -> PathBuf {
    target.with_file_name(format!(".{}.forge-tmp", name_of(target)))
}

/// Swaps two folders in one step, so that a reader always finds one. False where the file system cannot.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(a: &Path, b: &Path) -> bool {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE).is_ok()
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> bool {
    false
}

/// A hidden folder beside the target, with the new bundle in `new` and, during the swap, the previous one in `old`.
///
/// Its name is fixed, so that the next run finds what a killed one left, and puts it right.
pub(super) struct Staging {
    target: PathBuf,
    work: PathBuf,
    folders: HashSet<String>,
    _lock: std::fs::File,
}

impl Staging {
    pub(super) fn beside(target: &Path) -> Result<Self> {
        let work = work_folder(target);
        fs::create_dir_all(&work)?;
        let lock = fs::File::create(work.join("lock"))?.into_parts().0;
        // Where the file system has no locks, the import still runs.
        if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(Error::OutputBusy(target.to_owned()));
        }
        let staging = Self { target: target.to_owned(), work, folders: HashSet::new(), _lock: lock };
        staging.tidy()?;
        fs::create_dir(staging.work.join("new"))?;
        Ok(staging)
    }

    /// Puts right what a killed run left, if anything.
    pub(super) fn recover(target: &Path) -> Result<()> {
        if work_folder(target).exists() { Self::beside(target).map(drop) } else { Ok(()) }
    }

    /// The new bundle, until the swap.
    pub(super) fn folder(&self) -> PathBuf {
        self.work.join("new")
    }

    /// A file that is as it was `before` is carried over, so that its time stays too.
    pub(super) fn write(&mut self, path: &str, text: &str, before: Option<&str>) -> Result<()> {
        let (new, folder) = (self.work.join("new"), paths::split(path).0);
        if self.folders.insert(folder.to_owned()) {
            fs::create_dir_all(new.join(folder))?;
        }
        if before != Some(text) || fs::hard_link(self.target.join(path), new.join(path)).is_err() {
            fs::write(new.join(path), text)?;
        }
        Ok(())
    }

    pub(super) fn swap(self) -> Result<()> {
        let new = self.work.join("new");
        if self.target.exists() {
            // An empty folder is filled, not replaced: it may be someone's working directory.
            if is_empty(&self.target)? {
                return fs::read_dir(&new)?.try_for_each(|entry| {
                    let name = entry?.file_name();
                    Ok(fs::rename(new.join(&name), self.target.join(&name))?)
                });
            }
            if exchange(&new, &self.target) {
                return self.tidy();
            }
            fs::rename(&self.target, self.work.join("old"))?;
        }
        fs::rename(new, &self.target)?;
        self.tidy()
    }

    /// Puts the previous bundle back if the new one never arrived, and removes the rest.
    fn tidy(&self) -> Result<()> {
        let (old, new) = (self.work.join("old"), self.work.join("new"));
        if old.exists() && !self.target.exists() {
            fs::rename(&old, &self.target)?;
        }
        // A bundle that is a repository of its own keeps its history.
        for history in [old.join(".git"), new.join(".git")] {
            if history.exists() && !self.target.join(".git").exists() {
                fs::rename(history, self.target.join(".git"))?;
            }
        }
        [old, new].iter().filter(|folder| folder.exists()).try_for_each(|folder| Ok(fs::remove_dir_all(folder)?))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if self.tidy().is_ok() {
            let _ = fs::remove_dir_all(&self.work);
        }
    }
}
