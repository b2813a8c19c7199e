//! Compiles the word files into tables, because every hook is a new process with no time to parse them.

use std::path::Path;

use forge_language::PhraseTable;
use forge_language::inflection::base_phrase;
use forge_language::technology::{Kind, Technology};

fn main() -> std::io::Result<()> {
    let folder = std::env::var_os("OUT_DIR").expect("Cargo sets `OUT_DIR`");
    for (name, code) in [
        ("cues.rs", groups(include_str!("data/cues.txt"))),
        ("wording.rs", groups(include_str!("data/wording.txt"))),
        ("grammar.rs", groups(include_str!("data/grammar.txt"))),
        ("concepts.rs", concepts(include_str!("data/concepts.txt"))),
    ] {
        std::fs::write(Path::new(&folder).join(name), code)?;
    }
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}

/// Each `[heading]` with its lines.
fn sections(source: &str) -> Vec<(&str, Vec<&str>)> {
    let mut sections = Vec::new();
    for line in source.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            Some(heading) => sections.push((heading, Vec::new())),
            None => sections.last_mut().expect("a heading comes first").1.push(line),
        }
    }
    sections
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn declare(table: &PhraseTable<u64>) -> String {
    format!(
        "pub(crate) static TABLE: std::sync::LazyLock<forge_language::PhraseTable<u64>> = \
         std::sync::LazyLock::new(|| {});",
        table.to_source()
    )
}

/// A constant with one bit for each group, and a `TABLE` from each phrase to its groups.
fn groups(source: &str) -> String {
    let mut table = PhraseTable::default();
    let mut code = String::new();
    for (bit, (name, lines)) in sections(source).into_iter().enumerate() {
        code += &format!("#[allow(dead_code)] pub(crate) const {}: u64 = 1 << {bit};\n", name.to_uppercase());
        for phrase in lines.into_iter().flat_map(items) {
            *table.entry(phrase) |= 1 << bit;
        }
    }
    code + &declare(&table)
}

/// The `CONCEPTS`, and by their indexes the `NOUNS` of each kind and a `TABLE` of phrases.
fn concepts(source: &str) -> String {
    let mut table = PhraseTable::default();
    let mut concepts = Vec::new();
    let find = |table: &PhraseTable<u64>, word: &str| table.get(&base_phrase(word));
    let mut rows = Vec::new();
    for (role, lines) in sections(source) {
        for line in lines {
            let (words, broader) = line.split_once('>').unwrap_or((line, ""));
            rows.push((role, Vec::from_iter(items(words)), broader));
        }
    }
    rows.extend(Kind::all().map(|kind| ("kind", kind.words().collect(), "")));
    for (role, words, broader) in rows {
        // The words join the concept of the first, which is new unless an earlier line holds that word.
        let index = find(&table, words[0]).unwrap_or_else(|| {
            concepts.push((words[0], if role == "kind" { "subject" } else { role }, broader));
            concepts.len() as u64 - 1
        });
        assert!(role == "kind" || concepts[index as usize].0 == words[0], "an earlier line holds `{}`", words[0]);
        for word in words {
            if find(&table, word).is_none() {
                *table.entry(&base_phrase(word)) = index;
            }
        }
    }
    let require = |word: &str| find(&table, word).unwrap_or_else(|| panic!("no line holds `{word}`"));
    Technology::all().flat_map(Technology::traits).for_each(|name| _ = require(name));
    let declared = concepts.iter().map(|(name, role, broader)| {
        let role = role[..1].to_uppercase() + &role[1..];
        let broader = Vec::from_iter(items(broader).map(require));
        format!("Concept {{ id: id({name:?}), role: Role::{role}, broader: &{broader:?} }},\n")
    });
    let nouns = Kind::all().map(|kind| format!("&{:?},", Vec::from_iter(kind.words().map(require))));
    format!(
        "static CONCEPTS: &[Concept] = &[{}];\nstatic NOUNS: &[&[usize]] = &[{}];\n{}",
        String::from_iter(declared),
        String::from_iter(nouns),
        declare(&table)
    )
}
