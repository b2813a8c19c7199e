//! The `index.md` of each folder.

use std::collections::BTreeMap;
use std::fmt::Write;

use forge_base::budget;

use crate::okf::convert::title_from_name;
use crate::okf::gaps;
use crate::okf::markdown::escape;
use crate::okf::paths;

/// Each index by its path. The root's lists every concept; the others, those of their folder.
///
/// `entries` gives the title and the description for each of `concept_paths`.
pub(super) fn render<'a>(
    title: &str,
    concept_paths: &[String],
    entries: impl Iterator<Item = (&'a str, &'a str)>,
    gaps: &[String],
) -> BTreeMap<String, String> {
    let mut indexes = BTreeMap::new();
    let mut add = |index: String, heading: &str, link: &str, (title, description): (&str, &str)| {
        let text: &mut String = indexes.entry(index).or_insert_with(|| format!("# {}\n\n", escape(heading)));
        let description = budget::line(description, usize::MAX).replace('[', "\\[").replace('<', "\\<");
        let _ = writeln!(text, "* [{}]({link}) - {description}", escape(title));
    };
    for (path, entry) in concept_paths.iter().zip(entries).collect::<BTreeMap<_, _>>() {
        add(paths::INDEX.to_owned(), title, path, entry);
        if let Some((folder, name)) = path.rsplit_once('/') {
            add(format!("{folder}/{}", paths::INDEX), &title_from_name(paths::split(folder).1), name, entry);
        }
    }
    indexes.entry(paths::INDEX.to_owned()).and_modify(|index| *index += &gaps::section(gaps));
    indexes
}
