//! The words of the index that a query's word could be the start of, or a typo for.

use forge_language::terms::stem;
use rusqlite::Result;

use super::Index;

const LONGEST_ENDING: usize = 40;
const SHORTEST_TYPO: usize = 4;
const SHORTEST_WITH_TWO_TYPOS: usize = 8;
const MAX_COMPLETIONS: usize = 12;

impl Index {
    /// The shortest words that start with `start`.
    pub(crate) fn completions(&self, start: &str) -> Result<Vec<String>> {
        let _read = self.db.unchecked_transaction()?;
        let length = start.chars().count();
        let mut words = self.starting_with(start, length + 1, length + LONGEST_ENDING)?;
        words.sort_by_key(String::len);
        self.in_use(words.into_iter(), MAX_COMPLETIONS)
    }

    /// The words that are a typo away from `typed`, or two if it is long.
    pub(crate) fn near_words(&self, typed: &str) -> Result<Vec<String>> {
        let _read = self.db.unchecked_transaction()?;
        let length = typed.chars().count();
        // In `sha512`, another digit is another thing.
        if length < SHORTEST_TYPO || !typed.chars().all(char::is_alphabetic) {
            return Ok(Vec::new());
        }
        let allowed = if length >= SHORTEST_WITH_TWO_TYPOS { 2 } else { 1 };
        let is_near =
            |word: &String| (1..=allowed).contains(&strsim::osa_distance(typed, word)) && is_plausible(typed, word);
        self.in_use(self.neighbours(typed, length, allowed)?.into_iter().filter(is_near), usize::MAX)
    }

    /// The first `most` of `words` that some page still has.
    fn in_use(&self, words: impl Iterator<Item = String>, most: usize) -> Result<Vec<String>> {
        words.filter_map(|word| self.has(&stem(&word)).map(|has| has.then_some(word)).transpose()).take(most).collect()
    }

    /// Words of about this length with the same first letter, and those that differ in nothing but their start.
    fn neighbours(&self, typed: &str, length: usize, allowed: usize) -> Result<Vec<String>> {
        let (first, rest) = typed.split_at(typed.ceil_char_boundary(1));
        let (second, tail) = rest.split_at(rest.ceil_char_boundary(1));
        let mut words = self.starting_with(first, length - allowed, length + allowed)?;
        let others = ('a'..='z').flat_map(|letter| [format!("{letter}{rest}"), format!("{letter}{typed}")]);
        let mut known = self.db.prepare_cached("SELECT 1 FROM words WHERE word = ?")?;
        for word in others.chain([rest.to_owned(), format!("{second}{first}{tail}")]) {
            if known.exists([&word])? {
                words.push(word);
            }
        }
        Ok(words)
    }

    fn starting_with(&self, start: &str, shortest: usize, longest: usize) -> Result<Vec<String>> {
        let sql = "SELECT word FROM words WHERE word >= ?1 AND word < ?1 || char(0x10ffff)
                   AND length(word) BETWEEN ?2 AND ?3";
        let bounds = rusqlite::params![start, shortest as i64, longest as i64];
        self.db.prepare_cached(sql)?.query_map(bounds, |row| row.get(0))?.collect()
    }
}

/// A short word with one letter changed is usually another word, as `rate` and `date` are. Two swapped letters or a
/// missing one are usually a slip.
fn is_plausible(typed: &str, word: &str) -> bool {
    let keeps_letters = word.chars().count() > typed.chars().count() || strsim::hamming(typed, word) == Ok(2);
    match typed.chars().count() {
        ..5 => keeps_letters,
        5 => keeps_letters || word.chars().next() == typed.chars().next(),
        _ => true,
    }
}
