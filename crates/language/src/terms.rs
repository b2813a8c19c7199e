//! Turns text and queries into the same terms: folded, with identifiers split and unspaced scripts in pairs.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A query's words past this many are ignored.
const MAX_QUERY_WORDS: usize = 64;

/// The terms of a text, for the index: each word whole, and also in its parts.
pub fn of_text(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for run in runs(&normalise(text)) {
        match run {
            Run::Word(word) => {
                let parts = parts(word);
                terms.push(fold(word));
                if parts.len() > 1 {
                    terms.extend(parts);
                }
            }
            Run::Unspaced(run) => terms.extend(pairs(run).chain(run.chars().map(String::from))),
        }
    }
    terms
}

/// The places of a text's versions and addresses, such as `4.7.9`, each with a `v` before it.
fn dotted(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let start = from + text[from..].find(|c: char| c.is_ascii_digit())?;
            let run = text[start..].split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
            let number = run.split("..").next()?.trim_end_matches('.');
            from = start + number.len();
            let has_v =
                text[..start].strip_suffix(['v', 'V']).is_some_and(|before| !before.ends_with(char::is_alphabetic));
            if number.contains('.') {
                return Some(start - usize::from(has_v)..from);
            }
        }
    })
}

fn whole_number(number: &str) -> String {
    number.trim_start_matches(['v', 'V']).replace('.', "p")
}

/// For an index: a term for each version or address, and for its starts, so that `4.7` finds `v4.7.9`.
pub fn of_versions(text: &str) -> impl Iterator<Item = String> {
    dotted(text).flat_map(|place| {
        let number = &text[place];
        number.match_indices('.').skip(1).take(6).map(|(at, _)| &number[..at]).chain([number]).map(whole_number)
    })
}

/// One word of a query. It matches a text that holds all the terms of any one spelling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub spellings: Vec<Vec<String>>,
}

/// The words of a query that are worth looking for. Nothing in a query is syntax.
pub fn of_query(query: &str) -> Vec<Word> {
    let query = normalise(&query[..query.floor_char_boundary(MAX_QUERY_WORDS * 64)]);
    let mut query = query.into_owned();
    let mut words = Vec::new();
    for place in dotted(&query).collect::<Vec<_>>().into_iter().rev() {
        words.insert(0, Word { spellings: vec![vec![whole_number(&query[place.clone()])]] });
        query.replace_range(place, " ");
    }
    for chunk in query.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '、' | '。')) {
        // Runs joined by punctuation, as in `src/api.rs` or `rate-limit`, belong together.
        let mut joined: Vec<&str> = Vec::new();
        for run in runs(without_clitic(chunk)) {
            match run {
                Run::Word(word) => joined.push(word),
                Run::Unspaced(run) => {
                    words.extend(word(&std::mem::take(&mut joined)));
                    let terms: Vec<String> =
                        if run.chars().count() == 1 { vec![run.to_owned()] } else { pairs(run).collect() };
                    words.extend(terms.into_iter().map(|term| Word { spellings: vec![vec![term]] }));
                }
            }
        }
        words.extend(word(&joined));
    }
    let mut unique: Vec<Word> = Vec::new();
    for word in words {
        if unique.len() < MAX_QUERY_WORDS && !unique.contains(&word) {
            unique.push(word);
        }
    }
    unique
}

fn word(runs: &[&str]) -> Option<Word> {
    let whole: Vec<String> = runs.iter().map(|run| fold(run)).collect();
    if whole.iter().all(|term| is_stop_word(term)) {
        return None;
    }
    // `C++` must not find every `C`.
    let split =
        runs.iter().flat_map(|run| if run.ends_with(['+', '#']) { vec![fold(run)] } else { parts(run) }).collect();
    let mut spellings = vec![vec![whole.concat()], whole, split];
    spellings.dedup();
    Some(Word { spellings })
}

fn without_clitic(chunk: &str) -> &str {
    let word = chunk.trim_end_matches(|c: char| c.is_ascii_punctuation() && !matches!(c, '+' | '#'));
    match word.rsplit_once(['\'', '’']) {
        Some((stem, "s" | "t" | "d" | "m" | "ll" | "re" | "ve")) => stem,
        _ => word,
    }
}

enum Run<'a> {
    Word(&'a str),
    /// Text in a script that does not put spaces between words.
    Unspaced(&'a str),
}

fn runs(mut rest: &str) -> impl Iterator<Item = Run<'_>> {
    let is_letter = |c: char| c.is_alphanumeric() || !c.is_ascii() && is_combining_mark(c);
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let unspaced = is_unspaced(rest.chars().next()?);
        let mut end = rest.find(|c| !is_letter(c) || is_unspaced(c) != unspaced).unwrap_or(rest.len());
        if !unspaced && end <= 3 {
            end += ["++", "#"].into_iter().find(|sign| rest[end..].starts_with(sign)).map_or(0, str::len);
        }
        let (run, tail) = rest.split_at(end);
        rest = tail;
        Some(if unspaced { Run::Unspaced(run) } else { Run::Word(run) })
    })
}

/// Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
pub fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{0eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{3007}'
        | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{323af}')
}

fn pairs(run: &str) -> impl Iterator<Item = String> {
    run.chars().zip(run.chars().skip(1)).map(|(a, b)| String::from_iter([a, b]))
}

/// Whether a word is written as `parseOrder` is.
pub fn has_hump(word: &str) -> bool {
    word.chars().zip(word.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase())
}

/// Splits `parseHTTPHeader2` into `parse`, `http`, `header` and `2`.
fn parts(word: &str) -> Vec<String> {
    let chars: Vec<(usize, char)> = word.char_indices().collect();
    let mut parts = Vec::new();
    let mut start = 0;
    for (at, pair) in chars.windows(2).enumerate() {
        let ((_, before), (offset, here)) = (pair[0], pair[1]);
        // The `s` of `URLs` starts no word.
        let starts_word =
            chars.get(at + 2).is_some_and(|(_, next)| next.is_lowercase()) && &word[offset + here.len_utf8()..] != "s";
        let hump = here.is_uppercase() && (before.is_lowercase() || before.is_uppercase() && starts_word);
        if hump || before.is_ascii_digit() != here.is_ascii_digit() || matches!(here, '+' | '#') {
            parts.push(fold(&word[start..offset]));
            start = offset;
        }
        if matches!(here, '+' | '#') {
            return [parts, vec![fold(word)]].concat();
        }
    }
    parts.push(fold(&word[start..]));
    parts
}

fn normalise(text: &str) -> std::borrow::Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfkc().collect::<String>().into() }
}

/// Lower case without accents, with the signs of `C++` and `C#` spelt out.
fn fold(word: &str) -> String {
    if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return word.to_ascii_lowercase();
    }
    let plain: String = word.to_lowercase().nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).collect();
    plain.replace('ß', "ss").replace('ς', "σ").replace('+', "plus").replace('#', "sharp")
}

/// The stems of the words in a text, with `invoiceTotals` as two words, and without numbers.
pub fn stems(text: &str) -> Vec<String> {
    let text = normalise(text);
    let terms = runs(&text).flat_map(|run| match run {
        Run::Word(word) => parts(word),
        Run::Unspaced(run) => of_text(run),
    });
    terms.filter(|term| !term.starts_with(|c: char| c.is_ascii_digit())).map(|term| stem(&term)).collect()
}

/// The stem of a term, if it could be an English word.
pub fn stem(term: &str) -> String {
    match term.bytes().all(|byte| byte.is_ascii_lowercase()) {
        true => Stemmer::create(Algorithm::English).stem(term).into_owned(),
        false => term.to_owned(),
    }
}

/// Function words of English and German, which say nothing about a subject.
pub fn is_stop_word(term: &str) -> bool {
    const WORDS: &str = "a about after again all also am an and any are aren as at be because been before being but by \
        can could did didn do does doesn doing don for from had has have having he her here him his how i if in into is \
        isn it its just let me my no nor not of on or our ours please she should so some such than that the their them \
        then there these they this those to too us very was wasn we were what when where which while who whom why will \
        with won would you your \
        aber als auch auf aus bei das dass dem den der des die ein eine einem einen einer es fur haben hat ich im ist \
        mit nach nicht noch oder sich sie sind uber um und uns unser unsere von warum welche wenn werden wie wir wird \
        wo zu zum zur";
    static SET: std::sync::LazyLock<std::collections::HashSet<&str>> =
        std::sync::LazyLock::new(|| WORDS.split(' ').collect());
    SET.contains(term)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_folded_split_and_paired() {
        for (text, terms) in [
            ("parseHTTPHeader2", "parsehttpheader2 parse http header 2"),
            ("max_retry-count URLs", "max retry count urls"),
            ("GRÖSSE Größe ｆｕｌｌ", "grosse grosse full"),
            ("订单用gRPC", "订单 单用 订 单 用 grpc g rpc"),
            ("C++ or C#", "cplusplus c cplusplus or csharp c csharp"),
            ("हिन्दी", "हिन्दी"),
        ] {
            assert_eq!(of_text(text).join(" "), terms);
        }
    }

    #[test]
    fn a_query_of_signs_or_function_words_has_no_words() {
        for query in ["", "\"", "???", "NOT", "what's the", "* ^ ( )"] {
            assert_eq!(of_query(query), []);
        }
    }
}
