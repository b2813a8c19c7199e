//! Compiles `data/concepts.txt` into sorted arrays, because every hook is a new process with no time to parse it.

#[path = "../src/clash/id.rs"]
mod id;
#[path = "../src/clash/stem.rs"]
mod stem;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use forge_language::technology::Technology;

use self::id::{id, phrase_hash};

struct Concept {
    name: &'static str,
    /// The source text of a `Role`.
    role: String,
    parents: Vec<&'static str>,
}

#[derive(Default)]
struct Table {
    concepts: Vec<Concept>,
    by_phrase: BTreeMap<u64, usize>,
}

pub(crate) fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=data/concepts.txt");
    let (mut table, mut role) = (Table::default(), String::new());
    for line in include_str!("../data/concepts.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[') {
            role = format!("Role::{}{}", heading[..1].to_uppercase(), heading[1..].trim_end_matches(']'));
        } else {
            let (words, parents) = line.split_once('>').unwrap_or((line, ""));
            let words = items(words);
            assert!(table.index(words[0]).is_none(), "an earlier line holds `{}`", words[0]);
            table.add(&words, &role, items(parents));
        }
    }
    for kind in Technology::all().flat_map(Technology::kinds).collect::<BTreeSet<_>>() {
        table.add(&kind.words().collect::<Vec<_>>(), "Role::Subject", Vec::new());
    }
    for name in Technology::all().flat_map(Technology::traits) {
        assert!(table.index(name).is_some(), "no line holds the trait `{name}`");
    }
    let folder = std::env::var_os("OUT_DIR").expect("Cargo sets `OUT_DIR`");
    std::fs::write(Path::new(&folder).join("concepts.rs"), table.source())
}

fn items(list: &'static str) -> Vec<&'static str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
}

impl Table {
    fn index(&self, phrase: &str) -> Option<usize> {
        self.by_phrase.get(&phrase_hash(phrase)).copied()
    }

    /// Adds the words to the concept of the first, which is new unless an earlier line holds that word.
    fn add(&mut self, words: &[&'static str], role: &str, parents: Vec<&'static str>) {
        let index = self.index(words[0]).unwrap_or_else(|| {
            self.concepts.push(Concept { name: words[0], role: role.to_owned(), parents });
            self.concepts.len() - 1
        });
        for word in words {
            self.by_phrase.entry(phrase_hash(word)).or_insert(index);
        }
    }

    fn ancestors(&self, index: usize) -> Vec<usize> {
        let (mut found, mut next) = (vec![index], 0);
        while let Some(&child) = found.get(next) {
            for name in &self.concepts[child].parents {
                let parent = self.index(name).unwrap_or_else(|| panic!("no line holds `{name}`"));
                if !found.contains(&parent) {
                    found.push(parent);
                }
            }
            next += 1;
        }
        found.split_off(1)
    }

    fn source(&self) -> String {
        let (mut concepts, mut broader) = (Vec::new(), Vec::new());
        for (index, Concept { name, role, .. }) in self.concepts.iter().enumerate() {
            let start = broader.len();
            broader.extend(self.ancestors(index));
            concepts.push(format!("Concept {{ id: {}, role: {role}, broader: {start}..{} }}", id(name), broader.len()));
        }
        format!(
            "static CONCEPTS: &[Concept] = &[{}];\nstatic BROADER: &[u16] = &{broader:?};\n\
             static PHRASES: &[u64] = &{:?};\nstatic MEANINGS: &[u16] = &{:?};\n",
            concepts.join(",\n"),
            self.by_phrase.keys(),
            self.by_phrase.values(),
        )
    }
}
