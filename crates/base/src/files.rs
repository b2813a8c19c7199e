//! Reading a file within a limit, and replacing one so that a crash leaves it whole.

use std::fs::Metadata;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::private;

pub const MAX_FILE_BYTES: u64 = 64 << 20;
/// A file this young could change again within its clock's tick, so its stamp proves nothing yet.
const TOO_YOUNG: Duration = Duration::from_secs(2);
/// The same where times have fractions of a second. They then move with the system's tick.
const TOO_YOUNG_FOR_A_TICK: Duration = Duration::from_millis(50);

/// Why a file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("line {line}: {reason}")]
    Syntax { line: usize, reason: String },
    #[error("line {line}: it holds Git conflict markers")]
    Conflict { line: usize },
    #[error("line {line}: the text is not {encoding}")]
    Encoding { line: usize, encoding: &'static str },
    #[error("it has version {found}, and this Forge knows version {known}")]
    Version { found: String, known: u64 },
    #[error("it is larger than the limit of 64 MiB")]
    TooLarge,
    #[error("a link on its path leads outside the project, or to nothing")]
    Link,
    #[error("{0}")]
    Other(String),
}

impl Fault {
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Conflict { .. } => "run `forge merge`, or resolve the conflict by hand",
            Self::Encoding { .. } => "save the file as UTF-8; Forge will not write to it until then",
            Self::Link => "put the file or folder itself in the link's place; Forge follows no such link",
            Self::Version { .. } => "upgrade Forge; this one will not write to the file",
            Self::Syntax { .. } | Self::TooLarge | Self::Other(_) => {
                "mend the file; Forge will not write to it until then"
            }
        }
    }
}

/// Reads a regular file within the size limit; `None` if there is none.
pub fn read_file(location: &Path) -> Result<Option<Vec<u8>>, Fault> {
    let read = || match location.metadata()? {
        metadata if !metadata.is_file() => Ok(Err(Fault::Other("it is not a regular file".to_owned()))),
        metadata if metadata.len() > MAX_FILE_BYTES => Ok(Err(Fault::TooLarge)),
        _ => std::fs::read(location).map(|bytes| Ok(Some(bytes))),
    };
    read().unwrap_or_else(|error: std::io::Error| match error.kind() {
        ErrorKind::NotFound if location.is_symlink() => Err(Fault::Other("it is a link to nothing".to_owned())),
        ErrorKind::NotFound => Ok(None),
        _ => Err(Fault::Other(error.to_string())),
    })
}

/// A number that a file or folder keeps when it is renamed, and that a copy of it lacks.
pub fn identity(path: &Path) -> Option<u64> {
    let found = path.symlink_metadata().ok()?;
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::ino(&found));
    #[cfg(not(unix))]
    return Some(found.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos() as u64);
}

/// A digest of what Git too compares before it reads a file.
pub fn stamp(metadata: &Metadata, now: SystemTime) -> Option<i64> {
    let modified = metadata.modified().ok()?;
    let nanoseconds = modified.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_nanos() as u64;
    let least_age = if nanoseconds.is_multiple_of(1_000_000_000) { TOO_YOUNG } else { TOO_YOUNG_FOR_A_TICK };
    if metadata.is_symlink() || now.duration_since(modified).ok()? < least_age {
        return None;
    }
    #[cfg(unix)]
    let more = {
        use std::os::unix::fs::MetadataExt;
        [metadata.ino(), metadata.ctime() as u64, metadata.ctime_nsec() as u64]
    };
    #[cfg(not(unix))]
    let more = [0; 3];
    Some(mix(0, [metadata.len(), nanoseconds].into_iter().chain(more)))
}

/// A quick digest, for values that nobody picks so that they collide.
pub fn mix(seed: u64, words: impl Iterator<Item = u64>) -> i64 {
    let round = |state: u64, word: u64| {
        let state = (state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (state ^ state >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(29)
    };
    words.fold(seed, round).cast_signed()
}

/// The same for bytes.
pub fn mix_bytes(seed: u64, bytes: &[u8]) -> u64 {
    let (whole, rest) = bytes.as_chunks();
    let last = rest.iter().fold(bytes.len() as u64, |word, byte| word << 8 | u64::from(*byte));
    mix(seed, whole.iter().map(|word| u64::from_be_bytes(*word)).chain([last])).cast_unsigned()
}

/// Replaces a file all at once.
pub fn replace_file(file: &Path, bytes: &[u8]) -> io::Result<()> {
    Replacement::stage(file, bytes)?.commit()
}

/// The same, for a file that only this user may read.
pub fn replace_private_file(file: &Path, bytes: &[u8]) -> io::Result<()> {
    Replacement::stage_as(file, bytes, true)?.commit()
}

/// A file's new content, on disk beside it. Dropping it leaves the file as it was.
pub struct Replacement {
    file: PathBuf,
    temporary: PathBuf,
}

impl Replacement {
    pub fn stage(file: &Path, bytes: &[u8]) -> io::Result<Self> {
        Self::stage_as(file, bytes, false)
    }

    fn stage_as(file: &Path, bytes: &[u8], is_private: bool) -> io::Result<Self> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let temporary = file.with_file_name(format!(".{name}.{}.tmp", uuid::Uuid::new_v4().simple()));
        write_synced(&temporary, bytes, file, is_private)?;
        Ok(Self { file: file.to_owned(), temporary })
    }

    pub fn commit(self) -> io::Result<()> {
        rename(&self.temporary, &self.file)?;
        sync_directory(parent(&self.file))
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.temporary);
    }
}

/// Writes a new file that is private, or else has the permissions of `model` if that exists.
pub fn write_synced(path: &Path, bytes: &[u8], model: &Path, is_private: bool) -> io::Result<()> {
    let _ = std::fs::remove_file(path);
    let write = || {
        let mut file = std::fs::File::create_new(path)?;
        if is_private {
            private::restrict(path);
        } else if let Some(metadata) = model.symlink_metadata().ok().filter(std::fs::Metadata::is_file) {
            file.set_permissions(metadata.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()
    };
    write().map_err(|error| {
        let _ = std::fs::remove_file(path);
        io::Error::new(error.kind(), format!("cannot write `{}`: {error}", model.display()))
    })
}

/// On Windows an indexer or a virus scanner may hold the target open for a moment.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let retries = if cfg!(windows) { 8 } else { 0 };
    for attempt in 0..retries {
        if std::fs::rename(from, to).is_ok() {
            return Ok(());
        }
        std::thread::sleep(std::time::Duration::from_millis(2 << attempt));
    }
    fs_err::rename(from, to)
}

pub fn sync_directory(directory: &Path) -> io::Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    match fs_err::File::open(directory)?.sync_all() {
        // Some network and container file systems cannot sync a directory.
        Err(error) if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => Ok(()),
        result => result,
    }
}

pub fn parent(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
