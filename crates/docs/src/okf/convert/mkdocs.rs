//! MkDocs' notes and tabs as plain Markdown, which would otherwise read their indented content as code.

use super::fences::Fences;
use super::infer::title_from_name;

const MOST_NESTING: usize = 12;
const INDENT: usize = 4;

/// The first line of a note or a tab.
struct Opening {
    label: String,
    is_note: bool,
    /// A block between two lines of slashes is not indented.
    slashes: Option<usize>,
}

pub(super) fn to_markdown(source: String) -> String {
    if !["!!! ", "??? ", "???+ ", "=== ", "===! ", "===+ ", "/// "].iter().any(|mark| source.contains(mark)) {
        return source;
    }
    blocks(&source.lines().collect::<Vec<_>>(), 0)
}

impl Opening {
    fn of(line: &str) -> Option<Self> {
        let (marks, rest) = line.trim().split_once(' ')?;
        let quoted = rest.split_once('"').and_then(|(_, title)| title.strip_suffix('"'));
        let kind = rest.split([' ', '|']).next().filter(|kind| kind.starts_with(|c: char| c.is_ascii_alphabetic()));
        let slashes = (marks.len() >= 3 && marks.bytes().all(|byte| byte == b'/')).then_some(marks.len());
        let (title, is_note) = match marks {
            "===" | "===!" | "===+" => (Some(quoted?), false),
            "!!!" | "???" | "???+" => (quoted, true),
            _ if slashes.is_some() => (rest.split_once('|').map(|(_, title)| title.trim()), kind != Some("tab")),
            _ => return None,
        };
        let label = title.filter(|title| !title.is_empty()).map(str::to_owned).or(kind.map(title_from_name))?;
        Some(Self { label, is_note, slashes })
    }
}

fn indent(line: &str) -> usize {
    line.chars().map_while(|c| [(' ', 1), ('\t', INDENT)].into_iter().find(|(it, _)| *it == c)).map(|it| it.1).sum()
}

/// Without at most `width` columns of its indentation.
fn dedent(line: &str, width: usize) -> &str {
    let blank = line.len() - line.trim_start_matches([' ', '\t']).len();
    &line[(0..=blank.min(width)).find(|end| indent(&line[..*end]) >= width).unwrap_or(blank)..]
}

fn blocks(mut lines: &[&str], depth: usize) -> String {
    let mut out = String::new();
    let mut fences = Fences::default();
    while let Some((line, rest)) = lines.split_first() {
        lines = rest;
        let opening = (!fences.is_code(line) && depth < MOST_NESTING).then(|| Opening::of(line)).flatten();
        let Some((opening, (body, used))) =
            opening.and_then(|it| content(&it, indent(line), rest).map(|body| (it, body)))
        else {
            out.extend([line, "\n"]);
            continue;
        };
        lines = &rest[used..];
        let margin = " ".repeat(indent(line)) + if opening.is_note { "> " } else { "" };
        if !out.is_empty() && !out.ends_with("\n\n") {
            out.push('\n');
        }
        let text = format!("**{}**\n\n{}", opening.label, blocks(&body, depth + 1).trim_matches('\n'));
        text.trim_end().lines().for_each(|line| out.extend([format!("{margin}{line}").trim_end(), "\n"]));
        out.push('\n');
    }
    out
}

/// A block's content without its indentation, and how many lines it takes.
fn content<'a>(opening: &Opening, margin: usize, lines: &[&'a str]) -> Option<(Vec<&'a str>, usize)> {
    let is_closer = |line: &str| Some(line.trim().len()) == opening.slashes && line.trim().bytes().all(|it| it == b'/');
    let is_inside = |line: &&&str| line.trim().is_empty() || indent(line) >= margin + INDENT;
    let (count, width, closer) = match opening.slashes {
        Some(_) => (lines.iter().take(2000).position(|line| is_closer(line) && indent(line) == margin)?, margin, 1),
        None => (lines.iter().take_while(is_inside).count(), margin + INDENT, 0),
    };
    Some((lines[..count].iter().map(|line| dedent(line, width)).collect(), count + closer))
}

#[cfg(test)]
mod tests {
    use super::to_markdown;

    #[test]
    fn notes_and_tabs_lose_their_indentation() {
        for (source, markdown) in [
            ("!!! note\n\n    See [a](a.md).\n\nAfter", "> **Note**\n>\n> See [a](a.md).\n\nAfter"),
            ("???+ tip inline \"Why?\"\n\tSo.", "> **Why?**\n>\n> So."),
            ("=== \"Unix\"\n\n    ```sh\n    !!! a\n      b\n    ```", "**Unix**\n\n```sh\n!!! a\n  b\n```"),
            (
                "1. Go\n\n    === \"A\"\n        !!! warning\n            Hot",
                "1. Go\n\n    **A**\n\n    > **Warning**\n    >\n    > Hot",
            ),
            ("//// tab | Py\n\n/// tip\nSo.\n///\n////", "**Py**\n\n> **Tip**\n>\n> So."),
            ("    /// Adds one.\n    fn add()\n=== x ===", "    /// Adds one.\n    fn add()\n=== x ==="),
        ] {
            assert_eq!(to_markdown(source.to_owned()).trim_end(), markdown);
        }
    }
}
