//! One or more folders behind OKFy's six tools, with its results and errors.

mod failure;
mod fit;
mod hits;
mod neighbors;
mod read;
mod source;
mod summary;

use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_base::Problem;
use serde_json::{Map, Value, json};

use crate::Result;
use crate::crawl::Mode;
use crate::okf::bundle::Bundle;
use crate::okf::index::Links;
use crate::okf::page::Card;
use crate::okf::paths;
use crate::okf::search::{self, Results, Search};

pub use failure::ToolError;
pub use read::{Part, Read};
pub(crate) use source::Origin;
pub use source::Source;

pub const DEFAULT_RESULT_CHARS: usize = 12_000;
/// Below this, a result would have no room for its citation and the way to read on.
const MIN_RESULT_CHARS: usize = 1000;
const POLL: Duration = Duration::from_millis(10);

pub struct Library {
    sources: Vec<Source>,
    /// One for each source, opened by the first call that needs it.
    bundles: Vec<Option<Bundle>>,
    cache: Option<PathBuf>,
    result_chars: usize,
    has_several: bool,
    /// The names of the user's other sources.
    unserved: Vec<String>,
}

/// A concept that an id was found to mean.
struct Located {
    source: usize,
    key: i64,
    card: Card,
}

impl Library {
    /// Reads nothing yet. Indexes go below `forge_home`, or without it into temporary files.
    pub fn new(sources: Vec<Source>, forge_home: Option<&Path>) -> Result<Self> {
        for (at, Source { name, .. }) in sources.iter().enumerate() {
            if sources[..at].iter().any(|other| other.name == *name) {
                let problem = Problem::new(format!("two sources would both be served as `{name}`"));
                return Err(
                    problem.with_hint("a source is named after its folder, so name it once or rename one of them")
                );
            }
        }
        let bundles = sources.iter().map(|_| None).collect();
        let cache = forge_home.map(Self::cache_directory);
        let has_several = sources.len() > 1;
        Ok(Self { sources, bundles, cache, result_chars: DEFAULT_RESULT_CHARS, has_several, unserved: Vec::new() })
    }

    /// Holds the index of every folder that was ever served. It can be deleted at any time.
    pub fn cache_directory(forge_home: &Path) -> PathBuf {
        forge_home.join("cache").join("docs")
    }

    /// Sets the most characters that a tool's result takes, as indented JSON.
    pub fn with_result_chars(self, chars: usize) -> Self {
        Self { result_chars: chars.max(MIN_RESULT_CHARS), ..self }
    }

    /// Answers as for several sources even if there is one, so that results keep their shape when more are added.
    /// A call for one of the user's other sources, which are named in `registered`, is told that it is not served here.
    pub fn among(self, registered: Vec<String>) -> Self {
        Self { has_several: true, unserved: registered, ..self }
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// With several sources, results say which one they come from.
    pub fn has_several(&self) -> bool {
        self.has_several
    }

    pub fn search(&mut self, search: &Search<'_>) -> Result<Results, ToolError> {
        let usable = self.usable(search.source)?;
        let bundles = self.bundles.iter_mut().enumerate().filter(|(number, _)| usable.contains(number));
        let mut results =
            search::run(search, &mut bundles.filter_map(|(_, bundle)| bundle.as_mut()).collect::<Vec<_>>())?;
        results.hits.iter_mut().for_each(|hit| hit.source = usable[hit.source]);
        Ok(results)
    }

    /// Starts the refreshes that are due for a call on `source`, or on all, and waits for those that it must.
    pub fn freshen(&self, source: Option<&str>, give_up: &dyn Fn() -> bool) -> Result<(), ToolError> {
        let chosen: Vec<&Source> = self.chosen(source)?.into_iter().map(|number| &self.sources[number]).collect();
        let websites = chosen.iter().filter_map(|source| source.website.as_deref());
        let started: Vec<_> = websites.map(|website| (website, website.refresh_if_due())).collect();
        let must_wait = |mode: Mode| mode == Mode::Blocking || !chosen.iter().any(|source| source.folder.is_dir());
        while started.iter().any(|(website, mode)| website.is_refreshing() && must_wait(*mode)) && !give_up() {
            std::thread::sleep(POLL);
        }
        Ok(())
    }

    /// The links from and to the concept with this id or ref.
    pub(crate) fn links(&mut self, id: &str) -> Result<Links, ToolError> {
        let Some(Located { source, key, .. }) = self.locate(id, None)? else {
            return Err(self.unknown_concept(id, None));
        };
        Ok(self.bundle(source).query(|index, folder| index.links(folder, key))?)
    }

    /// The sources that a call means: the one that it names, or all.
    fn chosen(&self, name: Option<&str>) -> Result<Vec<usize>, ToolError> {
        let Some(name) = name.filter(|_| self.has_several()) else { return Ok((0..self.sources.len()).collect()) };
        match self.sources.iter().position(|source| source.name == name) {
            Some(number) => Ok(vec![number]),
            None => {
                Err(ToolError::unknown_source(name, self.unserved.iter().any(|known| known == name), &self.sources))
            }
        }
    }

    /// The chosen sources that can be read, brought up to date. It is an error only if none can.
    fn usable(&mut self, name: Option<&str>) -> Result<Vec<usize>, ToolError> {
        let mut usable = Vec::new();
        let mut failures = Vec::new();
        for number in self.chosen(name)? {
            match self.refresh(number) {
                Ok(()) => usable.push(number),
                Err(error) => failures.push((self.sources[number].clone(), error)),
            }
        }
        if usable.is_empty() { Err(ToolError::unavailable(&failures)) } else { Ok(usable) }
    }

    fn refresh(&mut self, number: usize) -> Result<()> {
        self.bundles[number] = Some(match self.bundles[number].take() {
            Some(mut bundle) => bundle.refresh().map(|()| bundle)?,
            None => Bundle::open(&self.sources[number].folder, self.cache.as_deref())?,
        });
        Ok(())
    }

    fn bundle(&mut self, number: usize) -> &mut Bundle {
        self.bundles[number].as_mut().expect("a usable source")
    }

    /// Finds a concept by its id or ref. Only the index is asked, so no id can name a file outside a folder.
    fn locate(&mut self, given: &str, source: Option<&str>) -> Result<Option<Located>, ToolError> {
        let is_source = |name: &str| {
            self.sources.iter().any(|known| known.name == name) && source.is_none_or(|source| source == name)
        };
        if let Some((name, id)) = given.split_once(':').filter(|(name, _)| is_source(name))
            && let Some(located) = self.locate_id(id, Some(name))?
        {
            return Ok(Some(located));
        }
        self.locate_id(given, source)
    }

    fn locate_id(&mut self, given: &str, source: Option<&str>) -> Result<Option<Located>, ToolError> {
        let id = paths::composed(given.trim().trim_start_matches("./").trim_start_matches('/'));
        let mut found = Vec::new();
        for source in self.usable(source)? {
            found.extend(self.bundle(source).query(|index, _| {
                let Some(key) = index.key_of(id.strip_suffix(".md").unwrap_or(&id))?.or(index.key_of(&id)?) else {
                    return Ok(None);
                };
                Ok(index.card(key)?.map(|card| Located { source, key, card }))
            })?);
        }
        if found.len() > 1 {
            let candidate =
                |located: &Located| Value::from(self.cite(located.source, &located.card.id, name_card(&located.card)));
            return Err(ToolError::ambiguous_concept(given, found.iter().map(candidate).collect()));
        }
        Ok(found.pop())
    }

    /// The error for an id that means nothing, with the concepts whose words are closest to it.
    fn unknown_concept(&mut self, id: &str, source: Option<&str>) -> ToolError {
        let words = id.trim_end_matches(".md").replace(['/', ':'], " ");
        let close = self
            .search(&Search { query: &words, source, limit: 3, is_strict: true, ..Search::default() })
            .unwrap_or_default();
        let close: Vec<String> = close.hits.iter().map(|hit| self.name_of(hit.source, &hit.card.id)).collect();
        ToolError::unknown_concept(id, source, &close)
    }

    /// A concept's ref if there are several sources, and otherwise its id.
    pub fn name_of(&self, source: usize, id: &str) -> String {
        if self.has_several() { self.sources[source].reference(id) } else { id.to_owned() }
    }

    /// With several sources, puts the one that a concept comes from before its `fields`.
    fn cite(&self, source: usize, id: &str, fields: Map<String, Value>) -> Map<String, Value> {
        if !self.has_several() {
            return fields;
        }
        let source = &self.sources[source];
        object(json!(source.origin()))
            .into_iter()
            .chain([("ref".to_owned(), source.reference(id).into())])
            .chain(fields)
            .collect()
    }
}

fn name_card(card: &Card) -> Map<String, Value> {
    object(json!({"id": card.id, "title": card.title, "type": card.kind, "resource": card.resource}))
}

/// The fields of a JSON object, without those that are null: OKFy leaves them out.
pub(crate) fn object(value: Value) -> Map<String, Value> {
    let Value::Object(mut fields) = value else { unreachable!("an object is given") };
    fields.retain(|_, value| !value.is_null());
    fields
}
