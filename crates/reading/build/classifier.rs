//! Compiles the word files into hash tables, so that a hook's process does not start by parsing them.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use forge_language::technology::Technology;
use forge_language::{hash, tokenize};

pub(crate) fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=words");
    let names = Technology::all().flat_map(|technology| technology.aliases().chain([technology.name()]));
    let cues = format!("{}\n[name]\n{}", fs::read_to_string("words/cues.txt")?, names.collect::<Vec<_>>().join("\n"));
    let folder = env::var("OUT_DIR")?;
    fs::write(Path::new(&folder).join("cues.rs"), compile(&cues)?)?;
    fs::write(Path::new(&folder).join("wording.rs"), compile(&fs::read_to_string("words/wording.txt")?)?)?;
    Ok(())
}

/// A constant with one bit for each `[group]`, and a `TABLE` from each phrase to its groups.
fn compile(source: &str) -> Result<String, Box<dyn Error>> {
    let (mut code, mut phrases, mut groups) = (String::new(), BTreeMap::<u64, u64>::new(), 0);
    for line in source.lines().filter(|line| !line.starts_with('#')) {
        if let Some(name) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            writeln!(code, "#[allow(dead_code)] pub(crate) const {}: u64 = 1 << {groups};", name.to_uppercase())?;
            groups += 1;
        } else {
            for key in line.split(',').map(key).filter(|key| *key != 0) {
                *phrases.entry(key).or_default() |= 1 << (groups - 1);
            }
        }
    }
    let mut slots = vec![(0, 0); (phrases.len() * 3 / 2).next_power_of_two()];
    for (key, groups) in phrases {
        let mut at = (key >> 20) as usize % slots.len();
        while slots[at].0 != 0 {
            at = (at + 1) % slots.len();
        }
        slots[at] = (key, groups);
    }
    writeln!(
        code,
        "pub(crate) static TABLE: crate::classifier::phrases::Table = crate::classifier::phrases::Table(&{slots:?});"
    )?;
    Ok(code)
}

fn key(phrase: &str) -> u64 {
    let tokens = tokenize(phrase);
    let words = tokens.iter().filter(|token| !matches!(&*token.text, "-" | "." | "/" | "_"));
    words.fold(0, |state, token| hash(state, &token.text))
}
