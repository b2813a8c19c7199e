//! Files and folders that only their owner may read.

use std::io;
use std::path::Path;

/// Creates a folder, and any above it, with the mode 0700.
pub fn create_directory(directory: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    (builder.recursive(true).create(directory))
        .map_err(|error| io::Error::new(error.kind(), format!("cannot create `{}`: {error}", directory.display())))
}

/// Options that give a new file the mode 0600.
pub fn options() -> fs_err::OpenOptions {
    let mut options = fs_err::OpenOptions::new();
    #[cfg(unix)]
    fs_err::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// Takes all rights from other users, where the file system has modes. Returns whether they had any.
#[cfg(unix)]
pub fn restrict(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    let mode = path.symlink_metadata().ok().filter(|found| !found.is_symlink()).map(|found| found.permissions().mode());
    (mode.filter(|mode| mode & 0o077 != 0))
        .is_some_and(|mode| std::fs::set_permissions(path, PermissionsExt::from_mode(mode & !0o077)).is_ok())
}

#[cfg(not(unix))]
pub fn restrict(_: &Path) -> bool {
    false
}
