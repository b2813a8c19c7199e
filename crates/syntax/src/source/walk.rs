//! The walk over a syntax tree, and what all languages have in common.

use std::collections::HashSet;

use tree_sitter::{Language, Node};

use crate::tree::parse;
use crate::{Facts, SymbolKind, Unparsable, sql};

pub(super) type Visit = fn(&mut Walk<'_>, Node<'_>) -> Next;

/// What to do with the children of a node.
pub(super) enum Next {
    Enter,
    /// What they define is private to a function, or to tests.
    EnterBody,
    /// What they define belongs to the type of this name.
    EnterType(String),
    Skip,
}

pub(super) struct Walk<'a> {
    source: &'a str,
    pub facts: &'a mut Facts,
    /// Names that the file gives a meaning of its own, and that hide a package of the same name.
    pub bound: HashSet<String>,
    /// The depth of the outermost body that the cursor is in.
    body: Option<usize>,
    owners: Vec<(usize, String)>,
}

impl<'a> Walk<'a> {
    /// Returns the bound names.
    pub(super) fn run(
        language: &Language,
        source: &'a str,
        visit: Visit,
        facts: &'a mut Facts,
    ) -> Result<HashSet<String>, Unparsable> {
        let tree = parse(language, source).ok_or(Unparsable("it has too many syntax errors"))?;
        let mut walk = Self { source, facts, bound: HashSet::new(), body: None, owners: Vec::new() };
        let mut cursor = tree.walk();
        let mut depth = 0;
        let mut broken = 0;
        'tree: loop {
            let node = cursor.node();
            if depth <= 1 && node.is_error() {
                broken += node.byte_range().len();
            }
            let next = if node.is_named() { visit(&mut walk, node) } else { Next::Skip };
            if !matches!(next, Next::Skip) && cursor.goto_first_child() {
                match next {
                    Next::EnterBody => walk.body = walk.body.or(Some(depth)),
                    Next::EnterType(name) => walk.owners.push((depth, name)),
                    Next::Enter | Next::Skip => {}
                }
                depth += 1;
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    break 'tree;
                }
                depth -= 1;
                walk.body = walk.body.filter(|body| *body < depth);
                walk.owners.pop_if(|(owner, _)| *owner == depth);
            }
        }
        match broken * 2 > source.len() && *walk.facts == Facts::default() {
            true => Err(Unparsable("it has too many syntax errors")),
            false => Ok(walk.bound),
        }
    }

    pub(super) fn text(&self, node: Node<'_>) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub(super) fn field(&self, node: Node<'_>, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    pub(super) fn is_top_level(&self) -> bool {
        self.body.is_none() && self.owners.is_empty()
    }

    /// Defines what `node` names in its field `name`, and returns that name.
    pub(super) fn define(&mut self, kind: SymbolKind, node: Node<'_>) -> &'a str {
        let Some(name) = node.child_by_field_name("name") else { return "" };
        self.define_as(kind, name);
        self.text(name)
    }

    pub(super) fn define_as(&mut self, kind: SymbolKind, name: Node<'_>) {
        if self.body.is_none() {
            let owner = self.owners.last().map(|(_, owner)| owner.as_str());
            self.facts.define(kind, self.text(name), owner, line(name));
        }
    }

    /// What stands between the quotes, if `node` is a string.
    pub(super) fn literal(&self, node: Node<'_>) -> Option<&'a str> {
        let text = self.text(node).trim_start_matches(['r', 'b', 'f', 'u', '#']).trim_end_matches('#');
        let quote = text.chars().next().filter(|c| matches!(c, '"' | '\'' | '`') && node.kind().contains("string"))?;
        Some(text.trim_matches(quote))
    }

    pub(super) fn string(&mut self, node: Node<'_>) {
        if let Some(text) = self.literal(node).filter(|text| sql::is_statement(text)) {
            sql::read(text, line(node), self.facts);
        }
    }

    /// The first argument of a call, if it is a string.
    pub(super) fn first_argument(&self, call: Node<'_>) -> Option<&'a str> {
        let arguments = call.child_by_field_name("arguments")?;
        self.literal(arguments.named_children(&mut arguments.walk()).find(|argument| !argument.is_extra())?)
    }

    /// Notes a call that reads a variable, defines a table or serves a route.
    pub(super) fn call(&mut self, call: Node<'_>) {
        let callee = self.field(call, "function");
        let (receiver, method) = callee.rsplit_once(['.', ':']).unwrap_or(("", callee));
        let receiver = receiver.trim_end_matches(':').rsplit(['.', ':']).next().unwrap_or_default().trim();
        let found = match (receiver, method) {
            ("env" | "dotenvy" | "dotenv", "var" | "var_os")
            | ("env" | "environ", "get" | "setdefault")
            | (_, "getenv" | "Getenv" | "LookupEnv" | "env") => None,
            (_, "createTable" | "create_table" | "pgTable" | "mysqlTable" | "sqliteTable") => Some(SymbolKind::Table),
            (_, "route" | "HandleFunc" | "Handle" | "GET" | "POST" | "PUT" | "PATCH" | "DELETE")
            | ("app" | "router" | "server" | "fastify" | "bp", "get" | "post" | "put" | "patch" | "delete")
            | ("r" | "router" | "app", "Get" | "Post" | "Put" | "Patch" | "Delete") => Some(SymbolKind::Route),
            _ => return,
        };
        let Some(argument) = self.first_argument(call) else { return };
        match found {
            None => self.facts.use_variable(argument, line(call)),
            Some(SymbolKind::Route) if !argument.starts_with('/') || argument.len() < 2 => {}
            Some(kind) => self.facts.define(kind, argument, None, line(call)),
        }
    }
}

pub(super) fn line(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}
