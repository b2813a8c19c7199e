//! Turns text into stems, and remembers each word's: a manual uses few words many times.

use std::ops::Range;

use forge_language::terms;
use rustc_hash::FxHashMap;

/// A longer word is a hash or encoded data.
const MAX_WORD_BYTES: usize = 80;
/// Past this, what is remembered costs more memory than it saves time.
const MAX_REMEMBERED: usize = 50_000;
const MAX_JOINED_PARTS: usize = 6;

#[derive(Clone, Copy)]
pub(crate) struct Token {
    /// Stands for a stem within one [`Analyser`].
    pub(crate) stem: u32,
    pub(crate) is_stop_word: bool,
}

#[derive(Default)]
pub(crate) struct Analyser {
    /// For each run of text between spaces, its place in `tokens`.
    chunks: FxHashMap<Box<str>, Range<u32>>,
    tokens: Vec<Token>,
    words: FxHashMap<String, Token>,
    numbers: FxHashMap<String, u32>,
    stems: Vec<String>,
    new_words: Vec<String>,
}

impl Analyser {
    /// Reports each token with the run of text that it is in.
    pub(crate) fn each_token<'a>(&mut self, text: &'a str, mut report: impl FnMut(Token, &'a str)) {
        for chunk in text.split(|c: char| c.is_whitespace() || matches!(c, ',' | '(' | ')' | '"' | ';' | '，' | '。'))
        {
            // `C++` and `C#` keep their signs.
            let chunk = chunk.trim_matches(|c: char| c.is_ascii_punctuation() && !matches!(c, '+' | '#'));
            if !chunk.is_empty() {
                let Range { start, end } = self.chunks.get(chunk).cloned().unwrap_or_else(|| self.learn(chunk));
                self.tokens[start as usize..end as usize].iter().for_each(|token| report(*token, chunk));
            }
        }
    }

    fn learn(&mut self, chunk: &str) -> Range<u32> {
        let start = self.tokens.len() as u32;
        // Most chunks are one ordinary word, with nothing to split or join.
        let words = match chunk.as_bytes() {
            [first, rest @ ..] if first.is_ascii_alphabetic() && rest.iter().all(u8::is_ascii_lowercase) => {
                vec![chunk.to_ascii_lowercase()]
            }
            _ => terms::of_text(chunk).into_iter().chain(joined(chunk)).chain(terms::of_versions(chunk)).collect(),
        };
        for word in words.into_iter().filter(|word| word.len() <= MAX_WORD_BYTES) {
            let token = self.words.get(&word).copied().unwrap_or_else(|| {
                let token = Token { stem: self.number(&terms::stem(&word)), is_stop_word: terms::is_stop_word(&word) };
                if is_spelt(&word) {
                    self.new_words.push(word.clone());
                }
                self.words.insert(word, token);
                token
            });
            self.tokens.push(token);
        }
        self.chunks.insert(chunk.into(), start..self.tokens.len() as u32);
        start..self.tokens.len() as u32
    }

    pub(crate) fn number(&mut self, stem: &str) -> u32 {
        self.numbers.get(stem).copied().unwrap_or_else(|| {
            self.numbers.insert(stem.to_owned(), self.stems.len() as u32);
            self.stems.push(stem.to_owned());
            self.stems.len() as u32 - 1
        })
    }

    pub(super) fn stem_of(&self, number: u32) -> &str {
        &self.stems[number as usize]
    }

    /// The words met for the first time since the last call, that could be completed or misspelt.
    pub(super) fn take_new_words(&mut self) -> Vec<String> {
        std::mem::take(&mut self.new_words)
    }

    pub(super) fn is_full(&self) -> bool {
        self.chunks.len() > MAX_REMEMBERED
    }
}

/// Whether a word is made of letters that one could mistype, unlike a number or a pair of Han characters.
pub(crate) fn is_spelt(word: &str) -> bool {
    word.chars().count() >= 3 && word.starts_with(|c: char| c.is_alphabetic() && !terms::is_unspaced(c))
}

/// The names in a run of text with their signs taken out, so that `max_age`, `max-age` and `maxAge` are one term.
fn joined(chunk: &str) -> Vec<String> {
    let join = |name: &str| {
        let parts = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
        (2..=MAX_JOINED_PARTS).contains(&parts.clone().count()).then(|| parts.collect::<String>().to_ascii_lowercase())
    };
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    let names = chunk.split(|c| !is_in_name(c));
    let paths =
        chunk.split(|c| !is_in_name(c) && !matches!(c, '.' | '/' | ':')).filter(|path| !path.chars().all(is_in_name));
    let mut joined: Vec<String> = names.chain(paths).filter_map(join).collect();
    joined.dedup();
    joined
}
