//! Java and Kotlin, by line: imports, and what is declared in the customary layout.

use crate::lines::{numbered, quoted, without_comments};
use crate::{Ecosystem, Facts, SymbolKind};

const ROUTES: &[&str] =
    &["@RequestMapping", "@GetMapping", "@PostMapping", "@PutMapping", "@PatchMapping", "@DeleteMapping", "@Path"];

pub(super) fn read(text: &str, facts: &mut Facts) {
    for (number, line) in numbered(&without_comments(text)) {
        let code = line.split('"').next().unwrap_or_default();
        let words: Vec<&str> =
            code.split([' ', '\t', ';', '(', '{', '<', ':']).filter(|word| !word.is_empty()).collect();
        let text = quoted(line).next().unwrap_or_default();
        match words.as_slice() {
            ["import", "static", path, ..] | ["import", path, ..] => {
                facts.import(Ecosystem::Maven, path.trim_end_matches(".*"), false, number);
            }
            ["@Table", "name" | "name=", ..] => facts.define(SymbolKind::Table, text, None, number),
            [mark, ..] if ROUTES.contains(mark) && text.starts_with('/') => {
                facts.define(SymbolKind::Route, text, None, number);
            }
            _ if code.ends_with("getenv(") => facts.use_variable(text, number),
            _ => {}
        }
        let known = facts.symbols.len();
        for pair in words.windows(2).filter(|pair| pair[1].starts_with(char::is_uppercase)) {
            match pair[0] {
                "class" | "enum" | "record" | "object" => facts.define(SymbolKind::Type, pair[1], None, number),
                "interface" => facts.define(SymbolKind::Interface, pair[1], None, number),
                _ => {}
            }
        }
        if let Some((kind, name)) = member(code, &words).filter(|_| facts.symbols.len() == known) {
            facts.define(kind, name, None, number);
        }
    }
}

/// The function or constant that a line declares. A Java method needs a modifier to be told from a call.
fn member<'a>(code: &'a str, words: &[&str]) -> Option<(SymbolKind, &'a str)> {
    let has = |word: &str| words.contains(&word);
    let last_name = |head: &'a str| head.trim_end().rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
    if has("fun") {
        return Some((SymbolKind::Function, last_name(code.split_once("fun ")?.1.split_once('(')?.0)?));
    }
    let (head, rest) = code.split_at(code.find(['(', '='])?);
    if rest.starts_with('=') {
        let is_constant = has("const") || has("static") && has("final");
        return is_constant.then_some((SymbolKind::Constant, last_name(head.split(':').next()?)?));
    }
    let is_declared = matches!(*words.first()?, "public" | "protected" | "private" | "static" | "abstract" | "void");
    let name = last_name(head).filter(|name| name.starts_with(char::is_lowercase) && *name != "constructor")?;
    (is_declared && !has("val") && !has("var") && !has("set")).then_some((SymbolKind::Function, name))
}
