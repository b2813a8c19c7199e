//! Code among the results of a recall.

use std::path::Path;

use forge_base::Problem;
use forge_code::{Cortex, Match, Wait};
use forge_store::Project;
use serde_json::Map;

use super::{Found, Query, in_project};

pub(crate) const KIND: &str = "code";
const MOST_MATCHES: usize = 200;

/// Unless code is asked for by its kind, these are only a few sure matches.
pub(super) fn search(project: &Project, query: &Query<'_>, cortex: &Cortex) -> (Vec<Found>, Vec<Problem>) {
    let Some(wanted) = wanted(query, project.root()) else { return Default::default() };
    let mut warnings = Vec::new();
    let matches = matches(project, query, &wanted, cortex, &mut warnings).map_err(|problem| warnings.push(problem));
    (matches.into_iter().flatten().map(result).collect(), warnings)
}

/// What to look for in the code, if anything. An id is `path:line`, and a path gives the file's outline.
fn wanted(query: &Query<'_>, root: &Path) -> Option<String> {
    let is_asked_for = query.kinds.contains(&KIND);
    let wanted = match (query.id, query.words) {
        _ if !is_asked_for && !query.kinds.is_empty() => None,
        (Some(id), _) => {
            id.rsplit_once(':').filter(|(_, line)| line.parse::<u32>().is_ok()).map(|(path, _)| path.into())
        }
        (None, None) => query.file.filter(|_| is_asked_for).map(|file| in_project(file, root)),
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
    let root = project.root();
    let is_asked_for = query.kinds.contains(&KIND);
    let file = query.file.map(|file| in_project(file, root));
    let (index, warning) = forge_code::refresh(project);
    warnings.extend(warning);
    let most = if query.id.is_some() { usize::MAX } else { MOST_MATCHES };
    let mut matches = index.map(|index| index.search(wanted, most)).transpose()?.unwrap_or_default().0;
    let is_within =
        |found: &Match| file.as_ref().is_none_or(|file| file == "." || Path::new(&found.file).starts_with(file));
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
