//! The docs that a project's dependencies ship, at the versions that are installed. Nothing of a package is run.

mod comments;
mod contents;
mod index;
mod locate;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use forge_base::Problem;
use forge_base::budget::line;

use self::index::PackageIndex;
use self::locate::Installed;
pub use self::locate::{Environment, has_manifest};
use crate::Result;
use crate::okf::search::{self, Search};

/// So many of the best are ranked again, with changelogs lower.
const CANDIDATES: usize = 60;
const CHANGELOG_WEIGHT: f32 = 0.6;
const OF_CHANGES: [&str; 9] = ["added", "break", "chang", "deprecat", "migrat", "releas", "remov", "upgrad", "version"];
/// A longer section is shown by its start and its best sentence.
const WHOLE_BYTES: usize = 900;
const START_BYTES: usize = 400;

/// The dependencies that are seen from one folder.
pub struct Packages<'a> {
    pub directory: &'a Path,
    /// The top of the project, below which its other manifests and environments lie.
    pub root: &'a Path,
    pub environment: &'a Environment,
    /// Without it, an index lasts for one call.
    pub forge_home: Option<&'a Path>,
}

/// One heading of a page, or one declaration.
pub struct Section {
    /// `NAME@VERSION:FILE#ANCHOR`, which [`Packages::read`] takes.
    pub id: String,
    /// `NAME@VERSION/FILE`, with the line of a declaration.
    pub source: String,
    pub title: String,
    pub text: String,
    /// The text is only a part.
    pub is_cut: bool,
}

#[derive(Default)]
pub struct Found {
    pub sections: Vec<Section>,
    /// How many match, whatever the limit.
    pub total: usize,
    pub warnings: Vec<Problem>,
}

impl Packages<'_> {
    /// Indexes the package first, unless any project has done so for this version. A blank query lists its sections.
    pub fn search(&self, package: &str, query: &str, limit: usize) -> Result<Found> {
        let mut indexes = self.open(package)?;
        let mut found = rank(&mut indexes, &Search { query, limit, ..Search::default() })?;
        found.warnings = indexes.iter().filter_map(PackageIndex::shortfall).collect();
        Ok(found)
    }

    /// A section with those below it or, for an id without an anchor, a whole file. `None` if it is no such id.
    pub fn read(&self, id: &str) -> Option<Result<Section>> {
        let (package, place) = id.split_once(':')?;
        let (name, _) = package.rsplit_once('@').filter(|(name, _)| !name.is_empty())?;
        let read = || {
            let indexes = self.open(name)?;
            let hint = "search the package again for the ids that it has now";
            let index = indexes.iter().find(|index| index.package.label() == package).ok_or_else(|| {
                Problem::new(format!("`{}` is not the version that is installed", line(package, 200))).with_hint(hint)
            })?;
            let missing = || Problem::new(format!("`{package}` has no `{}`", line(place, 200))).with_hint(hint);
            index.read(place, true)?.ok_or_else(missing)
        };
        Some(read())
    }

    /// The best section of a direct dependency that `prompt` names, if that is indexed.
    pub fn pointer(&self, prompt: &str) -> Option<Section> {
        let cache = self.cache()?;
        let is_sign = |c: char| !c.is_alphanumeric() && c != '@';
        let words =
            || prompt.split_whitespace().take(200).map(|word| word.trim_end_matches("'s").trim_matches(is_sign));
        let indexed = index::names(&cache);
        let name = words().find(|word| indexed.contains(&index::key(word)) && locate::is_direct(self, word))?;
        let installed = locate::find(self, name).ok()?.into_iter();
        let mut indexes: Vec<PackageIndex> = installed.filter_map(|it| PackageIndex::existing(it, &cache)).collect();
        let query = words().filter(|word| *word != name).collect::<Vec<_>>().join(" ");
        let search = Search { query: &query, limit: 1, ..Search::default() };
        rank(&mut indexes, &search).ok().filter(|_| !query.trim().is_empty())?.sections.pop()
    }

    fn cache(&self) -> Option<PathBuf> {
        self.forge_home.map(|home| home.join("cache").join("packages"))
    }

    /// Several where ecosystems share the name, or where its types are a package of their own.
    fn open(&self, name: &str) -> Result<Vec<PackageIndex>> {
        let cache = self.cache();
        let open = |package: Installed| PackageIndex::open(package, cache.as_deref());
        let mut indexes = locate::find(self, name)?.into_iter().map(open).collect::<Result<Vec<_>>>()?;
        let label = indexes[0].package.label();
        indexes.retain(PackageIndex::has_docs);
        if indexes.is_empty() {
            let problem = Problem::new(format!("`{label}` ships no README, docs, type declarations or doc comments"));
            return Err(problem.with_hint("`forge docs add NAME URL` copies its website"));
        }
        Ok(indexes)
    }
}

fn rank(indexes: &mut [PackageIndex], search: &Search<'_>) -> Result<Found> {
    let wide = Search { limit: search.limit.saturating_add(CANDIDATES), ..search.clone() };
    let mut results = search::run(&wide, &mut indexes.iter_mut().collect::<Vec<_>>())?;
    let query = search.query.to_lowercase();
    if !OF_CHANGES.iter().any(|word| query.contains(word)) {
        let changes = results.hits.iter_mut().take(CANDIDATES).filter(|hit| contents::is_changelog(&hit.card.path));
        changes.for_each(|hit| hit.score *= CHANGELOG_WEIGHT);
        let end = results.hits.len().min(CANDIDATES);
        results.hits[..end].sort_by(|a, b| b.score.total_cmp(&a.score));
    }
    // One declaration often comes in several variants, as for text and for bytes.
    let (count, mut seen) = (results.hits.len(), HashSet::new());
    results.hits.retain(|hit| seen.insert((hit.card.title.clone(), hit.card.description.clone(), hit.snippet.clone())));
    let total = results.total - (count - results.hits.len());
    let mut sections = Vec::new();
    for hit in results.hits.iter().take(search.limit) {
        let Some(mut section) = indexes[hit.source].read(&hit.card.path, false)? else { continue };
        if section.text.len() > WHOLE_BYTES {
            section.text = format!("{}\n{}", forge_base::budget::clip(&section.text, START_BYTES), hit.snippet);
            section.is_cut = true;
        }
        sections.push(section);
    }
    Ok(Found { sections, total, warnings: Vec::new() })
}
