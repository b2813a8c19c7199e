//! Listing a folder, and reading a file as text.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use encoding_rs::Encoding;
use forge_base::{Problem, text};
use walkdir::{DirEntry, WalkDir};

use crate::Result;
use crate::okf::format::Format;
use crate::okf::issue::{Code, Issue};
use crate::okf::paths;

pub(crate) const MAX_FILE_BYTES: u64 = 16 << 20;

pub(crate) struct File {
    /// From the root, with `/` between its parts.
    pub(crate) path: String,
    pub(crate) location: PathBuf,
}

/// What is below a folder, in a fixed order. Symbolic links are left out, so nothing leads outside or in a circle.
#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) files: Vec<File>,
    pub(crate) folders: Vec<String>,
    /// Subfolders that could not be listed, and links that have the name of a page.
    pub(crate) issues: Vec<Issue>,
}

impl Listing {
    /// Leaves out hidden folders, `node_modules`, and the folders that `skip` accepts.
    pub(crate) fn of(root: &Path, skip: impl Fn(&Path) -> bool) -> Result<Self> {
        let relative = |location: &Path| {
            let parts = location.strip_prefix(root).unwrap_or(location).iter().map(|part| part.to_string_lossy());
            parts.collect::<Vec<_>>().join("/")
        };
        let mut listing = Self::default();
        for entry in walk(root, skip)? {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => listing.folders.push(relative(entry.path())),
                Ok(entry) if entry.file_type().is_symlink() => {
                    let path = relative(entry.path());
                    let is_page = Format::of(&path).is_some_and(Format::is_markup) || entry.path().is_dir();
                    let issue = || Issue::warning(Code::SkippedFile, &path, "skipped: it is a symbolic link");
                    listing.issues.extend(is_page.then(issue));
                }
                Ok(entry) => listing.files.push(File { path: relative(entry.path()), location: entry.into_path() }),
                Err(error) => {
                    let reason = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                    let path = relative(error.path().unwrap_or(root));
                    listing.issues.push(Issue::warning(Code::UnreadableFile, &path, format!("skipped: {reason}")));
                }
            }
        }
        listing.files.sort_unstable_by(|a, b| (&a.path, &a.location).cmp(&(&b.path, &b.location)));
        listing.folders.sort_unstable();
        listing.issues.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(listing)
    }

    /// Every path that a link could name, the root included.
    pub(crate) fn entries(&self) -> HashSet<String> {
        let all = self.files.iter().map(|file| &file.path).chain(&self.folders);
        all.map(|path| paths::composed(path)).chain([String::new()]).collect()
    }
}

fn walk(root: &Path, skip: impl Fn(&Path) -> bool) -> Result<impl Iterator<Item = walkdir::Result<DirEntry>>> {
    fs::read_dir(root).map_err(|error| unreadable(root, error))?;
    let wanted = move |entry: &DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        let kind = entry.file_type();
        match kind.is_dir() || kind.is_symlink() {
            true => !name.starts_with(b".") && name != b"node_modules" && !skip(entry.path()),
            // macOS leaves a `._` twin beside each file that it copies to another system.
            false => kind.is_file() && !name.starts_with(b"._"),
        }
    };
    Ok(WalkDir::new(root).min_depth(1).into_iter().filter_entry(wanted))
}

pub(crate) fn holds_pages(root: &Path) -> Result<bool> {
    let is_page = |entry: DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.file_type().is_file() && (Format::of(&name).is_some_and(Format::is_markup) || name == "conf.py")
    };
    Ok(walk(root, |_| false)?.flatten().any(is_page))
}

/// A file's bytes, or why there are none.
pub(crate) fn read(location: &Path) -> Result<Vec<u8>, String> {
    match location.metadata() {
        Ok(metadata) if !metadata.is_file() => Err("it is not a regular file".to_owned()),
        Ok(metadata) if metadata.len() > MAX_FILE_BYTES => Err("it is larger than the limit of 16 MiB".to_owned()),
        _ => fs::read(location).map_err(|error| error.to_string()),
    }
}

/// A page's text, or why the bytes are none.
pub(crate) fn decode(bytes: &[u8], declared: &'static Encoding) -> Result<String, String> {
    let text = text::decode_as(bytes, declared).map_err(|fault| fault.to_string())?.text.into_owned();
    if text.contains('\0') {
        return Err("it holds a NUL byte, so it is not text".to_owned());
    }
    Ok(text)
}

pub(crate) fn unreadable(path: &Path, error: io::Error) -> Problem {
    Problem::new(format!("cannot read `{}`: {error}", path.display())).with_hint("check the path and its permissions")
}
