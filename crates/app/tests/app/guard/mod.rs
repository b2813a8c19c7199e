//! The labelled changes of `changes.txt`, each against a store of its own.

use std::collections::{BTreeMap, BTreeSet};

use forge_app::guard::Rules;
use forge_code::guard::{Change, Comparison};
use forge_memory::decisions::{AddAs, Addition, FOLDERS, Kind, Model};
use forge_store::{Home, Layout, Options, Project, Store};

static LAYOUT: Layout = Layout { files: forge_memory::shelf::FILES, folders: FOLDERS };

fn record(store: &Store, ids: &mut Vec<String>, kind: &str, rest: &str) {
    let mut parts = rest.split(" | ");
    let (text, kind) = (parts.next().unwrap(), Kind::parse(kind).map(AddAs::Record));
    let flags: Vec<(&str, &str)> = parts.filter_map(|flag| flag.split_once('=')).collect();
    let values = |key: &str| flags.iter().filter(|flag| flag.0 == key).map(|flag| flag.1).collect::<Vec<_>>();
    let addition = Addition {
        text,
        kind,
        leaning: !values("leaning").is_empty(),
        supersedes: values("supersedes").iter().map(|at| &*ids[at.parse::<usize>().unwrap()]).collect(),
        files: values("file"),
        forbids: values("forbid"),
        ..Addition::default()
    };
    let id = forge_memory::decisions::add(store, &addition).unwrap().effects[0].record.id.clone();
    if !values("retired").is_empty() {
        forge_memory::decisions::retire(store, &id, None).unwrap();
    }
    ids.push(id);
}

fn content(text: &str) -> String {
    let Some(names) = text.strip_prefix("npm ") else { return text.replace("\\n", "\n") + "\n" };
    let entries: Vec<String> = names.split(' ').map(|name| format!("\"{name}\": \"1\"")).collect();
    format!("{{\"dependencies\": {{{}}}}}\n", entries.join(", "))
}

/// The files that should be flagged, and those that are.
fn run(case: &str) -> [BTreeSet<String>; 2] {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path().canonicalize().unwrap();
    let store = Store::new(Project::create(&root, &Home::default()).unwrap(), &LAYOUT, Options::default());
    let (mut ids, mut changes, mut wanted) = (Vec::new(), BTreeMap::<&str, Change>::new(), BTreeSet::new());
    for line in case.lines() {
        let (head, rest) = line.split_once(": ").unwrap_or((line, ""));
        match head.split_at(2) {
            ("! ", path) => drop(wanted.insert(path.to_owned())),
            ("- ", path) => changes.entry(path).or_default().before = Some(content(rest)),
            ("+ ", path) => {
                changes.entry(path).or_default().after = Some(content(rest));
                std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
                std::fs::write(root.join(path), content(rest)).unwrap();
            }
            _ => record(&store, &mut ids, head, rest),
        }
    }
    let rules = Rules::of(&Model::read(&store.read().unwrap(), store.project()), store.project()).all;
    let mut check = Comparison::new(&rules, &root);
    changes.into_iter().for_each(|(path, change)| check.file(Change { path: path.to_owned(), ..change }));
    [wanted, check.finish().findings.into_iter().map(|finding| finding.file).collect()]
}

#[test]
fn no_finding_is_false_and_none_is_missed() {
    let (mut false_ones, mut missed) = (Vec::new(), Vec::new());
    for case in include_str!("changes.txt").replace('\r', "").split("\n\n").filter(|case| !case.starts_with('#')) {
        let [wanted, found] = run(case);
        false_ones.extend(found.difference(&wanted).map(|_| case.to_owned()));
        missed.extend(wanted.difference(&found).map(|_| case.lines().next().unwrap().to_owned()));
    }
    assert_eq!((false_ones, missed), (vec![], vec![]));
}
