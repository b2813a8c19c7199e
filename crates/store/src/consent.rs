//! Whether hooks may act. One in a user's own file also fires in repositories that merely come with a `.forge/`.

use crate::error::Result;
use crate::git::Repository;
use crate::project::{Home, Project, Settings};
use crate::registry::Registry;

/// What `forge setup` leaves in a checkout's `.forge/local/`.
pub const RECEIPT: &str = "setup.json";

impl Project {
    /// Lets hooks act in every worktree, wherever the repository is moved.
    pub fn allow_hooks(&self) -> Result<()> {
        Settings::update(self, |settings| settings.hooks = true)
    }

    /// Whether this user ran `init` or `setup` here, or in a project above in the same repository.
    pub fn allows_hooks(&self, home: &Home) -> bool {
        if Settings::read(self).hooks || self.above().is_some_and(|above| above.allows_hooks(home)) {
            return true;
        }
        // These two are all that is left where `.git` could not be written, or where there were no settings yet.
        let local = self.own_local_directory();
        let has_receipt = || {
            self.repository().is_some()
                && local.join(RECEIPT).is_file()
                && !local.is_symlink()
                && !Repository::tracks(&local)
        };
        let is_allowed = Registry::read(home).is_ok_and(|all| all.contains(self)) || has_receipt();
        if is_allowed {
            let _ = self.allow_hooks();
        }
        is_allowed
    }
}
