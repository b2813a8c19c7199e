//! Each test mutates sample input and checks what must hold for any input. docs/evidence.md says how to run more.

mod agents;
mod code;
mod docs;
mod engine;
mod mutate;
mod records;
mod shelf;
mod text;
mod web;

use std::path::Path;

use forge_app::{LAYOUT, Memory};
use forge_store::{Home, Options, Project, Store};
use tempfile::TempDir;

/// The samples in one of the files under `seeds/`, which a line of `%%` parts.
fn samples(file: &str) -> Vec<Vec<u8>> {
    file.replace("\r\n", "\n").split("%%\n").map(Vec::from).collect()
}

/// A new folder that holds these files.
fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in files {
        let file = folder.path().join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, bytes).unwrap();
    }
    folder
}

fn store_in(root: &Path) -> Store {
    Store::new(Project::create(root, &Home::default()).unwrap(), &LAYOUT, Options::default())
}

/// Reads a project as a session's start does, which no file may prevent.
fn read_with_brief(store: &Store) -> Memory {
    let memory = Memory::read(store, &Home::default()).unwrap();
    let brief = forge_app::brief(&memory, Some(600)).text;
    assert!(brief.len() <= 600 && !brief.contains('\u{1b}'), "{brief:?}");
    memory
}
