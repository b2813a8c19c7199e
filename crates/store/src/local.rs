//! The folder `.forge/local/`, which holds the locks and temporary files.

use std::io::Write;
use std::path::Path;

use forge_base::private::{create_directory, options, restrict};

use crate::error::{Error, Result};

const IGNORE_ALL: &[u8] = b"*\n";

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
