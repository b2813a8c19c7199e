//! The table of what else does the job of a kind of technology.

const SOURCE: &str = include_str!("../../data/jobs.txt");

/// One list of a kind's entry: `with`, `else`, `packages` or `words`.
pub(super) fn list(kind: &str, name: &str) -> Vec<&'static str> {
    let entry = SOURCE.split("\n[").skip(1).find_map(|entry| entry.strip_prefix(kind)?.strip_prefix(']'));
    let items = entry.into_iter().flat_map(str::lines).filter_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    items.flat_map(|items| items.split(", ")).collect()
}

pub(super) fn kinds() -> impl Iterator<Item = &'static str> {
    SOURCE.lines().filter_map(|line| line.strip_prefix('[')?.strip_suffix(']'))
}

#[cfg(test)]
mod tests {
    use forge_language::technology::{Kind, Technology};

    use super::*;

    #[test]
    fn every_kind_in_the_table_exists() {
        let known: Vec<&str> = Technology::all().flat_map(Technology::kinds).map(Kind::name).collect();
        assert_eq!(list("queue", "else"), ["job runner"]);
        for kind in kinds().flat_map(|kind| [vec![kind], list(kind, "with"), list(kind, "else")].concat()) {
            assert!(known.contains(&kind), "{kind}");
        }
    }
}
