//! A folder that is served: which of its files are pages, and whether any has changed.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use forge_base::files::stamp;
use forge_base::text;

use crate::Result;
use crate::okf::files::{File, Listing};
use crate::okf::paths;

const SAMPLED_FILES: usize = 9;
const SAMPLED_BYTES: u64 = 8 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Its files are concepts, and are taken as they are.
    Bundle,
    /// Ordinary Markdown, which is converted as it is read.
    Plain,
}

pub(crate) struct Folder {
    pub(crate) root: PathBuf,
    pub(crate) kind: Kind,
    pub(crate) listing: Listing,
}

/// What tells, without reading them, whether a folder's pages have changed.
pub(crate) struct Stamps {
    /// One for each of [`Folder::markdown_files`]; none for a file too young to tell.
    pub(crate) files: Vec<Option<i64>>,
    /// A digest of the folder's kind and of every name in it.
    pub(crate) names: String,
    /// A digest of both, if every file has a stamp.
    pub(crate) all: Option<String>,
}

impl Folder {
    /// Takes the folder for a bundle if most of a sample of its pages declare a type.
    pub(crate) fn list(root: &Path) -> Result<Self> {
        let listing = Listing::of(root, |_| false)?;
        let is_page = |file: &&File| paths::is_markdown(&file.path) && !paths::is_reserved(&file.path);
        let pages: Vec<&File> = listing.files.iter().filter(is_page).collect();
        let sample = pages.iter().step_by(pages.len().div_ceil(SAMPLED_FILES).max(1));
        let is_bundle =
            !pages.is_empty() && 2 * sample.clone().filter(|file| declares_type(file)).count() >= sample.len();
        Ok(Self { root: root.to_owned(), kind: if is_bundle { Kind::Bundle } else { Kind::Plain }, listing })
    }

    pub(crate) fn name(&self) -> String {
        name_of(&self.root)
    }

    /// Pages and, in a bundle, reserved files.
    pub(crate) fn markdown_files(&self) -> impl Iterator<Item = &File> {
        self.listing.files.iter().filter(|file| match self.kind {
            Kind::Bundle => file.path.ends_with(".md"),
            Kind::Plain => paths::is_markdown(&file.path),
        })
    }

    pub(crate) fn stamps(&self) -> Stamps {
        let now = SystemTime::now();
        let stamp_of = |file: &File| stamp(&file.location.symlink_metadata().ok()?, now);
        let files: Vec<Option<i64>> = self.markdown_files().map(stamp_of).collect();
        let mut hasher = blake3::Hasher::new();
        hasher.update(&[self.kind as u8]);
        for name in self.listing.files.iter().map(|file| &file.path).chain(&self.listing.folders) {
            hasher.update(name.as_bytes()).update(&[0]);
        }
        let names = hasher.finalize().to_string();
        let all = files.iter().try_fold(&mut hasher, |hasher, stamp| Some(hasher.update(&(*stamp)?.to_le_bytes())));
        Stamps { all: all.map(|hasher| hasher.finalize().to_string()), files, names }
    }
}

/// The name of a file or folder, even if the path ends in `.` or `..`.
pub(crate) fn name_of(path: &Path) -> String {
    let name = |path: &Path| path.file_name().map(|name| name.to_string_lossy().into_owned());
    name(path).or_else(|| name(&path.canonicalize().ok()?)).unwrap_or_default()
}

fn declares_type(file: &File) -> bool {
    let mut head = Vec::new();
    let _ = std::fs::File::open(&file.location).and_then(|file| file.take(SAMPLED_BYTES).read_to_end(&mut head));
    let text = text::decode_lossy(&head);
    let mut lines = text.lines().map(str::trim_end);
    lines.next() == Some("---")
        && lines
            .take_while(|line| *line != "---")
            .any(|line| line.starts_with("type:") || line.starts_with("\"type\":"))
}
