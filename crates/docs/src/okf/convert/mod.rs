//! Turns one source file into a concept, all but its links: those need the other files.

mod infer;
mod mdx;

use encoding_rs::UTF_8;
use forge_base::frontmatter;
use serde_json::Value;

use crate::okf::fields::{self, Fields};
use crate::okf::issue::{Code, Issue};
use crate::okf::markdown::obsidian::Syntax;
use crate::okf::markdown::{self, Scan};
use crate::okf::{files, paths};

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Markdown,
    Mdx,
    Html,
    Text,
}

impl Format {
    fn of(path: &str) -> Option<Self> {
        match paths::extension(path).as_str() {
            "md" => Some(Self::Markdown),
            "mdx" => Some(Self::Mdx),
            "html" | "htm" => Some(Self::Html),
            "txt" => Some(Self::Text),
            _ => None,
        }
    }
}

pub(crate) fn is_supported(path: &str) -> bool {
    Format::of(path).is_some()
}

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
    pub(crate) fn of(source: &str, bytes: &[u8]) -> Result<Self, String> {
        let format = Format::of(source).unwrap_or(Format::Markdown);
        if format != Format::Html {
            return Ok(Self::of_text(source, format, &files::decode(bytes, UTF_8)?));
        }
        let page = forge_html::convert(&files::decode(bytes, forge_html::encoding(bytes, None))?, None);
        // A file past a limit is refused whole: its owner can mend it, and would not notice a missing end.
        match page.cut_off {
            Some(limit) => Err(limit.to_string()),
            None => Ok(Self::of_html(source, page.title, &page.markdown)),
        }
    }

    /// From Markdown, MDX or plain text.
    pub(crate) fn of_text(source: &str, format: Format, text: &str) -> Self {
        let mut warnings = Vec::new();
        let (fields, body) = match format {
            Format::Text if text.trim().is_empty() => (Fields::new(), String::new()),
            Format::Text => (Fields::new(), markdown::fenced("text", text.trim_end())),
            _ => take_frontmatter(source, text, &mut warnings),
        };
        let body = if format == Format::Mdx { mdx::to_markdown(&body) } else { body };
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
        drop_misshapen(source, &mut fields, &mut warnings);
        let given = |key| fields::text(&fields, key).map(str::to_owned);

        let mut body = trim_blank_lines(body).to_owned();
        let mut scan = Scan::of(&body);
        let first_heading = scan.headings.iter().find(|heading| heading.level == 1 && !heading.text.is_empty());
        let title = (given("title").or(first_heading.map(|heading| heading.text.clone())).or(page_title))
            .unwrap_or_else(|| title_from_name(paths::without_extension(paths::split(source).1)));
        if first_heading.is_none_or(|heading| heading.start > 0) {
            body = format!("# {}\n\n{body}", markdown::escape(&title)).trim_end().to_owned();
            scan = Scan::of(&body);
        }
        let syntax = match format {
            Format::Markdown | Format::Mdx => Syntax::of(&body, &scan, format == Format::Mdx),
            Format::Html | Format::Text => Syntax::default(),
        };

        let kind = given("type").unwrap_or_else(|| infer::kind(&title, source, &body).to_owned());
        let description =
            given("description").unwrap_or_else(|| infer::description(&scan, &title, format == Format::Text));
        let written_tags = fields::texts(&fields, "tags").into_iter().flatten().chain(syntax.tags.iter().cloned());
        let tags = infer::tags(written_tags, source, &title, &scan);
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
        known.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).chain(self.others.clone()).collect()
    }
}

/// The fields and the body. Whatever cannot be read as fields stays in the body.
fn take_frontmatter(source: &str, text: &str, warnings: &mut Vec<Issue>) -> (Fields, String) {
    let (fault, body) = match frontmatter::split(text) {
        Ok(None) => return (Fields::new(), text.to_owned()),
        Err(fault) => (fault, text.to_owned()),
        Ok(Some((yaml, rest))) => match frontmatter::parse(yaml) {
            Ok(Value::Object(fields)) => return (fields, rest.to_owned()),
            Ok(Value::Null) if yaml.trim().is_empty() => return (Fields::new(), rest.to_owned()),
            // Prose between two rules.
            Ok(_) => return (Fields::new(), text.to_owned()),
            Err(fault) => (fault, format!("{}\n\n{rest}", markdown::fenced("yaml", yaml))),
        },
    };
    warnings.push(Issue::warning(Code::MalformedFrontmatter, source, format!("{fault}; it is kept as text")));
    (Fields::new(), body)
}

fn drop_misshapen(source: &str, fields: &mut Fields, warnings: &mut Vec<Issue>) {
    for key in ["title", "description", "type", "tags", "aliases"] {
        let (fits, shape) = match key {
            "tags" | "aliases" => (fields::texts(fields, key).is_some(), "a string or a list of strings"),
            _ => (fields.get(key).is_none_or(|value| value.is_string() || value.is_null()), "a string"),
        };
        if !fits {
            fields.remove(key);
            let message = format!("`{key}` is ignored: it must be {shape}");
            warnings.push(Issue::warning(Code::InvalidFrontmatterProperty, source, message).about(key));
        }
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
        "---\n", "\n", "\n\n", "    ", " ", "# ", "> ", "- ", "|", "|-|\n", "[", "]", "[[", "]]", "(", ")", "](",
        "]: ", "!", "#", "^", "`", "```", "\\", "<", ">", "</", "/>", "<A ", "<a href=", "<pre>", "<!--", "\"", "'",
        "=", "{", "}", "{/*", "*/}", "&#", ";", "$", "import ", "title: ", "a", "é", "安", "🎉", "\u{1b}[", "\u{85}",
    ];

    proptest! {
        #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_becomes_a_conforming_concept(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40),
            name in prop::sample::select(&["a.md", "a.mdx", "a.html", "a.txt"][..]),
        ) {
            let draft = Draft::of(name, pieces.concat().as_bytes()).unwrap();
            for span in draft.scan.destinations.iter().map(|destination| &destination.span) {
                prop_assert!(draft.body.get(span.clone()).is_some());
            }
            let concept = fields::render(&draft.fields(None)) + &draft.body;
            let page = Page::of(Kind::Bundle, "a.md", Ok(concept.into_bytes()));
            prop_assert!(page.references.issues.iter().all(|issue| issue.severity == Severity::Warning));
            prop_assert_eq!(page.fields, draft.fields(None));
        }
    }
}
