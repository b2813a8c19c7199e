//! Rust.

use std::collections::HashSet;

use tree_sitter::Node;

use super::walk::{Next, Walk, line};
use crate::{Ecosystem, Facts, SymbolKind};

pub(super) fn visit(walk: &mut Walk<'_>, node: Node<'_>) -> Next {
    match node.kind() {
        "use_declaration" => {
            use_tree(walk, node.child_by_field_name("argument"));
            return Next::Skip;
        }
        "extern_crate_declaration" => walk.facts.import(Ecosystem::Cargo, walk.field(node, "name"), false, line(node)),
        // A crate can be used by its path alone, as in `redis::Client::open`.
        "scoped_identifier" | "scoped_type_identifier" => {
            let path = walk.text(node);
            if !path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:".contains(&byte)) {
                return Next::Enter;
            }
            if path.starts_with(|c: char| !c.is_ascii_uppercase()) {
                import(walk, path, node);
            }
            return Next::Skip;
        }
        "mod_item" => {
            let name = walk.field(node, "name");
            walk.bound.insert(name.to_owned());
            if matches!(name, "tests" | "test") {
                return Next::EnterBody;
            }
        }
        "function_item" | "function_signature_item" | "macro_definition" => {
            walk.define(SymbolKind::Function, node);
            return Next::EnterBody;
        }
        "struct_item" | "enum_item" | "union_item" => _ = walk.define(SymbolKind::Type, node),
        "type_item" if walk.is_top_level() => _ = walk.define(SymbolKind::Type, node),
        "const_item" | "static_item" => _ = walk.define(SymbolKind::Constant, node),
        "trait_item" => return Next::EnterType(walk.define(SymbolKind::Interface, node).to_owned()),
        // The methods of a trait are named where it is defined.
        "impl_item" if node.child_by_field_name("trait").is_some() => return Next::EnterBody,
        "impl_item" => {
            return Next::EnterType(walk.field(node, "type").split('<').next().unwrap_or_default().to_owned());
        }
        "call_expression" => walk.call(node),
        "macro_invocation" if matches!(walk.field(node, "macro"), "env" | "option_env") => {
            walk.facts.use_variable(walk.text(node).split('"').nth(1).unwrap_or_default(), line(node));
        }
        "string_literal" | "raw_string_literal" => {
            walk.string(node);
            return Next::Skip;
        }
        "line_comment" | "block_comment" => return Next::Skip,
        _ => {}
    }
    Next::Enter
}

fn import(walk: &mut Walk<'_>, path: &str, node: Node<'_>) {
    const BUILT_IN: &[&str] = &[
        "std", "core", "alloc", "str", "char", "bool", "usize", "isize", "u8", "u16", "u32", "u64", "u128", "i8",
        "i16", "i32", "i64", "i128", "f32", "f64", "clippy", "rustfmt",
    ];
    let path = path.trim_start_matches("::");
    if !BUILT_IN.contains(&root(path)) {
        walk.facts.import(Ecosystem::Cargo, path, matches!(root(path), "crate" | "self" | "super"), line(node));
    }
}

fn root(path: &str) -> &str {
    path.split(':').next().unwrap_or_default()
}

/// Imports each leaf of `a::{b, c::{d as e, *}}`.
fn use_tree(walk: &mut Walk<'_>, tree: Option<Node<'_>>) {
    let mut pending: Vec<(String, Node<'_>)> = tree.map(|tree| (String::new(), tree)).into_iter().collect();
    while let Some((prefix, node)) = pending.pop() {
        let (path, alias) = match node.kind() {
            _ if node.is_extra() || prefix.len() > 200 => continue,
            "use_list" => {
                let items: Vec<_> = node.named_children(&mut node.walk()).map(|item| (prefix.clone(), item)).collect();
                pending.extend(items.into_iter().rev());
                continue;
            }
            "scoped_use_list" => {
                let prefix = format!("{prefix}{}::", walk.field(node, "path"));
                pending.extend(node.child_by_field_name("list").map(|list| (prefix, list)));
                continue;
            }
            "use_as_clause" => (walk.field(node, "path"), Some(walk.field(node, "alias"))),
            _ => (walk.text(node), None),
        };
        let path = prefix + path;
        let path = path.trim_end_matches("::self");
        let name = alias.or(path.rsplit(':').next()).unwrap_or_default();
        if name != root(path.trim_start_matches("::")) {
            walk.bound.insert(name.to_owned());
        }
        import(walk, path.trim_end_matches("::*"), node);
    }
}

/// Takes back the paths that start at a module of this file, or at a name that it has imported: those name no crate.
pub(super) fn settle(bound: &HashSet<String>, facts: &mut Facts) {
    for import in &mut facts.imports {
        import.is_local |= bound.contains(root(&import.module)) || import.module.starts_with(char::is_uppercase);
    }
}
