//! Small steps through a text, none of which looks far.

/// How far a module looks for a value, or for the end of one that it has yet to judge.
pub(super) const REACH: usize = 400;
/// The same for a neighbouring word.
const NEAR: usize = 64;

pub(super) fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

pub(super) fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// The start of `text`, for as long as `keep` holds.
pub(super) fn run(text: &str, keep: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !keep(c)).unwrap_or(text.len())]
}

/// The place after those of `chars` that stand at `at`.
pub(super) fn skip(text: &str, at: usize, chars: &str) -> usize {
    at + run(head(&text[at..], NEAR), |c| chars.contains(c)).len()
}

pub(super) fn skip_blanks(text: &str, at: usize) -> usize {
    skip(text, at, " \t\u{a0}\u{3000}")
}

pub(super) fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | 'À'..='ÿ')
}

/// The word that starts `text`. Inner dots belong to it, as in `spring.datasource.password`.
pub(super) fn word(text: &str) -> &str {
    let mut end = run(text, is_word_char).len();
    while end > 0 && text[end..].strip_prefix('.').is_some_and(|rest| rest.starts_with(is_word_char)) {
        end += 1 + run(&text[end + 1..], is_word_char).len();
    }
    &text[..end]
}

pub(super) fn word_at(text: &str, at: usize) -> &str {
    word(head(&text[at..], NEAR))
}

/// The nearest words before `at` in its line, last first, as blanks divide them.
pub(super) fn words_before(text: &str, at: usize) -> impl Iterator<Item = &str> {
    line_before(text, at).rsplit(' ').filter(|word| !word.is_empty())
}

pub(super) fn line_before(text: &str, at: usize) -> &str {
    tail(&text[..at], 2 * NEAR).rsplit('\n').next().unwrap_or_default()
}

pub(super) fn ends_line(text: &str, at: usize) -> bool {
    let rest = &text[skip_blanks(text, at)..];
    rest.is_empty() || rest.starts_with(['\n', '\r', '#'])
}

/// Where `part`, which is a slice of `text`, starts in it.
pub(super) fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// Whether `word` is in `list`, which blanks divide, in any case.
pub(super) fn is_one_of(word: &str, list: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|item| item.eq_ignore_ascii_case(word.as_bytes()))
}

pub(super) fn starts_with(text: &str, start: &str) -> bool {
    text.as_bytes().get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start.as_bytes()))
}

/// The parts of a name: `stripeAPIKey_2` has `stripe`, `API`, `Key` and `2`.
pub(super) fn parts(name: &str) -> impl Iterator<Item = &str> {
    let bytes = name.as_bytes();
    let mut at = 0;
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    std::iter::from_fn(move || {
        let start = (at..bytes.len()).find(|at| is_part(bytes[*at]))?;
        let starts_another = |at: &usize| {
            let last = bytes[at - 1];
            let this = bytes[*at];
            !is_part(this)
                || last.is_ascii_digit() != this.is_ascii_digit()
                || this.is_ascii_uppercase()
                    && (last.is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
        };
        at = (start + 1..bytes.len()).find(starts_another).unwrap_or(bytes.len());
        Some(&name[start..at])
    })
}
