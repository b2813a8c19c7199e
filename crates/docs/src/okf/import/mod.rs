//! Turns files into a bundle. The same files give the same bytes.

mod filter;
mod git;
mod indexes;
mod loose_files;
mod mirror;
mod names;
mod output;
mod rewrite;
mod web_page;

use std::path::{Path, PathBuf};

use forge_base::time;
use jiff::Timestamp;
use output::Staging;
use rewrite::Rewriter;

use crate::okf::convert::{self, Draft};
use crate::okf::error::{Error, Result};
use crate::okf::files::{self, File, Listing};
use crate::okf::folder::name_of;
use crate::okf::frontmatter;
use crate::okf::issue::{Code, Issue};

pub use filter::Filter;
pub use git::Remote;
pub use mirror::{Edition, Mirror, files_in_locale_order};
pub use output::Output;
pub use web_page::{Content, WebPage};

const FIXED_TIMESTAMP: &str = "2026-06-14T00:00:00.000Z";

pub enum Input {
    /// A file or a folder.
    Path(PathBuf),
    Git(Remote),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timestamps {
    /// When the source last changed. A concept that comes out the same keeps the one that it has.
    OfChange,
    /// The same for every concept, on every machine.
    Fixed,
}

impl Timestamps {
    /// The concept with the timestamp that it had `before` if nothing else differs, and otherwise with `changed`.
    fn stamp(self, before: Option<&str>, changed: &str, render: &dyn Fn(&str) -> String) -> String {
        let kept = before.and_then(timestamp_of).filter(|_| self == Self::OfChange);
        kept.map(render).filter(|text| Some(text.as_str()) == before).unwrap_or_else(|| render(changed))
    }
}

pub struct Import {
    pub input: Input,
    /// The folder of the input to take, instead of all of it.
    pub subfolder: Option<String>,
    pub filter: Filter,
    /// The heading of the root's index, instead of the input's name.
    pub title: Option<String>,
    pub timestamps: Timestamps,
    pub output: Output,
}

#[derive(Clone, Copy)]
pub enum Progress {
    Fetching,
    Reading { done: usize, total: usize },
    Writing { done: usize, total: usize },
}

#[derive(Debug)]
pub struct Imported {
    pub concept_count: usize,
    /// Concepts whose file is the same as in the bundle that was replaced.
    pub unchanged_count: usize,
    /// Sorted by source path, target and code.
    pub warnings: Vec<Issue>,
}

/// The files of an input, wherever they came from.
struct Sources {
    name: String,
    root: PathBuf,
    listing: Listing,
    /// For a checkout, whose files all have the time of the download.
    committed: Option<Timestamp>,
}

impl Import {
    pub fn run(&self, progress: &dyn Fn(Progress)) -> Result<Imported> {
        let local = if let Input::Path(path) = &self.input { Some(path.as_path()) } else { None };
        let target = self.output.check(local)?;
        let (sources, _checkout) = match &self.input {
            Input::Path(path) => (self.list(path, name_of(path), &target)?, None),
            Input::Git(remote) => {
                progress(Progress::Fetching);
                let checkout = remote.fetch(self.subfolder.as_deref())?;
                let sources = self.list(checkout.folder.path(), remote.address(), &target)?;
                (Sources { committed: checkout.committed, ..sources }, Some(checkout))
            }
        };
        // The subfolder is an input too, and the output must not be it.
        self.output.check(local.map(|_| sources.root.as_path()))?;

        let mut warnings = sources.listing.issues.clone();
        let (drafts, timestamps) = self.read(&sources, &mut warnings, progress);
        if drafts.is_empty() {
            let reason = warnings
                .first()
                .map(|issue| format!("`{}` was {}", issue.path.as_deref().unwrap_or_default(), issue.message));
            return Err(Error::NothingToImport { input: sources.name, reason });
        }
        let paths = names::assign(drafts.iter().map(|draft| draft.source.as_str()));
        let rewriter = Rewriter::new(&drafts, &paths, &sources.root, sources.listing.entries());

        let (mut staging, mut unchanged_count) = (Staging::beside(&target)?, 0);
        for (number, draft) in drafts.iter().enumerate() {
            progress(Progress::Writing { done: number, total: drafts.len() });
            warnings.extend_from_slice(&draft.warnings);
            let body = rewriter.body(number, &mut warnings);
            let render = |timestamp: &str| format!("{}{body}\n", frontmatter::render(&draft.fields(Some(timestamp))));
            let before = output::current(&target, &paths[number]);
            let text = self.timestamps.stamp(before.as_deref(), &timestamps[number], &render);
            unchanged_count += usize::from(Some(&text) == before.as_ref());
            staging.write(&paths[number], &text, before.as_deref())?;
        }
        let entries = drafts.iter().map(|draft| (draft.title.as_str(), draft.description.as_str()));
        for (path, text) in indexes::render(self.title.as_ref().unwrap_or(&sources.name), &paths, entries) {
            staging.write(&path, &text, output::current(&target, &path).as_deref())?;
        }
        staging.swap()?;

        warnings.sort_by(|a, b| (&a.path, &a.raw_target, a.code).cmp(&(&b.path, &b.raw_target, b.code)));
        warnings.dedup();
        Ok(Imported { concept_count: drafts.len(), unchanged_count, warnings })
    }

    fn list(&self, input: &Path, name: String, output: &Path) -> Result<Sources> {
        let mut root = input.canonicalize().map_err(|source| Error::Unreadable { path: input.to_owned(), source })?;
        if let Some(folder) = &self.subfolder {
            let inside =
                root.join(folder.trim_start_matches('/')).canonicalize().ok().filter(|path| path.starts_with(&root));
            root = inside.ok_or_else(|| Error::NoSuchSubfolder { input: name.clone(), folder: folder.clone() })?;
        }
        let listing = match root.is_dir() {
            true => Listing::of(&root, |folder| folder == output || folder.ends_with("dist"))?,
            false => {
                Listing { files: vec![File { path: name_of(&root), location: root.clone() }], ..Listing::default() }
            }
        };
        Ok(Sources { name, root, listing, committed: None })
    }

    /// The drafts, in the order in which they get their names, and their timestamps.
    fn read(
        &self,
        sources: &Sources,
        warnings: &mut Vec<Issue>,
        progress: &dyn Fn(Progress),
    ) -> (Vec<Draft>, Vec<String>) {
        let is_wanted = |file: &&File| convert::is_supported(&file.path) && self.filter.accepts(&file.path);
        let mut wanted: Vec<&File> = sources.listing.files.iter().filter(is_wanted).collect();
        wanted.sort_by_cached_key(|file| names::order(&file.path));
        let timestamp = |file: &File| {
            let changed =
                || sources.committed.or_else(|| file.location.metadata().ok()?.modified().ok()?.try_into().ok());
            (self.timestamps == Timestamps::OfChange)
                .then(changed)
                .flatten()
                .map_or(FIXED_TIMESTAMP.to_owned(), time::format)
        };
        let read = |(done, file): (usize, &&File)| {
            progress(Progress::Reading { done, total: wanted.len() });
            let skip =
                |reason| warnings.push(Issue::warning(Code::UnreadableFile, &file.path, format!("skipped: {reason}")));
            let mut draft =
                files::read(&file.location).and_then(|bytes| Draft::of(&file.path, &bytes)).map_err(skip).ok()?;
            // Every draft is held until the links are known, and this copy of its text is no longer needed.
            draft.scan.blocks = Vec::new();
            Some((draft, timestamp(file)))
        };
        wanted.iter().enumerate().filter_map(read).unzip()
    }
}

/// The timestamp of a concept that an import wrote.
fn timestamp_of(concept: &str) -> Option<&str> {
    concept.lines().find_map(|line| line.strip_prefix("timestamp: \"")?.strip_suffix('"'))
}
