//! What in a prompt brings a record up by itself: one of its cues, or a name that it has.

use std::collections::{BTreeSet, HashMap, HashSet};

use forge_language::{technology, terms, tokenize};
use forge_memory::decisions::Key;

use super::entries::Searchable;

/// Only the start of a long prompt or note is read.
const READ_BYTES: usize = 4_000;

/// For each entry, the sum over its triggers in the prompt. One that several entries have is shared among them.
pub(super) fn weights<'a>(entries: impl Iterator<Item = &'a Searchable<'a>>, prompt: &str) -> Vec<f64> {
    let said: HashSet<String> = stems(&prompt[..prompt.floor_char_boundary(READ_BYTES)]).collect();
    let in_prompt = |entry: &Searchable<'_>| -> BTreeSet<Vec<String>> {
        let cues = entry.decided.into_iter().flat_map(|record| record.texts(Key::Cues));
        let triggers = cues.chain(names(&entry.title[..entry.title.floor_char_boundary(READ_BYTES)]));
        let triggers = triggers.map(|trigger| stems(trigger).collect::<Vec<_>>());
        triggers.filter(|stems| !stems.is_empty() && stems.iter().all(|stem| said.contains(stem))).collect()
    };
    let found: Vec<_> = entries.map(in_prompt).collect();
    let mut holders: HashMap<&Vec<String>, f64> = HashMap::new();
    found.iter().flatten().for_each(|trigger| *holders.entry(trigger).or_default() += 1.0);
    found.iter().map(|triggers| triggers.iter().map(|trigger| 1.0 / holders[trigger]).sum()).collect()
}

/// Of whole words, so that their case does not matter.
fn stems(text: &str) -> impl Iterator<Item = String> {
    let terms = terms::of_text(&text.to_lowercase()).into_iter();
    terms.filter(|term| !terms::is_stop_word(term)).map(|term| terms::stem(&term))
}

/// Technologies, and words that are spelt as no ordinary one is: `s77`, `parse_order`, or `Zorblax` within a sentence.
fn names(text: &str) -> Vec<&str> {
    let tokens = tokenize(text);
    let span = |range: std::ops::Range<usize>| &text[tokens[range.start].span.start..tokens[range.end - 1].span.end];
    let mut names: Vec<&str> = technology::mentions(&tokens).into_iter().map(|mention| span(mention.tokens)).collect();
    let words: Vec<&str> = text.split_whitespace().collect();
    let is_title_case =
        words.len() > 2 && words.iter().all(|word| word.len() <= 3 || !word.starts_with(char::is_lowercase));
    for (at, written) in words.iter().enumerate() {
        let word = written.trim_matches(|c: char| !c.is_alphanumeric());
        let has_lower = word.contains(char::is_lowercase);
        let is_code = word.contains('_')
            || has_lower && word.contains(|c: char| c.is_ascii_digit()) && word.starts_with(char::is_alphabetic);

        let is_within = at > 0 && !words[at - 1].ends_with(['.', ':', '!', '?', '—', '-']);
        let is_proper = has_lower && word.starts_with(char::is_uppercase) && is_within && !is_title_case;
        if word.len() > 2 && (is_code || terms::has_hump(word) || is_proper) {
            names.push(word);
        }
    }
    names
}

/// Whether a short prompt only asks how things are, and so sets no work going that could break a rule.
pub(super) fn only_asks(prompt: &str) -> bool {
    const OPENERS: &str =
        "describe explain how summarise summarize what when where which who why erkläre warum was wer wie wo";
    const OF_ACTING: &str = "add best can could fix go ich i let lets rule rules should use we wir would";
    let words: Vec<String> = prompt
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(40)
        .map(str::to_lowercase)
        .collect();
    let is_among = |word: &String, all: &str| all.split(' ').any(|known| known == word);
    let is_one_sentence =
        !prompt.trim_end().trim_end_matches(['?', '.']).contains(['?', '\n']) && !prompt.contains(". ");
    is_one_sentence
        && words.first().is_some_and(|first| is_among(first, OPENERS))
        && !words.iter().any(|word| is_among(word, OF_ACTING))
}
