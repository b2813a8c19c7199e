//! Turns a line of prose into words, with quotations, code and paths each folded into one.

use std::ops::Range;

use forge_language::technology::{self, Technology};
use forge_language::{Form, Token, tokenize};

use crate::classifier::cues::{self, Cues};

pub(crate) const QUOTATION: &str = "<quotation>";
const CODE: &str = "<code>";
const PATH: &str = "<path>";
const MOST_FOLDED_TOKENS: usize = 300;

/// What is known of a token.
#[derive(Clone, Copy, Default)]
pub(crate) struct Note {
    /// The groups of every phrase that covers it.
    pub(crate) cues: Cues,
    /// The groups of the phrases that start at it.
    pub(crate) opens: Cues,
    pub(crate) is_technology: bool,
    /// It is a later token of a technology's name.
    pub(crate) continues_name: bool,
}

/// The tokens of `text[line]`, with spans in `text`.
pub(crate) fn split(text: &str, line: Range<usize>) -> Vec<Token<'_>> {
    let mut tokens = tokenize(&text[line.clone()]);
    for token in &mut tokens {
        token.span = token.span.start + line.start..token.span.end + line.start;
    }
    let mut words = Vec::with_capacity(tokens.len());
    let mut at = 0;
    while at < tokens.len() {
        let follows_space = at == 0 || tokens[at - 1].span.end < tokens[at].span.start;
        let starts_word = follows_space || !matches!(tokens[at - 1].form, Form::Word | Form::Number);
        let starts_run = follows_space || tokens[at - 1].form == Form::Han || tokens[at - 1].is("(");
        let rest = &tokens[at..tokens.len().min(at + MOST_FOLDED_TOKENS)];
        let folded = enclosed(rest, starts_word).or_else(|| starts_run.then(|| identifier(text, rest)).flatten());
        match folded {
            Some((length, name)) => {
                let span = rest[0].span.start..rest[length - 1].span.end;
                words.push(Token { text: name.into(), form: Form::Word, span, capitalised: false });
                at += length;
            }
            None => {
                if !rest[0].is("*") {
                    words.push(rest[0].clone());
                }
                at += 1;
            }
        }
    }
    words
}

/// The length and placeholder of the quotation or code span that `tokens` start with.
fn enclosed(tokens: &[Token<'_>], starts_word: bool) -> Option<(usize, &'static str)> {
    let (closer, name) = match &*tokens[0].text {
        "`" => ("`", CODE),
        "\"" => ("\"", QUOTATION),
        "'" if starts_word => ("'", QUOTATION),
        "‘" => ("’", QUOTATION),
        "«" => ("»", QUOTATION),
        "»" => ("«", QUOTATION),
        _ => return None,
    };
    let marks = tokens.iter().take(3).take_while(|token| token.text == tokens[0].text).count();
    let inside = tokens[marks..].iter().position(|token| token.is(closer))?;
    let closers = tokens[marks + inside..].iter().take(marks).take_while(|token| token.is(closer)).count();
    // One word in quotation marks is a name or a stress, and still the user's.
    (name == CODE || inside > 1).then_some((marks + inside + closers, name))
}

/// The length and placeholder of the path, address, flag or identifier that `tokens` start with.
fn identifier(text: &str, tokens: &[Token<'_>]) -> Option<(usize, &'static str)> {
    let is_part =
        |token: &Token<'_>| text[token.span.clone()].is_ascii() && !matches!(&*token.text, "," | "..." | "\"");
    let joined = tokens.windows(2).take_while(|pair| pair[0].span.end == pair[1].span.start && is_part(&pair[1]));
    let run = &tokens[..1 + joined.count()];
    let length = run.iter().rposition(|token| token.form != Form::Mark || token.is("/"))? + 1;
    let word = &text[run[0].span.start..run[length - 1].span.end];
    let extension = word.rsplit_once('.').filter(|(stem, extension)| {
        stem.len() > 1 && (2..=4).contains(&extension.len()) && extension.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    let is_path = extension.is_some() || word.matches('/').count() > 1 || word.len() > 2 && word.ends_with('/');
    let is_camel_case = word.starts_with(|c: char| c.is_lowercase()) && word.contains(|c: char| c.is_uppercase());
    let is_code = word.contains('_') || word.contains("::") || word.starts_with("--") || is_camel_case && length == 1;
    ((is_path || is_code) && is_part(&run[0]) && Technology::named(word).is_none())
        .then_some((length, if is_path { PATH } else { CODE }))
}

pub(crate) fn annotate(tokens: &[Token<'_>]) -> Vec<Note> {
    let mut notes = vec![Note::default(); tokens.len()];
    let mut literal_until = 0;
    let found = cues::TABLE.all(tokens);
    for phrases in found.chunk_by(|a, b| a.tokens.start == b.tokens.start) {
        let literals = phrases.iter().filter(|phrase| phrase.value & cues::LITERAL != 0);
        literal_until = literals.map(|phrase| phrase.tokens.end).fold(literal_until, usize::max);
        for phrase in phrases {
            // "not set in stone" and the like outrank a literal phrase that lies within them.
            let cancelled = if phrase.tokens.end <= literal_until { cues::VETOING } else { 0 };
            let groups = phrase.value & !cancelled;
            notes[phrase.tokens.start].opens |= groups;
            notes[phrase.tokens.clone()].iter_mut().for_each(|note| note.cues |= groups);
        }
    }
    for mention in technology::mentions(tokens) {
        for at in mention.tokens.clone() {
            notes[at].is_technology = true;
            notes[at].continues_name = at > mention.tokens.start;
        }
    }
    notes
}
