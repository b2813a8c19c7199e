//! AsciiDoc's blocks. Both branches of a condition are kept.

mod inline;

use crate::Converted;
use crate::markdown::{self, MOST_NESTING};

const NOTES: [&str; 5] = ["NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION"];

pub(crate) fn convert(text: &str) -> Converted {
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    let mut document = Document::default();
    let markdown = document.blocks(&lines);
    Converted { markdown, attributes: document.attributes }
}

#[derive(Default)]
struct Document {
    attributes: Vec<(String, String)>,
    /// The line in square brackets before the next block, without them.
    style: String,
    /// The markers of the lists that are open, the outermost first.
    lists: Vec<String>,
    depth: usize,
}

fn is_delimiter(line: &str) -> bool {
    let is_run = |mark: char| line.len() >= 4 && line.chars().all(|c| c == mark);
    "-.=*_+/".chars().any(is_run) || line == "--" || line.starts_with("|===") || line.starts_with("```")
}

fn list_item(line: &str) -> Option<(&str, &str)> {
    let (marker, text) = line.trim_start().split_once(' ')?;
    let is_run = marker.len() <= 5 && (marker.chars().all(|c| c == '*') || marker.chars().all(|c| c == '.'));
    let is_number = marker.trim_start_matches('<').strip_suffix(['.', '>']).is_some_and(|it| it.parse::<u8>().is_ok());
    (is_run || is_number || marker == "-").then(|| (if is_number { "1." } else { marker }, text.trim_start()))
}

fn attribute(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.strip_prefix(':')?.split_once(':')?;
    (!name.is_empty() && !name.contains(' ')).then_some((name, value.trim()))
}

fn style(line: &str) -> Option<&str> {
    line.strip_prefix('[')?.strip_suffix(']')
}

fn ends_paragraph(line: &str) -> bool {
    ["", "+"].contains(&line)
        || line.starts_with("//")
        || is_delimiter(line)
        || style(line).is_some()
        || attribute(line).is_some()
        || list_item(line).is_some()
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
        let is_silent =
            ["//", "ifdef::", "ifndef::", "ifeval::", "endif::", "toc::"].iter().any(|it| line.starts_with(it));
        if let Some((name, value)) = attribute(line) {
            self.attributes.push((name.to_owned(), value.to_owned()));
            return (String::new(), 1);
        } else if let Some(style) = style(line) {
            self.style = style.to_owned();
            return (String::new(), 1);
        } else if is_delimiter(line) {
            let closer = if line.starts_with("```") { "```" } else { line };
            let count = lines[1..].iter().take_while(|other| **other != closer).count();
            return (self.delimited(line, &lines[1..=count]), lines.len().min(count + 2));
        } else if is_silent || ["", "+", "<<<"].contains(&line) {
            return (String::new(), 1);
        } else if let Some(title) = line.strip_prefix('.').filter(|rest| rest.starts_with(|c| !". ".contains(c))) {
            return (format!("**{}**\n\n", self.inline(title)), 1);
        }
        let style = std::mem::take(&mut self.style);
        let count = 1 + lines[1..].iter().take_while(|line| !ends_paragraph(line)).count();
        let text =
            lines[..count].iter().map(|line| line.trim_start().trim_end_matches(" +")).collect::<Vec<_>>().join("\n");
        if let Some((marker, _)) = list_item(line) {
            return (self.item(marker, list_item(&text).map_or("", |(_, text)| text)), count);
        }
        self.lists.clear();
        let heading =
            line.split_once(' ').filter(|(marks, _)| !marks.is_empty() && marks.chars().all(|c| "=#".contains(c)));
        let block = match (heading, text.split_once(": ")) {
            (Some((marks, title)), _) => return (markdown::heading(marks.len(), &self.inline(title.trim())), 1),
            _ if line.starts_with([' ', '\t']) || style.starts_with("source") => markdown::code("", &lines[..count]),
            (_, Some((label, rest))) if NOTES.contains(&label) => {
                markdown::note(&label.to_lowercase(), &self.inline(rest))
            }
            _ if NOTES.contains(&style.as_str()) => markdown::note(&style.to_lowercase(), &self.inline(&text)),
            _ => self.inline(&text).replace(":: ", ": ").replace("::\n", ":\n") + "\n\n",
        };
        (block, count)
    }

    fn item(&mut self, marker: &str, text: &str) -> String {
        let depth = self.lists.iter().position(|open| open == marker).unwrap_or(self.lists.len());
        self.lists.truncate(depth);
        self.lists.push(marker.to_owned());
        let own = if marker.ends_with('.') { "1.  " } else { "-   " };
        markdown::item(&format!("{}{own}", "    ".repeat(depth)), &self.inline(text))
    }

    fn delimited(&mut self, delimiter: &str, body: &[&str]) -> String {
        let style = std::mem::take(&mut self.style);
        self.lists.clear();
        match delimiter.as_bytes()[0] {
            b'/' => String::new(),
            b'|' => self.table(body),
            b'`' => markdown::code(delimiter.trim_matches('`'), body),
            b'-' | b'.' | b'+' if delimiter != "--" || style.starts_with("source") => {
                markdown::code(style.split(',').nth(1).unwrap_or_default().trim(), body)
            }
            _ if NOTES.contains(&style.as_str()) => markdown::note(&style.to_lowercase(), &self.blocks(body)),
            b'_' => markdown::prefixed("> ", "> ", &self.blocks(body)),
            _ => self.blocks(body),
        }
    }

    /// The lines before the first blank one make a row, unless each of them is one.
    fn table(&self, body: &[&str]) -> String {
        let body = &body[body.iter().take_while(|line| line.is_empty()).count()..];
        let first = body.first().map_or(0, |line| line.matches('|').count());
        let width = if first > 1 { first } else { body.iter().take_while(|line| !line.is_empty()).count() };
        let cells: Vec<String> =
            body.join("\n").split('|').skip(1).map(|cell| self.inline(cell.trim_end_matches("\na"))).collect();
        markdown::table(&cells.chunks(width.max(1)).map(<[String]>::to_vec).collect::<Vec<_>>())
    }

    fn inline(&self, text: &str) -> String {
        inline::convert(text, &self.attributes)
    }
}

#[cfg(test)]
mod tests {
    use super::convert;

    #[test]
    fn a_header_sets_attributes_that_the_text_uses() {
        let converted =
            convert("= Tides\n:status: draft\n\n* Status: {status} {other}\n** Inner\n. First\n// gone\n\n== More\n");
        assert_eq!(converted.attributes, [("status".to_owned(), "draft".to_owned())]);
        assert_eq!(
            converted.markdown,
            "# Tides\n\n-   Status: draft {other}\n\n    -   Inner\n\n        1.  First\n\n## More\n\n"
        );
    }

    #[test]
    fn delimited_blocks_are_code_notes_tables_or_nothing() {
        let text = "[source,sh]\n----\n* a\n----\n[TIP]\n====\nUse *this*.\n====\n////\nhidden\n////\n|===\n|A |B\n\n|1\n|2\n|===\n";
        assert_eq!(
            convert(text).markdown,
            "```sh\n* a\n```\n\n> **Tip**\n>\n> Use **this**.\n\n| A | B |\n| --- | --- |\n| 1 | 2 |\n\n"
        );
    }

    #[test]
    fn links_lead_to_their_targets() {
        let text = "See https://a.example[the gauge], xref:setup.adoc#run[], <<intro,the start>> and `+a*b*+`.";
        assert_eq!(
            convert(text).markdown,
            "See [the gauge](https://a.example), [setup.adoc#run](setup.adoc#run), [the start](#intro) and `a*b*`.\n\n"
        );
    }
}
