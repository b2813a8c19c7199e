//! The project above one that lies in a subfolder of its repository. Its records are read, and never written.

use std::path::Path;

use super::{Home, Project};
use crate::scope::Scope;

/// Follows a scope's folder in a path, once for each step up. No file of the project's own has a hidden part.
const STEP: &str = ".above";

impl Project {
    pub fn above(&self) -> Option<&Self> {
        self.above.as_deref()
    }

    pub(super) fn find_above(&self) -> Option<Self> {
        let depth = Path::new(self.repository.as_ref()?.folder()).components().count();
        // The top of a repository of dotfiles is no project.
        let home = Home { forge: self.home.clone(), ..Home::default() };
        let roots = self.root.ancestors().skip(1).take(depth).take_while(|root| !home.is(root));
        roots.filter_map(|root| Self::found_at(root, &home).ok()).find_map(|found| found)
    }

    /// Whether a path of the store leads to a record of a project above.
    pub fn is_inherited(path: &str) -> bool {
        path.split('/').nth(1) == Some(STEP)
    }

    /// The project whose file a path of the store names, with its path there.
    pub fn owner(&self, path: &str) -> (&Self, String) {
        match self.above().filter(|_| Self::is_inherited(path)) {
            Some(above) => above.owner(&path.replacen(&format!("/{STEP}"), "", 1)),
            None => (self, path.to_owned()),
        }
    }

    /// The store's paths for a folder of records in each project above.
    pub fn inherited_folders(&self, folder: &str) -> Vec<String> {
        let first = self.above().filter(|_| Scope::of(folder) != Scope::Everywhere);
        let steps = std::iter::successors(first, |project| project.above()).zip(1..);
        steps.map(|(_, count)| folder.to_owned() + &format!("/{STEP}").repeat(count)).collect()
    }
}
