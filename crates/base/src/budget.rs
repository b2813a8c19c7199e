//! Fitting text and lists into a number of bytes.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Display;

const ELLIPSIS: &str = "…";
const WARNINGS_SHOWN: usize = 3;
const WARNING_BYTES: usize = 400;

/// Cuts `text` to at most `bytes`, at a character and if possible a word boundary, and marks the cut.
pub fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(bytes.saturating_sub(ELLIPSIS.len()))];
    let word_end = head.rfind(' ').filter(|end| head.len() - end < 16 && *end > 0).unwrap_or(head.len());
    format!("{}{ELLIPSIS}", head[..word_end].trim_end()).into()
}

/// Text as one line of at most `bytes`, so that stored words cannot pose as structure or steer a terminal.
pub fn line(text: &str, bytes: usize) -> String {
    let is_gap = |c: char| c.is_whitespace() || is_unseen(c);
    let text = without_colour(text);
    let mut line = String::new();
    for word in text.split(is_gap).filter(|word| !word.is_empty()) {
        if line.len() > bytes {
            break;
        }
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    clip(&line, bytes).into_owned()
}

/// Whether a character steers a terminal or the direction of text.
pub fn is_unseen(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Warnings as a model gets them: a few lines, and a count of the rest.
pub fn warnings(all: &[impl Display]) -> Vec<String> {
    // One of each kind comes first, so that 500 bad files do not hide what is said of this very call.
    let mut kinds = HashSet::new();
    let without_names = |text: &str| text.split('`').step_by(2).collect::<String>().replace(char::is_numeric, "");
    let (firsts, repeats): (Vec<_>, Vec<_>) =
        all.iter().map(ToString::to_string).partition(|text| kinds.insert(without_names(text)));
    let shown = firsts.iter().chain(&repeats).take(WARNINGS_SHOWN).map(|text| line(text, WARNING_BYTES));
    let rest = all.len().checked_sub(WARNINGS_SHOWN).filter(|rest| *rest > 0);
    shown.chain(rest.map(|rest| format!("and {rest} more, which `forge doctor` lists"))).collect()
}

/// Drops terminal control sequences, which come along when output is pasted.
pub fn without_colour(text: &str) -> Cow<'_, str> {
    let Some((head, rest)) = text.split_once("\u{1b}[") else { return text.into() };
    let after_sequence = |part| {
        let rest = str::trim_start_matches(part, |c| matches!(c, ' '..='?'));
        rest.strip_prefix(|c| matches!(c, '@'..='~')).unwrap_or(rest)
    };
    [head].into_iter().chain(rest.split("\u{1b}[").map(after_sequence)).collect::<String>().into()
}

/// One list's claim on a budget.
pub struct Claim<'a, T> {
    /// Items with their sizes, the most wanted first. Only as many are made as might fit.
    pub items: Box<dyn Iterator<Item = (T, usize)> + 'a>,
    /// Paid once, with the first item: a heading, say.
    pub overhead: usize,
    /// How many items it takes in each round.
    pub per_round: usize,
}

/// Shares `budget` out in rounds, so that earlier lists come first and a long one starves no other.
///
/// Each list gets a prefix of its items: it stops at the first that does not fit.
pub fn allot<T>(mut budget: usize, claims: Vec<Claim<'_, T>>) -> Vec<Vec<T>> {
    let mut taken: Vec<Vec<T>> = claims.iter().map(|_| Vec::new()).collect();
    let mut open: Vec<(usize, Claim<'_, T>)> = claims.into_iter().enumerate().collect();
    while !open.is_empty() {
        open.retain_mut(|(index, claim)| {
            (0..claim.per_round.max(1)).all(|_| {
                let Some((item, size)) = claim.items.next() else { return false };
                let Some(left) = budget.checked_sub(size + std::mem::take(&mut claim.overhead)) else { return false };
                budget = left;
                taken[*index].push(item);
                true
            })
        });
    }
    taken
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_respects_characters_and_words() {
        assert_eq!(clip("潮汐预报", 10), "潮汐…");
        assert_eq!(clip("high water at noon", 15), "high water…");
        assert_eq!(clip("short", 5), "short");
    }

    #[test]
    fn a_line_has_no_breaks_or_escapes() {
        assert_eq!(line("one\n## two\u{1b}[2J\u{2028}three", 100), "one ## two three");
    }

    #[test]
    fn a_long_list_leaves_room_for_later_ones() {
        let claim =
            |count: usize, per_round| Claim { items: Box::new((0..count).map(|n| (n, 10))), overhead: 5, per_round };
        assert_eq!(
            allot(75, vec![claim(1000, 2), claim(0, 1), claim(1000, 1)]),
            [vec![0, 1, 2, 3], vec![], vec![0, 1]]
        );
    }
}
