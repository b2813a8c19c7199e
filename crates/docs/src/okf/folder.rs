//! A folder that is served: which of its files are pages, and whether any has changed.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use encoding_rs::UTF_8;
use forge_base::files::stamp;
use forge_base::text;

use crate::Result;
use crate::okf::files;
use crate::okf::files::{File, Listing};
use crate::okf::format::{Format, is_generators, is_other_document};
use crate::okf::issue::{Code, Issue};
use crate::okf::paths;
use crate::okf::site::{Site, SourceText};

const SAMPLED_FILES: usize = 9;
const SAMPLED_BYTES: u64 = 8 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Its files are concepts, and are taken as they are.
    Bundle,
    /// A manual's sources, which are converted as they are read.
    Plain,
}

pub(crate) struct Folder {
    pub(crate) root: PathBuf,
    pub(crate) kind: Kind,
    pub(crate) listing: Listing,
    pub(crate) site: Site,
}

/// What tells, without reading them, whether a folder's pages have changed.
pub(crate) struct Stamps {
    /// One for each of [`Folder::page_files`]; none for a file too young to tell.
    pub(crate) files: Vec<Option<i64>>,
    /// A digest of the folder's kind and of every name in it.
    pub(crate) names: String,
    /// A digest of both, if every file has a stamp.
    pub(crate) all: Option<String>,
}

impl Folder {
    pub(crate) fn list(root: &Path) -> Result<Self> {
        let listing = Listing::of(root, |_| false)?;
        Ok(Self::new(root, if is_bundle(&listing) { Kind::Bundle } else { Kind::Plain }, listing))
    }

    pub(crate) fn new(root: &Path, kind: Kind, listing: Listing) -> Self {
        Self { root: root.to_owned(), kind, site: Site::of(root, &listing), listing }
    }

    pub(crate) fn read(&self, path: &str, location: &Path) -> Result<SourceText, String> {
        match self.kind {
            Kind::Bundle => Ok(SourceText::new(Format::Markdown, files::decode(&files::read(location)?, UTF_8)?)),
            Kind::Plain => self.site.read(path, location),
        }
    }

    /// What is not served, though it may be a page.
    pub(crate) fn left_out(&self) -> impl Iterator<Item = Issue> {
        let reason = |path: &str| match self.site.format(path) {
            _ if self.is_page(path) => None,
            Some(format) if format.is_markup() => {
                Some("a bundle's concepts end in `.md`; `forge docs import` converts it")
            }
            Some(Format::Html) if self.kind == Kind::Plain && !is_generators(path) => {
                Some("only `forge docs import` reads HTML")
            }
            _ => is_other_document(path).then_some("Forge does not read this format"),
        };
        let skipped = self.listing.files.iter().filter_map(move |file| {
            Some(Issue::warning(Code::SkippedFile, &file.path, format!("skipped: {}", reason(&file.path)?)))
        });
        self.listing.issues.iter().cloned().chain(skipped)
    }

    fn is_page(&self, path: &str) -> bool {
        match self.kind {
            Kind::Bundle => path.ends_with(".md"),
            Kind::Plain => self.site.format(path).is_some_and(Format::is_markup),
        }
    }

    pub(crate) fn name(&self) -> String {
        name_of(&self.root)
    }

    /// Pages and, in a bundle, reserved files.
    pub(crate) fn page_files(&self) -> impl Iterator<Item = &File> {
        self.listing.files.iter().filter(|file| self.is_page(&file.path))
    }

    pub(crate) fn stamps(&self) -> Stamps {
        let now = SystemTime::now();
        let stamp_of = |file: &File| stamp(&file.location.symlink_metadata().ok()?, now);
        let files: Vec<Option<i64>> = self.page_files().map(stamp_of).collect();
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

/// Most of a sample of its pages declare a type, and nothing shows that to be a site generator's own key.
fn is_bundle(listing: &Listing) -> bool {
    let files = || listing.files.iter();
    let (reserved, pages): (Vec<&File>, Vec<&File>) =
        files().filter(|file| paths::is_markdown(&file.path)).partition(|file| paths::is_reserved(&file.path));
    let sample = |files: &[&File]| {
        let sample = files.iter().step_by(files.len().div_ceil(SAMPLED_FILES).max(1));
        !files.is_empty() && 2 * sample.clone().filter(|file| declares(file, "type")).count() >= sample.len()
    };
    let is_sites = |file: &File| {
        paths::is_named(&file.path, "_index.md")
            || !file.path.ends_with(".md") && Format::of(&file.path).is_some_and(Format::is_markup)
    };
    match reserved.iter().find(|file| file.path == paths::INDEX) {
        Some(index) => sample(&pages) && (declares(index, "okf_version") || !sample(&reserved)),
        None => sample(&pages) && !sample(&reserved) && !files().any(is_sites),
    }
}

fn declares(file: &File, key: &str) -> bool {
    let mut head = Vec::new();
    let _ = std::fs::File::open(&file.location).and_then(|file| file.take(SAMPLED_BYTES).read_to_end(&mut head));
    let text = text::decode_lossy(&head);
    let mut lines = text.lines().map(str::trim_end);
    lines.next() == Some("---")
        && lines
            .take_while(|line| *line != "---")
            .any(|line| line.split_once(':').is_some_and(|(own, _)| own.trim_matches('"') == key))
}
