//! Turns files into a bundle. The same files give the same bytes.

mod filter;
mod git;
mod indexes;
mod mirror;
mod names;
mod output;
mod rewrite;
mod staging;
mod web_page;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use forge_base::{Problem, time};
use git::Remote;
use jiff::Timestamp;
use rewrite::Rewriter;
use staging::Staging;

use crate::okf::convert::Draft;
use crate::okf::fields;
use crate::okf::files::{self, File, Listing};
use crate::okf::folder::name_of;
use crate::okf::format::{Format, is_other_document};
use crate::okf::issue::{Code, Issue};
use crate::okf::paths;
use crate::okf::site::Site;
use crate::{Progress, Result, Stage};

pub use filter::Filter;
pub use mirror::files_in_locale_order;
pub(crate) use mirror::{Edition, Mirror};
pub use output::Output;
pub use web_page::WebPage;

const FIXED_TIMESTAMP: &str = "2026-06-14T00:00:00.000Z";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Timestamps {
    /// When the source last changed. A concept that comes out the same keeps the one that it has.
    #[default]
    OfChange,
    /// The same for every concept, on every machine.
    Fixed,
}

impl Timestamps {
    fn format(self, changed: Option<Timestamp>) -> String {
        changed.filter(|_| self == Self::OfChange).map_or(FIXED_TIMESTAMP.to_owned(), time::format)
    }

    /// The concept with the timestamp that it had `before` if nothing else differs, and otherwise with `changed`.
    fn stamp(self, before: Option<&str>, changed: &str, render: &dyn Fn(&str) -> String) -> String {
        let kept = before.and_then(timestamp_of).filter(|_| self == Self::OfChange);
        kept.map(render).filter(|text| Some(text.as_str()) == before).unwrap_or_else(|| render(changed))
    }
}

#[derive(Default)]
pub struct Import {
    /// A file, a folder or the address of a Git repository.
    pub input: PathBuf,
    /// The branch, tag or commit of a repository.
    pub revision: Option<String>,
    /// The folder of the input to take, instead of all of it.
    pub subfolder: Option<String>,
    pub filter: Filter,
    /// The heading of the root's index, instead of the input's name.
    pub title: Option<String>,
    pub timestamps: Timestamps,
}

#[derive(Debug)]
pub struct Imported {
    pub concept_count: usize,
    /// Concepts whose file is the same as in the bundle that was replaced.
    pub unchanged_count: usize,
    /// How many files of each extension are no pages, such as images.
    pub left_out: BTreeMap<String, usize>,
    /// Sorted by source path, target and code.
    pub warnings: Vec<Issue>,
}

/// The files of an input, wherever they came from.
struct InputFiles {
    name: String,
    root: PathBuf,
    listing: Listing,
    /// For a checkout, whose files all have the time of the download.
    committed: Option<Timestamp>,
}

impl Import {
    /// A relative input starts from the output's working directory.
    pub fn run(&self, output: &Output, progress: &dyn Fn(Progress)) -> Result<Imported> {
        let path = output.working_directory.join(&self.input);
        let remote = self.input.to_str().and_then(|url| Remote::new(url, self.revision.clone()));
        if let Some(remote) = remote.filter(|_| !path.exists()) {
            let target = output.check(None)?;
            progress(Progress { stage: Stage::Fetching, done: 0, total: 0 });
            let checkout = remote.fetch(self.subfolder.as_deref())?;
            let input = self.list(checkout.folder.path(), remote.address(), &target)?;
            return self.write(&InputFiles { committed: checkout.committed, ..input }, &output.check(None)?, progress);
        }
        if self.revision.is_some() {
            let problem = Problem::new("`--ref` needs a Git URL");
            return Err(problem.with_hint("for a repository on this machine, use `file:///path`"));
        }
        let input = self.list(&path, name_of(&path), &output.check(Some(&path))?)?;
        // The subfolder is an input too, and the output must not be it.
        self.write(&input, &output.check(Some(&input.root))?, progress)
    }

    fn write(&self, input: &InputFiles, target: &Path, progress: &dyn Fn(Progress)) -> Result<Imported> {
        let is_chosen = |path: &str| self.filter.accepts(path);
        let mut warnings = input.listing.issues.clone();
        warnings.retain(|issue| issue.code != Code::SkippedFile || issue.path.as_deref().is_some_and(is_chosen));
        let mut left_out = BTreeMap::new();
        for File { path, .. } in input.listing.files.iter().filter(|file| is_chosen(&file.path)) {
            if is_other_document(path) {
                warnings.push(Issue::warning(Code::SkippedFile, path, "skipped: Forge does not read this format"));
            }
            if Format::of(path).is_none() {
                *left_out.entry(paths::extension(path)).or_default() += 1;
            }
        }
        let (drafts, timestamps) = self.read(input, &mut warnings, progress);
        if drafts.is_empty() {
            let mut message = format!("`{}` has no file to import", input.name);
            if let Some(issue) = warnings.first() {
                message += &format!(": `{}` was {}", issue.path.as_deref().unwrap_or_default(), issue.message);
            }
            let hint = "import reads .md, .markdown, .mdx, .rst, .adoc, .ipynb, .html and .txt files that pass `--include` and `--exclude`";
            return Err(Problem::new(message).with_hint(hint));
        }
        let paths = names::assign(drafts.iter().map(|draft| draft.source.as_str()));
        let rewriter = Rewriter::new(&drafts, &paths, &input.root, input.listing.entries());

        let staging = Staging::beside(target)?;
        let mut unchanged_count = 0;
        for (number, draft) in drafts.iter().enumerate() {
            progress(Progress { stage: Stage::Writing, done: number, total: drafts.len() });
            warnings.extend_from_slice(&draft.warnings);
            let body = rewriter.body(number, &mut warnings);
            let render = |timestamp: &str| format!("{}{body}\n", fields::render(&draft.fields(Some(timestamp))));
            let before = staging::current(target, &paths[number]);
            let text = self.timestamps.stamp(before.as_deref(), &timestamps[number], &render);
            unchanged_count += usize::from(Some(&text) == before.as_ref());
            staging.write(&paths[number], &text, before.as_deref())?;
        }
        let entries = drafts.iter().map(|draft| (draft.title.as_str(), draft.description.as_str()));
        warnings.sort_by(|a, b| (&a.path, &a.raw_target, a.code).cmp(&(&b.path, &b.raw_target, b.code)));
        warnings.dedup();
        // Validation finds the others by itself.
        let lost = [Code::MalformedFrontmatter, Code::MissingInclude, Code::SkippedFile, Code::UnreadableFile];
        let gaps = Vec::from_iter(warnings.iter().filter(|issue| lost.contains(&issue.code)).map(Issue::to_string));
        for (path, text) in indexes::render(self.title.as_ref().unwrap_or(&input.name), &paths, entries, &gaps) {
            staging.write(&path, &text, staging::current(target, &path).as_deref())?;
        }
        staging.swap()?;
        Ok(Imported { concept_count: drafts.len(), unchanged_count, left_out, warnings })
    }

    fn list(&self, input: &Path, name: String, output: &Path) -> Result<InputFiles> {
        let mut root = input.canonicalize().map_err(|error| files::unreadable(input, error))?;
        if let Some(folder) = &self.subfolder {
            let inside =
                root.join(folder.trim_start_matches('/')).canonicalize().ok().filter(|path| path.starts_with(&root));
            root = inside.ok_or_else(|| {
                Problem::new(format!("`{name}` has no folder `{folder}`"))
                    .with_hint("`--subdir` takes a path from the top of the source")
            })?;
        }
        let listing = match root.is_dir() {
            true => Listing::of(&root, |folder| folder == output || folder.ends_with("dist"))?,
            false => {
                Listing { files: vec![File { path: name_of(&root), location: root.clone() }], ..Listing::default() }
            }
        };
        Ok(InputFiles { name, root, listing, committed: None })
    }

    /// The drafts, in the order in which they get their names, and their timestamps.
    fn read(
        &self,
        input: &InputFiles,
        warnings: &mut Vec<Issue>,
        progress: &dyn Fn(Progress),
    ) -> (Vec<Draft>, Vec<String>) {
        let site = Site::of(&input.root, &input.listing);
        let is_wanted = |file: &&File| Format::of(&file.path).is_some() && self.filter.accepts(&file.path);
        let mut wanted: Vec<&File> = input.listing.files.iter().filter(is_wanted).collect();
        wanted.sort_by_cached_key(|file| names::order(&file.path));
        let mut drafts = Vec::new();
        let mut timestamps = Vec::new();
        for (done, file) in wanted.iter().enumerate() {
            progress(Progress { stage: Stage::Reading, done, total: wanted.len() });
            match site.read(&file.path, &file.location).and_then(|source| Draft::of(&file.path, source)) {
                Ok(mut draft) => {
                    // Every draft is held until the links are known, and this copy of its text is no longer needed.
                    draft.scan.blocks = Vec::new();
                    drafts.push(draft);
                    let modified = || file.location.metadata().ok()?.modified().ok()?.try_into().ok();
                    timestamps.push(self.timestamps.format(input.committed.or_else(modified)));
                }
                Err(why) => warnings.push(Issue::warning(Code::UnreadableFile, &file.path, format!("skipped: {why}"))),
            }
        }
        (drafts, timestamps)
    }
}

/// The timestamp of a concept that an import wrote.
fn timestamp_of(concept: &str) -> Option<&str> {
    concept.lines().find_map(|line| line.strip_prefix("timestamp: \"")?.strip_suffix('"'))
}
