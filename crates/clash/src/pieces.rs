//! Turns text into a row of cues, terms and quantities.

use std::borrow::Cow;
use std::ops::Range;

use forge_language::technology::{Technology, mentions};
use forge_language::{Form, Match, Token, tokenize};

use crate::concepts::{Concept, Role};
use crate::grammar::{ABSENCE, COLON, COMMA, Cues, FULL_STOP, GRAMMAR, NUANCE, OR, STOP};
use crate::homonyms;
use crate::id::{Id, id};
use crate::numbers::quantity_at;
use crate::quantity::{Quantity, Unit};
use crate::stem::stem;
use crate::term::Term;

/// Statements that name different identifiers, such as `m5` and `m6`, are about different things.
const IDENTIFIER: Role = Role::Scope(0);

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

pub(crate) struct Reading {
    pub(crate) pieces: Vec<Piece>,
    /// The stemmed content words.
    pub(crate) words: Vec<String>,
    /// The small words that no rule weighs but that change the meaning, such as `off`.
    pub(crate) nuances: Vec<Id>,
}

pub(crate) fn read(text: &str) -> Reading {
    let mut tokens = tokenize(text);
    tokens.iter_mut().for_each(|token| drop_possessive(token, text));
    let stemmed: Vec<Token<'_>> = tokens
        .iter()
        .map(|token| Token { text: Cow::Borrowed(stem(&token.text)), span: token.span.clone(), ..*token })
        .collect();
    let (mut cues, mut names) = (vec![None; tokens.len()], vec![None; tokens.len()]);
    technologies(&tokens).into_iter().for_each(|name| names[name.tokens.start] = Some((name.tokens.end, name.value)));
    for cue in GRAMMAR.all(&tokens) {
        // Phrases match across spaces, but `no Go` is no `no-go` and `a US firm` holds no `aus`.
        let is_accident = names[cue.tokens.start + 1..cue.tokens.end].iter().any(Option::is_some)
            || cue.tokens.len() > 1 && tokens[cue.tokens.start].is("a");
        if !is_accident {
            cues[cue.tokens.start] = Some((cue.tokens.end, cue.value));
        }
    }

    let mut row =
        Row { text, tokens: &tokens, pieces: Vec::new(), content: vec![false; tokens.len()], unknown_han: 0..0 };
    let (mut nuances, mut at) = (Vec::new(), 0);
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
        // The `A` of `service A` is no article.
        let is_letter =
            tokens[at].capitalised && tokens[at].is("a") && row.pieces.last().and_then(Piece::term).is_some();
        let Some(end) = ends.into_iter().flatten().max().filter(|_| !is_letter) else {
            nuances.extend(is_symbol(&tokens[at], text).then(|| id(&tokens[at].text)));
            row.push_unknown(at);
            at += 1;
            continue;
        };
        row.flush_han();
        let label = row.source(at..end);
        if let Some((quantity, _)) = quantity.filter(|(_, own)| *own == end) {
            row.pieces.push(match row.is_label(&quantity, at..end) {
                true => Piece::Term(Term::word(label, IDENTIFIER, label)),
                false => Piece::Quantity(Quantity { label: label.to_owned(), ..quantity }),
            });
        } else if let Some((_, technology)) = names[at].filter(|(own, _)| *own == end) {
            row.pieces.push(Piece::Term(Term::technology(technology)));
        } else if let Some((_, cue)) = cues[at].filter(|(own, _)| *own == end) {
            nuances.extend((cue & (NUANCE | ABSENCE) != 0).then(|| spelling(&tokens[at..end])));
            row.pieces.push(Piece::Cue(cue));
        } else if label == "free" && text[..tokens[at].span.start].ends_with('-') {
            nuances.push(id(label));
            row.pieces.push(Piece::Cue(ABSENCE));
        } else if let Some(concept) = concept {
            let spelling = spelling(&stemmed[at..end]);
            let is_homonym = homonyms::contains(spelling);
            row.pieces.push(Piece::Term(Term { spelling, is_homonym, ..Term::concept(concept.value, label) }));
            // The `in` of `sign in` is no content.
            for at in at..end {
                row.content[at] = tokens[at].form != Form::Word || tokens[at].text.len() > 3 || cues[at].is_none();
            }
        }
        at = end;
    }
    row.flush_han();
    nuances.sort_unstable();
    Reading { words: words(&stemmed, &row.content), pieces: row.pieces, nuances }
}

/// Names match across spaces, so the article is hidden: `a GPL library` does not name the AGPL.
fn technologies(tokens: &[Token<'_>]) -> Vec<Match<Technology>> {
    let mut tokens = tokens.to_vec();
    tokens.iter_mut().filter(|token| token.is("a")).for_each(|token| token.text = Cow::Borrowed("the"));
    mentions(&tokens)
}

/// Lets `Stripe's` name Stripe.
fn drop_possessive(token: &mut Token<'_>, text: &str) {
    let owner = ["'s", "’s"].iter().find_map(|ending| text[token.span.clone()].strip_suffix(ending));
    if let Some(owner) = owner.filter(|owner| Technology::named(owner).is_some()) {
        token.text = Cow::Owned(owner.to_lowercase());
    }
}

/// A mark that means something, such as `€` or the sign of `-5`.
fn is_symbol(token: &Token<'_>, text: &str) -> bool {
    let is_sign = token.is("-")
        && text[token.span.end..].starts_with(|next: char| next.is_ascii_digit())
        && !text[..token.span.start].ends_with(char::is_alphanumeric);
    is_sign || token.form == Form::Mark && !".,:-'\"`‘’*_".contains(&*token.text)
}

fn spelling(tokens: &[Token<'_>]) -> Id {
    id(&tokens.iter().filter(|token| token.form != Form::Mark).map(|token| &*token.text).collect::<String>())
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

    /// Whether a number names a thing, as in `phase 2`, and counts nothing.
    fn is_label(&self, quantity: &Quantity, tokens: Range<usize>) -> bool {
        const NUMBERED: &[&str] = &[
            "module",
            "modul",
            "table",
            "rule",
            "step",
            "phase",
            "stage",
            "tier",
            "ticket",
            "issue",
            "part",
            "item",
            "service",
            "component",
            "feature",
            "decision",
            "option",
            "group",
            "team",
            "zone",
            "shard",
            "node",
            "#",
        ];
        let before = tokens.start.checked_sub(1).map(|at| &self.tokens[at]);
        let is_bare = quantity.unit == Unit::Count && tokens.len() == 1;
        is_bare
            && self.tokens[tokens.start].form == Form::Number
            && before.is_some_and(|it| NUMBERED.contains(&&*it.text))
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
        } else if label.contains(|c: char| c.is_ascii_digit()) || label.len() == 1 && token.capitalised {
            self.pieces.push(Piece::Term(Term::word(&token.text, IDENTIFIER, label)));
        } else if let Some(halves) = token.capitalised.then(|| Concept::halves(&token.text)).flatten() {
            let spelling = id(stem(&token.text));
            self.pieces.extend(halves.map(|half| Piece::Term(Term { spelling, ..Term::concept(half, label) })));
        } else {
            let opens_sentence = self.pieces.last().is_none_or(|last| last.has(FULL_STOP));
            let is_name = token.capitalised && !opens_sentence;
            self.pieces.push(Piece::Term(Term { is_name, ..Term::word(stem(&token.text), Role::Subject, label) }));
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
            let role = if run.len() == 1 { Role::Frame } else { Role::Subject };
            self.pieces.push(Piece::Term(Term::word(pair, role, pair)));
        }
    }
}
