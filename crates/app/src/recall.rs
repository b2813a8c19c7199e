//! One search over a project's memory: by words, id, file or kind.

use std::path::Path;

use forge_base::{Problem, time};
use forge_store::{Home, Scope};
use jiff::Timestamp;
use serde_json::{Map, Value, json};

use crate::entries::{self, Entry, KINDS};
use crate::meaning::Meaning;
use crate::rank::Ranking;
use crate::{Memory, docs, fit};

/// The most that a result takes when it goes to a model.
pub const RECALL_BYTES: usize = 10_000;
pub(crate) const DEFAULT_LIMIT: usize = 10;
const SHORTEST_TEXT: usize = 300;
/// A query embeds at most this many records that have no vector yet, which takes about two seconds.
const EMBEDDED_FOR_A_QUERY: usize = 200;
/// A shorter query is taken as a word, even if an id starts with it.
const SHORTEST_ID_PREFIX: usize = 8;
/// Scores of records and of docs do not compare, so the two lists take turns, with this many records to a page.
const RECORDS_PER_DOC: usize = 2;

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
    pub(crate) offset: usize,
    by_id: bool,
}

pub fn recall(memory: &Memory, query: &Query<'_>) -> Result<Recalled, Problem> {
    if let Some(kind) = query.kinds.iter().find(|kind| !entries::is_kind(kind)) {
        let message = format!("`{}` is not one of the kinds", forge_base::budget::line(kind, 40));
        return Err(
            Problem::new(message).with_hint(format!("they are {}, or a note's kind such as concern", KINDS.join(", ")))
        );
    }
    let entries = entries::all(memory.searched());
    let file = query.file.map(|file| normalise(file, memory.project.root()));
    let wanted = |entry: &&Entry<'_>| {
        let of_kind = |kind: &&str| *kind == entry.kind || Some(*kind) == entry.note_kind();
        (query.kinds.is_empty() || query.kinds.iter().any(of_kind))
            && file.as_ref().is_none_or(|file| concerns(entry, file, memory))
    };

    if let Some(id) = query.id {
        let mut results: Vec<Found> =
            by_id(&entries, id)?.into_iter().filter(wanted).map(|entry| found(memory, entry, true)).collect();
        let offset = results.first().map_or(0, |result| result.text.floor_char_boundary(query.offset));
        results.iter_mut().take(1).for_each(|result| drop(result.text.drain(..offset)));
        return Ok(Recalled { total: results.len(), results, offset, by_id: true });
    }
    let mut matches = match query.words {
        Some(words) => by_words(memory, &entries, words),
        None => {
            let mut all: Vec<&Entry<'_>> = entries.iter().collect();
            all.sort_by_cached_key(|entry| (entry.closed, std::cmp::Reverse(entry.time())));
            all
        }
    };
    matches.retain(wanted);
    let page = matches.iter().skip(query.offset).take(query.limit.unwrap_or(DEFAULT_LIMIT));
    Ok(Recalled {
        results: page.map(|entry| found(memory, entry, false)).collect(),
        total: matches.len(),
        offset: query.offset,
        by_id: false,
    })
}

/// As [`recall`], over the attached docs too. What is wrong with those joins the memory's warnings.
pub fn recall_with_docs(
    memory: &mut Memory,
    home: &Home,
    query: &Query<'_>,
    now: Timestamp,
) -> Result<Recalled, Problem> {
    let wants_docs = query.file.is_none() && (query.kinds.is_empty() || query.kinds.contains(&docs::KIND));
    if memory.config.docs.is_empty() || !wants_docs {
        return recall(memory, query);
    }
    let (mut workspace, warnings) =
        docs::attached(&memory.project, &memory.config, home, &forge_docs::crawl::Serving::default());
    memory.warnings.extend(warnings);
    let root = memory.project.root();
    if let Some(id) = query.id {
        let records = recall(memory, query)?;
        let Some(mut page) = (records.total == 0).then(|| docs::read(&mut workspace, root, id, now)).flatten() else {
            return Ok(records);
        };
        let offset = page.text.floor_char_boundary(query.offset);
        page.text.drain(..offset);
        return Ok(Recalled { results: vec![page], total: 1, offset, by_id: true });
    }
    let end = query.offset.saturating_add(query.limit.unwrap_or(DEFAULT_LIMIT));
    let records = recall(memory, &Query { offset: 0, limit: Some(end), ..query.clone() })?;
    let searched = docs::search(&mut workspace, root, query.words, end, now);
    let (pages, page_count) = searched.map_err(|problem| memory.warnings.push(problem)).unwrap_or_default();
    let mut results = records.results;
    for (number, page) in pages.into_iter().enumerate() {
        results.insert(results.len().min(number * (RECORDS_PER_DOC + 1) + RECORDS_PER_DOC), page);
    }
    let results = results.into_iter().take(end).skip(query.offset).collect();
    Ok(Recalled { results, total: records.total + page_count, offset: query.offset, by_id: false })
}

fn by_id<'a, 'b>(entries: &'a [Entry<'b>], id: &str) -> Result<Vec<&'a Entry<'b>>, Problem> {
    // The brief names a step without its phase, and the files call the handoff `session`.
    let is_named = |entry: &&Entry<'_>| match entry.kind {
        "step" if entry.id.split_once('/').is_some_and(|(_, step)| step == id) => true,
        "handoff" if ["handoff", "session"].contains(&id) => true,
        _ => entry.id == id,
    };
    let exact: Vec<&Entry<'_>> = entries.iter().filter(is_named).collect();
    let prefixed: Vec<&Entry<'_>> = entries.iter().filter(|entry| entry.id.starts_with(id)).collect();
    if !exact.is_empty() {
        return Ok(exact);
    }
    if prefixed.len() > 1 {
        let some: Vec<String> =
            prefixed.iter().take(3).map(|entry| format!("`{}`", forge_base::budget::line(&entry.id, 80))).collect();
        let message = format!("{} ids start with `{}`", prefixed.len(), forge_base::budget::line(id, 80));
        return Err(Problem::new(message).with_hint(format!("give more of it, such as {}", some.join(" or "))));
    }
    Ok(prefixed)
}

fn by_words<'a, 'b>(memory: &Memory, entries: &'a [Entry<'b>], words: &str) -> Vec<&'a Entry<'b>> {
    let id = words.trim();
    let is_named = |entry: &&Entry<'_>| {
        entry.id == id || id.len() >= SHORTEST_ID_PREFIX && id.contains('_') && entry.id.starts_with(id)
    };
    let meaning = memory.models.as_deref().and_then(|models| Meaning::of_query(models, words));
    let similarities = meaning.map(|meaning| meaning.similarities(&memory.project, entries, EMBEDDED_FOR_A_QUERY));
    let ranked = Ranking::new(memory.searched(), entries, words, similarities).answers();
    entries
        .iter()
        .filter(is_named)
        .chain(ranked.into_iter().map(|at| &entries[at]).filter(|entry| !is_named(entry)))
        .collect()
}

/// A path relative to the project, with `/` between its parts.
pub(crate) fn normalise(path: &str, root: &Path) -> String {
    let relative = Path::new(path).strip_prefix(root).map_or(path.into(), Path::to_string_lossy);
    relative.split(['/', '\\']).filter(|part| !part.is_empty() && *part != ".").collect::<Vec<_>>().join("/")
}

/// Whether a record names this file, a folder above it or a file below it.
fn concerns(entry: &Entry<'_>, file: &str, memory: &Memory) -> bool {
    let related = |path: &&str| {
        let path = normalise(path, memory.project.root());
        !path.is_empty()
            && (Path::new(&path).starts_with(file)
                || Path::new(&path).ends_with(file)
                || Path::new(file).starts_with(&path))
    };
    let mentions = |text: &&str| {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        text.match_indices(file)
            .any(|(at, _)| !text[..at].ends_with(is_name) && !text[at + file.len()..].starts_with(is_name))
    };
    entry.files.iter().copied().chain(entry.code()).any(|path| related(&path))
        || file.contains(['/', '.']) && entry.details.iter().chain([&entry.title]).any(mentions)
}

fn found(memory: &Memory, entry: &Entry<'_>, whole: bool) -> Found {
    let mut fields = Map::new();
    let mut add = |name: &str, value: Option<Value>| fields.extend(value.map(|value| (name.to_owned(), value)));
    add("noteKind", entry.note_kind().map(Value::from));
    add("status", (!entry.status.is_empty()).then(|| entry.status.into()));
    add("scope", entry.decided.filter(|record| record.scope != Scope::Team).map(|record| json!(record.scope)));
    add("changedAt", entry.time().map(|time| time::format(time).into()));
    add("relatedFiles", (!entry.files.is_empty()).then(|| entry.files.clone().into()));
    add("relatedCode", entry.code().next().map(|_| entry.code().collect()));
    add("missingFiles", Some(entry.missing_files(&memory.project)).filter(|files| !files.is_empty()).map(Value::from));
    add("supersededBy", memory.model.replacement(&entry.id).map(|record| record.id.clone().into()));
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
    Found { id: entry.id.clone(), kind: entry.kind, text: entry.text(), source: entry.source(&memory.project), fields }
}

impl Found {
    /// One of the model's records, as a search by its id gives it.
    pub fn of_record(memory: &Memory, record: &forge_memory::decisions::Record) -> Self {
        found(memory, &Entry::of_model(record, &memory.model), true)
    }
}

impl Recalled {
    /// The results as `--json` prints them or, with a budget, as a model gets them.
    pub fn to_json(&self, budget: Option<usize>, warnings: &[Problem]) -> Value {
        let mut result = json!({"results": [], "total": self.total});
        fit::add_warnings(&mut result, warnings);
        let mut room = budget.map_or(usize::MAX, |budget| budget.saturating_sub(fit::size(&result) + 200));
        let (mut results, mut next_offset, mut any_cut) = (Vec::new(), None, false);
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
