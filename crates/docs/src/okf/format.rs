//! What a page is written in, by its name.

use crate::okf::paths;

/// Pages that Forge cannot read, and so names.
const OTHER_DOCUMENTS: &str =
    "creole dita doc docx epub mdoc mediawiki odt org pdf pod qmd rdoc rmd rtf tex texi textile typ wiki";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Markdown,
    Mdx,
    Rst,
    AsciiDoc,
    Notebook,
    Html,
    Text,
}

impl Format {
    pub(crate) fn of(path: &str) -> Option<Self> {
        match paths::extension(path).as_str() {
            "md" | "markdown" => Some(Self::Markdown),
            "mdx" => Some(Self::Mdx),
            "rst" => Some(Self::Rst),
            "adoc" | "asciidoc" => Some(Self::AsciiDoc),
            "ipynb" => Some(Self::Notebook),
            "html" | "htm" => Some(Self::Html),
            "txt" => Some(Self::Text),
            _ => None,
        }
    }

    /// Whether people write manuals in it. In a project's folder, HTML is usually built, and text is data.
    pub(crate) fn is_markup(self) -> bool {
        !matches!(self, Self::Html | Self::Text)
    }
}

pub(crate) fn is_other_document(path: &str) -> bool {
    let extension = paths::extension(path);
    OTHER_DOCUMENTS.split(' ').any(|known| known == extension) && !is_generators(path)
}

/// A theme's template, an image, a build's output, or the Inspector.
pub(crate) fn is_generators(path: &str) -> bool {
    let is_aside = |part: &str| part.starts_with('_') || ["overrides", "site", "theme"].contains(&part);
    paths::split(path).0.split('/').any(is_aside) || paths::is_named(path, "okfy-inspector.html")
}
