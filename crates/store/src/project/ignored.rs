//! Which of a project's files Git leaves behind, so that all worktrees must use one copy.

use std::path::Path;

use forge_base::files::read_file;
use forge_base::text;

use super::{FORGE_DIRECTORY, LOCAL, Project, Settings};
use crate::scope::Scope;

pub(crate) const IGNORE_FILE: &str = ".gitignore";
/// Ends an ignore file that stands in for the committed one, which a checkout may then replace.
pub(crate) const IGNORES_ITSELF: &str = "/.gitignore";

#[derive(Clone, Debug, Default)]
pub(crate) struct Ignored {
    /// Of the shared directory's ignore file and this checkout's. `None` if nobody has chosen.
    pub(crate) lines: Option<Vec<String>>,
    /// This worktree has no `.forge/` to speak of, and uses the main checkout's for everything.
    is_borrowed: bool,
    /// Entries of this worktree's `.forge/` that Git tracks in spite of the lines.
    tracked: Vec<String>,
    /// This worktree has files of its own that belong in the shared directory.
    pub(crate) has_strays: bool,
}

impl Ignored {
    pub(super) fn everything() -> Self {
        Self { is_borrowed: true, ..Self::default() }
    }

    pub(super) fn read(project: &Project, has_main: bool) -> Self {
        let (own, shared) = (project.own_directory(), project.shared_directory());
        let lines = ignore_lines(shared).or_else(|| Settings::read(project).ignored);
        let Some(git) = project.repository().filter(|_| own != shared) else {
            return Self { lines, ..Self::default() };
        };

        let names = entries(&own);
        if super::same_place(Some(&own), shared) || names.is_empty() && has_main && !entries(shared).is_empty() {
            return Self { lines, ..Self::everything() };
        }
        let lines = [lines, ignore_lines(&own)].into_iter().flatten().reduce(|a, b| [a, b].concat());
        let mut ignored = Self { lines, ..Self::default() };
        let is_stored = |name: &String| name.ends_with(".json") || name == Scope::Team.folder();
        let strays: Vec<String> = names.into_iter().filter(|name| is_stored(name) && ignored.covers(name)).collect();
        if !strays.is_empty() {
            // If Git cannot say, the files stay where they are.
            let listed = git.run(&["ls-files", "-z", "--", FORGE_DIRECTORY]).map(|paths| {
                let paths = String::from_utf8_lossy(&paths).into_owned();
                paths.split('\0').filter_map(|path| Some(path.split('/').nth(1)?.to_owned())).collect()
            });
            ignored.tracked = listed.unwrap_or_else(|_| strays.clone());
            ignored.tracked.dedup();
            ignored.has_strays = strays.iter().any(|name| ignored.covers(name));
        }
        ignored
    }

    pub(super) fn is_borrowed(&self) -> bool {
        self.is_borrowed
    }

    /// Whether a path inside `.forge/` is ignored. Only lines as Forge writes them count, with or without their slash.
    pub(crate) fn covers(&self, path: &str) -> bool {
        let top = path.split('/').next().unwrap_or_default();
        let matches = |line: &String| line == "*" || line.trim_matches('/') == top;
        top == LOCAL
            || self.is_borrowed
            || self.lines.iter().flatten().any(matches) && !self.tracked.iter().any(|name| name == top)
    }
}

fn entries(directory: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(directory).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).filter(|name| name != LOCAL).collect()
}

/// `None` if the directory has no ignore file that Git would read: it follows no link to one.
pub(crate) fn ignore_lines(directory: &Path) -> Option<Vec<String>> {
    let file = Some(directory.join(IGNORE_FILE)).filter(|file| !file.is_symlink())?;
    Some(text::decode_lossy(&read_file(&file).ok()??).lines().map(|line| line.trim_end().to_owned()).collect())
}
