use std::fs;
use std::path::Path;

use forge_agents::transcript::{Reader, Summary, Transcript, Turn, find};
use forge_agents::{Client, Machine};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use crate::{PROJECT, expected, sample};

const LEGACY: &str = "transcripts/codex-legacy/rollout-2026-09-01T10-00-00-d8da569c-6249-5269-8919-d08aa5f9088b.jsonl";

fn read(reader: &mut Reader, client: Client, path: &Path) -> (Vec<Turn>, Summary) {
    let transcript = Transcript { client, path: path.to_owned(), bytes: path.metadata().unwrap().len() };
    let mut turns = Vec::new();
    let summary = reader.read(&transcript, |turn| turns.push(turn));
    assert_eq!(summary.turns, turns.len() as u64);
    (turns, summary)
}

fn read_bytes(client: Client, name: &str, bytes: impl AsRef<[u8]>) -> (Vec<Turn>, Summary) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    read(&mut Reader::new(Path::new(PROJECT)), client, &folder.path().join(name))
}

/// Compares a case's turns, picks and broken lines with its `expected.json`, and returns the turns.
fn check(client: Client, case: &str) -> Vec<Turn> {
    let folder = format!("transcripts/{case}");
    let mut files: Vec<_> = fs::read_dir(sample(&folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|ending| ending == "jsonl"));
    files.sort();
    let mut reader = Reader::new(Path::new(PROJECT));
    let (mut all, mut typed, mut picked, mut broken) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for path in files {
        let (turns, summary) = read(&mut reader, client, &path);
        assert_eq!(summary.problem, None);
        broken += summary.broken_lines;
        let file = path.file_name().unwrap().to_str().unwrap();
        for turn in &turns {
            assert!(turn.conversation.len() == 36 && file.contains(&turn.conversation));
            let time = turn.time.map(forge_base::time::format);
            match turn.picked {
                true => picked
                    .push(json!({"file": file, "line": turn.line, "question": turn.previous, "answer": turn.text})),
                false => typed.push(json!({"file": file, "line": turn.line, "timestamp": time, "text": turn.text})),
            }
        }
        all.extend(turns);
    }
    let expected = expected(&folder);
    assert_eq!((&Value::from(typed), &Value::from(picked)), (&expected["turns"], &expected["answers"]));
    assert_eq!(broken, expected["unparsable"].as_array().unwrap().len() as u64);
    all
}

#[test]
fn claude_code_current() {
    let turns = check(Client::ClaudeCode, "claude-code-current");
    let [.., first_yes, second_yes] = &turns[..] else { panic!() };
    assert_eq!(
        (first_yes.previous.as_deref(), second_yes.previous.as_deref()),
        (None, Some("Shall I also add an index?"))
    );
    let subagent =
        sample("transcripts/claude-code-current/6cf96eb0-d436-58d8-a8d8-e9142c5d348f/subagents/agent-a1.jsonl");
    assert_eq!(read(&mut Reader::new(Path::new(PROJECT)), Client::ClaudeCode, &subagent).0, []);
}

#[test]
fn claude_code_older() {
    assert_eq!(check(Client::ClaudeCode, "claude-code-older")[1].previous.as_deref(), Some("Noted."));
}

#[test]
fn claude_code_fork() {
    assert_eq!(check(Client::ClaudeCode, "claude-code-fork")[1].previous.as_deref(), Some("Understood."));
}

#[test]
fn codex_legacy() {
    assert_eq!(check(Client::Codex, "codex-legacy")[0].previous, None);
}

#[test]
fn codex_paginated() {
    assert_eq!(
        check(Client::Codex, "codex-paginated")[1].previous.as_deref(),
        Some("We will use Postgres if this grows.")
    );
}

#[test]
fn codex_fork() {
    assert_eq!(check(Client::Codex, "codex-fork")[1].previous.as_deref(), Some("Understood."));
}

#[test]
fn a_compressed_transcript_reads_alike_and_a_damaged_one_is_named() {
    let plain = fs::read(sample(LEGACY)).unwrap();
    let packed = compress_to_vec(&plain[..], CompressionLevel::Fastest);
    assert_eq!(read_bytes(Client::Codex, "a.jsonl.zst", &packed).0, read_bytes(Client::Codex, "a.jsonl", plain).0);
    let problem = read_bytes(Client::Codex, "a.jsonl.zst", &packed[..packed.len() / 2]).1.problem.unwrap();
    assert!(problem.message.contains("a.jsonl.zst"));
}

#[test]
fn a_file_whose_user_turns_have_an_unknown_form_is_named() {
    let changed = fs::read_to_string(sample(LEGACY)).unwrap().replace("user_message", "human_input");
    let (turns, summary) = read_bytes(Client::Codex, "new.jsonl", changed);
    assert_eq!(turns, []);
    assert!(summary.problem.unwrap().message.contains("new.jsonl`, though it has assistant messages"));
    let problem = read_bytes(Client::ClaudeCode, "new.jsonl", "[\n  1\n]\n").1.problem.unwrap();
    assert!(problem.message.starts_with("found no messages in"));
}

#[test]
fn a_prompt_beside_a_large_image_is_kept_and_an_endless_line_is_skipped() {
    let image = json!({"type": "image", "source": {"data": "A".repeat(12 << 20)}});
    let prompt = |content: Value| json!({"type": "user", "message": {"content": content}, "cwd": PROJECT});
    let lines = [
        prompt(json!([image, {"type": "text", "text": "Match this design."}])),
        prompt(json!(vec!["B".repeat(1000); 6000])),
        prompt(json!("And no Redis.")),
    ];
    let (turns, summary) = read_bytes(Client::ClaudeCode, "a.jsonl", lines.map(|line| format!("{line}\r\n")).concat());
    assert_eq!(
        turns.iter().map(|turn| (turn.line, turn.text.as_str())).collect::<Vec<_>>(),
        [(1, "Match this design."), (3, "And no Redis.")]
    );
    assert_eq!(summary.broken_lines, 1);
}

#[test]
fn only_this_projects_transcripts_are_found() {
    let home = tempfile::tempdir().unwrap();
    let ours = fs::read_to_string(sample(LEGACY)).unwrap();
    let packed = compress_to_vec(ours.as_bytes(), CompressionLevel::Fastest);
    let (other, subagent) =
        (ours.replace("tide-app", "tide-app-2"), ours.replace("\"cli\"", r#"{"subagent":"review"}"#));
    let files: [(&str, &[u8], bool); 9] = [
        (".claude/projects/-home-dev-tide-app/a.jsonl", b"", true),
        (".claude/projects/-home-dev-tide-app-web/b.jsonl", b"", true),
        (".claude/projects/-home-dev-tide-app/a/subagents/c.jsonl", b"", false),
        (".claude/projects/-home-dev-tide-apple/d.jsonl", b"", false),
        ("codex/archived_sessions/rollout-1.jsonl.zst", &packed, true),
        ("codex/sessions/2026/09/01/rollout-2.jsonl", ours.as_bytes(), true),
        ("codex/sessions/2026/09/01/rollout-2.jsonl.zst", &packed, false),
        ("codex/sessions/2026/09/01/rollout-3.jsonl", other.as_bytes(), false),
        ("codex/sessions/2026/09/01/rollout-4.jsonl", subagent.as_bytes(), false),
    ];
    for (path, bytes, _) in files {
        fs::create_dir_all(home.path().join(path).parent().unwrap()).unwrap();
        fs::write(home.path().join(path), bytes).unwrap();
    }
    let codex = home.path().join("codex");
    let machine = Machine::new(Some(home.path()), move |name| (name == "CODEX_HOME").then(|| codex.clone().into()));
    let found: Vec<_> = find(Path::new(PROJECT), &machine).into_iter().map(|transcript| transcript.path).collect();
    assert_eq!(found, files.iter().filter(|file| file.2).map(|file| home.path().join(file.0)).collect::<Vec<_>>());
}
