//! Links come with a repository, and must not lead Forge out of the project or into Git's own files.

use std::path::{Path, PathBuf};

use forge_base::files::{Fault, read_file};

use super::Project;
use crate::scope::Scope;

impl Project {
    /// As [`Self::file`], for a path that is about to be read or written.
    pub fn safe_file(&self, path: &str) -> Result<PathBuf, Fault> {
        if self.above.is_some() && Self::is_inherited(path) {
            let (owner, path) = self.owner(path);
            return owner.safe_file(&path);
        }
        let file = self.file(path);
        if Scope::of(path) != Scope::Team {
            return Ok(file);
        }
        let directory = self.directory_holding(path);
        let has_link = file.ancestors().take_while(|part| *part != directory).any(Path::is_symlink);
        let root = directory.parent().unwrap_or(&directory);
        if !has_link || stays_within(&file, root) || stays_within(&file, &directory) {
            Ok(file)
        } else {
            Err(Fault::Link)
        }
    }

    /// The bytes at a path of the store; `None` if there is no such file.
    pub fn read_file(&self, path: &str) -> Result<Option<Vec<u8>>, Fault> {
        read_file(&self.safe_file(path)?)
    }
}

/// Whether as much of `path` as exists lies in `root`, and in no `.git` there. A link to nothing does not.
pub(super) fn stays_within(path: &Path, root: &Path) -> bool {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok());
    let (Some(Ok(real)), Ok(root)) = (existing.map(Path::canonicalize), root.canonicalize()) else { return false };
    real.strip_prefix(root).is_ok_and(|rest| !rest.iter().any(|part| part.eq_ignore_ascii_case(".git")))
}
