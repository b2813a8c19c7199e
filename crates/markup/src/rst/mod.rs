//! reStructuredText's blocks, with Sphinx's common directives. Indentation says what belongs to what.

mod directive;
mod inline;

use self::inline::Targets;
use crate::markdown::{self, MOST_NESTING};

pub(crate) fn convert(text: &str) -> String {
    let text = text.replace('\t', "        ");
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    Document { targets: Targets::among(&lines), adornments: Vec::new(), depth: 0 }.blocks(&lines)
}

struct Document {
    targets: Targets,
    /// Each style of title, with whether it has an overline. The order in which they appear gives their levels.
    adornments: Vec<(char, bool)>,
    depth: usize,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// The indented and blank lines that `lines` starts with, less their common indentation.
fn indented<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    indented_by_at_most(usize::MAX, lines)
}

fn indented_by_at_most<'a>(most: usize, lines: &[&'a str]) -> Vec<&'a str> {
    let block = &lines[..lines.iter().take_while(|line| line.is_empty() || line.starts_with(' ')).count()];
    let common = block.iter().filter(|line| !line.is_empty()).map(|line| indent(line)).min().unwrap_or_default();
    block.iter().map(|line| line.get(common.min(most)..).unwrap_or_default()).collect()
}

fn adornment(line: &str) -> Option<char> {
    let first = line.chars().next().filter(char::is_ascii_punctuation)?;
    (line.len() > 1 && line != "::" && line != ".." && line.chars().all(|c| c == first)).then_some(first)
}

/// A list item's marker in Markdown, and the rest of its first line.
fn list_item(line: &str) -> Option<(&'static str, &str)> {
    let (marker, rest) = line.split_once(' ')?;
    let number = marker.strip_suffix(['.', ')']).map(|number| number.trim_start_matches('('));
    match number {
        _ if ["-", "*", "+", "•"].contains(&marker) => Some(("- ", rest.trim_start())),
        Some(number) if number == "#" || number.parse::<u8>().is_ok() => Some(("1. ", rest.trim_start())),
        _ => None,
    }
}

/// `:name: value`.
fn field(line: &str) -> Option<(&str, &str)> {
    let rest = line.strip_prefix(':')?;
    let (name, value) = rest.split_once(": ").or(rest.strip_suffix(':').map(|name| (name, "")))?;
    (!name.is_empty() && !name.contains('`')).then_some((name, value.trim()))
}

impl Document {
    fn blocks(&mut self, mut lines: &[&str]) -> String {
        if self.depth == MOST_NESTING {
            return markdown::code("", lines);
        }
        self.depth += 1;
        let mut text = String::new();
        while !lines.is_empty() {
            let (block, used) = self.block(lines);
            text += &block;
            lines = &lines[used..];
        }
        self.depth -= 1;
        text
    }

    /// The block that `lines` starts with, and how many of them it takes.
    fn block(&mut self, lines: &[&str]) -> (String, usize) {
        let line = lines[0];
        if line.is_empty() {
            return (String::new(), 1);
        }
        if line.starts_with(' ') {
            let body = indented(lines);
            return (self.blocks(&body), body.len());
        }
        if let Some(title) = self.title(lines) {
            return title;
        }
        let body = indented(&lines[1..]);
        let used = 1 + body.len();
        let paragraph = &lines[..lines.iter().take_while(|line| !line.is_empty()).count()];
        if let Some(rest) = line.strip_prefix("..").filter(|rest| rest.is_empty() || rest.starts_with(' ')) {
            (self.explicit(rest.trim_start(), &body), used)
        } else if let Some((marker, first)) = list_item(line) {
            // What lies deeper than the item's text is a block of its own, such as code.
            let body = indented_by_at_most(line.len() - first.len(), &lines[1..]);
            (markdown::item(marker, &self.blocks(&[&[first], &body[..]].concat())), used)
        } else if let Some((name, value)) = field(line) {
            let first = format!("{name}: {value}");
            (markdown::item("- ", &self.blocks(&[&[first.trim_end()], &body[..]].concat())), used)
        } else if line.starts_with(">>>") {
            (markdown::code("pycon", paragraph), paragraph.len())
        } else if line.starts_with("+-") || line.starts_with("==") && line.contains(" =") {
            // Their cells can span rows and columns, so they stay as they are drawn.
            let is_last =
                |at: &usize| lines[*at].starts_with(&line[..2]) && lines.get(at + 1).is_none_or(|it| it.is_empty());
            let end = (1..lines.len()).find(is_last).map_or(paragraph.len(), |at| at + 1);
            (markdown::code("text", &lines[..end]), end)
        } else if adornment(line).is_some() && paragraph.len() == 1 {
            ("---\n\n".to_owned(), 1)
        } else if lines.get(1).is_some_and(|next| next.starts_with(' ')) && !line.ends_with("::") {
            (format!("{}\n\n{}", self.targets.inline(line), self.blocks(&body)), used)
        } else {
            self.paragraph(lines)
        }
    }

    fn title(&mut self, lines: &[&str]) -> Option<(String, usize)> {
        let over = adornment(lines[0]);
        let at = usize::from(over.is_some());
        let (title, under) = (lines.get(at)?.trim(), *lines.get(at + 1)?);
        let mark = adornment(under).filter(|mark| over.is_none_or(|over| over == *mark))?;
        if title.is_empty() || under.len() < title.chars().count().min(4) {
            return None;
        }
        let style = (mark, over.is_some());
        if !self.adornments.contains(&style) {
            self.adornments.push(style);
        }
        let level = self.adornments.iter().position(|known| *known == style)? + 1;
        Some((markdown::heading(level, &self.targets.inline(title)), at + 2))
    }

    /// With the literal block that `::` at its end announces.
    fn paragraph(&self, lines: &[&str]) -> (String, usize) {
        let count = lines.iter().take_while(|line| !line.is_empty() && !line.starts_with(' ')).count();
        let text =
            lines[..count].iter().map(|line| line.strip_prefix("| ").unwrap_or(line)).collect::<Vec<_>>().join("\n");
        let Some(lead) = text.strip_suffix("::") else { return (self.targets.inline(&text) + "\n\n", count) };
        let literal = indented(&lines[count..]);
        let lead = match lead.trim_end() {
            "" => String::new(),
            trimmed => format!("{}{}\n\n", self.targets.inline(trimmed), if trimmed == lead { ":" } else { "" }),
        };
        (lead + &markdown::code("", &literal), count + literal.len())
    }
}

#[cfg(test)]
mod tests {
    use super::convert;

    #[test]
    fn titles_get_their_levels_from_the_order_of_their_styles() {
        assert_eq!(
            convert("=====\nTides\n=====\n\nHigh\n====\n\nSpring\n~~~~~~\nLow\n===\n"),
            "# Tides\n\n## High\n\n### Spring\n\n## Low\n\n"
        );
    }

    #[test]
    fn code_keeps_its_text_however_it_is_announced() {
        let text = "Run it::\n\n    tide *now*\n      --fast\n\n.. code-block:: python\n   :linenos:\n\n   a = `b`\n\n>>> 1\n1\n";
        assert_eq!(
            convert(text),
            "Run it:\n\n```\ntide *now*\n  --fast\n```\n\n```python\na = `b`\n```\n\n```pycon\n>>> 1\n1\n```\n\n"
        );
    }

    #[test]
    fn an_item_can_end_in_code() {
        assert_eq!(convert("-   Run::\n\n        tide\n"), "- Run:\n\n  ```\n  tide\n  ```\n\n");
    }

    #[test]
    fn lists_fields_and_notes_nest() {
        let text = ":Status: Accepted\n\n#. One\n   more\n\n   * Inner\n\n.. note:: Mind\n   the gap.\n\n.. a comment\n   that goes on\n";
        assert_eq!(
            convert(text),
            "- Status: Accepted\n\n1. One\n   more\n\n   - Inner\n\n> **Note**\n>\n> Mind\n> the gap.\n\n"
        );
    }

    #[test]
    fn links_lead_to_their_targets() {
        let text = "See `the gauge <https://a.example/g>`_, Moon_, :doc:`setup <../setup>`, :func:`~tide.high` and ``<b>``.\n\n.. _moon: https://m.example\n";
        assert_eq!(
            convert(text),
            "See [the gauge](https://a.example/g), [Moon](https://m.example), [setup](../setup.rst), `tide.high` and `<b>`.\n\n"
        );
    }
}
