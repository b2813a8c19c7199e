//! What the names in `class` and `id` say about an element. These are hints: their users also weigh what it holds.

use std::ops::{BitOr, BitOrAssign};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Kinds(u32);

impl Kinds {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const CONTENT: Self = Self(1);
    pub(crate) const NAVIGATION: Self = Self(1 << 1);
    pub(crate) const CONTENTS_LIST: Self = Self(1 << 2);
    /// A footer, a banner, a feedback form and the like.
    pub(crate) const FURNITURE: Self = Self(1 << 3);
    /// A link or label that operates the page: copy, edit, skip, view the source.
    pub(crate) const CONTROL: Self = Self(1 << 4);
    pub(crate) const HIDDEN: Self = Self(1 << 5);
    /// Hidden only on some screens, or until it is opened.
    pub(crate) const REVEALED: Self = Self(1 << 6);
    pub(crate) const TOOLTIP: Self = Self(1 << 7);
    pub(crate) const GUTTER: Self = Self(1 << 8);
    pub(crate) const LINE: Self = Self(1 << 9);
    pub(crate) const CODE: Self = Self(1 << 10);
    pub(crate) const LANGUAGE_LABEL: Self = Self(1 << 11);
    pub(crate) const SIGNATURE: Self = Self(1 << 12);
    pub(crate) const ADMONITION: Self = Self(1 << 13);
    pub(crate) const TITLE: Self = Self(1 << 14);
    pub(crate) const HEADER: Self = Self(1 << 15);
    pub(crate) const TABS: Self = Self(1 << 16);
    pub(crate) const MATHS: Self = Self(1 << 17);
    pub(crate) const FOOTNOTE: Self = Self(1 << 18);
    pub(crate) const COLUMN_HEADER: Self = Self(1 << 19);
    /// Empty, and filled with a sign by a style sheet.
    pub(crate) const SEPARATOR: Self = Self(1 << 20);
    /// What an `id` may say. Most ids come from the words of a heading, and say nothing.
    pub(crate) const OF_LAYOUT: Self = Self(
        Self::CONTENT.0
            | Self::NAVIGATION.0
            | Self::CONTENTS_LIST.0
            | Self::FURNITURE.0
            | Self::HEADER.0
            | Self::FOOTNOTE.0,
    );

    pub(crate) fn any(self, wanted: Self) -> bool {
        self.0 & wanted.0 != 0
    }

    pub(crate) fn only(self, wanted: Self) -> Self {
        Self(self.0 & wanted.0)
    }

    pub(crate) fn of(names: &str) -> Self {
        names.split_ascii_whitespace().fold(Self::NONE, |kinds, name| kinds | Self::of_name(name))
    }

    fn of_name(name: &str) -> Self {
        // Utility classes with a condition, such as `md:block`.
        if let Some((condition, utility)) = name.rsplit_once(':') {
            let shows =
                matches!(utility, "block" | "flex" | "grid" | "inline" | "inline-block" | "inline-flex" | "table");
            return if shows && condition.trim_start_matches(['2', '@']).len() == 2 {
                Self::REVEALED
            } else {
                Self::NONE
            };
        }
        let spaced = words(name);
        let words: Vec<&str> = spaced.split_ascii_whitespace().collect();
        let whole = Self::of_whole(&words.concat());
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
        match words[..] {
            ["d", _, "block" | "flex" | "inline" | "table", ..] => return Self::REVEALED,
            // A state or a colour, not what the element is.
            ["has" | "with" | "without" | "no" | "not" | "is" | "show" | "hide" | "bg" | "text" | "border", ..] => {
                return whole;
            }
            _ => {}
        }
        let pairs = words.windows(2).map(|pair| Self::of_pair(pair[0], pair[1]));
        let mut kinds = words.iter().map(|word| Self::of_word(word)).chain(pairs).fold(whole, BitOr::bitor);
        if has(&["card", "panel", "blockquote", "table"]) {
            kinds.0 &= !Self::FURNITURE.0;
        }
        if words.last() == Some(&"signature") {
            kinds |= Self::SIGNATURE;
        }
        if has(BOXES) && words.iter().any(|word| admonition_label(word).is_some()) {
            kinds |= Self::ADMONITION;
        }
        kinds
    }

    #[rustfmt::skip]
    fn of_whole(name: &str) -> Self {
        match name {
            "content" | "contents" | "main" | "body" | "document" | "article" | "markdown" | "prose" | "bodycontent"
            | "maincontent" | "pagecontent" | "doccontent" | "docscontent" | "apicontent" | "markdownbody"
            | "articlebody" | "postcontent" | "entrycontent" | "contentarea" => Self::CONTENT,
            "related" | "relatedpages" | "relbar" | "localtoc" | "ingroups" => Self::NAVIGATION,
            "foot" | "comments" | "ad" | "ads" | "titlearea" | "tagline" | "legalcopy" | "printfooter" => Self::FURNITURE,
            "headerlink" | "permalink" | "selflink" | "copy" | "copybutton" | "copybtn" | "viewcodelink"
            | "viewcodeback" | "srclink" | "hideme" | "hidewhenjsenabled" | "mweditsection" => Self::CONTROL,
            "hidden" | "hide" | "ishidden" | "dnone" | "invisible" | "sronly" | "visuallyhidden" | "screenreadertext"
            | "screenreaderonly" | "boring" | "materialicons" | "materialsymbolsoutlined"
            | "mathjaxpreview" => Self::HIDDEN,
            "ttc" | "tooltiptext" | "popover" => Self::TOOLTIP,
            "ln" | "lnt" | "gl" | "lno" => Self::GUTTER,
            "line" | "ecline" | "cmline" | "tokenline" | "codeline" => Self::LINE,
            "fragment" | "programlisting" | "sourcecode" | "codehilite" => Self::CODE,
            "lang" | "languagename" | "languagelabel" | "codelang" | "codelanguage" => Self::LANGUAGE_LABEL,
            "sig" | "membersignature" | "typesignature" | "codeheader" | "memproto" | "src" => Self::SIGNATURE,
            "admonition" | "admonitionblock" | "callout" | "alert" | "notice" | "notecard"
            | "customblock" => Self::ADMONITION,
            "header" | "siteheader" | "pageheader" | "packageheader" => Self::HEADER,
            "math" | "arithmatex" | "formuladsp" | "formulainl" | "latex" | "tex" => Self::MATHS,
            "tableheader" | "columnheader" | "colheader" | "th" => Self::COLUMN_HEADER,
            "sep" | "separator" => Self::SEPARATOR,
            "label" | "caption" | "rubric" => Self::TITLE,
            // Alone, these three are as often a state of something else.
            "info" | "error" | "success" => Self::NONE,
            _ if admonition_label(name).is_some() => Self::ADMONITION,
            _ => Self::NONE,
        }
    }

    #[rustfmt::skip]
    fn of_word(word: &str) -> Self {
        match word {
            "nav" | "navbar" | "navigation" | "navheader" | "navfooter" | "navpath" | "navlinks" | "navrow" | "topnav"
            | "subnav" | "sidenav" | "leftnav" | "menu" | "menubar" | "sidebar" | "sphinxsidebar" | "breadcrumb"
            | "breadcrumbs" | "pagination" | "pager" | "topbar" | "toolbar" => Self::NAVIGATION,
            "toc" | "toctree" | "minitoc" => Self::CONTENTS_LIST,
            "footer" | "masthead" | "cookie" | "cookies" | "consent" | "feedback" | "announcement" | "newsletter"
            | "social" | "share" | "sharing" | "search" | "searchbox" | "modal" | "copyright" | "logo" | "advert"
            | "advertisement" | "carbonads" | "promo" => Self::FURNITURE,
            "skip" | "clipboard" | "edit" => Self::CONTROL,
            "collapse" | "collapsible" | "accordion" | "spoiler" => Self::REVEALED,
            "lineno" | "linenos" | "linenum" | "linenumber" | "linenodiv" | "gutter" | "lines" => Self::GUTTER,
            "code" | "codeblock" | "highlight" | "listing" => Self::CODE,
            "title" | "heading" | "admonitiontitle" => Self::TITLE,
            "tab" | "tabs" | "tabbed" | "tabset" | "tablist" => Self::TABS,
            "footnote" | "footnotes" => Self::FOOTNOTE,
            _ => Self::NONE,
        }
    }

    fn of_pair(first: &str, second: &str) -> Self {
        match (first, second) {
            ("prev" | "previous", "next") | ("next", "prev") | ("side" | "top", "bar") => Self::NAVIGATION,
            ("of", "contents") | ("this", "page") => Self::CONTENTS_LIST,
            ("last", "updated" | "modified") | ("source", "file") | ("version", "badge") => Self::FURNITURE,
            ("copy", "button" | "code" | "btn") | ("to", "top") | ("click", "advice" | "hint") => Self::CONTROL,
            ("tooltip" | "popup" | "popover", "text" | "content" | "container") => Self::TOOLTIP,
            ("line", "number" | "numbers" | "num" | "no") | ("ln" | "blob", "num" | "numbers") => Self::GUTTER,
            ("callout" | "alert" | "admonition", "header" | "label") => Self::TITLE,
            _ => Self::NONE,
        }
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Kinds {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

const BOXES: &[&str] = &["admonition", "callout", "alert", "notice", "aside", "blockquote", "box", "block"];

/// A name in lower case, with a space between its words: `siteNav__item` gives `site nav item`.
pub(crate) fn words(name: &str) -> String {
    let mut words = String::with_capacity(name.len() + 4);
    let mut after_lower_case = false;
    for c in name.chars() {
        words.extend((after_lower_case && c.is_ascii_uppercase()).then_some(' '));
        words.push(if c.is_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        after_lower_case = c.is_ascii_lowercase();
    }
    words
}

pub(crate) fn admonition_label(word: &str) -> Option<&'static str> {
    Some(match word {
        "note" => "Note",
        "info" => "Info",
        "tip" => "Tip",
        "hint" => "Hint",
        "important" => "Important",
        "attention" => "Attention",
        "caution" => "Caution",
        "warning" | "warn" => "Warning",
        "danger" => "Danger",
        "error" => "Error",
        "success" => "Success",
        "seealso" => "See also",
        _ => return None,
    })
}
