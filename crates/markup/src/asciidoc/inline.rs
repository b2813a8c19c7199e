//! Markup within a paragraph.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::markdown::{code_span, link, plain};

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([\w-]+)\}").expect("a valid pattern"));
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let macros = r"\b(link:|xref:|image::?|include::|https?://)([^\s\[]+)\[([^\]]*)\]";
    Regex::new(&format!(r"`([^`]+)`|{macros}|<<([^,>]+),?([^>]*)>>|\B\*(\w[^*]*)\*\B|\[\[[\w-]+\]\]|<"))
        .expect("a valid pattern")
});
/// A longer value is not put in, so that a few references cannot make a huge text.
const MAX_VALUE_BYTES: usize = 300;

pub(super) fn convert(text: &str, attributes: &[(String, String)]) -> String {
    let value = |found: &Captures<'_>| {
        let known = attributes.iter().rfind(|(name, value)| *name == found[1] && value.len() <= MAX_VALUE_BYTES);
        known.map_or(&found[0], |(_, value)| value).to_owned()
    };
    MARKUP.replace_all(&REFERENCE.replace_all(text, value), span).into_owned()
}

fn span(found: &Captures<'_>) -> String {
    let group = |at: usize| found.get(at).map(|it| it.as_str());
    let titled = |title: &str, target: &str| link(&plain(if title.is_empty() { target } else { title }), target);
    if let Some(code) = group(1) {
        code_span(code.strip_prefix('+').and_then(|code| code.strip_suffix('+')).unwrap_or(code))
    } else if let (Some(kind), Some(target), Some(title)) = (group(2), group(3), group(4)) {
        match kind {
            "link:" | "xref:" => titled(title.trim_end_matches('^'), target),
            "image:" | "image::" => format!("!{}", link("", target)),
            "include::" => format!("*include* {}", code_span(target)),
            _ => titled(title.trim_end_matches('^'), &format!("{kind}{target}")),
        }
    } else if let (Some(target), Some(title)) = (group(5), group(6)) {
        titled(title.trim(), &format!("{}{target}", if target.contains(['#', '.']) { "" } else { "#" }))
    } else if let Some(strong) = group(7) {
        format!("**{}**", plain(strong))
    } else if &found[0] == "<" {
        plain("<")
    } else {
        String::new()
    }
}
