//! reStructuredText and AsciiDoc as Markdown, so that everything else reads one format.
//!
//! Any text converts. What a site's generator would add, such as an included file, is named and not read.

mod asciidoc;
mod markdown;
mod rst;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Markdown,
    Rst,
    AsciiDoc,
}

/// A document as Markdown.
#[derive(Debug, Default)]
pub struct Converted {
    pub markdown: String,
    /// What AsciiDoc sets as `:name: value`.
    pub attributes: Vec<(String, String)>,
}

impl Markup {
    /// By a file's name. A site generator's `.html.md.erb` is Markdown.
    pub fn of(name: &str) -> Option<Self> {
        match name.strip_suffix(".erb").unwrap_or(name).rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdx" | "mdc" => Some(Self::Markdown),
            "rst" => Some(Self::Rst),
            "adoc" | "asciidoc" => Some(Self::AsciiDoc),
            _ => None,
        }
    }

    /// `text` has LF line endings.
    pub fn convert(self, text: &str) -> Converted {
        match self {
            Self::Markdown => Converted { markdown: text.to_owned(), ..Converted::default() },
            Self::Rst => Converted { markdown: rst::convert(text), ..Converted::default() },
            Self::AsciiDoc => asciidoc::convert(text),
        }
    }
}
