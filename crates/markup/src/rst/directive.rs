//! What starts with `..`: directives, footnotes, targets and comments.

use super::{Document, field, inline};
use crate::markdown;

const CODE: &str = "code code-block sourcecode parsed-literal doctest testcode testoutput console math productionlist";
const NOTES: &str = "admonition attention caution danger error hint important note seealso tip warning todo topic sidebar \
    deprecated versionadded versionchanged versionremoved";
/// These tell the generator something, and the reader nothing.
const SILENT: &str = "contents currentmodule default-domain default-role highlight index meta raw role sectionauthor \
    moduleauthor tabularcolumns testsetup testcleanup";
const WRAPPERS: &str = "container only rst-class tabs tab-set epigraph glossary hlist table";

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

impl Document {
    pub(super) fn explicit(&mut self, head: &str, body: &[&str]) -> String {
        if head.starts_with('[') {
            return self.blocks(&[&[head], body].concat());
        }
        let directive = head.split_once("::").filter(|(name, _)| !name.contains(' ') && !name.starts_with('_'));
        let Some((name, argument)) = directive else { return String::new() };
        // `py:function` has a domain before its name.
        let name = name.rsplit(':').next().unwrap_or(name).to_ascii_lowercase();
        let argument = argument.trim();
        let has_options = body.first().is_some_and(|line| field(line).is_some());
        let body = if has_options { &body[body.iter().take_while(|line| !line.is_empty()).count()..] } else { body };
        match name.as_str() {
            name if is_among(SILENT, name) => String::new(),
            name if is_among(CODE, name) => markdown::code(argument.split(' ').next().unwrap_or_default(), body),
            name if is_among(WRAPPERS, name) => self.blocks(body),
            "admonition" | "topic" | "sidebar" => markdown::note(&self.targets.inline(argument), &self.blocks(body)),
            name if is_among(NOTES, name) => markdown::note(name, &self.blocks(&[&[argument], body].concat())),
            "image" | "figure" => format!("!{}\n\n{}", markdown::link("", argument), self.blocks(body)),
            "toctree" => {
                let pages = body.iter().filter(|line| !line.is_empty() && !line.contains('*'));
                pages.map(|page| format!("- {}\n", inline::page_link(page))).collect::<String>() + "\n"
            }
            "rubric" | "tab" | "tab-item" | "group-tab" | "list-table" | "csv-table" if !argument.is_empty() => {
                format!("**{}**\n\n{}", self.targets.inline(argument), self.blocks(body))
            }
            _ if argument.is_empty() => self.blocks(body),
            // Most others describe a function, a setting or the like, or name a file to include.
            name => format!("*{name}* {}\n\n{}", markdown::code_span(argument), self.blocks(body)),
        }
    }
}
