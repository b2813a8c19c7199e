//! The `index.md` of each folder.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::convert::{Draft, title_from_name};
use crate::markdown::escape;
use crate::paths;

/// Each index by its path. The root's lists every concept; the others, those of their folder.
pub(super) fn render(title: &str, drafts: &[Draft], concept_paths: &[String]) -> BTreeMap<String, String> {
    let mut indexes = BTreeMap::new();
    let mut add = |index: String, heading: &str, link: &str, draft: &Draft| {
        let text: &mut String = indexes.entry(index).or_insert_with(|| format!("# {}\n\n", escape(heading)));
        let description =
            forge_search::budget::line(&draft.description, usize::MAX).replace('[', "\\[").replace('<', "\\<");
        let _ = writeln!(text, "* [{}]({link}) - {description}", escape(&draft.title));
    };
    for (path, draft) in concept_paths.iter().zip(drafts).collect::<BTreeMap<_, _>>() {
        add(paths::INDEX.to_owned(), title, path, draft);
        if let Some((folder, name)) = path.rsplit_once('/') {
            add(format!("{folder}/{}", paths::INDEX), &title_from_name(paths::split(folder).1), name, draft);
        }
    }
    indexes
}
