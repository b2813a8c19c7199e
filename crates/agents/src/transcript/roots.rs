//! The paths by which a client may have known a project.

use std::path::{Path, PathBuf};

pub(super) struct Roots(Vec<PathBuf>);

impl Roots {
    /// The root as given, and with its links resolved.
    pub(super) fn of(root: &Path) -> Self {
        Self([root.to_owned()].into_iter().chain(root.canonicalize().ok().filter(|real| real != root)).collect())
    }

    pub(super) fn hold(&self, directory: &str) -> bool {
        self.0.iter().any(|root| Path::new(directory).starts_with(root))
    }

    /// Whether Claude Code could have named one of its folders so, for the project or a directory within it.
    pub(super) fn may_own(&self, folder: &str) -> bool {
        // Longer names are cut here, and end in a hash.
        const LONGEST: usize = 200;
        self.0.iter().any(|root| {
            let letter = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
            let slug: String = root.to_string_lossy().encode_utf16().take(LONGEST).map(letter).collect();
            folder.strip_prefix(&slug).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        })
    }
}
