//! Branches, from Git's own files. Only the reftable backend, whose files are binary, makes this run Git.

use std::collections::BTreeSet;
use std::path::Path;

use super::Repository;

const HEADS: &str = "refs/heads/";
/// No branch has a space in its name.
const DETACHED: &str = "a detached HEAD";

impl Repository {
    /// The branch that is checked out, even if it has no commit yet, or the one being rebased or bisected.
    pub fn branch(&self) -> Option<String> {
        let own = |file: &str| text(&self.git_directory.join(file));
        let head = match self.has_reftable() {
            true => self.output(&["symbolic-ref", "-q", "HEAD"]),
            false => own("HEAD").strip_prefix("ref:").unwrap_or_default().to_owned(),
        };
        let name = |reference: &str| reference.trim_ascii().strip_prefix(HEADS).map(str::to_owned);
        let bisected = || {
            let start = own("BISECT_START").trim_ascii().to_owned();
            let is_commit = start.len() >= 40 && start.bytes().all(|byte| byte.is_ascii_hexdigit());
            (!start.is_empty() && !is_commit).then_some(start)
        };
        name(&head)
            .or_else(|| name(&own("rebase-merge/head-name")))
            .or_else(|| name(&own("rebase-apply/head-name")))
            .or_else(bisected)
    }

    /// What work here is filed under: the branch, or else words for this worktree's detached HEAD.
    pub fn head_name(&self) -> String {
        self.branch().unwrap_or_else(|| match self.worktree.as_str() {
            "" => DETACHED.to_owned(),
            worktree => format!("{DETACHED} in worktree {worktree}"),
        })
    }

    /// Whether a result of [`Self::head_name`] names no branch.
    pub fn is_detached(head_name: &str) -> bool {
        head_name.starts_with(DETACHED)
    }

    /// The local branches that have a commit.
    pub fn branches(&self) -> BTreeSet<String> {
        let listed = match self.has_reftable() {
            true => self.output(&["for-each-ref", "--format=%(objectname) %(refname)", HEADS]),
            false => text(&self.common_directory.join("packed-refs")),
        };
        let names = listed.lines().filter_map(|line| line.split_once(' ')?.1.strip_prefix(HEADS));
        let mut branches = names.map(str::to_owned).collect();
        add_loose(&self.common_directory.join(HEADS), "", &mut branches);
        branches
    }

    /// The names that `branch` had before it was renamed, as far as its reflog goes.
    pub fn former_names(&self, branch: &str) -> Vec<String> {
        let reference = format!("{HEADS}{branch}");
        let log = match self.has_reftable() {
            true => self.output(&["reflog", "show", "--format=%x09%gs", &reference, "--"]),
            false => text(&self.common_directory.join("logs").join(reference)),
        };
        let renames = log.lines().filter_map(|line| line.split_once("\tBranch: renamed refs/heads/"));
        renames.filter_map(|(_, names)| Some(names.split_once(' ')?.0.to_owned())).collect()
    }

    /// Whether the linked worktree that Git calls `name` is still there.
    pub fn has_worktree(&self, name: &str) -> bool {
        let entry = self.common_directory.join("worktrees").join(name);
        entry.join(text(&entry.join("gitdir")).trim_ascii()).is_file()
    }

    fn has_reftable(&self) -> bool {
        self.common_directory.join("reftable").is_dir()
    }

    fn output(&self, args: &[&str]) -> String {
        String::from_utf8_lossy(&self.run(args).unwrap_or_default()).into_owned()
    }
}

/// Empty if it cannot be read. A branch's name need not be UTF-8.
fn text(file: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned()
}

fn add_loose(folder: &Path, prefix: &str, branches: &mut BTreeSet<String>) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            add_loose(&entry.path(), &format!("{name}/"), branches);
        } else {
            branches.insert(name);
        }
    }
}
