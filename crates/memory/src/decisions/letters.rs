//! Comparing texts by their letters.

/// Whether one text holds the other, whatever their case, spacing and punctuation.
pub(crate) fn overlap(a: &str, b: &str) -> bool {
    holds(a, b) || holds(b, a)
}

pub(crate) fn holds(whole: &str, part: &str) -> bool {
    let part = letters(part);
    !part.is_empty() && letters(whole).contains(&part)
}

pub(crate) fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
