//! Plays `tour.txt`, which uses every command that reports, and every tool.

use serde_json::Value;

use super::shop::Shop;
use super::{commands, in_repository};
use crate::gzoo::store::GzooStore;
use crate::world::stdout;

/// What each step gave, under the name of its command or tool. A tool that answers in prose gives a string.
pub(super) fn play(shop: &Shop) -> Vec<(String, Value)> {
    GzooStore::create(&shop.at("../bakery")).decision("dec_oven", "Bake at night", "decided");
    let tour = std::fs::read_to_string(in_repository("tests/forge/promises/tour.txt")).unwrap();
    let lines = tour.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.filter_map(|line| step(shop, line)).collect()
}

pub(super) fn step(shop: &Shop, line: &str) -> Option<(String, Value)> {
    if let Some((tool, arguments)) = line.strip_prefix("call ").and_then(|call| call.split_once(' ')) {
        let expanded = stdout(shop.shell(shop, &format!("echo \"{}\"", arguments.replace('"', "\\\""))));
        let mut result = shop.serve().result(tool, expanded.parse().expect(line));
        assert_ne!(result["isError"], true, "{line}\n{result}");
        let text = result["content"][0]["text"].take();
        let parsed = || text.as_str().unwrap().parse().unwrap_or_else(|_| text.clone());
        return Some((tool.to_owned(), result.get("structuredContent").cloned().unwrap_or_else(parsed)));
    }
    let words = format!("{} ", line.trim_start_matches("! "));
    let Some((name, _)) = commands().into_iter().rfind(|(name, _)| words.starts_with(&format!("{name} "))) else {
        stdout(shop.shell(shop, line));
        return None;
    };
    let output = shop.shell(shop, &format!("{line} --json"));
    let [json, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{line}\n{json}{errors}");
    Some((name, json.parse().expect(line)))
}
