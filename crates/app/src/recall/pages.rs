//! Pages of the attached docs among the results of a recall.

use std::path::Path;

use forge_base::Problem;
use forge_docs::library::{Library, Source};
use forge_docs::okf::{Card, Search};
use jiff::Timestamp;
use serde_json::{Map, Value};

use super::Found;

/// The kind that a page has among the results of a recall.
pub(super) const KIND: &str = "doc";

/// The best pages that bear on `words`, and how many do. Without words, every page does.
pub(super) fn search(
    library: &mut Library,
    root: &Path,
    words: Option<&str>,
    limit: usize,
    now: Timestamp,
) -> Result<(Vec<Found>, usize), Problem> {
    if library.sources().is_empty() || words.is_some_and(|words| words.trim().is_empty()) {
        return Ok((Vec::new(), 0));
    }
    let results =
        library.search(&Search { query: words.unwrap_or_default(), limit, is_strict: true, ..Search::default() })?;
    let pages = results.hits.iter().map(|hit| {
        let text = format!("{}\n{}", hit.headline(), hit.snippet);
        found(&library.sources()[hit.source], root, &hit.card, hit.subsection(), text, now)
    });
    Ok((pages.collect(), results.total))
}

/// The whole page or section that a result's id names.
pub(super) fn read(library: &mut Library, root: &Path, id: &str, now: Timestamp) -> Option<Found> {
    let part = id.contains(':').then(|| library.read_whole(id).ok()).flatten()?;
    Some(found(&library.sources()[part.source], root, &part.card, part.section.as_deref(), part.text, now))
}

/// Its id is one that `read_concept` takes too.
fn found(source: &Source, root: &Path, card: &Card, section: Option<&str>, text: String, now: Timestamp) -> Found {
    let fragment = section.map_or(String::new(), |section| format!("#{section}"));
    let folder =
        source.folder.strip_prefix(root).unwrap_or(&source.folder).iter().map(|part| format!("{}/", part.display()));
    let address = card.resource.clone().filter(|_| source.is_website());
    let lifecycle = &card.lifecycle;
    let fields = [
        ("status", lifecycle.notable_status().map(Value::from)),
        ("trust", lifecycle.notable_trust().map(Value::from)),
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
