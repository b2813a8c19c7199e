//! Python.

use tree_sitter::Node;

use super::walk::{Next, Walk, line};
use crate::manifest::depend_on_requirement;
use crate::{Ecosystem, SymbolKind};

pub(super) fn visit(walk: &mut Walk<'_>, node: Node<'_>) -> Next {
    match node.kind() {
        "import_statement" | "import_from_statement" => {
            imports(walk, node);
            return Next::Skip;
        }
        "function_definition" => {
            if !walk.field(node, "name").starts_with("__") {
                walk.define(SymbolKind::Function, node);
            }
            return Next::EnterBody;
        }
        "class_definition" => return Next::EnterType(walk.define(SymbolKind::Type, node).to_owned()),
        "assignment" => assignment(walk, node),
        "call" => walk.call(node),
        "subscript" if matches!(walk.field(node, "value"), "os.environ" | "environ") => {
            walk.facts.use_variable(walk.field(node, "subscript").trim_matches(['"', '\'']), line(node));
        }
        "string" => {
            if let Some(engine) = walk.literal(node).and_then(|text| text.strip_prefix("django.db.backends.")) {
                crate::tools::database(engine, line(node), walk.facts);
            }
            walk.string(node);
            return Next::Skip;
        }
        _ => {}
    }
    Next::Enter
}

/// For `setup.py`, which is a manifest too.
pub(super) fn visit_setup(walk: &mut Walk<'_>, node: Node<'_>) -> Next {
    let name = if node.kind() == "assignment" { walk.field(node, "left") } else { walk.field(node, "name") };
    if !matches!(
        name.to_ascii_lowercase().as_str(),
        "install_requires" | "extras_require" | "tests_require" | "requirements"
    ) {
        return visit(walk, node);
    }
    let mut pending = vec![node];
    while let Some(node) = pending.pop() {
        for child in node.named_children(&mut node.walk()) {
            match walk.literal(child) {
                Some(text) if node.kind() == "list" => depend_on_requirement(text, line(child), walk.facts),
                _ => pending.push(child),
            }
        }
    }
    Next::Skip
}

fn imports(walk: &mut Walk<'_>, statement: Node<'_>) {
    let from = walk.field(statement, "module_name");
    let dot = if from.is_empty() || from.ends_with('.') { "" } else { "." };
    let names: Vec<_> = statement.children_by_field_name("name", &mut statement.walk()).collect();
    if names.is_empty() {
        walk.facts.import(Ecosystem::Pypi, from, from.starts_with('.'), line(statement));
    }
    for name in names {
        let module = format!("{from}{dot}{}", walk.text(name.child_by_field_name("name").unwrap_or(name)));
        walk.facts.import(Ecosystem::Pypi, &module, from.starts_with('.'), line(statement));
    }
}

fn assignment(walk: &mut Walk<'_>, node: Node<'_>) {
    let Some(left) = node.child_by_field_name("left").filter(|left| left.kind() == "identifier") else { return };
    match (walk.text(left), node.child_by_field_name("right").and_then(|right| walk.literal(right))) {
        ("__tablename__" | "db_table", Some(table)) => walk.facts.define(SymbolKind::Table, table, None, line(node)),
        (name, _) if walk.is_top_level() && !name.starts_with("__") => walk.define_as(SymbolKind::Constant, left),
        _ => {}
    }
}
