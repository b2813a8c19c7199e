//! What a release promises: its interface keeps working, what it stored keeps opening, and its manual is true.
//!
//! `FORGE_UPDATE=1 cargo test --test forge promises` writes the generated files again.

mod interface;
mod manual;
mod reference;
mod shapes;
mod shop;
mod stored;
mod tour;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::world::World;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
fn assert_generated(path: &str, expected: &str) {
    if std::env::var_os("FORGE_UPDATE").is_some() {
        std::fs::write(in_repository(path), expected).unwrap();
    }
    let found = std::fs::read_to_string(in_repository(path)).unwrap();
    assert!(found == expected, "{path} is out of date: run the tests with FORGE_UPDATE=1, and read the difference");
}

/// Holds a list of the facts that the manual shows. No update takes from it a fact that has stopped being true.
#[track_caller]
fn assert_kept(name: &str, facts: &BTreeSet<String>, is_shown: impl Fn(&str) -> bool) {
    let path = format!("tests/forge/promises/{name}.txt");
    let promised = std::fs::read_to_string(in_repository(&path)).unwrap();
    let broken: Vec<&str> = promised.lines().filter(|fact| is_shown(fact) && !facts.contains(*fact)).collect();
    assert!(
        broken.is_empty(),
        "the manual promised these; keep them, or give an upgrade step in CHANGELOG.md and delete them from {path}: \
         {broken:#?}"
    );
    let shown = facts.iter().filter(|fact| is_shown(fact));
    assert_generated(&path, &shown.map(|fact| format!("{fact}\n")).collect::<String>());
}

/// Each command with its full name, and with the flags that it inherits, parents first.
fn commands() -> Vec<(String, clap::Command)> {
    fn walk(name: String, command: &clap::Command, all: &mut Vec<(String, clap::Command)>) {
        all.push((name.clone(), command.clone()));
        for child in command.get_subcommands().filter(|child| child.get_name() != "help") {
            walk(format!("{name} {}", child.get_name()), child, all);
        }
    }
    let (mut root, mut all) = (forge_cli::definition(), Vec::new());
    root.build();
    walk("forge".to_owned(), &root, &mut all);
    all
}

/// A project that is offered every toolset.
fn with_every_toolset() -> World {
    let world = World::repository();
    world.write("docs/retries.md", "# Retries\n\nA refund is tried three times. See [limits](limits.md).\n");
    world.write("docs/limits.md", "# Limits\n\nA refund is at most the price.\n");
    world.ok(&["docs", "attach", "docs"]);
    world
}

fn listed(world: &World, toolset: &str, list: &str) -> Vec<Value> {
    let mut server = world.serve_with(&["serve", "--toolsets", toolset]);
    server.request(&format!("{list}/list"), json!({}))["result"][list].as_array().cloned().unwrap_or_default()
}

fn toolsets() -> impl Iterator<Item = &'static str> {
    forge_server::mcp::Toolset::ALL.into_iter().map(forge_server::mcp::Toolset::name)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Each field of a JSON Schema, at any depth: its path, its own schema, and whether its parent requires it.
fn fields<'a>(path: &str, schema: &'a Value) -> Vec<(String, &'a Value, bool)> {
    if schema["items"].is_object() {
        return fields(&format!("{path}[]"), &schema["items"]);
    }
    let mut all = Vec::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
        all.push((path.clone(), field, items(&schema["required"]).contains(&json!(name))));
        all.extend(fields(&path, field));
    }
    all
}

fn type_of(schema: &Value) -> String {
    match text(&schema["type"]) {
        "array" if schema["items"]["type"].is_string() => format!("{}[]", type_of(&schema["items"])),
        "" => "any".to_owned(),
        name => name.to_owned(),
    }
}

fn choices(schema: &Value) -> impl Iterator<Item = String> {
    let all = items(&schema["enum"]).iter().chain(items(&schema["items"]["enum"]));
    all.map(|choice| choice.as_str().map_or_else(|| choice.to_string(), str::to_owned))
}
