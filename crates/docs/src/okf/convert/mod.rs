//! Turns one source file into a concept, all but its links: those need the other files.

mod fences;
mod front;
mod infer;
mod mdx;
mod mkdocs;
mod notebook;

use std::sync::LazyLock;

use forge_markup::Markup;
use regex_lite::Regex;
use serde_json::Value;

use crate::okf::fields::{self, Fields};
use crate::okf::format::Format;
use crate::okf::issue::Issue;
use crate::okf::markdown::obsidian::Syntax;
use crate::okf::markdown::{self, Scan};
use crate::okf::site::SourceText;

pub(crate) use fences::Fences;
pub(crate) use infer::title_from_name;

/// The keys that a draft sets itself, and three that would harm a JavaScript reader.
const NOT_COPIED: &[&str] = &[
    "type",
    "title",
    "description",
    "resource",
    "tags",
    "aliases",
    "timestamp",
    "__proto__",
    "constructor",
    "prototype",
];

/// Hugo's way to write a link's target.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\]\(\{\{[<%]\s*(?:rel)?ref\s+"([^"\s]+)"\s*[>%]\}\}"#).expect("a valid pattern"));

pub(crate) struct Draft {
    /// The source's path, which becomes `resource`.
    pub(crate) source: String,
    pub(crate) kind: String,
    pub(crate) title: String,
    pub(crate) description: String,
    pub(crate) tags: Vec<String>,
    pub(crate) aliases: Vec<String>,
    /// The source's other keys, sorted.
    others: Fields,
    pub(crate) body: String,
    pub(crate) scan: Scan,
    pub(crate) syntax: Syntax,
    pub(crate) warnings: Vec<Issue>,
}

impl Draft {
    /// The error says why the file cannot be used at all.
    pub(crate) fn of(source: &str, SourceText { format, text, warnings, .. }: SourceText) -> Result<Self, String> {
        let mut draft = match format {
            Format::Notebook => {
                Self::of_body(source, format, Fields::new(), &notebook::to_markdown(&text)?, None, Vec::new())
            }
            Format::Html => {
                let page = forge_html::convert(&text, None);
                // A file past a limit is refused whole: its owner can mend it, and would not notice a missing end.
                page.cut_off.map_or(Ok(()), |limit| Err(limit.to_string()))?;
                Self::of_html(source, page.title, &page.markdown)
            }
            _ => Self::of_text(source, format, &text),
        };
        draft.warnings.extend(warnings);
        Ok(draft)
    }

    /// From any format but HTML and notebooks.
    pub(crate) fn of_text(source: &str, mut format: Format, text: &str) -> Self {
        let mut warnings = Vec::new();
        let (fields, mut body) = match format {
            Format::Text if text.trim().is_empty() => (Fields::new(), String::new()),
            Format::Text => (Fields::new(), markdown::fenced("text", text.trim_end())),
            Format::Rst => (Fields::new(), Markup::Rst.convert(text).markdown),
            _ => front::take(source, text, &mut warnings),
        };
        if format == Format::Markdown {
            body = mkdocs::to_markdown(if body.contains("]({{") {
                REFERENCE.replace_all(&body, "]($1").into_owned()
            } else {
                body
            });
            format = if mdx::is_used_in(&body) { Format::Mdx } else { format };
        }
        body = match format {
            Format::Mdx => mdx::to_markdown(&body),
            Format::AsciiDoc => Markup::AsciiDoc.convert(&body).markdown,
            _ => body,
        };
        Self::of_body(source, format, fields, &body, None, warnings)
    }

    /// From an HTML page that is already converted.
    pub(crate) fn of_html(source: &str, title: Option<String>, markdown: &str) -> Self {
        Self::of_body(source, Format::Html, Fields::new(), markdown, title, Vec::new())
    }

    fn of_body(
        source: &str,
        format: Format,
        mut fields: Fields,
        body: &str,
        page_title: Option<String>,
        mut warnings: Vec<Issue>,
    ) -> Self {
        front::drop_misshapen(source, &mut fields, &mut warnings);
        let given = |key| fields::text(&fields, key).map(str::to_owned);

        let mut body = trim_blank_lines(body).to_owned();
        let mut scan = Scan::of(&body);
        let first_heading = scan.headings.iter().find(|heading| heading.level == 1 && !heading.text.is_empty());
        let title = (given("title").or(first_heading.map(|heading| heading.text.clone())).or(page_title))
            .unwrap_or_else(|| title_from_name(infer::name(source)));
        if first_heading.is_none_or(|heading| heading.start > 0) {
            body = format!("# {}\n\n{body}", markdown::escape(&title)).trim_end().to_owned();
            scan = Scan::of(&body);
        }
        let description =
            given("description").unwrap_or_else(|| infer::description(&scan, &title, format == Format::Text));
        let properties = front::linking_properties(&fields);
        if !properties.is_empty() {
            body += &format!("\n\n**Properties**\n{properties}");
            scan = Scan::of(&body);
        }
        let syntax = match format {
            Format::Markdown | Format::Mdx => Syntax::of(&body, &scan, format == Format::Mdx),
            _ => Syntax::default(),
        };

        let kind = given("type").unwrap_or_else(|| infer::kind(&title, source).to_owned());
        let written_tags = fields::texts(&fields, "tags").into_iter().flatten().chain(syntax.tags.iter().cloned());
        let tags = infer::tags(written_tags, source, &title);
        let aliases = fields::texts(&fields, "aliases").unwrap_or_default();
        fields.retain(|key, _| !NOT_COPIED.contains(&key.as_str()));
        fields.sort_keys();
        Self {
            source: source.to_owned(),
            kind,
            title,
            description,
            tags,
            aliases,
            others: fields,
            body,
            scan,
            syntax,
            warnings,
        }
    }

    /// The frontmatter, in the order in which it is written.
    pub(crate) fn fields(&self, timestamp: Option<&str>) -> Fields {
        let known = [
            ("type", Some(Value::from(self.kind.as_str()))),
            ("title", Some(self.title.as_str().into())),
            ("description", Some(self.description.as_str().into())),
            ("resource", Some(self.source.as_str().into())),
            ("tags", Some(self.tags.as_slice().into())),
            ("aliases", (!self.aliases.is_empty()).then(|| self.aliases.as_slice().into())),
            ("timestamp", timestamp.map(Value::from)),
        ];
        let known = known.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
        let mut fields = known.chain(self.others.clone()).collect();
        timestamp.inspect(|timestamp| fields::stamp(&mut fields, timestamp));
        fields
    }
}

/// Trims, but keeps the indentation of code on the first line.
fn trim_blank_lines(text: &str) -> &str {
    let blank = &text[..text.len() - text.trim_start().len()];
    text[blank.rfind('\n').map_or(0, |end| end + 1)..].trim_end()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::okf::folder::Kind;
    use crate::okf::issue::Severity;
    use crate::okf::page::Page;

    const PIECES: &[&str] = &[
        "---\n",
        "\n",
        "\n\n",
        "    ",
        " ",
        "# ",
        "> ",
        "- ",
        "|",
        "|-|\n",
        "[",
        "]",
        "[[",
        "]]",
        "(",
        ")",
        "](",
        "]: ",
        "!",
        "#",
        "^",
        "`",
        "```",
        "\\",
        "<",
        ">",
        "</",
        "/>",
        "<A ",
        "<a href=",
        "<pre>",
        "<!--",
        "\"",
        "'",
        "=",
        "{",
        "}",
        "{/*",
        "*/}",
        "&#",
        ";",
        "$",
        "import ",
        "title: ",
        "!!! ",
        "=== \"a\"",
        ".. ",
        "::",
        "+++\n",
        "\t",
        "a",
        "é",
        "安",
        "🎉",
        "\u{1b}[",
        "\u{85}",
    ];

    proptest! {
        #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_becomes_a_conforming_concept(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40),
            name in prop::sample::select(&["a.md", "a.mdx", "a.html", "a.txt", "a.rst", "a.adoc"][..]),
        ) {
            let draft = Draft::of(name, SourceText::new(Format::of(name).unwrap(), pieces.concat())).unwrap();
            for span in draft.scan.destinations.iter().map(|destination| &destination.span) {
                prop_assert!(draft.body.get(span.clone()).is_some());
            }
            let concept = fields::render(&draft.fields(None)) + &draft.body;
            let page = Page::of(Kind::Bundle, "a.md", Ok(SourceText::new(Format::Markdown, concept)));
            prop_assert!(page.references.issues.iter().all(|issue| issue.severity == Severity::Warning));
            prop_assert_eq!(page.fields, draft.fields(None));
        }
    }
}
