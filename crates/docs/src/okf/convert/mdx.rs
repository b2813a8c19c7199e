//! MDX as plain Markdown: imports, comments and component tags go; labels, links, children and code stay.

use forge_base::budget;

use super::fences::{self, Fences};
use crate::okf::markdown::tags::{self, Tag};

/// The attributes whose text a component shows, the best first.
const LABELS: &[&str] =
    &["title", "label", "heading", "caption", "header", "summary", "name", "path", "query", "body", "text"];
/// HTML elements that hold indented Markdown in MDX, as components do.
const CONTAINERS: &[&str] = &["div", "details", "section"];

pub(super) fn to_markdown(source: &str) -> String {
    let mut converter =
        Converter { rest: source, out: String::new(), open: Vec::new(), fence: None, may_close_comment: true };
    while !converter.rest.is_empty() {
        converter.take_line();
    }
    converter.out
}

/// Whether a `.md` file is MDX, as Docusaurus and others take it: it imports, or a line starts with a whole component.
pub(super) fn is_used_in(source: &str) -> bool {
    let is_element = |line: &str| {
        let tag = Tag::parse(line).filter(|tag| tag.name.starts_with(|c: char| c.is_ascii_uppercase()));
        let is_named = |tag: &Tag<'_>| tag.name.contains(|c: char| c.is_ascii_lowercase());
        tag.filter(is_named).is_some_and(|tag| tag.is_empty || tag.closes)
    };
    let is_import = |line: &str| line.starts_with("import ") && is_module_code(line);
    let mut fences = Fences::default();
    source.lines().any(|line| !fences.is_code(line) && (is_import(line) || line.starts_with('<') && is_element(line)))
}

/// An element that started a line and has not been closed.
struct Open<'a> {
    name: &'a str,
    /// Its own indentation in the output, which its children take over.
    margin: usize,
    /// How far its children move left. Markdown would read them as code where they are.
    shift: Option<usize>,
}

struct Converter<'a> {
    rest: &'a str,
    out: String,
    open: Vec<Open<'a>>,
    /// The marks that opened the code block that we are in, and how far its lines move left.
    fence: Option<(&'a str, usize)>,
    /// False once a search for the end of a comment has failed, so that it is not repeated.
    may_close_comment: bool,
}

impl<'a> Converter<'a> {
    fn take_line(&mut self) {
        let line = self.rest.split_inclusive('\n').next().unwrap_or_default();
        let content = line.trim_start_matches([' ', '\t']);
        let indent = line.len() - content.len();
        if let Some((marks, shift)) = self.fence {
            if fences::closes(content, marks) {
                self.fence = None;
            }
            return self.copy(line, shift.min(indent));
        }
        if content.trim().is_empty() {
            self.rest = &self.rest[line.len()..];
            return self.end_paragraph();
        }
        if indent == 0 && (self.out.is_empty() || self.out.ends_with("\n\n")) && is_module_code(line) {
            return self.skip_module_code();
        }
        let shift =
            self.open.last_mut().map_or(0, |open| *open.shift.get_or_insert(indent.saturating_sub(open.margin)));
        let shift = shift.min(indent);
        if let Some(marks) = fences::opening(content) {
            self.fence = Some((marks, shift));
            return self.copy(line, shift);
        }
        self.rest = &self.rest[indent..];
        self.take_prose(&line[shift..indent]);
    }

    fn copy(&mut self, line: &str, shift: usize) {
        self.out.push_str(&line[shift..]);
        self.rest = &self.rest[line.len()..];
    }

    fn end_paragraph(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    /// A statement runs to the first blank line outside brackets.
    fn skip_module_code(&mut self) {
        let mut depth = 0_isize;
        let mut length = 0;
        let mut first_gap = None;
        for line in self.rest.split_inclusive('\n').take(2000) {
            if line.trim().is_empty() {
                first_gap.get_or_insert(length);
                if depth <= 0 {
                    break;
                }
            }
            depth += line.matches(['{', '(', '[']).count().cast_signed()
                - line.matches(['}', ')', ']']).count().cast_signed();
            length += line.len();
        }
        // A bracket inside a string must not swallow the page.
        self.rest = &self.rest[first_gap.filter(|_| depth > 0).unwrap_or(length)..];
    }

    /// Converts up to the end of the line, or further where a tag or a comment runs on.
    fn take_prose(&mut self, margin: &str) {
        let mut text = String::new();
        let mut had_component = false;
        loop {
            let plain = self.rest.find(['\n', '\\', '`', '<', '{']).unwrap_or(self.rest.len());
            text.push_str(&self.rest[..plain]);
            self.rest = &self.rest[plain..];
            let kept = match self.rest.chars().next() {
                None | Some('\n') => break,
                Some('\\') => 1 + usize::from(self.rest[1..].starts_with(|c: char| c.is_ascii_punctuation())),
                Some('`') => code_span(self.rest),
                Some('{') if self.skip_comment() => 0,
                Some('<') => match Tag::parse(self.rest) {
                    // `List<String>` in prose is not valid MDX, but people write it.
                    Some(tag)
                        if is_component(&tag)
                            && (tag.closes || tag.is_empty || !text.ends_with(char::is_alphanumeric)) =>
                    {
                        self.rest = &self.rest[tag.length..];
                        had_component |= text.trim().is_empty();
                        self.take_component(&tag, margin, &mut text);
                        0
                    }
                    Some(tag) => {
                        if CONTAINERS.contains(&tag.name) {
                            self.track(&tag, margin);
                        }
                        tag.length
                    }
                    None => 1,
                },
                Some(_) => 1,
            };
            text.push_str(&self.rest[..kept]);
            self.rest = &self.rest[kept..];
        }
        self.rest = self.rest.strip_prefix('\n').unwrap_or(self.rest);
        match text.trim().is_empty() {
            true if had_component => self.end_paragraph(),
            true => {}
            false => self.out.extend([margin, text.trim_start(), "\n"]),
        }
    }

    fn skip_comment(&mut self) -> bool {
        if !self.may_close_comment || !self.rest.starts_with("{/*") {
            return false;
        }
        let after = self.rest.split_once("*/}").map(|(_, after)| after);
        self.may_close_comment = after.is_some();
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn take_component(&mut self, tag: &Tag<'a>, margin: &str, text: &mut String) {
        let starts_line = text.trim().is_empty();
        if starts_line || tag.closes {
            self.track(tag, margin);
        }
        let Some(label) = label(tag) else { return };
        if starts_line {
            self.end_paragraph();
            self.out.extend([margin, &label, "\n\n"]);
        } else {
            text.extend([label.as_str(), if tag.is_empty { "" } else { " " }]);
        }
    }

    fn track(&mut self, tag: &Tag<'a>, margin: &str) {
        if tag.closes {
            let near = self.open.iter().rev().take(16).position(|open| open.name == tag.name);
            self.open.truncate(self.open.len() - near.map_or(0, |distance| distance + 1));
        } else if !tag.is_empty {
            self.open.push(Open { name: tag.name, margin: margin.len(), shift: None });
        }
    }
}

fn is_component(tag: &Tag<'_>) -> bool {
    !tag.name.starts_with(|c: char| c.is_ascii_lowercase()) || tag.name.contains('.')
}

/// What a component shows of its attributes, as Markdown.
fn label(tag: &Tag<'_>) -> Option<String> {
    let shown = |name: &str| {
        let value = budget::line(&tags::unescape(tag.attribute(name)?), usize::MAX);
        (!value.is_empty()).then_some(value)
    };
    let name = LABELS.iter().find_map(|name| shown(name));
    let head = match (name, shown("href").or_else(|| shown("to"))) {
        (name, Some(link)) => format!("[{}]({})", name.as_ref().unwrap_or(&link), link.replace(' ', "%20")),
        (Some(name), None) => format!("**{name}**"),
        (None, None) if !tag.closes && is_callout(tag.name) => format!("**{}:**", tag.name),
        (None, None) => return shown("description"),
    };
    let kind = shown("type").filter(|_| tag.name.ends_with("Field")).map(|kind| format!(" (`{kind}`)"));
    Some(head + &kind.unwrap_or_default() + &shown("description").map_or(String::new(), |text| format!(": {text}")))
}

/// Without its name, a warning would read as any other paragraph.
fn is_callout(name: &str) -> bool {
    ["Warning", "Danger", "Caution", "Important"].contains(&name)
}

fn is_module_code(line: &str) -> bool {
    match line.split_once(' ') {
        Some(("import", rest)) => {
            rest.starts_with(['{', '*', '"', '\''])
                || rest.contains(" from '")
                || rest.contains(" from \"")
                || rest.contains(", {")
        }
        Some(("export", rest)) => ["const ", "let ", "var ", "function ", "default ", "async ", "class ", "{", "*"]
            .iter()
            .any(|word| rest.starts_with(word)),
        _ => false,
    }
}

/// The length of the code span that `text` starts with, or of its backticks if nothing closes them.
fn code_span(text: &str) -> usize {
    let ticks = text.len() - text.trim_start_matches('`').len();
    let near = &text[ticks..text.floor_char_boundary(ticks + 2000)];
    let paragraph = near.split("\n\n").next().unwrap_or(near);
    let is_alone = |at: &usize| !paragraph[..*at].ends_with('`') && !paragraph[at + ticks..].starts_with('`');
    paragraph.match_indices(&text[..ticks]).map(|(at, _)| at).find(is_alone).map_or(ticks, |at| at + 2 * ticks)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes_and_content_stays() {
        for (mdx, markdown) in [
            ("import A from 'a';\nexport const b = {\n\n  c: 1 };\n\nimport taxes apply.", "import taxes apply."),
            ("One {/* a\nb */}two `<A/>` List<String> a < b", "One two `<A/>` List<String> a < b"),
            (
                "<Card\n  title=\"Pens\" icon={<I a={1} />}\n  href=\"/pens\">\n    Fine tips.\n</Card>",
                "[Pens](/pens)\n\nFine tips.",
            ),
            ("<Warning>Hot.</Warning>", "**Warning:**\n\nHot."),
            (
                "<Tabs>\n  <Tab title='Py'>\n    - a\n      - b\n\n    ```py\n    if a:\n        <B>\n    ```\n  </Tab>\n</Tabs>\nEnd",
                "**Py**\n\n- a\n  - b\n\n```py\nif a:\n    <B>\n```\n\nEnd",
            ),
            ("1. Go\n\n   <Note>\n     Slowly.\n   </Note>\n2. Stop", "1. Go\n\n   Slowly.\n\n2. Stop"),
            ("export const a = '(';\n\nKept.", "Kept."),
        ] {
            assert_eq!(to_markdown(mdx).trim_end(), markdown);
        }
    }
}
