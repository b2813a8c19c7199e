//! The table of what else does the job of a kind of technology.

use std::sync::LazyLock;

/// Each kind with its lines.
static ENTRIES: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    include_str!("../../data/jobs.txt").split("\n[").skip(1).filter_map(|entry| entry.split_once(']')).collect()
});

/// One list of a kind's entry: `with`, `else`, `packages`, `rivals`, `nouns` or `words`.
pub(super) fn list(kind: &str, name: &str) -> Vec<&'static str> {
    let entry = ENTRIES.iter().find(|entry| entry.0 == kind);
    let items = entry
        .into_iter()
        .flat_map(|entry| entry.1.lines())
        .filter_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    items.flat_map(|items| items.split(", ")).collect()
}

/// The packages of a job, as [`package_name`](crate::entity::package_name) writes them.
pub(super) fn packages(kind: &str) -> impl Iterator<Item = &'static str> {
    list(kind, "packages").into_iter().chain(list(kind, "rivals")).map(|name| name.trim_start_matches('^'))
}

pub(super) fn kinds() -> impl Iterator<Item = &'static str> {
    ENTRIES.iter().map(|entry| entry.0)
}

#[cfg(test)]
mod tests {
    use forge_language::technology::{Kind, Technology};

    use super::*;

    #[test]
    fn every_kind_in_the_table_exists_or_has_its_own_nouns() {
        let known: Vec<&str> = Technology::all().flat_map(Technology::kinds).map(Kind::name).collect();
        assert_eq!(list("queue", "else"), ["job runner"]);
        for kind in kinds().flat_map(|kind| [vec![kind], list(kind, "with"), list(kind, "else")].concat()) {
            assert!(known.contains(&kind) || !list(kind, "nouns").is_empty(), "{kind}");
        }
    }
}
