//! The manual's examples work, and its links and flags exist.

use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use super::shop::Shop;
use super::{commands, in_repository};
use crate::gzoo::store::GzooStore;
use crate::world::{World, stdout};

const TYPED: &str = "what the reader types";

pub(super) fn pages() -> Vec<(PathBuf, String)> {
    let files = ["", "docs"].iter().flat_map(|folder| fs::read_dir(in_repository(folder)).unwrap());
    let paths = files.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The first group of each match.
pub(super) fn all<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect()
}

/// Gives the shop what a page's examples take for granted.
fn furnish(shop: &Shop, page: &str) {
    if page != "moving" {
        shop.ok(&["init"]);
    }
    match page {
        "docs" => {
            let library = shop.at("../lib");
            library.write("docs/retries.md", "# Retries\n\nRetries are limited to three.\n");
            library.git(&["init", "-q"]);
            library.commit();
            library.git(&["tag", "v2.1"]);
        }
        "hub" => {
            shop.at("../web").ok(&["init"]);
            shop.at("../api").ok(&["init"]);
            shop.at("../api").add("The auth middleware is tower-guard", &["--kind", "decision"]);
        }
        "moving" => {
            GzooStore::create(shop).start_project("Seed Library");
            shop.write("path/to/workspace-hub/data/store.json", r#"{"workspaces": {}}"#);
        }
        "team" => drop(shop.add("Which queue should carry the exports?", &["--kind", "exploration"])),
        "trouble" => drop(shop.note(TYPED)),
        _ => {}
    }
}

/// Runs a block's `forge` lines. In a `console` block, each must print what follows it, where `…` is any text.
fn run_block(shop: &Shop, block: &str, is_console: bool) {
    let mut here = World::clone(shop);
    for step in format!("\n{block}").split(if is_console { "\n$ " } else { "\n" }) {
        let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
        let Some(start) =
            Regex::new(r"(^|&& |\) )(forge )").unwrap().captures(line).map(|it| it.get(2).unwrap().start())
        else {
            continue;
        };
        if let [folder] = all("^cd ~/(\\S+)", line)[..] {
            here = shop.at(&format!("../{folder}"));
        }
        let output = shop.shell(&here, &format!("echo '{TYPED}' | {}", real_ids(shop, &line[start..])));
        let [printed, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success() || expected.contains("Against the"), "{line}\n{printed}{errors}");
        let pieces: Vec<String> = masked(shop, expected.trim()).split("  …").map(regex_lite::escape).collect();
        let (pattern, printed) = (format!("(?s)^{}$", pieces.join(".*")), masked(shop, printed.trim()));
        assert!(expected.is_empty() || Regex::new(&pattern).unwrap().is_match(&printed), "{line}\n{printed}");
    }
}

fn real_ids(shop: &Shop, line: &str) -> String {
    let action = || stdout(shop.shell(shop, "forge actions | head -c 14"));
    all(r"(act_\w+)", line).first().map_or(line.to_owned(), |id| line.replace(id, &action()))
}

fn masked(shop: &Shop, text: &str) -> String {
    let numbers = Regex::new(r"act_\w+|issues/\d+").unwrap();
    shop.mask(&numbers.replace_all(&shop.as_if_real(text), "ID"))
}

#[test]
fn the_examples_run() {
    let mut pages_run = 0;
    for (path, page) in pages() {
        let blocks = all(r"(?ms)^```((?:sh|console)\n.*?)^```", &page);
        if blocks.iter().any(|block| block.contains("forge ")) {
            let shop = Shop::new();
            furnish(&shop, path.file_stem().unwrap().to_str().unwrap());
            for (language, block) in blocks.iter().filter_map(|block| block.split_once('\n')) {
                run_block(&shop, block, language == "console");
            }
            pages_run += 1;
        }
    }
    assert!(pages_run > 10);
}

#[test]
fn every_command_and_flag_that_is_named_exists() {
    let commands = commands();
    // The changelog also names what is gone.
    for (path, page) in pages().into_iter().filter(|(path, _)| !path.ends_with("CHANGELOG.md")) {
        let in_blocks =
            all(r"(?ms)^```sh no-run\n(.*?)^```", &page).into_iter().flat_map(|it| all(r"(?m)^(forge [^#\n]*)", it));
        for line in all(r"`(forge [a-z][^`]*)`", &page).into_iter().chain(in_blocks) {
            // It is answered before the parser runs, so the definition does not have it.
            if line == "forge help all" {
                assert!(World::empty().ok(&["help", "all"]).contains("embeddings"));
                continue;
            }
            let words = format!("{} ", line.replace("\n", " "));
            let (name, command) = commands.iter().rfind(|(name, _)| words.starts_with(&format!("{name} "))).unwrap();
            let next = words[name.len()..].trim_start();
            let is_unknown = command.has_subcommands() && next.starts_with(|c: char| c.is_ascii_lowercase());
            let is_flag = |flag: &&str| command.get_arguments().any(|argument| argument.get_long() == Some(flag));
            assert!(!is_unknown && all(r" --([a-z-]+)", &words).iter().all(is_flag), "{}: `{line}`", path.display());
        }
    }
}

fn anchors(page: &Path) -> Vec<String> {
    let anchor =
        |heading: &str| heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
    all(r"(?m)^#+ (.*)", &fs::read_to_string(page).unwrap())
        .into_iter()
        .map(|it| anchor(it).replace(' ', "-"))
        .collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let readme = fs::read_to_string(in_repository("README.md")).unwrap();
    for (path, page) in pages() {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme.contains(&format!("{name})")), "README.md does not list {name}");
        let prose = Regex::new(r"(?ms)^```.*?^```|`[^`]*`").unwrap().replace_all(&page, "");
        for link in all(r"\]\(([^):]+)\)", &prose) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.parent().unwrap().join(file) };
            assert!(
                target.exists() && (anchor.is_empty() || anchors(&target).contains(&anchor.into())),
                "{name}: {link}"
            );
        }
    }
}
