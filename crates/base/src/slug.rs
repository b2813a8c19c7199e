//! Ids and file names made from a title, and finding a title's words in them again.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A slug that is at least this long may have been cut.
const MAYBE_CUT: usize = 28;

/// As many whole words as fit in `longest` bytes, in lower case and joined by hyphens.
pub fn of(title: &str, longest: usize) -> String {
    let title = title.to_lowercase().replace(['\'', '’'], "");
    let mut slug = String::new();
    for word in title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if !slug.is_empty() && slug.len() + word.len() >= longest {
            break;
        }
        slug.extend([if slug.is_empty() { "" } else { "-" }, &word[..word.floor_char_boundary(longest)]]);
    }
    slug
}

/// As [`of`], without accents and without the letters that ASCII lacks.
pub fn ascii(title: &str, longest: usize) -> String {
    let title = title.replace('ß', "ss").replace('’', "");
    let letters = title.nfkd().filter(|c| !is_combining_mark(*c));
    of(&letters.map(|c| if c.is_ascii() { c } else { ' ' }).collect::<String>(), longest)
}

/// `slug` with `purged` for whatever `text` left in it, or `None` if it left nothing.
pub fn scrub(slug: &str, text: &str) -> Option<String> {
    if !slug.chars().all(|c| c == '-' || c.is_alphanumeric() && !c.is_uppercase()) {
        return None;
    }
    let whole = of(text, usize::MAX);
    // A few Latin letters inside a Chinese text say nothing of it.
    let folded = Some(ascii(text, usize::MAX)).filter(|folded| folded.len() * 2 > whole.len());
    [whole].into_iter().chain(folded).filter(|words| words.len() >= 4).find_map(|words| {
        if slug.contains(&words) {
            return Some(slug.replace(&words, "purged"));
        }
        let mut starts = words.rmatch_indices('-').map(|(end, _)| &words[..end]).filter(|start| start.len() >= 4);
        let head =
            starts.find_map(|start| slug.strip_suffix(start).filter(|head| head.is_empty() || head.ends_with('-')))?;
        (slug.len() >= MAYBE_CUT).then(|| format!("{head}purged"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_found_in_a_slug_even_if_the_slug_was_cut() {
        assert_eq!(ascii("Größe für Müller’s 订单 API", 80), "grosse-fur-mullers-api");
        assert_eq!(scrub("call-muller-gmbh-back", "Müller GmbH").as_deref(), Some("call-purged-back"));
        let cut = of("Send the signed contract to Initech Holdings", 40);
        assert_eq!(scrub(&cut, "Initech Holdings").as_deref(), Some("send-the-signed-contract-to-purged"));
        assert_eq!(scrub("add-billing", "Billing address of Initech"), None);
    }
}
