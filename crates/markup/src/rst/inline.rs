//! Markup within a paragraph. Emphasis is written as in Markdown, so it stays.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::markdown::{code_span, link, plain};

static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"``((?s:.+?))``|(?::([\w:+.-]+):)?`([^`]+)`(__?)?|\b([A-Za-z][A-Za-z0-9.-]*)_\b|<|\\([ A-Za-z])")
        .expect("a valid pattern")
});
/// Roles whose content is prose.
const PROSE: [&str; 9] = ["ref", "term", "abbr", "dfn", "guilabel", "menuselection", "emphasis", "strong", "numref"];

/// The addresses that a document has named.
pub(super) struct Targets(HashMap<String, String>);

fn name(text: &str) -> String {
    text.trim_matches('`').split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// `title <target>`, or one text for both.
fn titled(text: &str) -> (&str, &str) {
    let parts = text.strip_suffix('>').and_then(|text| text.rsplit_once('<'));
    parts.map_or((text, text), |(title, target)| (if title.is_empty() { target } else { title.trim_end() }, target))
}

/// Sphinx names a page without its extension.
pub(super) fn page_link(text: &str) -> String {
    let (title, target) = titled(text.trim());
    let is_whole = target.contains("://") || target.ends_with(".rst") || target.ends_with(".md");
    link(&plain(title), &if is_whole { target.to_owned() } else { format!("{}.rst", target.trim_end_matches('/')) })
}

impl Targets {
    pub(super) fn among(lines: &[&str]) -> Self {
        let targets = lines.iter().filter_map(|line| line.trim_start().strip_prefix(".. _")?.split_once(": "));
        Self(targets.map(|(text, address)| (name(text), address.trim().to_owned())).collect())
    }

    pub(super) fn inline(&self, text: &str) -> String {
        MARKUP.replace_all(text, |found: &Captures<'_>| self.span(found)).into_owned()
    }

    fn span(&self, found: &Captures<'_>) -> String {
        let [literal, role, content, underscore, word] = [1, 2, 3, 4, 5].map(|at| found.get(at).map(|it| it.as_str()));
        // A target may name another. One within the page has no anchor in Markdown.
        let named = |text: &str| {
            let address = self.0.get(&name(text))?;
            let address = address.strip_suffix('_').map_or(Some(address), |other| self.0.get(&name(other)))?;
            (!address.starts_with('#')).then_some(address)
        };
        // A backslash lets markup end inside a word.
        if let Some(escaped) = found.get(6) {
            return escaped.as_str().trim().to_owned();
        }
        let Some(content) = content else {
            let reference = word.and_then(|word| Some(link(word, named(word)?)));
            return literal.map(code_span).or(reference).unwrap_or_else(|| plain(&found[0]));
        };
        let (title, target) = titled(content);
        match role {
            Some("doc") => page_link(content),
            Some(role) if PROSE.contains(&role) => plain(title),
            Some(role @ ("pep" | "rfc" | "issue" | "pr" | "ticket")) => {
                format!("{} {}", role.to_uppercase(), plain(title))
            }
            None if underscore.is_some() => match named(target.trim_end_matches('_')) {
                Some(address) => link(&plain(title), address),
                None if content.ends_with('>') && !target.ends_with('_') && !target.starts_with('#') => {
                    link(&plain(title), target)
                }
                None => plain(title),
            },
            _ => code_span(title.trim_start_matches(['~', '!', '.'])),
        }
    }
}
