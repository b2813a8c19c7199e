//! The type of each field of a JSON result that the manual names, as one fact a line.

use std::collections::BTreeSet;

use serde_json::Value;

use super::manual::{all, pages};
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
const MAPS: [&str; 7] =
    ["typeDistribution", "tagDistribution", "sourceDomains", "list_types", "list_tags", "calls[]", "stats.days"];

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

/// They speak of the code or of the past, or list arguments and no results.
const NOT_ABOUT_RESULTS: [&str; 5] = ["CHANGELOG.md", "CONTRIBUTING.md", "architecture.md", "commands.md", "tools.md"];

/// For each page that may describe a result, all that it sets as code.
fn code_by_page() -> Vec<String> {
    let pages = pages().into_iter().filter(|(path, _)| !NOT_ABOUT_RESULTS.iter().any(|name| path.ends_with(name)));
    pages.map(|(_, page)| all(r"(?s)(```.*?```|`[^`]*`)", &page).join(" ")).collect()
}

/// Whether one page's code names both the fact's field and its command or tool.
fn is_shown(fact: &str, code: &str) -> bool {
    let path = fact.rsplit_once(" is ").unwrap().0.replace("[]", "");
    let (source, field) = (path.split('.').next().unwrap(), path.rsplit(['.', ' ']).next().unwrap());
    let has_word = |name| code.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
    has_word(field) && source.trim_start_matches("forge ").split(' ').all(has_word)
}

#[test]
fn a_field_is_promised_only_on_a_page_with_its_command() {
    let code = "`forge doctor` `{ok, checks: [{status}]}`";
    assert!(is_shown("forge doctor.checks[].status is string", code));
    assert!(!is_shown("forge doctor.check is string", code) && !is_shown("forge init.ok is boolean", code));
}

#[test]
fn every_field_that_the_manual_names_stays() {
    let (shop, mut facts) = (Shop::new(), BTreeSet::new());
    let results = tour::play(&shop);
    results.iter().for_each(|(name, result)| describe(name.clone(), result, &mut facts));

    let leaves = commands().into_iter().filter(|(_, command)| !command.has_subcommands()).map(|(name, _)| name);
    let tools = toolsets().flat_map(|toolset| listed(&shop, toolset, "tools")).map(|tool| text(&tool["name"]).into());
    let missed: BTreeSet<String> =
        leaves.chain(tools).filter(|name| results.iter().all(|(ran, _)| ran != name)).collect();
    assert_eq!(Vec::from_iter(missed), NOT_ON_THE_TOUR, "tour.txt must use every command and tool");
    let pages = code_by_page();
    assert_kept("shapes", &facts, |fact| pages.iter().any(|code| is_shown(fact, code)));
}
