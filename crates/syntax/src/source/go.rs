//! Go.

use tree_sitter::Node;

use super::walk::{Next, Walk, line};
use crate::{Ecosystem, SymbolKind};

pub(super) fn visit(walk: &mut Walk<'_>, node: Node<'_>) -> Next {
    match node.kind() {
        "import_spec" => {
            let path = walk.field(node, "path").trim_matches(['"', '`']);
            walk.facts.import(Ecosystem::Go, path, path.starts_with('.'), line(node));
            return Next::Skip;
        }
        "function_declaration" => {
            walk.define(SymbolKind::Function, node);
            return Next::EnterBody;
        }
        "method_declaration" => {
            let receiver = walk.field(node, "receiver").split(['[', ')']).next().unwrap_or_default();
            let owner = receiver.rsplit([' ', '*', '(']).next();
            walk.facts.define(SymbolKind::Function, walk.field(node, "name"), owner, line(node));
            return Next::EnterBody;
        }
        "func_literal" => return Next::EnterBody,
        "type_spec" if walk.field(node, "type").starts_with("interface") => {
            _ = walk.define(SymbolKind::Interface, node)
        }
        "type_spec" | "type_alias" => _ = walk.define(SymbolKind::Type, node),
        "const_spec" | "var_spec" => _ = walk.define(SymbolKind::Constant, node),
        "call_expression" => walk.call(node),
        "interpreted_string_literal" | "raw_string_literal" => {
            walk.string(node);
            return Next::Skip;
        }
        _ => {}
    }
    Next::Enter
}
