//! The tables that SQL of any dialect defines and uses.

use crate::{Facts, SymbolKind};

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    is_name: bool,
    line: u32,
}

impl Token<'_> {
    fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text.eq_ignore_ascii_case(word))
    }
}

/// Whether a string in source code is a statement. A sentence starts with a capital, and SQL does not mix cases.
pub(crate) fn is_statement(text: &str) -> bool {
    const VERBS: &[&str] = &["select", "insert", "update", "delete", "create", "alter", "with", "drop"];
    let first = text.trim_start().split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    VERBS.iter().any(|verb| first == *verb || first.eq_ignore_ascii_case(verb) && !first.contains(char::is_lowercase))
}

pub(crate) fn read(text: &str, first_line: u32, facts: &mut Facts) {
    let tokens = tokens(text, first_line);
    for statement in tokens.split(|token| token.text == ";") {
        let has = |word| statement.iter().any(|token| token.is_any(&[word]));
        let is_query = has("select") || has("delete") || has("insert");
        let sets = has("set");
        let mut table = None;
        for (at, token) in statement.iter().enumerate() {
            let before = &statement[at.saturating_sub(4)..at];
            let after = &statement[at + 1..];
            let follows = |word| before.iter().any(|token| token.is_any(&[word]));
            let Some((name, rest)) = name(after) else { continue };
            if token.is_any(&["table", "view"]) && follows("create") {
                facts.define(SymbolKind::Table, name.text, None, name.line);
                columns(rest, name.text, facts);
            } else if token.is_any(&["table", "references"])
                || token.is_any(&["from", "join", "into"]) && is_query
                || token.is_any(&["update"]) && sets && !name.is_any(&["set", "cascade", "no", "restrict", "on"])
                || token.is_any(&["on"]) && follows("index")
            {
                facts.use_table(name.text, name.line);
                table = table.or(Some(name.text));
            } else if token.is_any(&["add"]) && table.is_some() && !name.is_any(NOT_COLUMNS) {
                facts.define(SymbolKind::Column, name.text, table, name.line);
            }
        }
    }
}

const NOT_COLUMNS: &[&str] =
    &["constraint", "primary", "foreign", "unique", "check", "key", "index", "like", "exclude"];

/// The name that opens `tokens`, without its schema, and what follows it.
fn name<'a, 'b>(mut tokens: &'b [Token<'a>]) -> Option<(Token<'a>, &'b [Token<'a>])> {
    for _ in 0..8 {
        match tokens {
            [first, rest @ ..] if first.is_any(&["if", "not", "exists", "only", "column"]) => tokens = rest,
            [_, dot, rest @ ..] if dot.text == "." => tokens = rest,
            [first, rest @ ..] if first.is_name => return Some((*first, rest)),
            _ => break,
        }
    }
    None
}

fn columns(tokens: &[Token<'_>], table: &str, facts: &mut Facts) {
    let mut depth = 0;
    for pair in tokens.windows(2) {
        depth += i32::from(pair[0].text == "(") - i32::from(pair[0].text == ")");
        if depth <= 0 || pair[0].is_any(&["create"]) {
            break;
        }
        if depth == 1 && pair[0].is_any(&["(", ","]) && pair[1].is_name && !pair[1].is_any(NOT_COLUMNS) {
            facts.define(SymbolKind::Column, pair[1].text, Some(table), pair[1].line);
        }
    }
}

/// Names and signs, without comments and values.
fn tokens(mut rest: &str, mut line: u32) -> Vec<Token<'_>> {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let through = |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
        let (length, is_kept) = match first {
            '-' if rest.starts_with("--") => (through(2, "\n"), false),
            '/' if rest.starts_with("/*") => (through(2, "*/"), false),
            '\'' => (through(1, "'"), false),
            '"' | '`' => (through(1, &rest[..1]), true),
            '[' => (through(1, "]"), true),
            _ if is_letter(first) => (rest.find(|c| !is_letter(c)).unwrap_or(rest.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace() && first != '\\'),
        };
        let text = rest[..length].trim_matches(['"', '`', '[', ']', '\\']);
        if is_kept {
            let is_name = text.starts_with(|c: char| c.is_alphabetic() || c == '_') && text.chars().all(is_letter);
            tokens.push(Token { text, is_name, line });
        }
        line += rest[..length].matches('\n').count() as u32;
        rest = &rest[length..];
    }
    tokens
}
