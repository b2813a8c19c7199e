//! `forge embeddings`. Only the real model passes its checksums, so a successful install is left to `.ci/long`.

use forge_mocks::http::{Response, Server};
use insta::assert_snapshot;

use crate::world::{FORGE, World};

/// What a failed download prints, given these variables and a hub that serves other files.
fn failed_download(variables: &[(&str, &str)]) -> String {
    let (world, hub) = (World::empty(), Server::start(|_| Response::new(200, "{}")));
    let mut command = world.command(FORGE);
    command.args(["embeddings", "install"]).env("HF_ENDPOINT", hub.url()).envs(variables.iter().copied());
    let output = command.output().unwrap();
    assert_eq!((output.status.code(), output.stdout), (Some(1), Vec::new()));
    assert_eq!(world.json(&["embeddings", "status"])["installed"], false);
    String::from_utf8(output.stderr).unwrap().replace(&hub.url(), "HUB")
}

#[test]
fn a_download_of_other_files_is_refused() {
    assert_snapshot!(failed_download(&[]), @r"
    error: `HUB/sentence-transformers/all-MiniLM-L6-v2/resolve/1110a243fdf4706b3f48f1d95db1a4f5529b4d41/config.json` does not have the checksum that Forge expects
    hint: nothing was installed; only the unchanged files of sentence-transformers/all-MiniLM-L6-v2 will do
    ");
}

#[test]
fn a_bad_variable_is_named() {
    for (name, value) in [("HF_ENDPOINT", "not an address"), ("SSL_CERT_FILE", "gone.pem"), ("HTTP_PROXY", "::")] {
        let message = failed_download(&[(name, value)]);
        assert!(message.contains(&format!("`{name}`")) && message.contains("\nhint: "), "{message}");
    }
}

#[test]
fn a_folder_without_the_model_is_refused() {
    let shown = World::empty().show(&["embeddings", "install", "minilm"]);
    assert!(shown.starts_with("exit 1\n-- stderr\nerror: cannot read `~/project/minilm/config.json`"), "{shown}");
    assert!(shown.contains("hint: the folder must hold config.json, vocab.txt and model.safetensors"), "{shown}");
}

#[test]
fn status_finds_damage_and_remove_clears_it() {
    let world = World::empty();
    world.write("../.forge/models/all-MiniLM-L6-v2/config.json", "{}");
    let steps = ["status", "remove", "remove", "status"].map(|action| world.show(&["embeddings", action]));
    assert_snapshot!(steps.concat(), @"
    exit 1
    -- stderr
    error: the embedding model in `~/.forge/models/all-MiniLM-L6-v2` is damaged: `config.json` is missing or has changed
    hint: `forge embeddings install` replaces it
    exit 0
    Removed all-MiniLM-L6-v2
    exit 0
    all-MiniLM-L6-v2 is not installed
    exit 0
    all-MiniLM-L6-v2 is not installed
    -- stderr
    hint: `forge embeddings install` downloads it
    ");
}
