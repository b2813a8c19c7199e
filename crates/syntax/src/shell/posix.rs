//! Bash and its kin.

use std::collections::HashMap;

use tree_sitter::Node;

use super::{Command, Redirect, Script};
use crate::tree;

const MOST_SUBSHELLS: usize = 32;

pub(super) fn parse(text: &str) -> Script {
    let Some(tree) = tree::parse(&tree_sitter_bash::LANGUAGE.into(), text) else {
        return Script { commands: Vec::new(), has_errors: true };
    };
    let mut script = Script { commands: Vec::new(), has_errors: tree.root_node().has_error() };
    // The grammar puts a redirection around the whole list that it ends. This has each by the command that it is for.
    let mut redirected: HashMap<usize, Vec<Node<'_>>> = HashMap::new();
    let mut pending = vec![(tree.root_node(), Vec::new())];
    while let Some((node, mut subshells)) = pending.pop() {
        let mut parts = redirected.remove(&node.id()).unwrap_or_default();
        match node.kind() {
            "redirected_statement" => {
                let body = node.child_by_field_name("body");
                parts.extend(children(node).into_iter().filter(|child| Some(*child) != body));
                if let Some(body) = body {
                    redirected.entry(last_command(body).id()).or_default().append(&mut parts);
                }
            }
            "command" | "declaration_command" | "unset_command" => parts = [children(node), parts].concat(),
            "subshell" | "command_substitution" | "process_substitution" => subshells.push(node.start_byte()),
            _ => {}
        }
        if subshells.len() > MOST_SUBSHELLS {
            script.has_errors = true;
            continue;
        }
        if !parts.is_empty() {
            let mut command = Command { subshells: subshells.clone(), ..Command::default() };
            parts.into_iter().for_each(|part| add(&mut command, part, text));
            script.commands.push(command);
        }
        pending.extend(children(node).into_iter().rev().filter(Node::is_named).map(|child| (child, subshells.clone())));
    }
    script
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

fn last_command(mut node: Node<'_>) -> Node<'_> {
    while matches!(node.kind(), "list" | "pipeline" | "negated_command")
        && let Some(last) = children(node).pop()
    {
        node = last;
    }
    node
}

fn add(command: &mut Command, part: Node<'_>, text: &str) {
    let field = |name| part.children_by_field_name(name, &mut part.walk()).collect::<Vec<_>>();
    let operator = || children(part).into_iter().find(|child| !child.is_named()).map_or("", |child| child.kind());
    match part.kind() {
        "variable_assignment" if command.words.is_empty() => command.variables.push(word(part, text)),
        "file_redirect" => {
            // The arguments that follow the target count as targets in the grammar.
            let mut words = field("destination").into_iter().map(|node| word(node, text));
            command
                .redirects
                .push(Redirect { operator: operator().to_owned(), target: words.next().unwrap_or_default() });
            command.words.extend(words);
        }
        "heredoc_redirect" => {
            command.redirects.push(Redirect { operator: "<<".to_owned(), target: String::new() });
            let body = children(part).into_iter().find(|child| child.kind() == "heredoc_body");
            command.input = body.map(|body| text[body.byte_range()].to_owned());
            [field("argument"), field("redirect")].concat().into_iter().for_each(|part| add(command, part, text));
        }
        "herestring_redirect" => {
            command.redirects.push(Redirect { operator: "<<<".to_owned(), target: String::new() });
            command.input = children(part).pop().map(|node| word(node, text) + "\n");
        }
        "comment" => {}
        _ => command.words.push(word(part, text)),
    }
}

/// Without its quotes. A substitution stays as it is written.
fn word(node: Node<'_>, text: &str) -> String {
    let written = &text[node.byte_range()];
    // Substitutions nest, and each level would copy all that it holds.
    let written = &written[..written.floor_char_boundary(256 << 10)];
    match shlex::split(written) {
        Some(mut words) if words.len() == 1 => words.remove(0),
        _ => written.replace('"', ""),
    }
}
