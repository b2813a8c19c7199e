//! The docs that a project has attached.

use std::path::Path;

use forge_base::Problem;
use forge_docs::crawl::{Serving, Sources};
use forge_docs::okf::{Card, Search, Source, Trust, Workspace};
use forge_store::{Config, Home, Project};
use jiff::Timestamp;
use serde_json::{Map, Value};

use crate::recall::Found;

/// The kind that a page has among the results of a recall.
pub(crate) const KIND: &str = "doc";

/// The attached docs that can be used, and a warning for each that cannot. Websites are served as `serving` says.
pub fn attached(project: &Project, config: &Config, home: &Home, serving: &Serving) -> (Workspace, Vec<Problem>) {
    let (mut sources, mut warnings) = (Vec::<Source>::new(), Vec::new());
    for entry in &config.docs {
        match source(project, entry, home, serving) {
            Ok(source) if sources.iter().all(|known| known.name != source.name) => sources.push(source),
            Ok(source) => warnings.push(unusable(entry, &format!("another is already called `{}`", source.name))),
            Err(problem) => warnings.push(problem),
        }
    }
    (Workspace::new(sources, home.forge.as_deref()).expect("distinct names"), warnings)
}

/// The source that an entry of the configuration names. The file comes with the repository, so it cannot name a folder
/// outside it, nor a host: only a website that the user has registered.
pub fn source(project: &Project, entry: &str, home: &Home, serving: &Serving) -> Result<Source, Problem> {
    if let Some(website) = Sources::of(home).ok().and_then(|sources| sources.find(entry)) {
        return Ok(website.serve(serving));
    }
    let folder = project.root().join(entry);
    if !folder.is_dir() && forge_docs::crawl::is_name(entry) {
        let hint = format!("`forge docs add {entry} URL` registers it, and `forge docs detach` takes it off the list");
        return Err(unusable(entry, "you have no source of that name").with_hint(hint));
    }
    if !folder.is_dir() {
        return Err(unusable(entry, "there is no such folder"));
    }
    let entry = entry_for(project, &folder).ok_or_else(|| unusable(entry, "it is outside the project"))?;
    Ok(match entry.strip_prefix("./") {
        Some(path) => Source::named(path, project.root().join(path)),
        None => Source::local(project.root().to_owned()),
    })
}

/// How the configuration names a folder of the project: `.` or `./path`. `None` if it is outside, links resolved.
pub fn entry_for(project: &Project, folder: &Path) -> Option<String> {
    let folder = folder.canonicalize().ok()?;
    let inside = folder.strip_prefix(project.root().canonicalize().ok()?).ok()?;
    Some(inside.iter().fold(".".to_owned(), |entry, part| format!("{entry}/{}", part.to_string_lossy())))
}

/// The best pages that bear on `words`, and how many do. Without words, every page does.
pub(crate) fn search(
    workspace: &mut Workspace,
    root: &Path,
    words: Option<&str>,
    limit: usize,
    now: Timestamp,
) -> Result<(Vec<Found>, usize), Problem> {
    if workspace.sources().is_empty() || words.is_some_and(|words| words.trim().is_empty()) {
        return Ok((Vec::new(), 0));
    }
    let results =
        workspace.search(&Search { query: words.unwrap_or_default(), limit, is_strict: true, ..Search::default() })?;
    let pages = results.hits.iter().map(|hit| {
        let text = format!("{}\n{}", hit.headline(), hit.snippet);
        found(&workspace.sources()[hit.source], root, &hit.card, hit.subsection(), text, now)
    });
    Ok((pages.collect(), results.total))
}

/// The whole page or section that a result's id names.
pub(crate) fn read(workspace: &mut Workspace, root: &Path, id: &str, now: Timestamp) -> Option<Found> {
    let part = id.contains(':').then(|| workspace.read_whole(id).ok()).flatten()?;
    Some(found(&workspace.sources()[part.source], root, &part.card, part.section.as_deref(), part.text, now))
}

/// Its id is one that `read_concept` takes too.
fn found(source: &Source, root: &Path, card: &Card, section: Option<&str>, text: String, now: Timestamp) -> Found {
    let fragment = section.map_or(String::new(), |section| format!("#{section}"));
    let folder =
        source.folder.strip_prefix(root).unwrap_or(&source.folder).iter().map(|part| format!("{}/", part.display()));
    let address = card.resource.clone().filter(|_| source.origin.is_some());
    let lifecycle = &card.lifecycle;
    let fields = [
        ("status", (lifecycle.status != "stable").then(|| Value::from(lifecycle.status.as_str()))),
        ("trust", (lifecycle.trust != Trust::Unverified).then(|| serde_json::json!(lifecycle.trust))),
        ("stale", lifecycle.is_stale(now).then_some(true.into())),
        ("resource", card.resource.as_deref().filter(|resource| *resource != card.path).map(Value::from)),
    ];
    Found {
        id: source.reference(&card.id) + &fragment,
        kind: KIND,
        text,
        source: address.unwrap_or_else(|| folder.collect::<String>() + &card.path) + &fragment,
        fields: Map::from_iter(fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)))),
    }
}

fn unusable(entry: &str, reason: &str) -> Problem {
    let entry = forge_base::budget::line(entry, 200);
    Problem::new(format!("the attached docs `{entry}` are left out: {reason}"))
        .with_hint("`forge docs detach` takes them off the list")
}
