//! Turns text into a row of cues, terms and quantities.

use std::ops::Range;

use forge_language::inflection::base;
use forge_language::technology::Technology;
use forge_language::{Form, Match, Token, tokenize};

use crate::sentence::concepts::{Concept, Role};
use crate::sentence::grammar::*;
use crate::sentence::names;
use crate::sentence::numbers::quantity_at;
use crate::sentence::quantity::{Quantity, Unit};
use crate::sentence::term::{Name, Term};

#[derive(Clone, Debug)]
pub(crate) struct Piece<'a> {
    pub(crate) written: &'a str,
    meaning: Meaning,
    /// The groups among [`MARKS`] whose phrases cover it.
    marks: Cues,
}

#[derive(Clone, Debug)]
enum Meaning {
    Cue(Cues),
    Term(Term),
    Quantity(Quantity),
}

impl Piece<'_> {
    pub(crate) fn cues(&self) -> Cues {
        if let Meaning::Cue(cues) = self.meaning { cues | self.marks } else { self.marks }
    }

    pub(crate) fn has(&self, cues: Cues) -> bool {
        self.cues() & cues != 0
    }

    pub(crate) fn term(&self) -> Option<&Term> {
        if let Meaning::Term(term) = &self.meaning { Some(term) } else { None }
    }

    pub(crate) fn quantity(&self) -> Option<&Quantity> {
        if let Meaning::Quantity(quantity) = &self.meaning { Some(quantity) } else { None }
    }

    /// Whether it names something in the sentence itself.
    pub(crate) fn is_name(&self) -> bool {
        self.term().is_some_and(|term| term.name.is_some() && !term.is_embedded)
    }

    pub(crate) fn technology(&self) -> Option<Technology> {
        self.term().filter(|term| !term.is_embedded)?.technology()
    }

    /// Whether it makes its sentence hold only in some cases.
    pub(crate) fn is_proviso(&self) -> bool {
        self.has(PROVISO) || self.has(CONDITION) && !self.has(NEUTRAL)
    }
}

pub(crate) fn any(pieces: &[Piece<'_>], cues: Cues) -> bool {
    pieces.iter().any(|piece| piece.has(cues))
}

pub(crate) fn all(pieces: &[Piece<'_>], cues: Cues) -> bool {
    pieces.iter().all(|piece| piece.has(cues))
}

/// What is taken for a name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Names {
    Technologies,
    /// Also packages, categories, and `express` in lower case. Only as all that a ban names are these sure to be names.
    Any,
}

pub(crate) fn read(text: &str, wanted: Names) -> Vec<Piece<'_>> {
    let reader = Reader::new(text, wanted);
    let tokens = &reader.tokens;
    let mut pieces = Vec::new();
    let mut at = 0;
    let mut in_code = false;
    let mut in_brackets = false;
    while at < tokens.len() {
        let (meaning, end) = reader.meaning_at(at, pieces.last());
        let written = reader.written(at..end);
        in_code ^= tokens[at].is("`");
        in_brackets = !in_code && tokens[at].is("(") || in_brackets && !tokens[at].is(")");
        let is_whole_code = at > 0 && tokens[at - 1].is("`") && tokens.get(end).is_some_and(|next| next.is("`"));
        let is_code = in_code && !tokens[at].is("`") || tokens[at].form != Form::Mark && reader.is_attached(at..end);
        let mut marks = if is_code { 0 } else { reader.marks(at..end) };
        if in_brackets {
            // `(tests may)` and `(only in tests)` take a part of the sentence back.
            let limits = marks & CONTRAST != 0 || matches!(meaning, Meaning::Cue(cues) if cues & (MAY | ONLY) != 0);
            marks = marks & (PROVISO | EXCEPTION) | REMARK | if limits { PROVISO } else { 0 };
        }
        let meaning = match meaning {
            Meaning::Term(term) => {
                Meaning::Term(Term { is_embedded: is_code && !is_whole_code || in_brackets, ..term })
            }
            Meaning::Cue(cues) if in_brackets && cues & (CONDITION | FILLER | SCOPE) != 0 && !is_code => meaning,
            _ if is_code || in_brackets => Meaning::Term(Term::word(written, Role::Light)),
            _ => meaning,
        };
        pieces.push(Piece { written, meaning, marks });
        at = end;
    }
    pieces
}

struct Reader<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    cues: Vec<Match<Cues>>,
    /// For each token, the longest name, cue or concept that starts there, and the index after it.
    phrases: Vec<Option<(Meaning, usize)>>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, wanted: Names) -> Self {
        let mut tokens = tokenize(text);
        let technologies = names::technologies(&tokens);
        for pair in technologies.windows(2) {
            // `Redis/Memcached` is a list, and no path.
            let between = pair[0].tokens.end;
            if between + 1 == pair[1].tokens.start && tokens[between].is("/") && tokens[between - 1].capitalised {
                tokens[between].text = "or".into();
            }
        }
        let mut cues = TABLE.all(&tokens);
        // Phrases match across spaces, but `no Go` is no `no-go` and `a US firm` holds no `aus`.
        cues.retain(|Match { tokens: cue, value }| {
            !(cue.len() > 1 && tokens[cue.start].is("a") && value & MARKS == 0)
                && technologies.iter().all(|name| !(cue.start + 1..cue.end).contains(&name.tokens.start))
        });
        let bases: Vec<Token<'_>> = tokens
            .iter()
            .map(|token| Token { text: base(&token.text).into(), span: token.span.clone(), ..*token })
            .collect();
        let concepts = Concept::all_in(&bases);

        // Among phrases of one length, the later wins.
        let mut reader = Self { text, phrases: vec![None; tokens.len()], tokens, cues: Vec::new() };
        for concept in concepts {
            reader.offer(concept.tokens, Meaning::Term(Term::of_concept(concept.value)));
        }
        if wanted == Names::Any {
            for Match { tokens, value } in names::others(text, &reader.tokens) {
                let written = reader.written(tokens.clone()).to_lowercase();
                let term = match (value, Concept::named(&written)) {
                    (Name::Technology(technology), _) => Term::of_technology(technology),
                    (_, Some(concept)) => Term::of_concept(concept),
                    (_, None) => Term::word(&written, Role::Subject),
                };
                reader.offer(tokens, Meaning::Term(Term { name: Some(value), ..term }));
            }
        }
        for cue in cues.iter().filter(|cue| cue.value & !MARKS != 0) {
            let word = |role| Meaning::Term(Term::word(&reader.tokens[cue.tokens.start].text, role));
            let meaning = match cue.value & !MARKS {
                VAGUE => word(Role::Frame),
                SMALL => word(Role::Light),
                groups => Meaning::Cue(groups),
            };
            reader.offer(cue.tokens.clone(), meaning);
        }
        for name in technologies {
            reader.offer(name.tokens, Meaning::Term(Term::of_technology(name.value)));
        }
        Self { cues, ..reader }
    }

    fn offer(&mut self, tokens: Range<usize>, meaning: Meaning) {
        if self.phrases[tokens.start].as_ref().is_none_or(|(_, end)| *end <= tokens.end) {
            self.phrases[tokens.start] = Some((meaning, tokens.end));
        }
    }

    fn written(&self, tokens: Range<usize>) -> &'a str {
        &self.text[self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end]
    }

    fn marks(&self, tokens: Range<usize>) -> Cues {
        let around = self.cues.iter().filter(|cue| cue.tokens.start <= tokens.start && tokens.end <= cue.tokens.end);
        around.fold(0, |marks, cue| marks | cue.value & MARKS)
    }

    /// Whether it is part of a path, an option or a compound, as in `.github/`, `--no-verify` and `Redis-free`.
    fn is_attached(&self, tokens: Range<usize>) -> bool {
        let touches_next =
            |at: usize| self.tokens.get(at + 1).is_some_and(|it| it.span.start == self.tokens[at].span.end);
        let joins = |at: usize| {
            touches_next(at)
                && self.tokens[at].form == Form::Mark
                && "/._-@=".contains(&*self.tokens[at].text)
                && self.tokens[at].span.len() == 1
        };
        tokens.start > 0 && joins(tokens.start - 1)
            || touches_next(tokens.end - 1) && joins(tokens.end) && self.tokens[tokens.end + 1].form != Form::Mark
    }

    /// What starts at token `at`, and the index after it.
    fn meaning_at(&self, at: usize, previous: Option<&Piece<'_>>) -> (Meaning, usize) {
        let token = &self.tokens[at];
        let follows_term = previous.and_then(Piece::term).is_some();
        // The `A` of `service A` is no article.
        let phrase = self.phrases[at].clone().filter(|_| !(follows_term && token.capitalised && token.is("a")));
        let quantity = quantity_at(&self.tokens, at, previous.and_then(Piece::technology));
        let Some((quantity, end)) = quantity.filter(|(_, end)| phrase.as_ref().is_none_or(|(_, own)| own <= end))
        else {
            return phrase.unwrap_or_else(|| self.unknown_at(at));
        };
        let label = self.written(at..end);
        // The numbers of `phase 2` and of `1. Build` name something and count nothing.
        let is_bare = quantity.unit == Unit::Count && end == at + 1 && token.form == Form::Number;
        if is_bare && (follows_term || previous.is_none()) {
            return (Meaning::Term(Term::word(label, Role::Subject)), end);
        }
        (Meaning::Quantity(Quantity { label: label.to_owned(), ..quantity }), end)
    }

    fn unknown_at(&self, at: usize) -> (Meaning, usize) {
        let token = &self.tokens[at];
        let is_unknown_han = |at: usize| {
            self.tokens.get(at).is_some_and(|next| next.form == Form::Han)
                && self.phrases[at].is_none()
                && quantity_at(&self.tokens, at, None).is_none()
        };
        let word = |text: &str, role| Meaning::Term(Term::word(text, role));
        match token.form {
            Form::Mark => (self.punctuation(token), at + 1),
            // Most Chinese words have two characters.
            Form::Han if is_unknown_han(at + 1) => (word(self.written(at..at + 2), Role::Subject), at + 2),
            Form::Han => (word(&token.text, Role::Light), at + 1),
            Form::Word | Form::Number => (word(base(&token.text), Role::Subject), at + 1),
        }
    }

    fn punctuation(&self, token: &Token<'_>) -> Meaning {
        let ends_word = !self.text[token.span.end..].starts_with(|next: char| next.is_ascii_alphanumeric());
        let written = &self.text[token.span.clone()];
        Meaning::Cue(match &*token.text {
            "," if written == "、" => OR,
            "," => COMMA,
            ":" => COLON,
            "." | "..." if ends_word || written == "。" => FULL_STOP | BREAK,
            "-" if self.text[token.span.end..].starts_with(' ') => STOP,
            "`" | "\"" | "'" | "‘" | "’" | "*" | "(" | ")" => FILLER,
            _ => return Meaning::Term(Term::word(written, Role::Frame)),
        })
    }
}
