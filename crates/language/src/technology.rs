//! Which technologies there are, what each is for, and what is part of what.

use std::sync::LazyLock;

use crate::phrases::{Match, PhraseTable};
use crate::tokens::Token;

/// The table as text.
pub const SOURCE: &str = include_str!("../data/technologies.txt");
/// Changes with the table. Anything that caches what it found there should depend on it.
pub const DIGEST: u64 = crate::hash(0, SOURCE);

/// A slot that a project usually fills with one choice, such as its database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Kind(u16);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Technology(u16);

#[derive(Clone, Copy, Default)]
struct Name {
    technology: Technology,
    /// It is an ordinary word too.
    needs_capital: bool,
}

#[derive(Default)]
struct Table {
    /// Each kind's line, without its opening bracket.
    kinds: Vec<&'static str>,
    /// Each entry's line and main kind.
    entries: Vec<(&'static str, Kind)>,
    second_kinds: Vec<(Technology, Kind)>,
    names: PhraseTable<Name>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    let mut bare = Vec::new();
    for line in SOURCE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let kind = Kind(table.kinds.len().saturating_sub(1) as u16);
        match line.strip_prefix('[') {
            Some(line) => table.kinds.push(line),
            None if line.contains('|') => table.add(line, kind),
            None => bare.push((line, kind)),
        }
    }
    for (line, kind) in bare {
        match table.names.get(line.trim_start_matches('^')) {
            Some(known) => table.second_kinds.push((known.technology, kind)),
            None => table.add(line, kind),
        }
    }
    table
});

impl Table {
    fn add(&mut self, line: &'static str, kind: Kind) {
        let technology = Technology(self.entries.len() as u16);
        self.entries.push((line, kind));
        for name in line.split('|').take(2).flat_map(items) {
            *self.names.entry(name.trim_start_matches('^')) = Name { technology, needs_capital: name.starts_with('^') };
        }
    }
}

fn items(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// The technologies that `tokens` name, from left to right.
///
/// A name that is also an ordinary word counts if it has its capital in mid-sentence, or if the words around it
/// make it a name: `Go is our language`, `written in rust`.
pub fn mentions(tokens: &[Token<'_>]) -> Vec<Match<Technology>> {
    const BEFORE_A_NAME: &[&str] =
        &["use", "uses", "using", "adopt", "with", "in", "on", "via", "nehmen", "nutzen", "mit", "用"];
    const AFTER_A_NAME: &[&str] =
        &["is", "was", "will", "for", "handles", "ist", "für", "as", "stays", "runs", "and", "or", "it"];
    let is_name = |found: &Match<Name>| {
        let before = found.tokens.start.checked_sub(1).map(|at| &tokens[at]);
        let after = tokens.get(found.tokens.end);
        let is_one_of =
            |token: Option<&Token<'_>>, words: &[&str]| token.is_some_and(|token| words.contains(&&*token.text));
        let ends_phrase = after.is_none_or(|after| after.form != crate::Form::Word) || is_one_of(after, AFTER_A_NAME);
        match tokens[found.tokens.start].capitalised {
            // Spaces within a name do not count, but `a GPL licence` is not AGPL.
            _ if tokens[found.tokens.start].is("a")
                && tokens
                    .get(found.tokens.start + 1)
                    .is_some_and(|next| next.span.start > tokens[found.tokens.start].span.end) =>
            {
                false
            }
            _ if !found.value.needs_capital => true,
            true if before.is_none() || is_one_of(before, &[".", "!", "?"]) => {
                ends_phrase || after.is_some_and(|after| after.text.len() > 3 && after.text.ends_with('s'))
            }
            true => true,
            false => is_one_of(before, BEFORE_A_NAME) && ends_phrase && !tokens[found.tokens.start].is("us"),
        }
    };
    TABLE
        .names
        .find(tokens, is_name)
        .into_iter()
        .map(|found| Match { tokens: found.tokens, value: found.value.technology })
        .collect()
}

impl Technology {
    /// By its name or any alias.
    pub fn named(name: &str) -> Option<Self> {
        TABLE.names.get(name).map(|name| name.technology)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..TABLE.entries.len() as u16).map(Self)
    }

    fn field(self, index: usize) -> &'static str {
        TABLE.entries[usize::from(self.0)].0.split('|').nth(index).unwrap_or_default().trim()
    }

    pub fn name(self) -> &'static str {
        self.field(0).trim_start_matches('^')
    }

    pub fn aliases(self) -> impl Iterator<Item = &'static str> {
        items(self.field(1)).map(|alias| alias.trim_start_matches('^'))
    }

    /// The slots that it can fill, its main one first.
    pub fn kinds(self) -> impl Iterator<Item = Kind> {
        let others =
            TABLE.second_kinds.iter().filter(move |(technology, _)| *technology == self).map(|(_, kind)| *kind);
        [TABLE.entries[usize::from(self.0)].1].into_iter().chain(others)
    }

    /// Itself, and everything that using it means using: Firestore, Firebase, Google Cloud, Google.
    pub fn with_wholes(self) -> Vec<Self> {
        let mut found = vec![self];
        let mut next = 0;
        while let Some(part) = found.get(next).copied() {
            let wholes: Vec<Self> =
                items(part.field(2)).filter_map(Self::named).filter(|whole| !found.contains(whole)).collect();
            found.extend(wholes);
            next += 1;
        }
        found
    }

    pub fn traits(self) -> impl Iterator<Item = &'static str> {
        items(self.field(3))
    }
}

impl Kind {
    /// In the order of their [`Self::index`].
    pub fn all() -> impl Iterator<Item = Self> {
        (0..TABLE.kinds.len() as u16).map(Self)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn name(self) -> &'static str {
        TABLE.kinds[usize::from(self.0)].split(']').next().unwrap_or_default()
    }

    /// The ordinary nouns for this slot, in each language.
    pub fn words(self) -> impl Iterator<Item = &'static str> {
        items(TABLE.kinds[usize::from(self.0)].split(']').nth(1).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tokenize;

    fn names(text: &str) -> Vec<&'static str> {
        mentions(&tokenize(text)).into_iter().map(|found| found.value.name()).collect()
    }

    #[test]
    fn names_are_found_by_any_spelling_and_ordinary_words_are_not() {
        assert_eq!(
            names("nextjs on postgres, React Native 和k8s"),
            ["Next.js", "PostgreSQL", "React Native", "Kubernetes"]
        );
        assert_eq!(names("Go is fine, but the CLI is written in rust"), ["Go", "Rust"]);
        assert_eq!(names("Go with the rest and let us express it"), [] as [&str; 0]);
        assert!(!names("under a GPL licence").contains(&"AGPL"));
    }

    #[test]
    fn a_part_implies_its_wholes() {
        let wholes = Technology::named("firestore").unwrap().with_wholes();
        assert!(["Firebase", "Google"].iter().all(|name| wholes.contains(&Technology::named(name).unwrap())));
    }

    #[test]
    fn every_name_leads_to_its_own_entry_and_every_whole_exists() {
        assert!(Technology::all().count() > 500);
        for technology in Technology::all() {
            for name in technology.aliases().chain([technology.name()]) {
                assert_eq!(Technology::named(name).map(Technology::name), Some(technology.name()), "{name}");
            }
            assert!(
                items(technology.field(2)).all(|whole| Technology::named(whole).is_some()),
                "{}",
                technology.name()
            );
            assert!(technology.kinds().all(|kind| kind.words().count() > 0));
        }
    }
}
