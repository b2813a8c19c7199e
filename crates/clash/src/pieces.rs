//! Turns text into a row of cues, terms and quantities.

use std::borrow::Cow;
use std::ops::Range;

use forge_language::technology::mentions;
use forge_language::{Form, Token, tokenize};

use crate::concepts::{Concept, Role};
use crate::grammar::{COLON, COMMA, Cues, FULL_STOP, GRAMMAR, OR, STOP};
use crate::numbers::quantity_at;
use crate::quantity::Quantity;
use crate::stem::stem;
use crate::term::Term;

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

    pub(crate) fn is_technology(&self) -> bool {
        self.term().is_some_and(|term| term.technology.is_some())
    }

    pub(crate) fn is_quantity(&self) -> bool {
        matches!(self, Self::Quantity(_))
    }
}

/// The pieces of `text`, and its stemmed content words.
pub(crate) fn read(text: &str) -> (Vec<Piece>, Vec<String>) {
    let tokens = tokenize(text);
    let stemmed: Vec<Token<'_>> = tokens
        .iter()
        .map(|token| Token { text: Cow::Borrowed(stem(&token.text)), span: token.span.clone(), ..*token })
        .collect();
    let (mut cues, mut names) = (vec![None; tokens.len()], vec![None; tokens.len()]);
    GRAMMAR.all(&tokens).into_iter().for_each(|cue| cues[cue.tokens.start] = Some((cue.tokens.end, cue.value)));
    mentions(&tokens).into_iter().for_each(|name| names[name.tokens.start] = Some((name.tokens.end, name.value)));

    let mut row =
        Row { text, tokens: &tokens, pieces: Vec::new(), content: vec![false; tokens.len()], unknown_han: 0..0 };
    let mut at = 0;
    while at < tokens.len() {
        let versioned =
            row.pieces.last().and_then(Piece::term).filter(|term| row.unknown_han.is_empty() && has_versions(term));
        let quantity = quantity_at(&tokens, at, versioned.map(|term| term.id));
        let concept = Concept::starting_at(&stemmed, at);
        let ends = [
            quantity.as_ref().map(|(_, end)| *end),
            names[at].map(|(end, _)| end),
            cues[at].map(|(end, _)| end),
            concept.as_ref().map(|concept| concept.tokens.end),
        ];
        let Some(end) = ends.into_iter().flatten().max() else {
            row.push_unknown(at);
            at += 1;
            continue;
        };
        row.flush_han();
        let label = row.source(at..end);
        if let Some((quantity, _)) = quantity.filter(|(_, own)| *own == end) {
            row.pieces.push(Piece::Quantity(Quantity { label: label.to_owned(), ..quantity }));
        } else if let Some((_, technology)) = names[at].filter(|(own, _)| *own == end) {
            row.pieces.push(Piece::Term(Term::technology(technology)));
        } else if let Some((_, cue)) = cues[at].filter(|(own, _)| *own == end) {
            row.pieces.push(Piece::Cue(cue));
        } else if let Some(concept) = concept {
            row.pieces.push(Piece::Term(Term::concept(concept.value, label)));
            row.content[at..end].fill(true);
            // `rate limit` names a subject, but its last word is no less a cue. Small words inside are no content.
            (at..end)
                .filter(|at| {
                    end - at > 0 && tokens[*at].text.len() < 4 && tokens[*at].form == Form::Word && cues[*at].is_some()
                })
                .for_each(|at| row.content[at] = false);
        }
        at = end;
    }
    row.flush_han();
    let words = words(&stemmed, &row.content);
    (row.pieces, words)
}

fn has_versions(term: &Term) -> bool {
    term.technology.is_some() || ["tls", "ssl"].iter().any(|name| term.label.eq_ignore_ascii_case(name))
}

fn words(stemmed: &[Token<'_>], content: &[bool]) -> Vec<String> {
    let han = |at: usize| stemmed.get(at).filter(|token| content[at] && token.form == Form::Han);
    let word = |at: usize| match (stemmed[at].form, han(at + 1)) {
        (Form::Han, Some(next)) => Some(format!("{}{}", stemmed[at].text, next.text)),
        (Form::Han, None) if at > 0 && han(at - 1).is_some() => None,
        (Form::Han | Form::Word, _) => Some(stemmed[at].text.to_string()),
        _ => None,
    };
    (0..stemmed.len()).filter(|at| content[*at]).filter_map(word).collect()
}

struct Row<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
    pieces: Vec<Piece>,
    /// Which tokens count for [`words`].
    content: Vec<bool>,
    /// Chinese characters that no table knows and that are no piece yet.
    unknown_han: Range<usize>,
}

impl<'a> Row<'a> {
    fn source(&self, tokens: Range<usize>) -> &'a str {
        &self.text[self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end]
    }

    fn push_unknown(&mut self, at: usize) {
        let (token, label) = (&self.tokens[at], self.source(at..at + 1));
        self.content[at] = true;
        if token.form == Form::Han {
            self.unknown_han = if self.unknown_han.is_empty() { at } else { self.unknown_han.start }..at + 1;
            return;
        }
        self.flush_han();
        if token.form == Form::Mark {
            self.pieces.extend(self.mark(token, label).map(Piece::Cue));
        } else if let Some(halves) = token.capitalised.then(|| Concept::halves(&token.text)).flatten() {
            self.pieces.extend(halves.map(|half| Piece::Term(Term::concept(half, label))));
        } else {
            self.pieces.push(Piece::Term(Term::word(stem(&token.text), Role::Subject, label)));
        }
    }

    fn mark(&self, token: &Token<'_>, label: &str) -> Option<Cues> {
        let ends_word = !self.text[token.span.end..].starts_with(|next: char| next.is_ascii_alphanumeric());
        match &*token.text {
            "," if label == "、" => Some(OR),
            "," => Some(COMMA),
            ":" => Some(COLON),
            "." | "..." if ends_word || label == "。" => Some(FULL_STOP),
            "-" if ends_word && self.text[..token.span.start].ends_with(' ') => Some(STOP),
            _ => None,
        }
    }

    /// Most Chinese words have two characters, so an unknown stretch is cut into pairs.
    fn flush_han(&mut self) {
        let run = std::mem::take(&mut self.unknown_han);
        for start in run.clone().step_by(2) {
            let end = run.end.min(start + 2);
            let pair = self.source(end.saturating_sub(2).max(run.start)..end);
            let role = if run.len() == 1 { Role::Light } else { Role::Subject };
            self.pieces.push(Piece::Term(Term::word(pair, role, pair)));
        }
    }
}
