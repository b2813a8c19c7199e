//! Files and folders that only their owner may read.

use std::io::{self, Write};
use std::path::Path;

use crate::error::{Error, Result};

const IGNORE_ALL: &[u8] = b"*\n";

/// Creates a folder, and any above it, with the mode 0700.
pub fn create_directory(directory: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    (builder.recursive(true).create(directory))
        .map_err(|error| io::Error::new(error.kind(), format!("cannot create `{}`: {error}", directory.display())))
}

/// Creates a `.forge/local/` if need be, and hides it from Git.
pub fn prepare_local_directory(local: &Path) -> Result<()> {
    match local.symlink_metadata() {
        // A link that came with a repository must not choose where private files go.
        Ok(found) if !found.is_dir() => return Err(Error::InTheWay(local.to_owned())),
        Ok(_) => drop(restrict(local)),
        Err(_) => {
            local.parent().map_or(Ok(()), fs_err::create_dir_all)?;
            create_directory(local)?;
        }
    }
    for name in [".gitignore", "lock", "spool.lock", "background.lock"] {
        if local.join(name).is_symlink() {
            fs_err::remove_file(local.join(name))?;
        }
    }
    let ignore = local.join(".gitignore");
    if !std::fs::read(&ignore).is_ok_and(|lines| lines == IGNORE_ALL) {
        options().create(true).truncate(true).open(ignore)?.write_all(IGNORE_ALL)?;
    }
    Ok(())
}

/// Options that give a new file the mode 0600.
pub fn options() -> fs_err::OpenOptions {
    let mut options = fs_err::OpenOptions::new();
    #[cfg(unix)]
    fs_err::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// To be called before SQLite opens a database, whose side files then get its mode. Opening it tells of any failure.
pub fn prepare_database(path: &Path) {
    // One that exists is not opened: closing it would drop this process's locks on it.
    if options().create_new(true).open(path).is_err() && restrict(path) {
        for suffix in ["-wal", "-shm"] {
            restrict(&with_suffix(path, suffix));
        }
    }
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> std::path::PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Takes all rights from other users, where the file system has modes. Returns whether they had any.
#[cfg(unix)]
pub(crate) fn restrict(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    let mode = path.symlink_metadata().ok().filter(|found| !found.is_symlink()).map(|found| found.permissions().mode());
    (mode.filter(|mode| mode & 0o077 != 0))
        .is_some_and(|mode| std::fs::set_permissions(path, PermissionsExt::from_mode(mode & !0o077)).is_ok())
}

#[cfg(not(unix))]
pub(crate) fn restrict(_: &Path) -> bool {
    false
}
