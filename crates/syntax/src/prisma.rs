//! The models and the database of a Prisma schema.

use crate::lines::{numbered, quoted, without_comments};
use crate::{Ecosystem, Facts, SymbolKind};

pub(crate) fn read(text: &str, facts: &mut Facts) {
    let text = without_comments(text);
    let mut block = ("", "");
    for (number, line) in numbered(&text) {
        let mut words = line.split_whitespace();
        let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        match (block.0, first) {
            _ if line.trim_end().ends_with('{') => {
                block = (first, second.trim_end_matches('{'));
                if first == "model" {
                    facts.define(SymbolKind::Table, block.1, None, number);
                }
            }
            (_, "}") => block = ("", ""),
            ("datasource", "provider") => {
                quoted(line).for_each(|name| facts.depend(Ecosystem::Npm, "prisma", vec![name.to_owned()], number));
            }
            ("datasource", _) if line.contains("env(") => {
                quoted(line).for_each(|name| facts.use_variable(name, number))
            }
            ("model", _) if !first.starts_with('@') => facts.define(SymbolKind::Column, first, Some(block.1), number),
            _ => {}
        }
    }
}
