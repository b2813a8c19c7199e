//! Noticing that something changed, without a lock and without opening a file.

use std::fs::Metadata;
use std::path::Path;
use std::time::SystemTime;

use forge_base::files::mix;

use crate::{Store, journal};

impl Store {
    /// A digest of the sizes and times of the project's files and journal. It may also change when no record did.
    pub fn revision(&self) -> u64 {
        let (forge, private) = (self.project.own_directory(), self.project.private_directory());
        let journal = ["", "-wal"].map(|suffix| private.join(format!("{}{suffix}", journal::FILE)));
        let folders = self
            .layout
            .folders
            .iter()
            .map(|folder| self.project.safe_file(folder.name).map_or(0, |folder| folder_digest(&folder, true)));
        let files = journal.iter().map(|path| path.metadata().map_or(0, |metadata| file_digest(&metadata)));
        let shared = folder_digest(self.project.shared_directory(), false);
        mix(folder_digest(&forge, false), folders.chain(files).chain([shared])).cast_unsigned()
    }
}

/// A sum, since a folder lists its entries in any order.
fn folder_digest(folder: &Path, is_deep: bool) -> u64 {
    let digests = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| match entry.metadata() {
        Ok(metadata) if metadata.is_symlink() => entry.path().metadata().map_or(0, |target| file_digest(&target)),
        Ok(metadata) if !metadata.is_dir() => file_digest(&metadata),
        // A folder's own time is what tells of a rename.
        Ok(metadata) if is_deep => file_digest(&metadata) ^ folder_digest(&entry.path(), true),
        _ => 0,
    });
    digests.fold(0, u64::wrapping_add)
}

fn file_digest(metadata: &Metadata) -> u64 {
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    mix(1, [metadata.len(), modified.unwrap_or_default().as_nanos() as u64].into_iter()).cast_unsigned()
}
