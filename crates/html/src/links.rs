//! Where a page's addresses lead.

use std::collections::HashSet;

use url::Url;

use crate::parse::MAX_BYTES;
use crate::tree::Node;

/// A longer address is not a link. Every link repeats the base, so this also bounds the output.
const MAX_ADDRESS_BYTES: usize = 4 << 10;

pub(crate) struct Resolver<'a> {
    address: Option<&'a Url>,
    base: Option<Url>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(root: Node<'_>, address: Option<&'a Url>) -> Self {
        let declared = root.find(|node| node.name() == "base" && node.attr("href").is_some());
        let declared = declared.and_then(|base| address?.join(base.attr("href")?).ok()).filter(is_web);
        Self { address, base: declared.or(address.cloned()) }
    }

    /// `target` as an `http` or `https` URL without a fragment.
    pub(crate) fn web(&self, target: &str) -> Option<Url> {
        Url::options().base_url(self.base.as_ref()).parse(without_fragment(target)).ok().filter(is_web)
    }

    /// `target` as the destination of a Markdown link. Scripts and inline data are none.
    pub(crate) fn destination(&self, target: &str) -> Option<String> {
        let target = target.trim();
        if matches!(target, "" | "#") || target.len() > MAX_ADDRESS_BYTES {
            return None;
        }
        let address = match Url::options().base_url(self.base.as_ref()).parse(target) {
            Ok(url) if matches!(url.scheme(), "javascript" | "vbscript" | "data" | "blob" | "about") => return None,
            Ok(url) => match self.address.and_then(|page| url.as_str().strip_prefix(without_fragment(page.as_str()))) {
                Some(fragment) if fragment.len() > 1 && fragment.starts_with('#') => fragment.to_owned(),
                _ => url.into(),
            },
            Err(_) if self.base.is_some() => return None,
            Err(_) => target.to_owned(),
        };
        let is_balanced = || {
            let depth =
                |depth: u8, c| if c == '(' { depth.checked_add(1).filter(|it| *it < 3) } else { depth.checked_sub(1) };
            address.chars().filter(|c| matches!(c, '(' | ')')).try_fold(0, depth) == Some(0)
        };
        let ends_it = if is_balanced() { " <>\\|`\"" } else { " <>\\|`\"()" };
        let mut encoded = String::with_capacity(address.len());
        for c in address.chars().filter(|c| !c.is_control()) {
            if !c.is_ascii_alphanumeric() && ends_it.contains(c) {
                encoded.push_str(&format!("%{:02X}", u32::from(c)));
            } else {
                encoded.push(c);
            }
        }
        Some(encoded)
    }

    pub(crate) fn links(&self, root: Node<'_>) -> Vec<Url> {
        let targets = root.walk(|node| node.name() != "template").filter_map(|node| match node.name() {
            "a" | "area" => node.attr("href"),
            "frame" | "iframe" => node.attr("src"),
            _ => None,
        });
        // Most links differ only in their fragments, and parsing one costs more than looking it up.
        let mut written = HashSet::new();
        let mut found = HashSet::new();
        let mut bytes = 0;
        (targets.map(without_fragment).filter(|target| !target.trim().is_empty() && written.insert(*target)))
            .filter_map(|target| self.web(target))
            .filter(|url| found.insert(url.clone()))
            .take_while(|url| {
                bytes += url.as_str().len();
                bytes <= MAX_BYTES
            })
            .collect()
    }
}

fn without_fragment(target: &str) -> &str {
    target.split_once('#').map_or(target, |(page, _)| page)
}

fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_ADDRESS_BYTES
}

/// The address in a value such as `0; url='next.html'`.
pub(crate) fn refresh_target(content: &str) -> Option<&str> {
    let rest = content.trim().strip_prefix(|c: char| c.is_ascii_digit() || c == '.')?;
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.').trim_start_matches([';', ',', ' ']);
    let named = rest.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"));
    Some(named.map_or(rest, |(_, target)| target).trim().trim_matches(['"', '\''])).filter(|target| !target.is_empty())
}
