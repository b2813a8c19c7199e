//! Finds the note that a wikilink means, as Obsidian would, but never picks one of several.

use std::collections::HashMap;

use crate::okf::issue::{Code, Issue};
use crate::okf::markdown::obsidian::{is_attachment, split_target};
use crate::okf::markdown::{Scan, slug};
use crate::okf::paths;

const MAX_CANDIDATES: usize = 20;

/// The ways to name a note, each with the notes that answer to it.
#[derive(Default)]
struct Names {
    paths: HashMap<String, Vec<usize>>,
    endings: HashMap<String, Vec<usize>>,
    titles: HashMap<String, Vec<usize>>,
}

impl Names {
    fn add(&mut self, note: usize, path: &str, titles: impl Iterator<Item = String>) {
        for path in [path].into_iter().chain(paths::is_markdown(path).then(|| paths::without_extension(path))) {
            self.paths.entry(path.to_owned()).or_default().push(note);
            for (slash, _) in path.match_indices('/') {
                self.endings.entry(path[slash + 1..].to_owned()).or_default().push(note);
            }
        }
        titles.for_each(|title| self.titles.entry(title).or_default().push(note));
    }

    /// The candidates of each step: beside the linking note, from the root, by the path's end, by title or alias.
    fn steps(&self, folder: &str, target: &str) -> [&[usize]; 4] {
        let by_path = |folder| paths::join(folder, target).and_then(|path| self.paths.get(&path));
        [by_path(folder), by_path(""), self.endings.get(target), self.titles.get(target)]
            .map(|notes| notes.map_or(&[][..], Vec::as_slice))
    }
}

/// Notes, numbered in the order in which they are added.
#[derive(Default)]
pub(crate) struct Vault {
    paths: Vec<String>,
    exact: Names,
    any_case: Names,
}

impl Vault {
    pub(crate) fn add<'a>(&mut self, path: &str, titles: impl Iterator<Item = &'a String> + Clone) {
        let note = self.paths.len();
        let composed = paths::composed(path);
        self.exact.add(note, &composed, titles.clone().map(|title| paths::composed(title)));
        self.any_case.add(note, &composed.to_lowercase(), titles.map(|title| paths::composed(title).to_lowercase()));
        self.paths.push(path.to_owned());
    }

    /// The notes that `name` could mean in the note `from`; of many, only some.
    pub(crate) fn candidates(&self, from: usize, name: &str) -> Vec<usize> {
        if name.is_empty() {
            return vec![from];
        }
        let folder = paths::composed(paths::split(&self.paths[from]).0);
        let name = paths::composed(name).replace('\\', "/");
        let some = |notes: &[usize]| notes[..notes.len().min(MAX_CANDIDATES)].to_vec();
        let mut notes = match self.exact.steps(&folder, &name).into_iter().find(|notes| !notes.is_empty()) {
            Some(notes) => some(notes),
            None => {
                self.any_case.steps(&folder.to_lowercase(), &name.to_lowercase()).into_iter().flat_map(some).collect()
            }
        };
        notes.sort_unstable();
        notes.dedup();
        notes
    }

    /// The one note that `target` means. The error is `None` for an attachment, which is left as it is.
    pub(crate) fn resolve(&self, from: usize, target: &str) -> Result<usize, Option<Issue>> {
        match self.candidates(from, split_target(target).0).as_slice() {
            [note] => Ok(*note),
            [] if is_attachment(target) => Err(None),
            [] => Err(Some(self.issue(Code::UnresolvedWikilink, from, target, &[]))),
            several => Err(Some(self.issue(Code::AmbiguousWikilink, from, target, several))),
        }
    }

    pub(crate) fn missing_fragment(&self, from: usize, target: &str, note: usize) -> Issue {
        self.issue(Code::MissingWikilinkFragment, from, target, &[note])
    }

    fn issue(&self, code: Code, from: usize, target: &str, notes: &[usize]) -> Issue {
        let mut candidates: Vec<String> = notes.iter().map(|note| self.paths[*note].clone()).collect();
        candidates.sort_unstable();
        let message = match candidates.as_slice() {
            [] => format!("[[{target}]] matches no note"),
            [note] => format!("[[{target}]] names a heading or block that `{note}` does not have"),
            several => format!("[[{target}]] could mean `{}`", several.join("` or `")),
        };
        Issue { candidates, ..Issue::warning(code, &self.paths[from], message).about(target) }
    }
}

/// The anchor of the heading or `^block` that a wikilink names. `A#B` is the heading B below A.
pub(crate) fn anchor(fragment: &str, scan: &Scan, block_ids: &[String]) -> Option<String> {
    if let Some(id) = fragment.strip_prefix('^') {
        return block_ids.iter().chain(scan.ids.iter().map(|(id, _)| id)).find(|known| *known == id).cloned();
    }
    let nested = || {
        let (outer, inner) = fragment.rsplit_once('#')?;
        let outer = scan.heading(outer.rsplit('#').next()?.trim())?;
        let inner = slug(inner);
        (outer + 1..scan.headings.len()).find(|at| slug(&scan.headings[*at].text) == inner)
    };
    scan.heading(fragment).or_else(nested).map(|heading| scan.headings[heading].anchor.clone())
}
