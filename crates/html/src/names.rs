//! What the names in `class` and `id` say about an element. These are hints: their users also weigh what it holds.

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Kinds: u32 {
        const CONTENT = 1;
        const NAVIGATION = 1 << 1;
        const CONTENTS_LIST = 1 << 2;
        /// A footer, a banner, a feedback form and the like.
        const FURNITURE = 1 << 3;
        /// A link or label that operates the page: copy, edit, skip, view the source.
        const CONTROL = 1 << 4;
        const HIDDEN = 1 << 5;
        /// Hidden only on some screens, or until it is opened.
        const REVEALED = 1 << 6;
        const TOOLTIP = 1 << 7;
        const GUTTER = 1 << 8;
        const LINE = 1 << 9;
        const CODE = 1 << 10;
        const LANGUAGE_LABEL = 1 << 11;
        const SIGNATURE = 1 << 12;
        const ADMONITION = 1 << 13;
        const TITLE = 1 << 14;
        const HEADER = 1 << 15;
        const TABS = 1 << 16;
        const MATHS = 1 << 17;
        const FOOTNOTE = 1 << 18;
        const COLUMN_HEADER = 1 << 19;
        /// Empty, and filled with a sign by a style sheet.
        const SEPARATOR = 1 << 20;
    }
}

impl Kinds {
    /// What an `id` may say. Most ids come from the words of a heading, and say nothing.
    pub(crate) fn of_layout(id: &str) -> Self {
        Self::of(id)
            & (Self::CONTENT | Self::NAVIGATION | Self::CONTENTS_LIST | Self::FURNITURE | Self::HEADER | Self::FOOTNOTE)
    }

    pub(crate) fn of(names: &str) -> Self {
        names.split_ascii_whitespace().map(Self::of_name).collect()
    }

    fn of_name(name: &str) -> Self {
        // Utility classes with a condition, such as `md:block`.
        if let Some((condition, utility)) = name.rsplit_once(':') {
            let shows =
                matches!(utility, "block" | "flex" | "grid" | "inline" | "inline-block" | "inline-flex" | "table");
            return if shows && condition.trim_start_matches(['2', '@']).len() == 2 {
                Self::REVEALED
            } else {
                Self::empty()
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
        let mut kinds = words.iter().map(|word| Self::of_word(word)).chain(pairs).fold(whole, Self::union);
        if has(&["card", "panel", "blockquote", "table"]) {
            kinds.remove(Self::FURNITURE);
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
            "info" | "error" | "success" => Self::empty(),
            _ if admonition_label(name).is_some() => Self::ADMONITION,
            _ => Self::empty(),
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
            _ => Self::empty(),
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
            _ => Self::empty(),
        }
    }
}

const BOXES: &[&str] = &["admonition", "callout", "alert", "notice", "aside", "blockquote", "box", "block"];

/// A name in lower case, with a space between its words: `siteNav__item` gives `site nav item`.
pub(crate) fn words(name: &str) -> String {
    let mut words = String::with_capacity(name.len() + 4);
    let mut after_lower_case = false;
    for c in name.chars() {
        if after_lower_case && c.is_ascii_uppercase() {
            words.push(' ');
        }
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
