//! The text of one paragraph, heading or cell. It is collected first, because what must be escaped, and where
//! emphasis can stand, depends on what follows.

use std::ops::Range;
use std::rc::Rc;

use super::escape::{Escaper, Place};
use super::longest_backticks;

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Style {
    pub(crate) link: Option<Rc<str>>,
    pub(crate) is_strong: bool,
    pub(crate) is_emphasised: bool,
    pub(crate) is_struck: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Text,
    Code,
    /// Markdown already.
    Raw,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Link,
    Strong,
    Emphasis,
    Strike,
}

struct Run {
    span: Range<usize>,
    form: Form,
    style: Style,
}

#[derive(Default)]
pub(crate) struct Inline {
    text: String,
    runs: Vec<Run>,
    /// The space or line break that is due if more follows.
    gap: Option<char>,
    is_line_held: bool,
}

pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}') || (c.is_control() && !c.is_whitespace())
}

impl Inline {
    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.text.len()
    }

    pub(crate) fn plain(&self) -> &str {
        &self.text
    }

    pub(crate) fn space(&mut self) {
        self.gap.get_or_insert(' ');
    }

    /// Says whether a break was due already.
    pub(crate) fn line_break(&mut self) -> bool {
        !self.is_line_held && self.gap.replace('\n') == Some('\n')
    }

    /// Keeps what comes next on this line.
    pub(crate) fn hold_line(&mut self) {
        self.is_line_held = true;
    }

    pub(crate) fn text(&mut self, text: &str, style: &Style) {
        self.words(text, Form::Text, style);
    }

    pub(crate) fn code(&mut self, code: &str, style: &Style) {
        self.words(code, Form::Code, style);
    }

    pub(crate) fn raw(&mut self, markdown: &str, style: &Style) {
        self.begin(Form::Raw, style);
        self.push(markdown);
    }

    fn words(&mut self, text: &str, form: Form, style: &Style) {
        let mut has_begun = false;
        for (number, word) in text.split(char::is_whitespace).enumerate() {
            if number > 0 {
                self.space();
            }
            let cleaned = word.contains(is_invisible).then(|| word.replace(is_invisible, ""));
            let word = cleaned.as_deref().unwrap_or(word);
            if word.is_empty() {
                continue;
            }
            if has_begun {
                self.text.extend(self.gap.take());
            } else {
                self.begin(form, style);
                has_begun = true;
            }
            self.push(word);
        }
    }

    /// Writes the gap that is due, in the style that both its sides share, and makes the last run one of this kind.
    fn begin(&mut self, form: Form, style: &Style) {
        if let (Some(gap), Some(Run { style: before, .. })) = (self.gap.take(), self.runs.last()) {
            let shared = Style {
                link: style.link.clone().filter(|_| before.link == style.link),
                is_strong: gap == ' ' && before.is_strong && style.is_strong,
                is_emphasised: gap == ' ' && before.is_emphasised && style.is_emphasised,
                is_struck: before.is_struck && style.is_struck,
            };
            self.begin(Form::Text, &shared);
            self.push(gap.encode_utf8(&mut [0; 4]));
        }
        if self.runs.last().is_none_or(|run| run.form != form || run.style != *style) {
            self.runs.push(Run { span: self.text.len()..self.text.len(), form, style: style.clone() });
        }
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.is_line_held = false;
        if let Some(run) = self.runs.last_mut() {
            run.span.end = self.text.len();
        }
    }

    /// Gives the Markdown, and starts afresh.
    pub(crate) fn take(&mut self, place: Place) -> String {
        let has_marks = self.runs.len() > 1 || self.runs.iter().any(|run| run.style != Style::default());
        let has_stars = self.runs.iter().any(|run| run.style.is_strong || run.style.is_emphasised);
        let has_tildes = self.runs.iter().any(|run| run.style.is_struck);
        let escaper = Escaper::new(&self.text, place, has_marks, has_stars, has_tildes);
        let mut markdown = String::with_capacity(self.text.len() + 16);
        self.write(&self.runs, &[], None, &escaper, &mut markdown);
        self.text.clear();
        self.runs.clear();
        self.gap = None;
        match place {
            Place::Paragraph if markdown.contains('\n') => markdown.replace('\n', "  \n"),
            Place::Paragraph => markdown,
            Place::Heading => markdown.replace('\n', " "),
            Place::Cell => markdown.replace('|', "\\|").replace('\n', "<br>"),
        }
    }

    /// Writes `runs`, which all have the marks in `open`, and which `after` follows.
    fn write(&self, mut runs: &[Run], open: &[Mark], after: Option<char>, escaper: &Escaper<'_>, out: &mut String) {
        while let Some(first) = runs.first() {
            // With these before it, a link would be an image or a wikilink.
            if first.style.link.is_some() && !open.contains(&Mark::Link) && out.ends_with(['!', '[']) {
                let backslashes = out.bytes().rev().skip(1).take_while(|byte| *byte == b'\\').count();
                if backslashes % 2 == 0 {
                    out.insert(out.len() - 1, '\\');
                }
            }
            // The mark that reaches furthest goes outside.
            let reach = |mark: Mark| runs.iter().take_while(|run| run.shares(mark, first)).count();
            let marks =
                [Mark::Strike, Mark::Emphasis, Mark::Strong, Mark::Link].into_iter().filter(|it| !open.contains(it));
            let Some((mark, length)) =
                marks.map(|mark| (mark, reach(mark))).filter(|it| it.1 > 0).max_by_key(|it| it.1)
            else {
                self.write_run(first, open.contains(&Mark::Link), escaper, out);
                runs = &runs[1..];
                continue;
            };
            let inner = &runs[..length];
            let open = [open, &[mark]].concat();
            runs = &runs[length..];
            if let (Mark::Link, Some(address)) = (mark, &first.style.link) {
                out.push('[');
                self.write(inner, &open, Some(']'), escaper, out);
                out.extend(["](", address, ")"]);
                continue;
            }
            let next = runs.first().map_or(after, |run| self.text[run.span.clone()].chars().next());
            let start = out.len();
            let previous = out.chars().next_back();
            self.write(inner, &open, next, escaper, out);
            // Inside a word, or next to other signs of their kind, the signs would be read as text.
            let is_edge = |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric() && !matches!(c, '*' | '~'));
            let is_trimmed = out[start..].trim() == &out[start..];
            if is_edge(previous) && is_edge(next) && is_trimmed {
                let signs = if mark == Mark::Strong {
                    "**"
                } else if mark == Mark::Emphasis {
                    "*"
                } else {
                    "~~"
                };
                out.insert_str(start, signs);
                out.push_str(signs);
            }
        }
    }

    fn write_run(&self, run: &Run, is_label: bool, escaper: &Escaper<'_>, out: &mut String) {
        let text = &self.text[run.span.clone()];
        match run.form {
            Form::Raw => out.push_str(text),
            Form::Text => escaper.write(run.span.clone(), is_label, out),
            Form::Code => {
                let ticks = "`".repeat(longest_backticks(text) + 1);
                let padding = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
                // Two spans with nothing between them would be read as one.
                if out.ends_with('`') {
                    out.push(' ');
                }
                out.extend([&ticks, padding, text, padding, &ticks]);
            }
        }
    }
}

impl Run {
    fn shares(&self, mark: Mark, first: &Self) -> bool {
        match mark {
            Mark::Link => self.style.link.is_some() && self.style.link == first.style.link,
            Mark::Strong => self.style.is_strong,
            Mark::Emphasis => self.style.is_emphasised,
            Mark::Strike => self.style.is_struck,
        }
    }
}
