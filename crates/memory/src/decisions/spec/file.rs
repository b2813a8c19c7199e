//! The specification's Markdown file. Each section keeps its own bookkeeping in a comment, so that sections merge.

use std::fmt::Write;

use forge_base::budget::line;
use forge_store::{Draft, Snapshot};

use super::outline::id_for;
use super::wording::without_link_targets;
use super::{SPEC_PATH, Section, Source, Spec};
use crate::decisions::error::Result;
use crate::decisions::model::parse::{head_field, split, stem};
use crate::decisions::model::yaml::scalar;

const MARKER: &str = "<!-- forge:section ";
const MARKER_END: &str = "-->";

impl Spec {
    pub(crate) fn new(id: String, project: &str) -> Self {
        let title = format!("{} — Specification", line(project, 200));
        let head = format!(
            "---\ntype: Specification\nid: {}\ntitle: {}\n\
             description: What the project has decided, requires, rules out and leaves open\nforgeFormat: 1\n---\n\n\
             # {title}",
            scalar(&id, false),
            scalar(&title, false),
        );
        Self { id, title, head, sections: Vec::new() }
    }

    pub fn read(snapshot: &Snapshot) -> Option<Self> {
        Self::parse(&snapshot.text(SPEC_PATH)?)
    }

    fn parse(text: &str) -> Option<Self> {
        let (yaml, body) = split(text).ok()?;
        let mut parts = vec![text[..text.len() - body.len()].to_owned()];
        let mut fence = Fence::default();
        for line in body.lines() {
            if !fence.holds(line) && line.starts_with("## ") {
                parts.push(String::new());
            }
            let _ = writeln!(parts.last_mut()?, "{line}");
        }
        // A fence that is left open would swallow each section that a draft adds.
        *parts.last_mut()? += &fence.0.unwrap_or_default();
        let mut sections: Vec<Section> = Vec::new();
        for mut section in parts[1..].iter().map(|part| Section::parse(part)) {
            while sections.iter().any(|other| other.id == section.id) {
                section.id += "-2";
            }
            sections.push(section);
        }
        Some(Self {
            id: head_field(yaml, "id").unwrap_or_else(|| stem(SPEC_PATH).to_owned()),
            title: head_field(yaml, "title").unwrap_or_else(|| "Specification".to_owned()),
            head: parts[0].trim_end().to_owned(),
            sections,
        })
    }

    /// The document without its frontmatter and bookkeeping.
    pub fn text(&self) -> String {
        let head = format!("{}\n", self.head);
        let opening = split(&head).map_or("", |(_, body)| body.trim());
        let sections = self
            .sections
            .iter()
            .map(|section| format!("\n## {}\n\n{}\n", section.title, without_link_targets(&section.body)));
        format!("{opening}\n{}", sections.collect::<String>())
    }

    pub(crate) fn put(&self, draft: &mut Draft<'_>) -> Result<()> {
        let text = format!("{}\n{}", self.head, self.sections.iter().map(Section::render).collect::<String>());
        // The store knows a file that is no record by its name.
        Ok(draft.put(SPEC_PATH, stem(SPEC_PATH), &text)?)
    }
}

impl Section {
    /// A first draft. Whatever in `body` would start another section, or swallow the next, is made harmless.
    pub(crate) fn new(id: &str, title: &str, body: &str) -> Self {
        let mut safe = String::new();
        let mut fence = Fence::default();
        for line in body.trim().lines() {
            let deeper = if !fence.holds(line) && line.starts_with("## ") { "#" } else { "" };
            let _ = writeln!(safe, "{deeper}{}", line.replace("<<<<<<<", "<<<< <<<"));
        }
        safe += &fence.0.unwrap_or_default();
        let id = id.to_owned();
        let title = line(title, 200);
        let body = safe.trim_end().to_owned();
        Self { id, title, body, version: 1, is_approved: false, is_imported: false, sources: Vec::new() }
    }

    fn parse(text: &str) -> Self {
        let (heading, rest) = text.split_once('\n').unwrap_or((text, ""));
        let title = line(&heading["## ".len()..], usize::MAX);
        let marked = rest.trim_start().strip_prefix(MARKER).and_then(|rest| rest.split_once(MARKER_END));
        let (marker, body) = marked.unwrap_or(("", rest));
        let mut words = marker.split_whitespace();
        let id = words.next().map_or_else(|| id_for(&title), |id| line(id, 80));
        let body = body.trim_matches('\n').trim_end().to_owned();
        let mut section =
            Self { id, title, body, version: 1, is_approved: false, is_imported: false, sources: Vec::new() };
        for word in words {
            match word.rsplit_once('@') {
                Some((id, digest)) => section.sources.push(Source { id: id.to_owned(), digest: digest.to_owned() }),
                None if word.eq_ignore_ascii_case("approved") => section.is_approved = true,
                None if word == "imported" => section.is_imported = true,
                None => section.version = word.trim_start_matches('v').parse().unwrap_or(section.version),
            }
        }
        section
    }

    fn render(&self) -> String {
        let Self { id, title, body, version, is_approved, is_imported, sources } = self;
        if sources.is_empty() && !is_approved && *id == id_for(title) {
            return format!("\n## {title}\n\n{body}\n");
        }
        let status = if *is_approved { "approved" } else { "draft" };
        let origin = if *is_imported { " imported" } else { "" };
        let sources: String = sources.iter().map(|Source { id, digest }| format!("\n{id}@{digest}")).collect();
        format!("\n## {title}\n\n{MARKER}{id} v{version} {status}{origin}{sources} {MARKER_END}\n\n{body}\n")
    }
}

/// The mark of the code fence that is open.
#[derive(Default)]
struct Fence(Option<String>);

impl Fence {
    /// Takes the next line, and says whether it is part of a fenced block.
    fn holds(&mut self, line: &str) -> bool {
        let line = line.trim();
        let run = |mark: char| line[..line.len() - line.trim_start_matches(mark).len()].to_owned();
        let mark = ['`', '~'].into_iter().map(run).find(|run| run.len() >= 3);
        match (&self.0, mark) {
            (None, Some(mark)) if !line[mark.len()..].contains('`') => self.0 = Some(mark),
            (None, _) => return false,
            (Some(open), Some(mark)) if mark == line && mark.starts_with(open) => self.0 = None,
            (Some(_), _) => {}
        }
        true
    }
}
