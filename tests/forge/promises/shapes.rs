//! The type of every field of every JSON result, as one fact a line.

use std::collections::BTreeSet;

use serde_json::Value;

use super::shop::Shop;
use super::{assert_kept, commands, listed, text, toolsets, tour};

/// They serve, print no JSON, or need a download.
const NOT_ON_THE_TOUR: [&str; 8] = [
    "forge completions",
    "forge docs serve",
    "forge embeddings install",
    "forge hook",
    "forge hub serve",
    "forge man",
    "forge serve",
    "forge ui",
];
/// Their keys are data.
const MAPS: [&str; 6] = ["typeDistribution", "tagDistribution", "sourceDomains", "list_types", "list_tags", "calls[]"];

fn describe(path: String, value: &Value, facts: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| describe(format!("{path}[]"), item, facts));
            "array"
        }
        Value::Object(_) if MAPS.iter().any(|name| path.ends_with(name)) => "object",
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| describe(format!("{path}.{name}"), field, facts));
            "object"
        }
    };
    facts.insert(format!("{path} is {kind}"));
}

#[test]
fn every_field_of_every_result_stays() {
    let (shop, mut facts) = (Shop::new(), BTreeSet::new());
    let results = tour::play(&shop);
    results.iter().for_each(|(name, result)| describe(name.clone(), result, &mut facts));

    let leaves = commands().into_iter().filter(|(_, command)| !command.has_subcommands()).map(|(name, _)| name);
    let tools = toolsets().flat_map(|toolset| listed(&shop, toolset, "tools")).map(|tool| text(&tool["name"]).into());
    let missed: BTreeSet<String> =
        leaves.chain(tools).filter(|name| results.iter().all(|(ran, _)| ran != name)).collect();
    assert_eq!(Vec::from_iter(missed), NOT_ON_THE_TOUR, "tour.txt must use every command and tool");
    assert_kept("shapes", &facts);
}
