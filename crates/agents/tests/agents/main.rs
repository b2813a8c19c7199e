//! Each client's payloads and transcripts, from `tests/samples/`.

mod hook_log;
mod hooks;
mod transcripts;

use std::path::{Path, PathBuf};

use serde_json::Value;

const PROJECT: &str = "/home/dev/tide-app";

fn sample(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(path)
}

fn expected(folder: &str) -> Value {
    serde_json::from_slice(&std::fs::read(sample(folder).join("expected.json")).unwrap()).unwrap()
}

fn event(name: &str) -> forge_agents::hook::Event {
    forge_agents::hook::Event::read(std::fs::File::open(sample(&format!("hooks/{name}"))).unwrap()).unwrap()
}
