//! Users' words as GitHub is to show them: as text, which formats nothing, links nothing and notifies nobody.

use forge_base::budget::{clip, line};
use forge_base::secrets;

/// One line of at most `bytes`. A file that was edited by hand may hold a secret.
pub(crate) fn plain(text: &str, bytes: usize) -> String {
    line(&secrets::redacted(text), bytes)
}

/// For an issue's body. The result is at most four times `bytes` long.
pub(crate) fn inline(text: &str, bytes: usize) -> String {
    let text = plain(text, bytes);
    let words =
        text.split(' ').enumerate().map(|(at, word)| if is_active(word) { code(word) } else { escaped(word, at == 0) });
    words.collect::<Vec<_>>().join(" ")
}

/// A title has no escapes, so an invisible word joiner parts `@` and `#` from what follows.
pub(crate) fn title(text: &str, characters: usize) -> String {
    let text = plain(text, characters * 4);
    clip(&text, text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at))
        .replace('@', "@\u{2060}")
        .replace('#', "#\u{2060}")
}

/// Mentions, references, links, emoji and formulas are found after escapes are resolved, so only code stops them.
fn is_active(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let is_commit =
        word.split(|c: char| !c.is_ascii_hexdigit()).any(|run| run.len() >= 7 && run.contains(char::is_numeric));
    word.contains(['@', '#', '$', '`'])
        || ["gh-", "://", "www."].iter().any(|sign| word.contains(sign))
        || word.matches(':').count() > 1
        || is_commit
}

pub(crate) fn code(word: &str) -> String {
    let longest_run = word.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let space = if longest_run > 0 { " " } else { "" };
    // Three backticks at the start of a line open no block while more follow on that line.
    format!("{fence}{space}{word}{space}{fence}")
}

fn escaped(word: &str, opens_line: bool) -> String {
    let starts_list = opens_line && !word.contains(char::is_alphabetic);
    let is_markup = |c: char| "\\*_[]<>&|~".contains(c) || starts_list && "-+=.)".contains(c);
    word.chars().flat_map(|c| is_markup(c).then_some('\\').into_iter().chain([c])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_neither_mention_nor_link_nor_format() {
        let check = |text: &str, wanted: &str| assert_eq!(inline(text, 200), wanted);
        check("Ask @ops/team about #12, GH-3 and a/b#4", "Ask `@ops/team` about `#12,` `GH-3` and `a/b#4`");
        check("`@a` ![x](https://a.test/x) :tada:", "`` `@a` `` `![x](https://a.test/x)` `:tada:`");
        check("1. *b*\n<!-- c --> &commat;d \\", "1\\. \\*b\\* \\<!-- c --\\> \\&commat;d \\\\");
        assert_eq!(title("潮汐 @me #1 and more", 14), "潮汐 @\u{2060}me #\u{2060}1…");
    }
}
