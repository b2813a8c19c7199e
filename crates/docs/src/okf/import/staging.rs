//! Replacing a folder without ever losing it.

use std::path::{Path, PathBuf};

use forge_base::Problem;
use forge_base::lock::Lock;
use fs_err as fs;

use crate::Result;
use crate::okf::folder::name_of;
use crate::okf::{files, paths};

pub(super) fn is_empty(folder: &Path) -> Result<bool> {
    Ok(fs::read_dir(folder)?.next().is_none())
}

/// The file as the present bundle has it.
pub(super) fn current(bundle: &Path, path: &str) -> Option<String> {
    let location = bundle.join(path);
    location.symlink_metadata().ok().filter(|metadata| metadata.is_file())?;
    String::from_utf8(files::read(&location).ok()?).ok()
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
    _lock: Option<Lock>,
}

impl Staging {
    pub(super) fn beside(target: &Path) -> Result<Self> {
        let work = work_folder(target);
        fs::create_dir_all(&work)?;
        // Where the file system has no locks, the import still runs.
        let lock = match Lock::try_acquire(&work.join("lock")) {
            Ok(None) => {
                let problem = Problem::new(format!("another process is writing `{}`", target.display()));
                return Err(problem.with_hint("try again when it has finished"));
            }
            acquired => acquired.unwrap_or_default(),
        };
        let staging = Self { target: target.to_owned(), work, _lock: lock };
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
    pub(super) fn write(&self, path: &str, text: &str, before: Option<&str>) -> Result<()> {
        let new = self.folder();
        fs::create_dir_all(new.join(paths::split(path).0))?;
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
        let old = self.work.join("old");
        let new = self.work.join("new");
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
