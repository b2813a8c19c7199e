//! Takes the inflection off English and German words, since a developer's sentence often holds both.
//!
//! A search wants [`stem`](crate::terms::stem), which also joins words that are only related. A table of meanings has
//! to keep those apart: `container` and `contain`, `follower` and `follow`.

/// Endings, each with the fewest bytes that must remain.
const ENDINGS: &[(&str, usize)] = &[("ungen", 4), ("ung", 4), ("ing", 3), ("ion", 5), ("ed", 3), ("en", 4)];

/// What all forms of a word in lower case start with.
pub fn base(word: &str) -> &str {
    if word.len() < 4 || !word.as_bytes()[word.len() - 1].is_ascii_lowercase() {
        return word;
    }
    let singular =
        if word.ends_with("ss") || word.ends_with("us") { word } else { strip(word, "s", 3).unwrap_or(word) };
    let bare = ENDINGS.iter().find_map(|(ending, keep)| strip(singular, ending, *keep)).unwrap_or(singular);
    let bare = strip(bare, "e", 3).unwrap_or(bare);
    let bare = strip(bare, "y", 3).or_else(|| strip(bare, "i", 3)).unwrap_or(bare);
    match bare.as_bytes() {
        [_, _, .., a, b] if a == b && b"bgmnprt".contains(b) => &bare[..bare.len() - 1],
        _ => bare,
    }
}

/// The same for each word of a phrase, for a table that is searched by the bases of tokens.
pub fn base_phrase(phrase: &str) -> String {
    phrase.to_lowercase().replace('\'', "").split([' ', '-', '/', '.']).map(base).collect()
}

fn strip<'a>(word: &'a str, ending: &str, keep: usize) -> Option<&'a str> {
    word.strip_suffix(ending).filter(|rest| rest.len() >= keep)
}
