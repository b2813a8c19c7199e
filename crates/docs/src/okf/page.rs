//! One file of a served folder, parsed.

use std::path::Path;

use forge_base::budget;
use serde::{Deserialize, Serialize};

use crate::okf::convert::Draft;
use crate::okf::fields::{self, Fields};
use crate::okf::folder::Folder;
use crate::okf::folder::Kind;
use crate::okf::issue::{Code, Issue};
use crate::okf::lifecycle::Lifecycle;
use crate::okf::markdown::Scan;
use crate::okf::markdown::obsidian::Syntax;
use crate::okf::site::SourceText;
use crate::okf::{conformance, paths};

const MAX_FIELD_BYTES: usize = 600;
/// The type of a concept that declares none.
const UNKNOWN_TYPE: &str = "Unknown";

/// What a list shows of a concept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Card {
    pub id: String,
    /// The file, from the top of its folder.
    pub path: String,
    pub kind: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub resource: Option<String>,
    pub tags: Vec<String>,
    pub aliases: Vec<String>,
    pub lifecycle: Lifecycle,
}

impl Card {
    pub(crate) fn of(path: &str, fields: &Fields) -> Self {
        let line = |key| fields::text(fields, key).map(|text| budget::line(text, MAX_FIELD_BYTES));
        Self {
            id: paths::composed(path.strip_suffix(".md").unwrap_or(path)),
            path: path.to_owned(),
            kind: line("type").unwrap_or_else(|| UNKNOWN_TYPE.to_owned()),
            title: line("title"),
            description: line("description"),
            resource: fields::text(fields, "resource").map(str::to_owned),
            tags: fields::texts(fields, "tags").unwrap_or_default(),
            aliases: fields::texts(fields, "aliases").unwrap_or_default(),
            lifecycle: Lifecycle::of(fields),
        }
    }

    /// The title, or else the id.
    pub fn name(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.id)
    }
}

/// What a survey of the whole folder needs from each file.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct References {
    pub(crate) links: Vec<String>,
    pub(crate) wikilinks: Vec<String>,
    /// The links that name a place in a page, and the places that this one has, as [`place`] spells them.
    pub(crate) deep_links: Vec<String>,
    pub(crate) places: Vec<String>,
    pub(crate) issues: Vec<Issue>,
}

#[derive(Default)]
pub(crate) struct Page {
    /// None for a reserved file.
    pub(crate) card: Option<Card>,
    pub(crate) references: References,
    pub(crate) fields: Fields,
    pub(crate) body: String,
    pub(crate) scan: Scan,
    pub(crate) block_ids: Vec<String>,
}

impl Page {
    /// Reads a file that was listed earlier. It may have become a link since, which must not lead out of `root`.
    pub(crate) fn load(folder: &Folder, path: &str) -> Result<Self, String> {
        let root = &folder.root;
        let real = |path: &Path| path.canonicalize().map_err(|error| error.to_string());
        let location = real(&root.join(path))?;
        if !location.starts_with(real(root)?) {
            return Err("it leads out of its folder".to_owned());
        }
        Self::parse(folder.kind, path, folder.read(path, &location)?)
    }

    /// A file that cannot be read is a page with an issue and no text.
    pub(crate) fn of(kind: Kind, path: &str, source: Result<SourceText, String>) -> Self {
        source.and_then(|source| Self::parse(kind, path, source)).unwrap_or_else(|reason| {
            let issue = if kind == Kind::Bundle { Issue::error } else { Issue::warning };
            Self {
                card: (kind == Kind::Plain || !paths::is_reserved(path)).then(|| Card::of(path, &Fields::new())),
                references: References {
                    issues: vec![issue(Code::UnreadableFile, path, reason)],
                    ..References::default()
                },
                ..Self::default()
            }
        })
    }

    fn parse(kind: Kind, path: &str, source: SourceText) -> Result<Self, String> {
        if kind == Kind::Plain {
            let draft = Draft::of(path, source)?;
            return Ok(Self::new(path, draft.fields(None), draft.body, draft.scan, &draft.syntax, draft.warnings));
        }
        let text = source.text;
        let mut issues = Vec::new();
        if paths::is_reserved(path) {
            conformance::check_reserved(path, &text, &mut issues);
            return Ok(Self { references: References { issues, ..References::default() }, ..Self::default() });
        }
        let (fields, body) = conformance::read_concept(path, &text, &mut issues);
        let body = body.trim();
        let scan = Scan::of(body);
        let is_mdx = fields::text(&fields, "resource").is_some_and(|resource| paths::extension(resource) == "mdx");
        let syntax = Syntax::of(body, &scan, is_mdx);
        Ok(Self::new(path, fields, body.to_owned(), scan, &syntax, issues))
    }

    fn new(path: &str, fields: Fields, body: String, scan: Scan, syntax: &Syntax, issues: Vec<Issue>) -> Self {
        let distinct = |mut targets: Vec<String>| {
            targets.sort_unstable();
            targets.dedup();
            targets
        };
        // A website's pages lose many of their anchors on the way to Markdown.
        let is_copy = fields::text(&fields, "resource").is_some_and(paths::is_external);
        let is_deep = |target: &&String| !is_copy && target.contains('#') && !paths::is_external(target);
        let headings = scan.headings.iter().flat_map(|heading| [&heading.anchor, &heading.text]);
        let block_ids = syntax.block_names(&body);
        let references = References {
            deep_links: distinct(scan.links.iter().filter(is_deep).cloned().collect()),
            places: distinct(
                headings.chain(scan.ids.iter().map(|(id, _)| id)).chain(&block_ids).map(|it| place(it)).collect(),
            ),
            links: distinct(scan.links.iter().filter_map(|target| paths::of_link(target)).map(str::to_owned).collect()),
            wikilinks: distinct(syntax.wikilinks.iter().map(|link| link.target.clone()).collect()),
            issues,
        };
        Self { card: Some(Card::of(path, &fields)), references, fields, block_ids, body, scan }
    }
}

/// An anchor by its letters and digits, since generators differ in what they make of the rest.
pub(crate) fn place(anchor: &str) -> String {
    paths::percent_decoded(anchor).to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}
