//! Splits English, German and Chinese into tokens.

use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Word,
    /// Digits, with any decimal or group separators between them.
    Number,
    /// One Chinese character or kana.
    Han,
    /// Punctuation, a symbol or an emoji.
    Mark,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// In lower case and without apostrophes, so that `Don't` and `dont` are one word.
    pub text: Cow<'a, str>,
    pub form: Form,
    /// Where it stands in the source, in bytes.
    pub span: Range<usize>,
    pub capitalised: bool,
}

impl Token<'_> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }
}

pub fn tokenize(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let (form, length) = match first {
            c if c.is_whitespace() => {
                at += c.len_utf8();
                continue;
            }
            c if is_han(c) => (Form::Han, c.len_utf8()),
            c if c.is_ascii_digit() => (Form::Number, run(rest, |c| c.is_ascii_digit(), &['.', ','])),
            c if c.is_alphabetic() => (Form::Word, word_length(rest)),
            _ if rest.starts_with("...") => (Form::Mark, rest.len() - rest.trim_start_matches('.').len()),
            c => (Form::Mark, c.len_utf8()),
        };
        tokens.push(Token {
            text: normalise(&rest[..length], form),
            form,
            span: at..at + length,
            capitalised: first.is_uppercase(),
        });
        at += length;
    }
    tokens
}

fn is_han(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// The length of a run of `inside` characters, which single `joiners` do not end.
fn run(text: &str, inside: impl Fn(char) -> bool, joiners: &[char]) -> usize {
    let ends = |(at, c): &(usize, char)| {
        !(inside(*c) || joiners.contains(c) && text[at + c.len_utf8()..].starts_with(&inside))
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

fn word_length(text: &str) -> usize {
    let length = run(text, |c| c.is_alphanumeric() && !is_han(c), &['\'', '’']);
    length + ["++", "#"].into_iter().find(|sign| length == 1 && text[length..].starts_with(sign)).map_or(0, str::len)
}

fn normalise(text: &str, form: Form) -> Cow<'_, str> {
    match (form, text) {
        (Form::Word, _) if !text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) => {
            text.chars().filter(|c| !matches!(c, '\'' | '’')).flat_map(char::to_lowercase).collect::<String>().into()
        }
        (_, "，" | "、") => ",".into(),
        (_, "。") => ".".into(),
        (_, "？") => "?".into(),
        (_, "！") => "!".into(),
        (_, "：") => ":".into(),
        (_, "；") => ";".into(),
        (_, "（") => "(".into(),
        (_, "）") => ")".into(),
        (_, "“" | "”" | "„" | "「" | "」") => "\"".into(),
        (_, "–") => "—".into(),
        (Form::Mark, _) if text == "…" || text.starts_with("...") => "...".into(),
        _ => text.into(),
    }
}

/// FNV-1a, continued from `state`; start from 0. It is stable across builds, so its values can be stored.
pub const fn hash(state: u64, text: &str) -> u64 {
    const OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
    let mut state = state ^ OFFSET;
    let mut rest = text.as_bytes();
    while let [byte, others @ ..] = rest {
        (state, rest) = ((state ^ *byte as u64).wrapping_mul(0x0100_0000_01b3), others);
    }
    state ^ OFFSET
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_numbers_and_characters_are_tokens() {
        let texts = |source| tokenize(source).iter().map(|token| token.text.as_ref()).collect::<Vec<_>>().join(" ");
        assert_eq!(texts("Don’t use C++, 1,000.5ms... 'k8s'"), "dont use c++ , 1,000.5 ms ... ' k8s '");
        assert_eq!(texts("数据库用MySQL，Größe 5。"), "数 据 库 用 mysql , größe 5 .");
    }

    #[test]
    fn a_hash_does_not_depend_on_how_its_text_is_split() {
        assert_eq!(hash(hash(0, "next"), "js"), hash(0, "nextjs"));
    }
}
