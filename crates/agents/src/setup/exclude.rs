//! Hiding new files in `.git/info/exclude`, which is never committed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use forge_base::paths::real_path;
use forge_store::Repository;

use super::change::Run;
use crate::config::file::{File, plain};
use crate::config::{Block, Part};

impl Run<'_> {
    pub(super) fn exclude(&mut self, hide: &[PathBuf], show: &[PathBuf]) {
        let site = self.site;
        let Some(git) = site.repository.as_ref().filter(|_| !(hide.is_empty() && show.is_empty())) else { return };
        let path = git.common_directory().join("info/exclude");
        self.on(&path, Part::Exclusions, None, |run| {
            let unreadable = |fault| site.unreadable(&path, fault);
            let mut block = empty_block(git);
            let text = plain(File::read(&path).map_err(unreadable)?.text());
            let patterns = |files: &[PathBuf]| files.iter().filter_map(|file| pattern(git, file)).collect::<Vec<_>>();
            let mut lines: BTreeSet<String> =
                block.lines_in(&text).map_err(unreadable)?.into_iter().map(Into::into).collect();
            let shown = patterns(show);
            lines.retain(|line| !shown.contains(line));
            lines.extend(patterns(hide));
            block.body = lines.into_iter().map(|line| line + "\n").collect();
            if block.body.is_empty() { run.strip(&path, &block) } else { run.add(&path, &block) }
        });
    }
}

/// Worktrees and the projects within them share the file, so each has its own block.
fn empty_block(git: &Repository) -> Block {
    let owner: String = [git.worktree(), git.folder()]
        .iter()
        .filter(|name| !name.is_empty())
        .map(|name| format!(" {name:?}"))
        .collect();
    Block { begin: format!("# forge:begin{owner}"), end: format!("# forge:end{owner}"), body: String::new() }
}

fn pattern(git: &Repository, file: &Path) -> Option<String> {
    let mut pattern = String::new();
    for name in real_path(file).strip_prefix(git.top()).ok()? {
        pattern.push('/');
        for character in name.to_string_lossy().chars() {
            if matches!(character, '*' | '?' | '[' | '\\') {
                pattern.push('\\');
            }
            pattern.push(character);
        }
    }
    Some(pattern)
}
