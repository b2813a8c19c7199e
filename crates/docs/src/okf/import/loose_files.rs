//! Writes a folder that is no bundle, under the same rules as one.

use std::path::PathBuf;

use super::output::{Output, Staging, real_path};
use crate::okf::error::Result;

impl Output {
    /// The one of `folders` that the output is, holds or lies inside.
    pub fn overlapping<'a>(&self, folders: &'a [PathBuf]) -> Option<&'a PathBuf> {
        let target = real_path(&self.working_directory.join(&self.folder));
        folders.iter().find(|folder| {
            let folder = real_path(folder);
            folder.starts_with(&target) || target.starts_with(folder)
        })
    }

    /// Makes the folder hold just these files, given by name and text, or leaves it as it was.
    pub fn write_files(&self, files: &[(&str, String)]) -> Result<()> {
        let mut staging = Staging::beside(&self.check(None)?)?;
        files.iter().try_for_each(|(name, text)| staging.write(name, text, None))?;
        staging.swap()
    }
}
