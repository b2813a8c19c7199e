//! The docs that a project's dependencies ship, at the versions that are installed. Nothing of a package is run.

mod comments;
mod contents;
mod index;
mod locate;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use forge_base::Problem;
use forge_base::budget::{clip, line};
use forge_language::terms;

use self::index::PackageIndex;
use self::locate::Installed;
pub use self::locate::{Environment, has_manifest};
use crate::Result;
use crate::okf::search::{self, Results, Search};

/// So many of the best are ranked again, with changelogs and internals lower.
const CANDIDATES: usize = 60;
const ASIDE_WEIGHT: f32 = 0.6;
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
        let mut found =
            if query.trim().is_empty() { indexes[0].outline(limit)? } else { rank(&mut indexes, query, limit)? };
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
        let mut names = words().flat_map(|word| [word, word.split([':', '.']).next().unwrap_or(word)]);
        let name = names.find(|word| indexed.contains(&index::key(word)) && locate::is_direct(self, word))?;
        let installed = locate::find(self, name).ok()?.into_iter();
        let mut indexes: Vec<PackageIndex> = installed.filter_map(|it| PackageIndex::existing(it, &cache)).collect();
        let query = words().filter(|word| *word != name).collect::<Vec<_>>().join(" ");
        rank(&mut indexes, &query, 1).ok().filter(|_| !query.trim().is_empty())?.sections.pop()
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

fn rank(indexes: &mut [PackageIndex], query: &str, limit: usize) -> Result<Found> {
    let search = Search { query, limit: limit.saturating_add(CANDIDATES), ..Search::default() };
    let Results { mut hits, total, .. } = search::run(&search, &mut indexes.iter_mut().collect::<Vec<_>>())?;
    let is_about_changes = OF_CHANGES.iter().any(|word| query.to_lowercase().contains(word));
    let best = hits.len().min(CANDIDATES);
    for hit in &mut hits[..best] {
        let path = &hit.card.path;
        hit.score *= if contents::is_internal(path) || !is_about_changes && contents::is_changelog(path) {
            ASIDE_WEIGHT
        } else {
            1.0
        };
    }
    hits[..best].sort_by(|a, b| b.score.total_cmp(&a.score));
    // One declaration often comes in several variants, as for text and for bytes.
    let (count, mut seen) = (hits.len(), HashSet::new());
    hits.retain(|hit| seen.insert((hit.card.title.clone(), hit.card.description.clone(), hit.snippet.clone())));
    let total = total - (count - hits.len());

    let mut places = Vec::new();
    for (source, index) in indexes.iter().enumerate() {
        places.extend(names(query).filter_map(|name| Some((source, index.place_of(name)?, ""))));
    }
    places.extend(hits.iter().map(|hit| (hit.source, hit.card.path.clone(), hit.snippet.as_str())));
    let mut seen = HashSet::new();
    places.retain(|(source, place, _)| seen.insert((*source, place.clone())));
    let mut sections = Vec::new();
    for (source, place, snippet) in places.iter().take(limit) {
        sections.extend(indexes[*source].read(place, false)?.map(|section| section.shortened(snippet)));
    }
    Ok(Found { total: total.max(places.len()), sections, warnings: Vec::new() })
}

/// The words of a query that are spelt as names in code are. A query of one word may be any name.
fn names(query: &str) -> impl Iterator<Item = &str> {
    let words =
        query.split_whitespace().take(20).map(|word| word.trim_matches(|c: char| !c.is_alphanumeric() && c != '_'));
    words.filter(move |word| *word == query.trim() || word.contains(['_', '.', ':']) || terms::has_hump(word))
}

impl Section {
    fn shortened(self, snippet: &str) -> Self {
        if self.text.len() <= WHOLE_BYTES {
            return self;
        }
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
        let start = clip(&self.text, WHOLE_BYTES);
        let text = match letters(&start).contains(&letters(&clip(snippet, 60))) {
            true => start.into_owned(),
            false => format!("{}\n{snippet}", clip(&self.text, START_BYTES)),
        };
        Self { text, is_cut: true, ..self }
    }
}
