//! Finds what a statement could choose or rule out.

use std::sync::LazyLock;

use forge_language::technology::{Kind, Technology, mentions};
use forge_language::{Form, Match, PhraseTable, Token};

use crate::sentence::grammar::{self, PACKAGE};
use crate::sentence::term::Name;

/// Each noun of a category with its members, as the table writes them.
static CATEGORIES: LazyLock<PhraseTable<&str>> = LazyLock::new(|| {
    let mut table = PhraseTable::default();
    for (nouns, members) in categories() {
        nouns.split(", ").for_each(|noun| *table.entry(noun) = members);
    }
    table
});

pub(crate) fn categories() -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = include_str!("../../data/categories.txt").lines().filter(|row| !row.starts_with('#'));
    rows.filter_map(|row| row.split_once(": "))
}

/// A name that is an ordinary word too needs no capital beside a rival: `pnpm, not yarn`.
pub(super) fn technologies(tokens: &[Token<'_>]) -> Vec<Match<Technology>> {
    let mut names = mentions(tokens);
    let kinds: Vec<Kind> = names.iter().filter_map(|name| name.value.kinds().next()).collect();
    for (at, token) in tokens.iter().enumerate() {
        let before = tokens[..at].iter().rfind(|before| !before.is("`"));
        let is_listed =
            before.is_some_and(|before| ["not", "never", "or", "nor", "of", "than"].contains(&&*before.text));
        let rival = Technology::named(&token.text).filter(|name| name.kinds().any(|kind| kinds.contains(&kind)));
        if let Some(value) = rival.filter(|_| is_listed) {
            names.push(Match { tokens: at..at + 1, value });
        }
    }
    names
}

/// The packages and categories, and the ordinary words that are also a technology's name.
pub(super) fn others(text: &str, tokens: &[Token<'_>]) -> Vec<Match<Name>> {
    let mut found = Vec::new();
    let mut start = 0;
    while start < tokens.len() {
        let mut end = word_end(tokens, start);
        let written = &text[tokens[start].span.start..tokens[end - 1].span.end];
        let name =
            if let Some(category) = CATEGORIES.starting_at(tokens, start).last().filter(|it| it.tokens.end >= end) {
                end = category.tokens.end;
                // `The ORM` and `no new ORMs` speak of a project that has one.
                let has_one = start > 0 && matches!(&*tokens[start - 1].text, "the" | "our" | "this" | "new" | "more");
                (!has_one).then_some(Name::Category(category.value))
            } else if let Some(technology) = Technology::named(written) {
                Some(Name::Technology(technology))
            } else {
                is_package(tokens, start, end, written).then_some(Name::Package)
            };
        found.extend(name.map(|value| Match { tokens: start..end, value }));
        start = end;
    }
    found
}

/// Where the unspaced word that starts at token `at` ends: `left-pad`, `@scope/name`, `example.org/module`.
fn word_end(tokens: &[Token<'_>], at: usize) -> usize {
    let touches = |next: usize| tokens.get(next).is_some_and(|token| token.span.start == tokens[next - 1].span.end);
    let is_part = |at: usize| matches!(tokens[at].form, Form::Word | Form::Number);
    let mut has_path = tokens[at].is("@") && touches(at + 1) && is_part(at + 1);
    let mut end = if has_path { at + 2 } else { at + 1 };
    while is_part(end - 1) && touches(end) && touches(end + 1) && is_part(end + 1) {
        match &*tokens[end].text {
            "." => has_path |= !tokens[end + 1].is("js"),
            "-" | "_" => {}
            "/" if has_path => {}
            _ => break,
        }
        end += 2;
    }
    end
}

/// Many packages are named by ordinary words, so `No globals` must not ban one. A name has to look like a name.
fn is_package(tokens: &[Token<'_>], at: usize, end: usize, written: &str) -> bool {
    let is_listed = grammar::TABLE.get(written).is_some_and(|cues| cues & PACKAGE != 0);
    let is_quoted = at > 0 && tokens[at - 1].is("`") && tokens.get(end).is_some_and(|next| next.is("`"));
    let is_labelled = tokens.get(end).is_some_and(|next| ["package", "crate"].contains(&&*next.text));
    let is_capitalised = tokens[at].capitalised && written.trim_end_matches('s').contains(char::is_lowercase);
    let opens_sentence = at == 0 || matches!(&*tokens[at - 1].text, "." | ":");
    let is_proper = is_capitalised && (!opens_sentence || written.chars().skip(1).any(char::is_uppercase));
    let is_word = written.is_ascii() && (tokens[at].form == Form::Word || written.len() > 1 && tokens[at].is("@"));
    is_word && (is_listed || is_quoted || is_labelled || is_proper || end > at + 1)
}
