//! Writing Markdown's blocks. Each ends with a blank line.

/// Blocks that nest deeper than this are kept as code.
pub(crate) const MOST_NESTING: usize = 24;

pub(crate) fn heading(level: usize, text: &str) -> String {
    format!("{} {text}\n\n", "#".repeat(level.clamp(1, 6)))
}

pub(crate) fn code(language: &str, lines: &[&str]) -> String {
    let text = lines.join("\n");
    let fence = "`".repeat(longest_run(&text).max(2) + 1);
    format!("{fence}{}\n{}\n{fence}\n\n", language.replace('`', ""), text.trim_matches('\n'))
}

pub(crate) fn code_span(text: &str) -> String {
    let ticks = "`".repeat(longest_run(text) + 1);
    let pad = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{pad}{}{pad}{ticks}", text.replace('\n', " "))
}

pub(crate) fn link(text: &str, target: &str) -> String {
    let target = target.replace(char::is_whitespace, "").replace('(', "%28").replace(')', "%29");
    format!("[{text}]({target})")
}

/// Text in which nothing is taken for HTML.
pub(crate) fn plain(text: &str) -> String {
    text.replace('<', "\\<")
}

/// `first` before the first line, and `rest` before the others.
pub(crate) fn prefixed(first: &str, rest: &str, blocks: &str) -> String {
    let mut text = String::new();
    for (at, line) in blocks.trim_end().split('\n').enumerate() {
        text += format!("{}{line}", if at == 0 { first } else { rest }).trim_end();
        text.push('\n');
    }
    text + "\n"
}

pub(crate) fn item(marker: &str, blocks: &str) -> String {
    prefixed(marker, &" ".repeat(marker.len()), blocks)
}

pub(crate) fn note(label: &str, blocks: &str) -> String {
    let mut letters = label.chars();
    let label: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    prefixed("> ", "> ", &format!("**{label}**\n\n{blocks}"))
}

/// The first row is the header.
pub(crate) fn table(rows: &[Vec<String>]) -> String {
    let Some(width) = rows.iter().map(Vec::len).max() else { return String::new() };
    let cell = |text: &String| text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|");
    let row = |cells: &Vec<String>| format!("| {} |\n", cells.iter().map(cell).collect::<Vec<_>>().join(" | "));
    let mut header = rows[0].clone();
    header.resize(width, String::new());
    format!("{}|{}\n{}\n", row(&header), " --- |".repeat(width), rows[1..].iter().map(row).collect::<String>())
}

fn longest_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}
