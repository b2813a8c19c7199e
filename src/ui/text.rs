//! What may reach a terminal: text, and Forge's own styles.

use std::fmt::{self, Display};
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use forge_base::budget::{is_unseen, without_colour};

/// Starts a style until it is written. A name in a file cannot know the number, so its escapes never pass for ours.
static MARK: LazyLock<String> = LazyLock::new(|| format!("\u{1b}[{};", RandomState::new().hash_one(0)));

/// `{STYLE}` turns it on, and `{STYLE:#}` off.
#[derive(Clone, Copy)]
pub(crate) struct Style(&'static str);

pub(crate) const STRONG: Style = Style("1");
pub(crate) const FAINT: Style = Style("2");
pub(crate) const RED: Style = Style("1;31");
pub(crate) const GREEN: Style = Style("1;32");
pub(crate) const YELLOW: Style = Style("1;33");
pub(super) const CYAN: Style = Style("1;36");

impl Display for Style {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}m", *MARK, if f.alternate() { "0" } else { self.0 })
    }
}

/// Lines in which only a [`Style`] steers the terminal.
pub(super) fn printable(text: &str) -> String {
    let plain = |part| without_colour(part).replace("\r\n", "\n").replace(is_unprintable, " ");
    text.split(MARK.as_str()).map(plain).collect::<Vec<_>>().join("\u{1b}[")
}

/// The same JSON, with escapes also for the controls that JSON lets through.
pub(super) fn printable_json(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        if is_unprintable(c) { text += &format!("\\u{:04x}", u32::from(c)) } else { text.push(c) }
    }
    text
}

fn is_unprintable(c: char) -> bool {
    is_unseen(c) && !matches!(c, '\n' | '\t')
}
