//! Where a page's addresses lead.

use std::collections::HashSet;

use url::Url;

use crate::tree::Node;

pub(crate) struct Resolver {
    base: Option<Url>,
}

impl Resolver {
    pub(crate) fn new(root: Node<'_>, address: Option<&Url>) -> Self {
        let declared = root.find(|node| node.name() == "base" && node.attr("href").is_some());
        let declared = declared.and_then(|base| address?.join(base.attr("href")?).ok()).filter(is_web);
        Self { base: declared.or(address.cloned()) }
    }

    /// `target` as an `http` or `https` URL without a fragment.
    pub(crate) fn web(&self, target: &str) -> Option<Url> {
        Url::options().base_url(self.base.as_ref()).parse(without_fragment(target)).ok().filter(is_web)
    }

    pub(crate) fn links(&self, root: Node<'_>) -> Vec<Url> {
        let targets = root.descendants().filter_map(|node| match node.name() {
            "a" | "area" => node.attr("href"),
            "frame" | "iframe" => node.attr("src"),
            _ => None,
        });
        // Most links differ only in their fragments, and parsing one costs more than looking it up.
        let (mut written, mut found) = (HashSet::new(), HashSet::new());
        (targets.map(without_fragment).filter(|target| !target.trim().is_empty() && written.insert(*target)))
            .filter_map(|target| self.web(target))
            .filter(|url| found.insert(url.clone()))
            .collect()
    }
}

fn without_fragment(target: &str) -> &str {
    target.split_once('#').map_or(target, |(page, _)| page)
}

fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// The address in a value such as `0; url='next.html'`.
pub(crate) fn refresh_target(content: &str) -> Option<&str> {
    let rest = content.trim().strip_prefix(|c: char| c.is_ascii_digit() || c == '.')?;
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.').trim_start_matches([';', ',', ' ']);
    let named = rest.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"));
    Some(named.map_or(rest, |(_, target)| target).trim().trim_matches(['"', '\''])).filter(|target| !target.is_empty())
}
