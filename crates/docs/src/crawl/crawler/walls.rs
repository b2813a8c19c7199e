//! Pages that stand in the way of a site's own: a challenge, a sign-in or a notice of maintenance.

use std::collections::{HashMap, HashSet};

use url::Url;

use crate::okf::WebPage;

/// A longer page is taken to be content, whatever it says.
const MOST_BYTES: usize = 2500;
/// When this many pages of different titles come to have the same one, that is a wall in any language.
const ALIKE: usize = 3;
/// No manual's page is called so.
const CHALLENGES: [&str; 7] = [
    "just a moment",
    "attention required",
    "checking your browser",
    "making sure you're not a bot",
    "security checkpoint",
    "human verification",
    "are you a robot",
];
/// A manual may speak of these, so they tell only when a page turns into them.
const SIGNS: [&str; 22] = [
    "access denied",
    "authentication required",
    "back soon",
    "back shortly",
    "be right back",
    "captcha",
    "checking your browser",
    "enable javascript and cookies",
    "forbidden",
    "log in",
    "login",
    "maintenance",
    "rate limit",
    "service unavailable",
    "sign in",
    "sign-in",
    "sign on",
    "temporarily unavailable",
    "too many requests",
    "unauthorized",
    "unusual traffic",
    "you are human",
];
pub(super) const REASON: &str = "a challenge, sign-in or maintenance page came in its place";

#[derive(Default)]
pub(super) struct Walls {
    /// The titles that an earlier attempt found to be those of walls.
    pub(super) known: HashSet<String>,
    /// For each title that short pages have turned to, those that they had.
    turned: HashMap<String, HashSet<String>>,
}

impl Walls {
    /// Whether `page` is one, given what its address had `before`.
    pub(super) fn is_wall(&mut self, page: &WebPage, before: Option<&WebPage>) -> bool {
        if page.markdown().len() > MOST_BYTES {
            return false;
        }
        let title = page.title().to_lowercase();
        if CHALLENGES.iter().any(|words| title.contains(words)) {
            return true;
        }
        let Some(before) = before else { return false };
        let (text, old) = (page.markdown().to_lowercase(), before.markdown().to_lowercase());
        let is_renamed = before.title() != page.title();
        // An edit keeps some of a page's lines, where a wall keeps at most its title.
        let is_kept = |line: &str| line.len() > 20 && !line.starts_with('#') && text.contains(line);
        if text == old || old.lines().any(is_kept) {
            return false;
        }
        let is_new = |words: &&str| text.contains(words) && !old.contains(words);
        let is_wall =
            self.known.contains(&title) || SIGNS.iter().any(is_new) && (is_renamed || 2 * text.len() < old.len());
        if is_renamed && !is_wall {
            self.turned.entry(title).or_default().insert(before.title().to_owned());
        }
        is_wall
    }

    /// The walls that showed only once several pages had turned into them.
    pub(super) fn found_late(self) -> HashSet<String> {
        self.turned.into_iter().filter(|(_, before)| before.len() >= ALIKE).map(|(title, _)| title).collect()
    }
}

pub(super) fn is_sign_in(url: &Url) -> bool {
    let address =
        format!("{}{}", url.host_str().unwrap_or_default(), url.path()).to_lowercase().replace(['-', '_'], "");
    let words = "accounts auth authorize login logon oauth oauth2 saml signin sso";
    address.split(['.', '/']).any(|part| words.split(' ').any(|word| word == part))
}
