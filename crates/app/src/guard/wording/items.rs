//! Turns a statement into a row of names, cues and other words.

use std::sync::LazyLock;

use forge_language::technology::{Technology, mentions};
use forge_language::{Form, Lexicon, Token, tokenize};

use super::{Name, categories};

pub(super) type Cues = u64;

/// Gives each group of `wording.txt`, and each kind of mark, a bit.
macro_rules! cues {
    ($bit:expr;) => {};
    ($bit:expr; $first:ident $($rest:ident)*) => {
        pub(super) const $first: Cues = $bit;
        cues!($first << 1; $($rest)*);
    };
}

// A pause is a dash or a bracket.
cues!(1; REFUSAL VERDICT INSTEAD OVER LEAVING TOWARD USE CHOICE WEIGHING SUBJECT NEUTRAL SCOPE JOINER REASON THEREFORE
    PROVISO LEAVE CONTRAST DUTY PACKAGE WRAPPER ONLY HINDSIGHT EXAMPLE PRONOUN
    LINK NEGATION NEITHER MERIT FAULT TOO EXCESS PRAISE THAN UPKEEP COMMA COLON PAUSE STOP);

const OF_CRITICISM: Cues = LINK | NEGATION | NEITHER | MERIT | FAULT | TOO | EXCESS | PRAISE | THAN | UPKEEP;

/// What is told from ordinary words. A statement is read with each, since `ORM` or `scale` may also be a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lens {
    Plain,
    Categories,
    Criticism,
}

static WORDING: LazyLock<Lexicon> = LazyLock::new(|| {
    let source = include_str!("../../../data/wording.txt");
    // The file has its groups in the order of the bits.
    let groups: Vec<&str> = source.lines().filter_map(|line| line.strip_prefix('[')?.strip_suffix(']')).collect();
    Lexicon::parse(source, &groups)
});

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Item {
    Cue(Cues),
    /// A list of things that could be banned, each as it is written.
    Names(Vec<(Name, String)>),
    Word(String),
}

impl Item {
    pub(super) fn has(&self, cues: Cues) -> bool {
        matches!(self, Self::Cue(own) if own & cues != 0)
    }

    pub(super) fn is_names(&self) -> bool {
        matches!(self, Self::Names(_))
    }
}

pub(super) fn read(text: &str, lens: Lens) -> Vec<Item> {
    let tokens = tokenize(text);
    let (mut cues, named) = (WORDING.all(&tokens), mentions(&tokens));
    cues.retain(|cue| lens == Lens::Criticism || cue.value & !OF_CRITICISM != 0);
    let kinds = if lens == Lens::Categories { categories::mentions(&tokens) } else { Vec::new() };
    let (mut items, mut at) = (Vec::<Item>::new(), 0);
    while at < tokens.len() {
        let chunk = chunk_end(&tokens, at);
        // `react-router` names no React, and `use-debounce` is no verb.
        let is_whole = |end: usize| end >= chunk && chunk_end(&tokens, end - 1) == end;
        let name = named.iter().find(|name| name.tokens.start == at && is_whole(name.tokens.end));
        // Phrases match across spaces, but `no Go` is no `no-go`.
        let hides_name = |end: usize| {
            named.iter().any(|name| (at + 1..end).contains(&name.tokens.start) && tokens[name.tokens.start].capitalised)
        };
        let cue =
            cues.iter().rfind(|cue| cue.tokens.start == at && is_whole(cue.tokens.end) && !hides_name(cue.tokens.end));
        let kind = kinds.iter().find(|kind| kind.tokens.start == at && is_whole(kind.tokens.end));
        let ends = [name.map(|it| it.tokens.end), cue.map(|it| it.tokens.end), kind.map(|it| it.tokens.end)];
        let end = ends.into_iter().flatten().max().unwrap_or(chunk);
        let last = items.last();
        let follows_kind = matches!(last, Some(Item::Names(names)) if matches!(names[0].0, Name::Category(_)));
        let written = &text[tokens[at].span.start..tokens[end - 1].span.end];
        let listed = |name: Name| Item::Names(vec![(name, written.to_owned())]);
        items.extend(match (name.filter(|name| name.tokens.end == end), cue) {
            (Some(name), _) => Some(listed(Name::Technology(name.value))),
            _ if let Some(kind) = kind => Some(listed(Name::Category(kind.value))),
            (None, Some(cue)) if cue.value == WRAPPER && last.is_some_and(Item::is_names) => Some(Item::Cue(NEUTRAL)),
            (None, Some(cue)) if cue.value == EXAMPLE && follows_kind => Some(Item::Cue(JOINER)),
            (None, Some(cue)) if cue.value == HINDSIGHT && last.is_some_and(|it| it.has(VERDICT | FAULT)) => {
                Some(Item::Cue(REASON))
            }
            (None, Some(cue)) if cue.value & (WRAPPER | EXAMPLE | HINDSIGHT) != 0 => {
                Some(Item::Word(written.to_lowercase()))
            }
            (None, Some(cue)) if cue.value & PACKAGE == 0 => Some(Item::Cue(cue.value)),
            _ if end == at + 1 && tokens[at].form == Form::Mark => mark(&tokens[at]),
            // As all that a ban names, `electron` or `express` is no ordinary word.
            _ if let Some(technology) = Technology::named(written) => Some(listed(Name::Technology(technology))),
            _ if cue.is_some() || is_package_name(&tokens, at, end, written) => {
                Some(listed(Name::Package(written.to_lowercase())))
            }
            _ => Some(Item::Word(written.to_lowercase())),
        });
        at = end;
    }
    join_lists(items)
}

/// Where the unspaced word that starts at token `at` ends: `left-pad`, `@scope/name`, `example.org/module`.
fn chunk_end(tokens: &[Token<'_>], at: usize) -> usize {
    let touches = |next: usize| tokens.get(next).is_some_and(|token| token.span.start == tokens[next - 1].span.end);
    let is_part = |at: usize| matches!(tokens[at].form, Form::Word | Form::Number);
    let is_scoped = tokens[at].is("@") && touches(at + 1) && is_part(at + 1);
    let (mut end, mut has_path) = (at + 1 + usize::from(is_scoped), is_scoped);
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
fn is_package_name(tokens: &[Token<'_>], at: usize, end: usize, written: &str) -> bool {
    let is_quoted = at > 0 && tokens[at - 1].is("`") && tokens.get(end).is_some_and(|next| next.is("`"));
    let is_labelled = tokens.get(end).is_some_and(|next| ["package", "crate"].contains(&&*next.text));
    let is_capitalised = tokens[at].capitalised && written.trim_end_matches('s').contains(char::is_lowercase);
    let opens_sentence = at == 0 || matches!(&*tokens[at - 1].text, "." | ":");
    let is_proper = is_capitalised && (!opens_sentence || written.chars().skip(1).any(char::is_uppercase));
    written.is_ascii() && tokens[at].form != Form::Number && (is_quoted || is_labelled || is_proper || end > at + 1)
}

fn mark(token: &Token<'_>) -> Option<Item> {
    Some(Item::Cue(match &*token.text {
        "`" | "\"" | "'" | "‘" | "’" | "*" | "_" => return None,
        "," => COMMA,
        ":" => COLON,
        "/" => JOINER,
        "(" | ")" | "—" | "-" => PAUSE,
        "." | "..." | "!" | ";" => STOP,
        "?" => PROVISO,
        other => return Some(Item::Word(other.to_owned())),
    }))
}

/// Makes one item of `A, B or C`. Commas alone make no list: `No MongoDB, Postgres` is two clauses.
fn join_lists(items: Vec<Item>) -> Vec<Item> {
    let mut joined: Vec<Item> = Vec::new();
    let mut at = 0;
    while at < items.len() {
        let (mut end, mut next) = (at + 1, at + 1);
        while items[at].is_names() {
            let gap = items[next..].iter().take_while(|item| item.has(COMMA | JOINER | NEUTRAL)).count();
            if !items[next..next + gap].iter().any(|item| item.has(COMMA | JOINER))
                || !items.get(next + gap).is_some_and(Item::is_names)
            {
                break;
            }
            let is_closed = items[next..next + gap].iter().any(|item| item.has(JOINER));
            next += gap + 1;
            end = if is_closed { next } else { end };
        }
        let names = items[at..end].iter().flat_map(|item| if let Item::Names(names) = item { &names[..] } else { &[] });
        joined.push(if end > at + 1 { Item::Names(names.cloned().collect()) } else { items[at].clone() });
        at = end;
    }
    joined
}
