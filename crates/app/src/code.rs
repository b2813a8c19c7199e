//! Code among the results of a recall.

use std::path::Path;

use forge_base::{Problem, parallel};
use forge_code::{Cortex, Match, Wait};
use forge_store::{Home, Project};
use jiff::Timestamp;
use serde_json::Map;

use crate::recall::{DEFAULT_LIMIT, normalise};
use crate::{Found, Memory, Query, Recalled, recall_with_docs};

pub(crate) const KIND: &str = "code";
/// Scores of code and of the rest do not compare, so code takes every fourth place.
const OTHERS_PER_MATCH: usize = 3;
const MOST_MATCHES: usize = 200;

/// As [`recall_with_docs`], over the code too. Unless code is asked for by its kind, only a few sure matches join in.
pub fn recall_with_code(
    memory: &mut Memory,
    home: &Home,
    query: &Query<'_>,
    now: Timestamp,
    cortex: &Cortex,
) -> Result<Recalled, Problem> {
    let Some(wanted) = wanted(query, memory.project.root()) else { return recall_with_docs(memory, home, query, now) };
    let (end, project) = (query.offset.saturating_add(query.limit.unwrap_or(DEFAULT_LIMIT)), memory.project.clone());
    let in_code = || {
        let mut warnings = Vec::new();
        (matches(&project, query, &wanted, cortex, &mut warnings), warnings)
    };
    let (recalled, (matches, mut warnings)) = parallel::both(|| recall_with_docs(memory, home, query, now), in_code);
    memory.warnings.append(&mut warnings);
    let matches = matches.map_err(|problem| memory.warnings.push(problem)).unwrap_or_default();
    let mut recalled = match query.offset {
        _ if matches.is_empty() => return recalled,
        0 => recalled?,
        _ => recall_with_docs(memory, home, &Query { offset: 0, limit: Some(end), ..query.clone() }, now)?,
    };
    recalled.total += matches.len();
    for (number, found) in matches.into_iter().enumerate() {
        let place = number * (OTHERS_PER_MATCH + 1) + OTHERS_PER_MATCH;
        recalled.results.insert(place.min(recalled.results.len()), result(found));
    }
    recalled.results = recalled.results.into_iter().take(end).skip(query.offset).collect();
    recalled.offset = query.offset;
    Ok(recalled)
}

/// What to look for in the code, if anything. An id is `path:line`, and a path gives the file's outline.
fn wanted(query: &Query<'_>, root: &Path) -> Option<String> {
    let is_asked_for = query.kinds.contains(&KIND);
    let wanted = match (query.id, query.words) {
        _ if !is_asked_for && !query.kinds.is_empty() => None,
        (Some(id), _) => {
            id.rsplit_once(':').filter(|(_, line)| line.parse::<u32>().is_ok()).map(|(path, _)| path.into())
        }
        (None, None) => query.file.filter(|_| is_asked_for).map(|file| normalise(file, root)),
        (None, words) => words.map(str::to_owned),
    };
    wanted.filter(|wanted| !wanted.trim().is_empty())
}

fn matches(
    project: &Project,
    query: &Query<'_>,
    wanted: &str,
    cortex: &Cortex,
    warnings: &mut Vec<Problem>,
) -> Result<Vec<Match>, Problem> {
    let (root, is_asked_for) = (project.root(), query.kinds.contains(&KIND));
    let file = query.file.map(|file| normalise(file, root));
    let (index, warning) = forge_code::refresh(project);
    warnings.extend(warning);
    let most = if query.id.is_some() { usize::MAX } else { MOST_MATCHES };
    let mut matches = index.map(|index| index.search(wanted, most)).transpose()?.unwrap_or_default().0;
    let is_within = |found: &Match| file.as_ref().is_none_or(|file| Path::new(&found.file).starts_with(file));
    matches.retain(|found| is_within(found) && query.id.is_none_or(|id| id == found.place()));
    if !is_asked_for {
        matches = forge_code::related_files(matches);
    }
    if let Some(words) = query.words.filter(|_| query.id.is_none()) {
        let joined = cortex.search(root, words, Wait::Never).map_err(|problem| warnings.push(problem));
        matches.extend(joined.into_iter().flatten().filter(is_within));
    }
    Ok(matches)
}

fn result(found: Match) -> Found {
    let text = [found.summary()].into_iter().chain(found.relationships.iter().cloned()).collect::<Vec<_>>().join("\n");
    let fields = Map::from_iter([("entityType".to_owned(), found.entity_type.as_str().into())]);
    Found { id: found.place(), kind: KIND, text, source: found.file, fields }
}
