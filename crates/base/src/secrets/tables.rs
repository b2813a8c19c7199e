//! A column of a Markdown table whose heading names a secret.

use super::text::{REACH, head, offset, run, skip, tail, word};
use super::values::{Place, Value};
use super::{Scan, names};

/// At the start of a line, which may be the rule under a table's headings.
pub(super) fn find(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    if !is_rule(&text[at..]) {
        return;
    }
    let headings = tail(&text[..at - 1], REACH).rsplit('\n').next().unwrap_or_default();
    // Without the start of the line, the columns cannot be counted.
    if headings.len() > REACH - 4 {
        return;
    }
    let headings = cells(headings).enumerate();
    let columns: Vec<_> = headings.filter_map(|(column, heading)| Some((column, kind(text, heading)?))).collect();
    if columns.is_empty() {
        return;
    }
    // The next rule ends the table, so that no row is read twice.
    for row in text[at..].lines().skip(1).take_while(|row| row.contains('|') && !is_rule(row)) {
        for (column, cell) in cells(row).enumerate() {
            let Some((_, kind)) = columns.iter().find(|(secret, _)| *secret == column) else { continue };
            let start = offset(text, cell);
            let end = offset(text, cell) + cell.len();
            let value = Value::at(&text[..end], start);
            if skip(&text[..end], value.span.end, "`*\"'") == end {
                Value { quote: "`", ..value }.take(scan, *kind, Place::Likely);
            }
        }
    }
}

fn is_rule(text: &str) -> bool {
    let rule = run(head(text, REACH), |c| matches!(c, '|' | '-' | ':' | ' '));
    rule.contains('|') && rule.contains('-') && rule.matches('|').count() + rule.matches("--").count() > 2
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    row.trim().trim_start_matches('|').split('|').map(str::trim)
}

fn kind(text: &str, heading: &str) -> Option<names::Kind> {
    let last = heading.trim_matches(['*', '`']).rsplit(' ').next()?;
    let start = offset(text, last);
    let name = names::at(text, start..start + word(last).len());
    name.or_else(|| last.char_indices().find_map(|(at, _)| names::chinese_at(text, start + at))).map(|name| name.kind)
}
