//! Turns text into a row of cues, terms and quantities.

use std::borrow::Cow;
use std::ops::Range;

use forge_language::technology::{Kind, Technology, mentions};
use forge_language::{Form, Match, Token, tokenize};

use crate::clash::concepts::{Concept, Role};
use crate::clash::grammar::*;
use crate::clash::numbers::quantity_at;
use crate::clash::quantity::{Quantity, Unit};
use crate::clash::stem::stem;
use crate::clash::term::Term;

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Cue(Cues),
    Term(Term),
    Quantity(Quantity),
}

impl Piece {
    pub(crate) fn has(&self, cues: Cues) -> bool {
        matches!(self, Self::Cue(own) if own & cues != 0)
    }

    pub(crate) fn term(&self) -> Option<&Term> {
        if let Self::Term(term) = self { Some(term) } else { None }
    }

    pub(crate) fn quantity(&self) -> Option<&Quantity> {
        if let Self::Quantity(quantity) = self { Some(quantity) } else { None }
    }

    /// The technology that it names in the sentence itself.
    pub(crate) fn name(&self) -> Option<Technology> {
        self.term().filter(|term| !term.is_embedded)?.technology
    }
}

/// The pieces of `text`, and how each is written there.
pub(crate) fn read(text: &str) -> (Vec<Piece>, Vec<&str>) {
    let tokens = tokenize(text);
    let reader = Reader::new(text, &tokens);
    let (mut pieces, mut spellings) = (Vec::<Piece>::new(), Vec::new());
    let (mut at, mut in_code, mut in_brackets) = (0, false, false);
    while at < tokens.len() {
        let (piece, end) = reader.piece_at(at, pieces.last());
        let span = reader.span(at..end);
        in_code ^= tokens[at].is("`");
        in_brackets = !in_code && tokens[at].is("(") || in_brackets && !tokens[at].is(")");
        let is_whole_code = text[..span.start].ends_with('`') && text[span.end..].starts_with('`');
        let is_code = in_code && !tokens[at].is("`") || tokens[at].form != Form::Mark && is_attached(text, &span);
        pieces.push(match piece {
            Piece::Term(term) => Piece::Term(Term { is_embedded: is_code && !is_whole_code || in_brackets, ..term }),
            Piece::Cue(cues) if in_brackets && cues & (CONDITION | FILLER) != 0 && !is_code => Piece::Cue(cues),
            _ if is_code || in_brackets => Piece::Term(Term::word(&text[span.clone()], Role::Light)),
            piece => piece,
        });
        spellings.push(&text[span]);
        at = end;
    }
    (pieces, spellings)
}

/// Whether it is part of a path, an option or a compound, as in `.github/`, `--no-verify` and `Redis-free`.
fn is_attached(text: &str, span: &Range<usize>) -> bool {
    const JOINERS: [char; 6] = ['/', '.', '_', '-', '@', '='];
    let after = text[span.end..].strip_prefix(JOINERS);
    text[..span.start].ends_with(JOINERS) || after.is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
}

/// A name that is an ordinary word too needs no capital beside a rival: `pnpm, not yarn`.
fn names(tokens: &[Token<'_>]) -> Vec<Match<Technology>> {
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

struct Reader<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
    /// For each token, the longest name, cue or concept that starts there, and the index after it.
    phrases: Vec<Option<(Piece, usize)>>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, tokens: &'a [Token<'a>]) -> Self {
        let stemmed: Vec<Token<'_>> = tokens
            .iter()
            .map(|token| Token { text: Cow::Borrowed(stem(&token.text)), span: token.span.clone(), ..*token })
            .collect();
        let names = names(tokens);
        // Phrases match across spaces, but `no Go` is no `no-go` and `a US firm` holds no `aus`.
        let is_accident = |cue: &Range<usize>| {
            cue.len() > 1 && tokens[cue.start].is("a")
                || names.iter().any(|name| (cue.start + 1..cue.end).contains(&name.tokens.start))
        };
        let concepts = (0..tokens.len()).filter_map(|at| Concept::starting_at(&stemmed, at));
        let cues = GRAMMAR.all(tokens).into_iter().filter(|cue| !is_accident(&cue.tokens));
        let found = concepts
            .map(|concept| (Piece::Term(Term::concept(concept.value)), concept.tokens))
            .chain(cues.map(|cue| (cue_piece(cue.value, &tokens[cue.tokens.start]), cue.tokens)))
            .chain(names.iter().map(|name| (Piece::Term(Term::technology(name.value)), name.tokens.clone())));
        let mut phrases = vec![None; tokens.len()];
        for (piece, range) in found {
            if phrases[range.start].as_ref().is_none_or(|(_, end)| *end <= range.end) {
                phrases[range.start] = Some((piece, range.end));
            }
        }
        Self { text, tokens, phrases }
    }

    fn span(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end
    }

    /// The piece that starts at token `at`, and the index after it.
    fn piece_at(&self, at: usize, previous: Option<&Piece>) -> (Piece, usize) {
        let token = &self.tokens[at];
        let follows_term = previous.and_then(Piece::term).is_some();
        // The `A` of `service A` is no article.
        let phrase = self.phrases[at].clone().filter(|_| !(follows_term && token.capitalised && token.is("a")));
        let quantity = quantity_at(self.tokens, at, previous.and_then(Piece::name));
        let Some((quantity, end)) = quantity.filter(|(_, end)| phrase.as_ref().is_none_or(|(_, own)| own <= end))
        else {
            return phrase.unwrap_or_else(|| self.unknown_at(at));
        };
        let label = &self.text[self.span(at..end)];
        // The numbers of `phase 2` and of `1. Build` name something and count nothing.
        let is_bare = quantity.unit == Unit::Count && end == at + 1 && token.form == Form::Number;
        if is_bare && (follows_term || previous.is_none()) {
            return (Piece::Term(Term::word(label, Role::Subject)), end);
        }
        (Piece::Quantity(Quantity { label: label.to_owned(), ..quantity }), end)
    }

    fn unknown_at(&self, at: usize) -> (Piece, usize) {
        let token = &self.tokens[at];
        let is_unknown_han = |at: usize| {
            self.tokens.get(at).is_some_and(|next| next.form == Form::Han)
                && self.phrases[at].is_none()
                && quantity_at(self.tokens, at, None).is_none()
        };
        match token.form {
            Form::Mark => (self.mark(token), at + 1),
            // Most Chinese words have two characters.
            Form::Han if is_unknown_han(at + 1) => {
                (Piece::Term(Term::word(&self.text[self.span(at..at + 2)], Role::Subject)), at + 2)
            }
            Form::Han => (Piece::Term(Term::word(&token.text, Role::Light)), at + 1),
            Form::Word | Form::Number => (Piece::Term(Term::word(stem(&token.text), Role::Subject)), at + 1),
        }
    }

    fn mark(&self, token: &Token<'_>) -> Piece {
        let ends_word = !self.text[token.span.end..].starts_with(|next: char| next.is_ascii_alphanumeric());
        let written = &self.text[token.span.clone()];
        Piece::Cue(match &*token.text {
            "," if written == "、" => OR,
            "," => COMMA,
            ":" => COLON,
            "." | "..." if ends_word || written == "。" => FULL_STOP,
            "-" if self.text[token.span.end..].starts_with(' ') => STOP,
            "`" | "\"" | "'" | "*" | "(" | ")" => FILLER,
            _ => return Piece::Term(Term::word(written, Role::Frame)),
        })
    }
}

fn cue_piece(cues: Cues, first: &Token<'_>) -> Piece {
    match cues {
        VAGUE => Piece::Term(Term::word(&first.text, Role::Frame)),
        SMALL => Piece::Term(Term::word(&first.text, Role::Light)),
        _ => Piece::Cue(cues),
    }
}
