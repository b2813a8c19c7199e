//! The kinds of technology that a ban may name, as in `No ORMs`.

use std::sync::LazyLock;

use forge_language::technology::Technology;
use forge_language::{Match, PhraseTable, Token};

use super::Name;

pub(crate) const SOURCE: &str = include_str!("../../../data/categories.txt");

/// Each noun with its members, as the table writes them.
static NOUNS: LazyLock<PhraseTable<&str>> = LazyLock::new(|| {
    let mut table = PhraseTable::default();
    for (nouns, members) in rows() {
        nouns.split(", ").for_each(|noun| *table.entry(noun) = members);
    }
    table
});

fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    SOURCE.lines().filter(|row| !row.starts_with('#')).filter_map(|row| row.split_once(": "))
}

pub(super) fn mentions(tokens: &[Token<'_>]) -> Vec<Match<&'static str>> {
    // `The ORM` and `no new ORMs` speak of a project that has one.
    let is_general = |found: &Match<&str>| {
        let before = found.tokens.start.checked_sub(1).map(|at| &*tokens[at].text);
        !matches!(before, Some("the" | "our" | "this" | "new" | "more"))
    };
    NOUNS.find(tokens, |_| true).into_iter().filter(is_general).collect()
}

pub(super) fn is_noun(word: &str) -> bool {
    NOUNS.get(word).is_some()
}

pub(super) fn members(list: &str) -> impl Iterator<Item = Name> {
    list.split(", ").filter_map(|member| match member.strip_prefix('`') {
        Some(package) => Some(Name::Package(package.trim_end_matches('`').to_owned())),
        None => Technology::named(member).map(Name::Technology),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_member_is_known() {
        rows().for_each(|(nouns, list)| assert_eq!(members(list).count(), list.split(',').count(), "{nouns}"));
    }
}
