//! The locks that order a project's readers and writers.

use std::path::PathBuf;

use forge_base::lock::Lock;

use crate::error::{Error, Result};
use crate::{Options, Project};

impl Options {
    pub(crate) fn lock_project(&self, project: &Project) -> Result<Lock> {
        self.lock(project.prepare_local_directory()?.join("lock"))
    }

    pub(crate) fn lock(&self, path: PathBuf) -> Result<Lock> {
        Lock::acquire(&path, self.lock_wait, &*self.give_up)?.ok_or(Error::Busy(path))
    }
}
