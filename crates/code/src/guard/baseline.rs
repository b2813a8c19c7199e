//! The uncommitted work that a turn began with, for which its agent is not to blame.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use forge_base::Problem;
use forge_store::{Project, Repository};
use serde::{Deserialize, Serialize};

use crate::guard::comparison::Comparison;
use crate::guard::rule::Rule;
use crate::skip::read_text;

/// Past this, a file that the turn changes is compared with its last commit.
const MOST_BYTES_KEPT: usize = 4 << 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    head: Option<String>,
    /// Each file that differed from that commit.
    files: BTreeMap<String, Uncommitted>,
    /// Where those are not known, all that was last changed before this counts as one.
    known_since: Option<SystemTime>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Uncommitted {
    /// Its size and time; `None` if it was removed.
    stamp: Option<(u64, SystemTime)>,
    pub(super) text: Option<String>,
}

fn stamp(file: &Path) -> Option<(u64, SystemTime)> {
    let found = file.symlink_metadata().ok()?;
    Some((found.len(), found.modified().ok()?))
}

impl Baseline {
    pub fn take(project: &Project, repository: &Repository, rules: &[Rule]) -> Result<Self, Problem> {
        let status = ["--no-optional-locks", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"];
        let listed = repository.run(
            &[&status[..], &["--untracked-files=all", "--no-renames", "--ignore-submodules", "--", "."]].concat(),
        )?;
        let comparison = Comparison::new(rules, project.root());
        let mut baseline = Self::default();
        let mut bytes = 0;
        for entry in String::from_utf8_lossy(&listed).split_terminator('\0') {
            let fields = match entry.split(' ').next() {
                Some("1") => 8,
                Some("u") => 10,
                Some("?") => 1,
                _ => {
                    let id = entry.strip_prefix("# branch.oid ").filter(|id| *id != "(initial)");
                    baseline.head = baseline.head.or(id.map(str::to_owned));
                    continue;
                }
            };
            let from_top = entry.splitn(fields + 1, ' ').last().unwrap_or_default();
            let path = from_top.strip_prefix(repository.folder()).unwrap_or(from_top).trim_start_matches('/');
            let file = project.root().join(path);
            let is_kept = bytes < MOST_BYTES_KEPT && comparison.reads(path);
            let text = is_kept.then(|| read_text(&file).ok().flatten()).flatten();
            bytes += text.as_ref().map_or(0, String::len);
            baseline.files.insert(path.to_owned(), Uncommitted { stamp: stamp(&file), text });
        }
        Ok(baseline)
    }

    /// For a turn of which only the start is known.
    pub fn since(time: SystemTime) -> Self {
        Self { known_since: Some(time), ..Self::default() }
    }

    pub(super) fn uncommitted(&self, path: &str) -> Option<&Uncommitted> {
        self.files.get(path)
    }

    /// Whether a file that differs from the commit did so already, in the same way.
    pub(super) fn is_untouched(&self, root: &Path, path: &str) -> bool {
        let now = stamp(&root.join(path));
        match self.known_since {
            Some(since) => now.is_none_or(|(_, modified)| modified < since),
            None => self.files.get(path).is_some_and(|file| file.stamp == now),
        }
    }

    /// The commit on which the turn's own work rests: where it began, or else where a checkout or a pull last led.
    pub(super) fn base(&self, repository: &Repository, head: &str) -> String {
        let Some(start) = self.head.as_deref().filter(|start| *start != head) else { return head.to_owned() };
        let log = ["log", "--walk-reflogs", "--no-show-signature", "--max-count=200", "--format=%H %gs", "HEAD", "--"];
        let log = String::from_utf8_lossy(&repository.run(&log).unwrap_or_default()).into_owned();
        let is_own = |(id, cause): &(&str, &str)| {
            *id != start && (cause.starts_with("commit:") || cause.starts_with("commit (amend)"))
        };
        log.lines()
            .filter_map(|line| line.split_once(' '))
            .find(|entry| !is_own(entry))
            .map_or(head, |(id, _)| id)
            .to_owned()
    }
}
