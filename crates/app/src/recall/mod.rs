//! One search over a project's memory: by words, id, file or kind.

mod catalogue;
mod code;
pub(crate) mod entries;
mod meaning;
mod nearest;
mod packages;
mod pages;
pub(crate) mod rank;
mod remind;
mod trigger;
mod why;

use std::path::Path;

use forge_base::budget::line;
use forge_base::{Problem, ids, parallel, paths, time};
use forge_memory::decisions::documents::Documents;
use forge_memory::decisions::gzoo_offer;
use forge_memory::shelf::{Checkout, Global};
use forge_store::{Config, Project, Scope, Store};
use serde_json::{Map, Value, json};

use crate::recall::catalogue::{Catalogue, Shortlist, Sources};
use crate::recall::entries::Searchable;
use crate::recall::rank::Ranking;
use crate::{Context, Memory, docs, fit};

pub use entries::KINDS;
pub use forge_code::Cortex;
pub use forge_memory::shelf::short_id;
pub use meaning::embed_records;
pub(crate) use meaning::is_installed as has_embedder;
pub(crate) use nearest::nearest;
pub use packages::in_package;
pub(crate) use packages::pointer;
pub(crate) use remind::{Reminders, describe, is_brought_up, reminders_in_place};
pub use why::{Why, quotes, relations, why};

/// The most that a result takes when it goes to a model.
pub const RECALL_BYTES: usize = 10_000;
const DEFAULT_LIMIT: usize = 10;
/// Whether a query is answered at all is judged from this many more hits than it shows.
const SPARE_HITS: usize = 30;
const SHORTEST_TEXT: usize = 300;
/// A query embeds at most this many records that have no vector yet, which takes about two seconds.
const EMBEDDED_FOR_A_QUERY: usize = 200;
/// A shorter query is taken as a word, even if an id starts with it.
const SHORTEST_ID_PREFIX: usize = 8;
/// Scores of records and of docs do not compare, so the two lists take turns, with this many records to a page.
const RECORDS_PER_DOC: usize = 2;
/// The same for code, among both.
const OTHERS_PER_MATCH: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Query<'a> {
    pub words: Option<&'a str>,
    /// An id, or a prefix that only one has.
    pub id: Option<&'a str>,
    pub file: Option<&'a str>,
    pub kinds: Vec<&'a str>,
    pub limit: Option<usize>,
    /// Results to skip or, with `id`, bytes of the record's text.
    pub offset: usize,
}

#[derive(Clone, Debug)]
pub struct Found {
    pub id: String,
    pub kind: &'static str,
    pub text: String,
    pub source: String,
    /// Whichever it has of status, time and related files; when asked for by id, all its other fields.
    pub fields: Map<String, Value>,
}

#[derive(Debug)]
pub struct Recalled {
    pub results: Vec<Found>,
    /// How many records match, whatever the limit.
    pub total: usize,
    offset: usize,
    by_id: bool,
}

impl Query<'_> {
    /// How many results it reaches into.
    fn end(&self) -> usize {
        self.offset.saturating_add(self.limit.unwrap_or(DEFAULT_LIMIT))
    }

    /// Its words, if it has nothing else to go by.
    fn plain(&self) -> Option<&str> {
        self.words.filter(|_| self.id.is_none() && self.file.is_none() && self.kinds.is_empty())
    }
}

/// Searches the records, the attached docs and the code of the project that `context` is in, and gives any warnings.
///
/// Code is searched only with a `cortex`, which need not be connected.
pub fn search(
    context: &Context,
    query: &Query<'_>,
    cortex: Option<&Cortex>,
) -> Result<(Recalled, Vec<Problem>), Problem> {
    let store = context.store()?;
    let (project, config) = (store.project(), Config::read(store.project()));
    let in_records = || match in_index(context, &store, &config, query) {
        Some(found) => Ok((found, Vec::new())),
        None => {
            let memory = Memory::read(&store, &context.home)?;
            Ok((records(&memory, query, query.end())?, memory.warnings))
        }
    };
    everywhere(context, project, &config, query, cortex, in_records)
}

/// The same for a memory that has been read, whose warnings it adds to.
pub fn recall(
    memory: &mut Memory,
    context: &Context,
    query: &Query<'_>,
    cortex: Option<&Cortex>,
) -> Result<Recalled, Problem> {
    let in_records = || Ok((records(memory, query, query.end())?, Vec::new()));
    let (recalled, mut warnings) = everywhere(context, &memory.project, &memory.config, query, cortex, in_records)?;
    memory.warnings.append(&mut warnings);
    Ok(recalled)
}

/// The first results, and how many there are.
type Results = (Vec<Found>, usize);

/// What the index answers by itself, if it is current and there is nothing to warn of.
fn in_index(context: &Context, store: &Store, config: &Config, query: &Query<'_>) -> Option<Results> {
    let project = store.project();
    let words = query.plain().filter(|_| !meaning::is_installed(context.models().as_deref()))?;
    let (files, global) = (store.look().ok()?, Global::read(&context.home));
    if !files.is_clean || !config.problems.is_empty() || !global.warnings.is_empty() || gzoo_offer(project).is_some() {
        return None;
    }
    let shortlist = store.read_cache(|cache| {
        let sources = Sources::new(files, &global, Documents::current_digest(store, Some(cache)));
        Catalogue::Stored(project, cache, sources).shortlist(words, true, query.end().saturating_add(SPARE_HITS))
    })?;
    let branch = Checkout::of(store).as_ref().map(crate::work::branch_name);
    (!shortlist.facts.has_warnings && shortlist.facts.branch == branch)
        .then(|| answers(project, &shortlist, query.end()))?
}

/// `None` if the query names an id, which takes all entries.
fn answers(project: &Project, shortlist: &Shortlist, limit: usize) -> Option<Results> {
    let ranking = Ranking::of_shortlist(shortlist);
    let order = ranking.answers();
    let total = if order.is_empty() { 0 } else { shortlist.total };
    let results = order.into_iter().take(limit).map(|at| found(project, &ranking.entries[at], false));
    (!shortlist.is_an_id).then(|| (results.collect(), total))
}

fn everywhere(
    context: &Context,
    project: &Project,
    config: &Config,
    query: &Query<'_>,
    cortex: Option<&Cortex>,
    in_records: impl FnOnce() -> Result<(Results, Vec<Problem>), Problem>,
) -> Result<(Recalled, Vec<Problem>), Problem> {
    let in_code = || cortex.map(|cortex| code::search(project, query, cortex)).unwrap_or_default();
    let end = query.end();
    let (records, (matches, of_code)) = parallel::both(in_records, in_code);
    let ((mut results, mut total), mut warnings) = records?;
    warnings.extend(of_code);
    if query.id.is_none() || results.is_empty() {
        let (pages, count) = pages(project, config, context, query, end, &mut warnings);
        interleave(&mut results, pages, RECORDS_PER_DOC);
        total += count;
    }
    total += matches.len();
    interleave(&mut results, matches, OTHERS_PER_MATCH);

    if query.id.is_none() {
        let results = results.into_iter().take(end).skip(query.offset).collect();
        return Ok((Recalled { results, total, offset: query.offset, by_id: false }, warnings));
    }
    Ok((Recalled::whole(results, total, query.offset), warnings))
}

fn interleave(results: &mut Vec<Found>, others: Vec<Found>, between: usize) {
    for (number, other) in others.into_iter().enumerate() {
        results.insert(results.len().min(number * (between + 1) + between), other);
    }
}

/// The first `limit` records that match, and how many do.
fn records(memory: &Memory, query: &Query<'_>, limit: usize) -> Result<Results, Problem> {
    if let Some(kind) = query.kinds.iter().find(|kind| !entries::is_kind(kind)) {
        let problem = Problem::new(format!("`{}` is not one of the kinds", line(kind, 40)));
        return Err(problem.with_hint(format!("they are {}, or a note's kind such as concern", KINDS.join(", "))));
    }
    let plain = query.plain().filter(|_| !meaning::is_installed(memory.models.as_deref()));
    let shortlist =
        plain.and_then(|words| Catalogue::Of(memory).shortlist(words, true, limit.saturating_add(SPARE_HITS)));
    if let Some(results) = shortlist.and_then(|shortlist| answers(&memory.project, &shortlist, limit)) {
        return Ok(results);
    }
    let words = query.words.filter(|_| query.id.is_none());
    let ranking = words.map(|words| Ranking::with_meaning(memory, words, EMBEDDED_FOR_A_QUERY));
    let (order, entries) = ranking.map_or_else(|| (Vec::new(), entries::all(memory)), |it| (it.answers(), it.entries));
    let file = query.file.map(|file| in_project(file, memory.project.root()));
    let mut matches = match (query.id, query.words) {
        (Some(id), _) => by_id(&entries, id)?,
        (None, Some(words)) => by_words(&entries, order, words),
        (None, None) => {
            let mut all: Vec<&Searchable<'_>> = entries.iter().collect();
            all.sort_by_cached_key(|entry| (entry.closed, std::cmp::Reverse(entry.time())));
            all
        }
    };
    matches.retain(|entry| {
        let of_kind = |kind: &&str| *kind == entry.kind || Some(*kind) == entry.note_kind;
        (query.kinds.is_empty() || query.kinds.iter().any(of_kind))
            && file.as_ref().is_none_or(|file| concerns(entry, file, memory))
    });
    let results = matches.iter().take(limit).map(|entry| found(&memory.project, entry, query.id.is_some()));
    Ok((results.collect(), matches.len()))
}

/// The same for the pages of the attached docs.
fn pages(
    project: &Project,
    config: &Config,
    context: &Context,
    query: &Query<'_>,
    limit: usize,
    warnings: &mut Vec<Problem>,
) -> (Vec<Found>, usize) {
    let wants_docs = query.file.is_none() && (query.kinds.is_empty() || query.kinds.contains(&pages::KIND));
    if config.docs.is_empty() || !wants_docs {
        return Default::default();
    }
    let (mut library, unusable) = docs::attached(project, config, &context.home, &Default::default());
    warnings.extend(unusable);
    let root = project.root();
    let now = (context.options.clock)();
    match query.id {
        Some(id) => pages::read(&mut library, root, id, now).map(|page| (vec![page], 1)),
        None => {
            pages::search(&mut library, root, query.words, limit, now).map_err(|problem| warnings.push(problem)).ok()
        }
    }
    .unwrap_or_default()
}

fn by_id<'a, 'b>(entries: &'a [Searchable<'b>], id: &str) -> Result<Vec<&'a Searchable<'b>>, Problem> {
    // The brief names a step without its phase, and the files call the handoff `session`.
    let is_named = |entry: &&Searchable<'_>| match entry.kind {
        "step" if entry.id.split_once('/').is_some_and(|(_, step)| step == id) => true,
        "handoff" if ["handoff", "session"].contains(&id) => true,
        _ => entry.id == id,
    };
    let named: Vec<&Searchable<'_>> = entries.iter().filter(is_named).collect();
    if named.is_empty() { ids::unique(entries, id, |entry| &entry.id) } else { Ok(named) }
}

fn may_start_an_id(words: &str) -> bool {
    words.len() >= SHORTEST_ID_PREFIX && words.contains('_')
}

/// Those that the words name by id, and then the `ranked` ones.
fn by_words<'a, 'b>(entries: &'a [Searchable<'b>], ranked: Vec<usize>, words: &str) -> Vec<&'a Searchable<'b>> {
    let id = words.trim();
    let is_named = |entry: &&Searchable<'_>| entry.id == id || may_start_an_id(id) && entry.id.starts_with(id);
    entries
        .iter()
        .filter(is_named)
        .chain(ranked.into_iter().map(|at| &entries[at]).filter(|entry| !is_named(entry)))
        .collect()
}

/// One outside the project stays as it is, and so matches nothing.
fn in_project(path: &str, root: &Path) -> String {
    paths::relative(path, root).unwrap_or_else(|| path.to_owned())
}

/// Whether a record names this file, a folder above it or a file below it.
fn concerns(entry: &Searchable<'_>, file: &str, memory: &Memory) -> bool {
    let related = |path: &&str| {
        let path = in_project(path, memory.project.root());
        path != "."
            && (file == "."
                || Path::new(&path).starts_with(file)
                || Path::new(&path).ends_with(file)
                || forge_code::guard::is_within(file, &path))
    };
    let mentions = |text: &&str| {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        text.match_indices(file)
            .any(|(at, _)| !text[..at].ends_with(is_name) && !text[at + file.len()..].starts_with(is_name))
    };
    entry.files.iter().copied().chain(entry.code()).any(|path| related(&path))
        || file.contains(['/', '.']) && entry.details.iter().chain([&entry.title]).any(mentions)
}

fn found(project: &Project, entry: &Searchable<'_>, whole: bool) -> Found {
    let mut fields = Map::new();
    let mut add = |name: &str, value: Option<Value>| fields.extend(value.map(|value| (name.to_owned(), value)));
    add("noteKind", entry.note_kind.map(Value::from));
    add("status", (!entry.status.is_empty()).then(|| entry.status.into()));
    add("scope", entry.decided.filter(|record| record.scope != Scope::Team).map(|record| json!(record.scope)));
    add("changedAt", entry.time().map(|time| time::format(time).into()));
    add("relatedFiles", (!entry.files.is_empty()).then(|| entry.files.clone().into()));
    add("relatedCode", entry.code().next().map(|_| entry.code().collect()));
    add("missingFiles", Some(entry.missing_files(project)).filter(|files| !files.is_empty()).map(Value::from));
    add("stale", entry.decided.and_then(|_| entry.stale(project)).map(Value::from));
    add("supersededBy", entry.superseded_by.map(Value::from));
    if let Some(record) = entry.decided.filter(|_| whole) {
        let in_text = ["title", "reason", "commitment", "state"];
        fields.extend(record.stored_fields().into_iter().filter(|(name, _)| !in_text.contains(&name.as_str())));
    }
    if let Some(record) = entry.record.filter(|_| whole) {
        let in_text = |name: &str| {
            ["id", "kind", "source", record.kind.title].contains(&name) || record.kind.details.contains(&name)
        };
        fields.extend(record.to_json().into_iter().filter(|(name, value)| !in_text(name) && *value != json!([])));
    }
    let kind = KINDS.iter().find(|kind| **kind == entry.kind).copied().unwrap_or_default();
    Found { id: entry.id.clone(), kind, text: entry.text(), source: entry.source(project), fields }
}

impl Found {
    /// One of the model's records, as a search by its id gives it.
    pub fn of_record(memory: &Memory, record: &forge_memory::decisions::Record) -> Self {
        found(&memory.project, &Searchable::of_model(record, &memory.model), true)
    }
}

impl Recalled {
    /// What an id names, from the byte `offset` of its text.
    fn whole(mut results: Vec<Found>, total: usize, offset: usize) -> Self {
        let offset = results.first().map_or(0, |first| first.text.floor_char_boundary(offset));
        if let Some(first) = results.first_mut() {
            first.text.drain(..offset);
        }
        Self { results, total, offset, by_id: true }
    }

    /// The results as `--json` prints them or, with a budget, as a model gets them.
    pub fn to_json(&self, budget: Option<usize>, warnings: &[Problem]) -> Value {
        let mut result = json!({"results": [], "total": self.total});
        fit::add_warnings(&mut result, warnings);
        let mut room = budget.map_or(usize::MAX, |budget| budget.saturating_sub(fit::size(&result) + 200));
        let mut results = Vec::new();
        let mut next_offset = None;
        let mut any_cut = false;
        for (index, found) in self.results.iter().enumerate() {
            let share = (room / (self.results.len() - index)).max(2 * SHORTEST_TEXT);
            let mut json = json!({"id": found.id, "kind": found.kind, "text": "", "source": found.source});
            if let (Some(json), Value::Object(fields)) =
                (json.as_object_mut(), fit::record(found.fields.clone(), share / 2))
            {
                json.extend(fields);
            }
            let text = fit::text(&found.text, share.saturating_sub(fit::size(&json) + 20).max(SHORTEST_TEXT));
            if text != found.text {
                json["truncated"] = true.into();
                any_cut = true;
                next_offset =
                    (self.by_id && index == 0).then(|| self.offset + text.trim_end_matches('…').len()).or(next_offset);
            }
            json["text"] = text.into();
            let Some(left) = room.checked_sub(fit::size(&json) + 1) else { break };
            room = left;
            results.push(json);
        }
        if !self.by_id && self.offset + results.len() < self.total {
            next_offset = Some(self.offset + results.len());
        }
        result["results"] = results.into();
        if let Some(offset) = next_offset {
            result["nextOffset"] = offset.into();
        }
        if budget.is_some() && (any_cut || next_offset.is_some()) {
            result["more"] =
                "call again with `offset` set to nextOffset for more, or with `id` for a truncated record".into();
        }
        result
    }
}
