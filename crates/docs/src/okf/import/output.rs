//! Where a bundle may be written.

use std::path::{Path, PathBuf};

use forge_base::Problem;
use forge_base::paths::real_path;

use super::staging::{Staging, is_empty};
use crate::Result;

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
        let staging = Staging::beside(&self.check(None)?)?;
        files.iter().try_for_each(|(name, text)| staging.write(name, text, None))?;
        staging.swap()
    }

    /// The real path of the folder, if it may be written.
    pub(super) fn check(&self, input: Option<&Path>) -> Result<PathBuf> {
        let shown = self.folder.display();
        let refuse = |reason: String| {
            Problem::new(format!("refusing to replace `{shown}`: it {reason}"))
                .with_hint("give the bundle a folder of its own")
        };
        if self.folder.as_os_str().is_empty() {
            return Err(refuse("is an empty path".to_owned()));
        }
        let target = real_path(&self.working_directory.join(&self.folder));
        if !target.exists() {
            return Ok(target);
        }
        if !target.is_dir() {
            return Err(Problem::new(format!("`{shown}` is not a folder")).with_hint("name a folder"));
        }
        if !self.force && !is_empty(&target)? {
            return Err(Problem::new(format!("`{shown}` is not empty")).with_hint("`--force` replaces it"));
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
