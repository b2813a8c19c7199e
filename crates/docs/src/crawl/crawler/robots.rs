//! `robots.txt`, as RFC 9309 has it, with `Crawl-delay` and `Sitemap`.

use std::time::Duration;

use percent_encoding::percent_decode_str;
use url::{Position, Url};

/// The groups that apply, best first. A site's rules for the tool that Forge replaces hold for Forge too.
const AGENTS: [&str; 3] = ["forge", "okfy", "*"];
/// As much as the standard asks a crawler to read.
const MAX_BYTES: usize = 500 << 10;
const MAX_DELAY_SECONDS: f64 = 60.0;

#[derive(Default)]
pub(super) struct Robots {
    /// Each pattern, and whether it allows.
    rules: Vec<(String, bool)>,
    pub(super) delay: Duration,
    pub(super) sitemaps: Vec<String>,
}

impl Robots {
    pub(super) fn parse(text: &str) -> Self {
        let mut groups: [Option<Self>; AGENTS.len()] = Default::default();
        let mut addressed = [false; AGENTS.len()];
        let mut has_rules = false;
        let mut sitemaps = Vec::new();
        for line in text[..text.floor_char_boundary(MAX_BYTES)].lines() {
            let Some((key, value)) = line.split('#').next().and_then(|line| line.split_once(':')) else { continue };
            let key = key.trim().to_ascii_lowercase();
            let value = value.trim();
            match key.as_str() {
                "sitemap" => sitemaps.push(value.to_owned()),
                "user-agent" => {
                    if std::mem::take(&mut has_rules) {
                        addressed.fill(false);
                    }
                    let token = value.split(['/', ' ']).next().unwrap_or_default();
                    if let Some(agent) = AGENTS.iter().position(|agent| agent.eq_ignore_ascii_case(token)) {
                        addressed[agent] = true;
                        groups[agent].get_or_insert_default();
                    }
                }
                "allow" | "disallow" | "crawl-delay" => {
                    has_rules = true;
                    let groups = groups.iter_mut().zip(addressed).filter(|(_, is_addressed)| *is_addressed);
                    groups.filter_map(|(group, _)| group.as_mut()).for_each(|group| group.add(&key, value));
                }
                _ => {}
            }
        }
        Self { sitemaps, ..groups.into_iter().flatten().next().unwrap_or_default() }
    }

    fn add(&mut self, key: &str, value: &str) {
        if key != "crawl-delay" && !value.is_empty() {
            self.rules.push((decoded(value), key == "allow"));
        } else if let Some(seconds) = value.parse::<f64>().ok().filter(|seconds| *seconds > 0.0) {
            self.delay = Duration::from_secs_f64(seconds.min(MAX_DELAY_SECONDS));
        }
    }

    /// The longest pattern that matches decides, and `Allow` wins a tie.
    pub(super) fn allows(&self, url: &Url) -> bool {
        let path = decoded(&url[Position::BeforePath..Position::AfterQuery].replace('*', "%2A").replace('$', "%24"));
        let matching = self.rules.iter().filter(|(pattern, _)| matches(pattern, &path));
        matching.map(|(pattern, allows)| (pattern.len(), *allows)).max().is_none_or(|(_, allows)| allows)
    }
}

/// An encoded `*`, `$` or `/` stays so, since it means something else than the sign.
fn decoded(text: &str) -> String {
    let literal = ["2A", "2a", "24", "2F", "2f"].into_iter();
    let text = literal
        .fold(text.to_owned(), |text, hex| text.replace(&format!("%{hex}"), &format!("%25{}", hex.to_uppercase())));
    percent_decode_str(&text).decode_utf8_lossy().into_owned()
}

/// Taking each piece at its first place needs no backtracking, whatever the pattern.
fn matches(pattern: &str, path: &str) -> bool {
    let (pattern, is_anchored) = pattern.strip_suffix('$').map_or((pattern, false), |pattern| (pattern, true));
    let mut pieces = pattern.split('*');
    let Some(mut rest) = path.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return !is_anchored || rest.is_empty() };
    for piece in pieces {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    if is_anchored { rest.ends_with(last) } else { rest.contains(last) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, allowed: &[&str], refused: &[&str]) {
        let allows = |path: &&str| Robots::parse(text).allows(&format!("http://a.test{path}").parse().unwrap());
        assert_eq!(allowed.iter().chain(refused).copied().filter(allows).collect::<Vec<_>>(), allowed);
    }

    #[test]
    fn the_longest_pattern_decides() {
        check(
            "User-agent: *\nDisallow: /a\nAllow: /a/open # why\nDisallow:",
            &["/", "/a/open/1"],
            &["/a", "/ab", "/%61"],
        );
        check(
            "user-agent:*\ndisallow: /*.md$\nDISALLOW: /*?*sort=\nDisallow: /é$",
            &["/a.md5", "/é/"],
            &["/b/a.md", "/a?x&sort=1", "/é"],
        );
        check("User-agent: *\nDisallow: /a\nAllow: /a", &["/a"], &[]);
        check(
            "User-agent: *\nDisallow: /a%2A\nDisallow: /b-%24\nDisallow: /c%2fd",
            &["/ax", "/b-", "/c/d"],
            &["/a*", "/b-$1", "/c%2Fd"],
        );
        check("Disallow: /\n<html>", &["/"], &[]);
    }

    #[test]
    fn only_the_closest_group_applies() {
        let text = "User-agent: *\nDisallow: /\nCrawl-delay: 9\n\nUser-agent: other\nUser-agent: Forge/1\nDisallow: /a\n\
            User-agent: forgery\nDisallow: /b\nUser-agent: forge\nDisallow: /c\nCrawl-delay: 1e99\nSitemap: http://a.test/s.xml";
        check(text, &["/", "/b"], &["/a", "/c"]);
        let robots = Robots::parse(text);
        assert_eq!((robots.delay.as_secs(), robots.sitemaps), (60, vec!["http://a.test/s.xml".to_owned()]));
        check("User-agent: okfy\nDisallow: /a\nUser-agent: *\nDisallow: /b", &["/b"], &["/a"]);
    }
}
