//! What clients write: hook payloads, transcripts and their own configuration files.

use std::path::Path;

use forge_agents::hook::{Answer, Event, Kind};
use forge_agents::setup::{Scope, Setup, Site};
use forge_agents::transcript::{Reader, Transcript};
use forge_agents::{Client, Machine};
use forge_store::Home;

use crate::engine::fuzz;
use crate::{folder_with, samples, store_in};

/// The samples of `forge-agents`' own tests, from each folder in `kind` whose name starts with `prefix`.
fn client_samples(kind: &str, prefix: &str, extension: &str) -> Vec<Vec<u8>> {
    let entries = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../agents/tests/samples").join(kind);
    let folders = entries(&root).filter(|folder| folder.file_name().unwrap().to_string_lossy().starts_with(prefix));
    let mut files: Vec<_> = folders.flat_map(|folder| entries(&folder).collect::<Vec<_>>()).collect();
    files.retain(|file| file.extension().is_some_and(|found| found == extension));
    files.sort();
    files.iter().map(|file| std::fs::read(file).unwrap()).collect()
}

#[test]
fn no_payload_makes_a_hook_block_the_agent() {
    fuzz(2000, &client_samples("hooks", "", "json"), |input| {
        let Ok(event) = Event::read(input) else { return false };
        let answer = event.render(&Answer {
            context: Some("context".to_owned()),
            notices: vec!["notice".to_owned()],
            ..Answer::default()
        });
        assert!(answer.is_object() && answer["continue"] != false && answer.get("decision").is_none(), "{answer}");
        if let Kind::Prompt(Some(words)) = &event.kind {
            assert!(!words.is_empty() && words.trim() == words);
        }
        assert_eq!(Event::read(&[b"\xef\xbb\xbf", input].concat()[..]).unwrap().key, event.key);
        true
    });
}

#[test]
fn a_transcript_gives_its_turns_in_order_whatever_its_line_endings() {
    for (client, prefix) in [(Client::ClaudeCode, "claude"), (Client::Codex, "codex")] {
        let turns = |bytes: &[u8]| {
            let (folder, mut turns) = (folder_with(&[("rollout.jsonl", bytes)]), Vec::new());
            let transcript =
                Transcript { client, path: folder.path().join("rollout.jsonl"), bytes: bytes.len() as u64 };
            let summary = Reader::new(Path::new("/home/dev/tide-app")).read(&transcript, |turn| turns.push(turn));
            assert_eq!(summary.turns, turns.len() as u64);
            turns
        };
        fuzz(80, &client_samples("transcripts", prefix, "jsonl"), |input| {
            let found = turns(input);
            assert!(found.is_sorted_by_key(|turn| turn.line) && found.iter().all(|turn| !turn.text.trim().is_empty()));
            assert_eq!(turns(&input.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..])), found);
            !found.is_empty()
        });
    }
}

#[test]
fn setup_changes_a_file_once_and_removal_takes_it_back() {
    let seeds = samples(include_str!("seeds/clients.txt"));
    let files = [
        (Client::ClaudeCode, ".claude/settings.local.json"),
        (Client::VsCode, ".vscode/mcp.json"),
        (Client::Codex, ".codex/config.toml"),
        (Client::Gemini, "GEMINI.md"),
    ];
    for ((client, path), seed) in files.into_iter().zip(seeds) {
        fuzz(15, &[seed], |input| {
            let folder = folder_with(&[(path, input)]);
            let root = folder.path().canonicalize().unwrap();
            store_in(&root);
            let site = Site::new(Machine::new(None, |_| None), &Home::default(), Some(&root));
            let (setup, bytes) = (Setup { site: &site, scope: Scope::Project, dry_run: false }, || {
                std::fs::read(root.join(path)).unwrap_or_default().escape_ascii().to_string()
            });
            let old = bytes();

            let is_edited = setup.connect(&[client], false).unwrap().problems.is_empty();
            assert!(is_edited || bytes() == old, "a file with a problem became {}", bytes());
            let again = setup.connect(&[client], false).unwrap();
            assert!(again.changes.is_empty() && again.problems.is_empty() == is_edited, "{again:?} for {}", bytes());
            setup.remove(&[client], false).unwrap();
            assert_eq!(bytes(), old);
            is_edited
        });
    }
}
