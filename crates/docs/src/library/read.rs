//! `read_concept`: a page, or a part of it, with its links and its citation.

use std::ops::Range;

use forge_base::Problem;
use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::{Library, Located, ToolError, fit, object};
use crate::okf::markdown::Heading;
use crate::okf::page::{Card, Page};
use crate::okf::paths;

#[derive(Clone, Debug, Default)]
pub struct Read<'a> {
    /// An id or a ref. It may end in `#section`, as a link does.
    pub id: &'a str,
    pub source: Option<&'a str>,
    /// A heading's anchor or text. Its subsections are part of it.
    pub section: Option<&'a str>,
    /// The characters to skip, of the section if one is named.
    pub offset: usize,
    pub max_chars: Option<usize>,
}

/// A page or one of its sections.
pub struct Part {
    /// The source's number in its library.
    pub source: usize,
    pub card: Card,
    pub section: Option<String>,
    pub text: String,
}

/// A page as its file is now, and the part of it that was asked for.
struct Opened {
    located: Located,
    page: Page,
    section: Option<String>,
    span: Range<usize>,
}

impl Library {
    /// Reads with no limit on size.
    pub fn read_whole(&mut self, id: &str) -> Result<Part, ToolError> {
        let Opened { located: Located { source, card, .. }, page, section, span } =
            self.open(&Read { id, ..Read::default() })?;
        Ok(Part { source, card, section, text: page.body[span].trim_end().to_owned() })
    }

    pub fn read_concept(&mut self, read: &Read<'_>, now: Timestamp) -> Result<Value, ToolError> {
        let Opened { located: Located { source, key, card }, page, section, span } = self.open(read)?;
        let links = self.bundle(source).query(|index, folder| index.links(folder, key))?;
        let limit = self.result_chars;
        let text = page.body[span.clone()].trim_end();
        let ids = |ends: Vec<(i64, String)>| ends.into_iter().map(|(_, id)| id).collect::<Vec<_>>();
        let about = object(json!({
            "frontmatter": page.fields,
            "markdown_body": "",
            "outbound_links": ids(links.outbound),
            "backlinks": ids(links.backlinks),
            "source_resource": card.resource,
            "trust": card.lifecycle.trust,
            "status": card.lifecycle.status,
            "stale": card.lifecycle.is_stale(now),
            "section": section,
        }));
        let about = self.cite(source, &card.id, about);

        let rest = skip_chars(text, read.offset);
        let most = rest.len() - skip_chars(rest, read.max_chars.unwrap_or(limit).min(limit)).len();
        let mut result = Value::from(about.clone());
        result["markdown_body"] = rest[..most].into();
        if most == rest.len() && fit::size(&result) <= limit {
            return Ok(result);
        }

        // Most of the room is for the text.
        let mut result = fit_about(about, limit / 3);
        result["total_chars"] = text.chars().count().into();
        let (entries, omitted) = if read.offset == 0 { outline(&page, span, limit / 4) } else { (Vec::new(), 0) };
        if entries.len() > 1 {
            result["outline"] = entries.into();
            if omitted > 0 {
                result["omitted"]["outline"] = omitted.into();
            }
        }
        let room = limit.saturating_sub(fit::size(&result) + fit::NOTE_CHARS).max(100);
        let head = |bytes| &rest[..rest.floor_char_boundary(bytes)];
        let fitting = head(fit::largest(most, |bytes| fit::size(&head(bytes).into()) <= room));
        // A cut that the caller did not ask for falls between paragraphs, or at least between lines.
        let end = |gap: &str| {
            fitting
                .rfind(gap)
                .map(|at| at + gap.len())
                .filter(|end| fitting.len() < most && *end > fitting.len() * 3 / 4)
        };
        let body = &fitting[..end("\n\n").or_else(|| end("\n")).unwrap_or(fitting.len())];
        result["markdown_body"] = body.into();
        if body.len() < rest.len() {
            result["next_offset"] = (read.offset + body.chars().count()).into();
            result["more"] = "call again with `offset` set to next_offset, or with a `section` of the outline".into();
        }
        Ok(result)
    }

    fn open(&mut self, read: &Read<'_>) -> Result<Opened, ToolError> {
        let (mut located, fragment) = self.locate_section(read.id, read.source)?;
        let folder = &self.bundle(located.source).folder;
        let path = &located.card.path;
        let unreadable = |reason| Problem::new(format!("cannot read `{path}`: {reason}"));
        let mut page = Page::load(folder, path).map_err(unreadable)?;
        located.card = page.card.take().unwrap_or(located.card);
        let whole = 0..page.body.len();
        let unknown = |name| {
            ToolError::unknown_section(&located.card.id, name, outline(&page, whole.clone(), self.result_chars / 2).0)
        };
        let (heading, span) = match read.section.or(fragment) {
            Some(name) => section(&page, name).ok_or_else(|| unknown(name))?,
            None => (None, whole),
        };
        Ok(Opened { section: heading.map(|heading| heading.anchor.clone()), located, page, span })
    }

    fn locate_section<'a>(
        &mut self,
        id: &'a str,
        source: Option<&str>,
    ) -> Result<(Located, Option<&'a str>), ToolError> {
        // A file's name can hold a `#` too, so the whole id comes first.
        for (id, fragment) in [(id, "")].into_iter().chain(id.rsplit_once('#')) {
            if let Some(located) = self.locate(id, source)? {
                return Ok((located, Some(fragment).filter(|fragment| !fragment.is_empty())));
            }
        }
        Err(self.unknown_concept(id, source))
    }
}

fn skip_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or("", |(at, _)| &text[at..])
}

/// The section that `name` means: that of a heading, or the one that holds a block or an element with this id.
fn section<'a>(page: &'a Page, name: &str) -> Option<(Option<&'a Heading>, Range<usize>)> {
    let name = paths::percent_decoded(name.trim_start_matches(['#', '^', ' ']).trim_end());
    let headings = &page.scan.headings;
    let number = match page.scan.heading(&name) {
        Some(number) => number,
        None => {
            let (_, at) = page.scan.ids.iter().find(|(id, _)| *id == name || paths::percent_decoded(id) == name)?;
            let Some(number) = headings.iter().rposition(|heading| heading.start <= *at) else {
                return Some((None, 0..page.body.len()));
            };
            number
        }
    };
    Some((Some(&headings[number]), headings[number].start..section_end(page, number)))
}

fn section_end(page: &Page, number: usize) -> usize {
    let headings = &page.scan.headings;
    headings[number + 1..]
        .iter()
        .find(|next| next.level <= headings[number].level)
        .map_or(page.body.len(), |next| next.start)
}

/// The headings within `span` as deep as `room` allows, and how many are left out. A section has its own outline.
fn outline(page: &Page, span: Range<usize>, room: usize) -> (Vec<Value>, usize) {
    let within = || page.scan.headings.iter().enumerate().filter(|(_, heading)| span.contains(&heading.start));
    let down_to = |level: usize| -> Vec<Value> {
        let entry = |(number, heading): (usize, &Heading)| {
            let chars = page.body[heading.start..section_end(page, number)].trim_end().chars().count();
            let line = format!("{} {}", "#".repeat(heading.level), heading.text);
            json!({"heading": line, "section": heading.anchor, "chars": chars})
        };
        within().filter(|(_, heading)| heading.level <= level).take(room / 40).map(entry).collect()
    };
    let fits = |entries: &[Value]| fit::size(&json!({"outline": entries})) <= room;
    let shallowest =
        (1..6).find(|level| within().filter(|(_, heading)| heading.level <= *level).nth(1).is_some()).unwrap_or(6);
    let mut entries = down_to(fit::largest(6, |level| fits(&down_to(level))).max(shallowest));
    entries.truncate(fit::largest(entries.len(), |count| fits(&entries[..count])));
    let omitted = within().count() - entries.len();
    (entries, omitted)
}

/// Shortens the link lists, after dropping the largest fields of a frontmatter that is too long.
fn fit_about(mut about: Map<String, Value>, room: usize) -> Value {
    let mut dropped = 0;
    if let Some(fields) = about["frontmatter"].as_object_mut() {
        let mut sizes: Vec<(usize, String)> =
            fields.iter().map(|(key, value)| (fit::size(&json!([{key: value}])), key.clone())).collect();
        sizes.sort_unstable();
        let mut left = (room * 2 / 3).cast_signed();
        let too_large = sizes.into_iter().skip_while(|(size, _)| {
            left -= size.cast_signed();
            left >= 0
        });
        let too_large: std::collections::HashSet<String> = too_large.map(|(_, key)| key).collect();
        fields.retain(|key, _| !too_large.contains(key));
        dropped = too_large.len();
    }
    let mut about = fit::shorten(&about.into(), room, &|key| matches!(key, "outbound_links" | "backlinks"));
    if dropped > 0 {
        about["omitted"]["frontmatter"] = dropped.into();
    }
    about
}
