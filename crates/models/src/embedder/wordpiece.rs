//! BERT's uncased tokenizer. Parsing `tokenizer.json` with the usual crate would take most of a hook's time.

use std::collections::HashMap;

use unicode_categories::UnicodeCategories;
use unicode_normalization::UnicodeNormalization;

/// A longer word is unknown, as in the reference.
const LONGEST_WORD: usize = 100;

pub(crate) struct WordPiece<'a> {
    ids: HashMap<&'a str, u32>,
    start: u32,
    end: u32,
    unknown: u32,
}

impl<'a> WordPiece<'a> {
    /// `vocabulary` has a token on each line, whose number is its id.
    pub(crate) fn new(vocabulary: &'a str) -> Result<Self, String> {
        let mut ids = HashMap::with_capacity(vocabulary.bytes().filter(|byte| *byte == b'\n').count());
        ids.extend(vocabulary.lines().zip(0..));
        let id = |token| ids.get(token).copied().ok_or_else(|| format!("its vocabulary lacks `{token}`"));
        Ok(Self { start: id("[CLS]")?, end: id("[SEP]")?, unknown: id("[UNK]")?, ids })
    }

    /// At most `limit` ids, with the marks for start and end. The rest of the text is not looked at.
    pub(crate) fn encode(&self, text: &str, limit: usize) -> Vec<u32> {
        let pieces = words(text).flat_map(|word| self.pieces(&word).unwrap_or_else(|| vec![self.unknown]));
        [self.start].into_iter().chain(pieces.take(limit - 2)).chain([self.end]).collect()
    }

    /// Splits a word into the longest known pieces, from the left.
    fn pieces(&self, word: &str) -> Option<Vec<u32>> {
        if word.chars().count() > LONGEST_WORD {
            return None;
        }
        let mut pieces = Vec::new();
        let mut rest = word;
        while !rest.is_empty() {
            let mark = if pieces.is_empty() { "" } else { "##" };
            let marked = format!("{mark}{rest}");
            let mut lengths = rest.char_indices().rev().map(|(at, last)| at + last.len_utf8());
            let (length, id) =
                lengths.find_map(|length| Some((length, self.ids.get(&marked[..mark.len() + length])?)))?;
            pieces.push(*id);
            rest = &rest[length..];
        }
        Some(pieces)
    }
}

/// The words of a text, in lower case and without accents.
fn words(text: &str) -> impl Iterator<Item = String> {
    let is_noise = |c: char| c == char::REPLACEMENT_CHARACTER || c.is_other() && !matches!(c, '\t' | '\n' | '\r');
    let visible = text.chars().filter(move |c| !is_noise(*c));
    let mut chars = visible.nfd().filter(|c| !c.is_mark_nonspacing()).flat_map(char::to_lowercase).peekable();
    std::iter::from_fn(move || {
        let first = chars.find(|c| !c.is_whitespace())?;
        let mut word = String::from(first);
        if !stands_alone(first) {
            word.extend(std::iter::from_fn(|| chars.next_if(|c| !c.is_whitespace() && !stands_alone(*c))));
        }
        Some(word)
    })
}

/// Each punctuation mark and each Han character is a word.
fn stands_alone(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_punctuation();
    }
    c.is_punctuation()
        || matches!(c,
            '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2a6df}'
            | '\u{2a700}'..='\u{2b81f}' | '\u{2b920}'..='\u{2ceaf}' | '\u{2f800}'..='\u{2fa1f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOKENS: &str = "[UNK] [CLS] [SEP] re ##try ##t ##ry ##ing cafe a ##a 中 文 - _ « » $ sep [ ]";

    fn tokens(text: &str, limit: usize) -> String {
        let vocabulary = TOKENS.replace(' ', "\n");
        let ids = WordPiece::new(&vocabulary).unwrap().encode(text, limit);
        ids.iter().map(|id| TOKENS.split(' ').nth(*id as usize).unwrap()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn text_is_folded_and_split_into_the_longest_pieces() {
        for (text, expected) in [
            ("Retrying", "re ##try ##ing"),
            ("retryx a", "[UNK] a"),
            ("CAFÉ cafe\u{301}", "cafe cafe"),
            ("a中文a", "a 中 文 a"),
            ("«a-a_a»$", "« a - a _ a » $"),
            ("a\u{a0}a\ta\r\nca\u{200b}\0fe", "a a a cafe"),
            ("[SEP]", "[ sep ]"),
            (&"a".repeat(101), "[UNK]"),
        ] {
            assert_eq!(tokens(text, 20), format!("[CLS] {expected} [SEP]"));
        }
    }

    #[test]
    fn the_marks_survive_an_empty_or_a_cut_text() {
        assert_eq!(tokens(" ", 4), "[CLS] [SEP]");
        assert_eq!(tokens("retrying a", 4), "[CLS] re ##try [SEP]");
    }
}
