//! JavaScript and TypeScript.

use tree_sitter::Node;

use super::walk::{Next, Walk, line};
use crate::{Ecosystem, SymbolKind};

const ENVIRONMENTS: &[&str] = &["process.env", "import.meta.env", "Bun.env", "env"];

pub(super) fn visit(walk: &mut Walk<'_>, node: Node<'_>) -> Next {
    match node.kind() {
        "import_statement" | "export_statement" | "import_require_clause" => {
            if let Some(source) = node.child_by_field_name("source") {
                import(walk, walk.literal(source), source);
                return Next::Skip;
            }
        }
        "call_expression" => match walk.field(node, "function") {
            "require" | "import" => import(walk, walk.first_argument(node), node),
            _ => walk.call(node),
        },
        "function_declaration" | "generator_function_declaration" | "function_signature" | "method_definition" => {
            if walk.field(node, "name") != "constructor" {
                walk.define(SymbolKind::Function, node);
            }
            return Next::EnterBody;
        }
        "function_expression" if walk.is_top_level() => {
            walk.define(SymbolKind::Function, node);
            return Next::EnterBody;
        }
        "arrow_function" | "function_expression" | "generator_function" | "for_statement" => return Next::EnterBody,
        "class_declaration" | "abstract_class_declaration" | "class" => {
            return Next::EnterType(walk.define(SymbolKind::Type, node).to_owned());
        }
        "interface_declaration" => _ = walk.define(SymbolKind::Interface, node),
        "type_alias_declaration" | "enum_declaration" => _ = walk.define(SymbolKind::Type, node),
        "variable_declarator" => declarator(walk, node),
        "assignment_expression" if walk.field(node, "left").trim_start_matches("module.").starts_with("exports.") => {
            if let Some(name) = node.child_by_field_name("left").and_then(|left| left.child_by_field_name("property")) {
                walk.define_as(kind_of(node.child_by_field_name("right")), name);
            }
        }
        "member_expression" | "subscript_expression" if ENVIRONMENTS.contains(&walk.field(node, "object")) => {
            let index = node.child_by_field_name("index").and_then(|index| walk.literal(index));
            walk.facts.use_variable(index.unwrap_or(walk.field(node, "property")), line(node));
        }
        "string" => {
            walk.string(node);
            return Next::Skip;
        }
        "template_string" => walk.string(node),
        _ => {}
    }
    Next::Enter
}

fn import(walk: &mut Walk<'_>, module: Option<&str>, node: Node<'_>) {
    if let Some(module) = module.filter(|module| !module.contains("${")) {
        let is_local = module.starts_with(['.', '/', '~', '#', '$']) || module.starts_with("@/");
        // Deno writes `npm:redis@4`.
        let module = module
            .strip_prefix("npm:")
            .map_or(module, |name| name.rfind('@').filter(|at| *at > 0).map_or(name, |at| &name[..at]));
        walk.facts.import(Ecosystem::Npm, module, is_local, line(node));
    }
}

fn declarator(walk: &mut Walk<'_>, node: Node<'_>) {
    let (Some(name), value) = (node.child_by_field_name("name"), walk.field(node, "value")) else { return };
    if name.kind() == "object_pattern" && ENVIRONMENTS.contains(&value) {
        for part in name.named_children(&mut name.walk()) {
            walk.facts.use_variable(walk.text(part).split([':', '=', ' ']).next().unwrap_or_default(), line(part));
        }
    } else if name.kind() == "identifier" && !value.starts_with("require(") {
        walk.define_as(kind_of(node.child_by_field_name("value")), name);
    }
}

fn kind_of(value: Option<Node<'_>>) -> SymbolKind {
    match value.is_some_and(|value| value.kind().contains("function")) {
        true => SymbolKind::Function,
        false => SymbolKind::Constant,
    }
}

/// The scripts of a component and Astro's front matter, each on the lines that it had.
pub(crate) fn scripts(text: &str) -> String {
    let front = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---"));
    let (mut kept, mut rest) = front.map_or((String::new(), text), |(code, rest)| (format!("\n{code}\n"), rest));
    while let Some((start, end)) = rest.find("<script").and_then(|tag| {
        let start = tag + rest[tag..].find('>')? + 1;
        Some((start, start + rest[start..].find("</script")?))
    }) {
        kept.extend(rest[..start].matches('\n'));
        kept.extend([&rest[start..end], ";"]);
        rest = &rest[end..];
    }
    kept
}
