//! The store on real files, with a layout of its own: two JSON files and a folder of record files.

mod clock;
mod crashes;
mod damage;
mod merging;
mod record_files;
mod replay;

use std::path::Path;

use forge_base::files::Fault;
use forge_base::json;
use forge_store::{Draft, Error, Home, JsonFile, Kind, Layout, Options, Project, RecordFolder, Store};
use proptest::test_runner::{Config, RngSeed};

static LAYOUT: Layout = Layout {
    files: &[
        JsonFile { name: "a.json", version_key: "version", version: 1 },
        JsonFile { name: "b.json", version_key: "version", version: 1 },
    ],
    folders: &[RecordFolder {
        name: "records",
        extension: "md",
        ignored: &[],
        identify: |_, text| {
            let id = text.lines().next().and_then(|line| line.strip_prefix("id: "));
            id.map(str::to_owned).ok_or(Fault::Syntax { line: 1, reason: "no id".to_owned() })
        },
    }],
};

fn open(root: &Path) -> Store {
    open_with(root, Options::default())
}

fn open_with(root: &Path, options: Options) -> Store {
    Store::new(Project::create(root, &Home::default()).unwrap(), &LAYOUT, options)
}

fn write(store: &Store, mut change: impl FnMut(&mut Draft<'_>) -> Result<(), Error>) -> Option<u64> {
    store.write(Kind::Write, "test", |draft| change(draft)).unwrap().operation
}

/// Adds one item to both JSON files.
fn add_to_both(store: &Store, item: &str) -> Option<u64> {
    write(store, |draft| {
        ["a.json", "b.json"]
            .iter()
            .try_for_each(|file| draft.edit(file).map(|file| file.push("items", json::raw(item))))
    })
}

fn items(store: &Store, file: &str) -> Vec<String> {
    store.read().unwrap().document(file).list("items").map(|(id, _)| id.to_owned()).collect()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
