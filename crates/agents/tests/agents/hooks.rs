use std::io::Read;

use forge_agents::hook::{Answer, Event, Kind, MAX_CONTEXT_BYTES, MAX_PAYLOAD_BYTES, Moment, Source};
use serde_json::{Value, json};

use crate::{event, expected, sample};

fn read(payload: &Value) -> Event {
    Event::read(payload.to_string().as_bytes()).unwrap()
}

#[test]
fn every_sample_reads_as_expected() {
    for (name, expected) in expected("hooks").as_object().unwrap() {
        let event = event(name);
        let moment = match event.moment() {
            Moment::Start => "session-start",
            Moment::BeforeTool => "pre-tool",
            Moment::Compaction => "pre-compact",
            Moment::TurnEnd => "stop",
            other => other.name(),
        };
        let words = if let Kind::Prompt(words) = &event.kind { words.clone() } else { None };
        let found = json!({
            "client": event.client, "event": moment, "session": event.conversation, "start_dir": event.cwd, "user_text": words,
        });
        assert_eq!(&found, expected, "{name}");
    }
}

#[test]
fn events_keep_their_content() {
    assert_eq!(event("claude-code/session-start-compact.json").kind, Kind::Start(Source::Compact));
    assert_eq!(event("vscode/session-start.json").kind, Kind::Start(Source::Startup));
    assert_eq!(event("claude-code/stop.json").last_assistant_message().unwrap(), "The cache now uses SQLite.");
    assert_eq!(event("claude-code/pre-tool-edit-subagent.json").subagent.unwrap(), "a1");
    let Kind::BeforeTool(call) = event("cursor/pre-tool-shell.json").kind else { panic!() };
    assert_eq!((call.name.as_str(), &call.input["command"]), ("Shell", &json!("cargo add redis")));
    let delegated = json!({"hook_event_name": "UserPromptSubmit", "agent_id": "a1", "prompt": "We use GraphQL."});
    assert_eq!(read(&delegated).kind, Kind::Prompt(None));
}

#[test]
fn an_answer_holds_only_what_its_event_can_carry() {
    let answer = Answer { context: Some("Facts".into()), notices: vec!["Recorded\none".into()], gate: None };
    let both = |event| json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": "Facts"}, "systemMessage": "Recorded one"});
    for (name, output) in [
        ("claude-code/session-start.json", both("SessionStart")),
        ("claude-code/pre-tool-bash.json", both("PreToolUse")),
        ("claude-code/pre-compact.json", json!({"systemMessage": "Recorded one"})),
        ("claude-code/stop.json", json!({"systemMessage": "Recorded one"})),
        ("codex/prompt.json", both("UserPromptSubmit")),
        ("codex/session-end.json", json!({})),
        ("cursor/session-start.json", json!({"additional_context": "Facts"})),
        ("cursor/prompt.json", json!({"continue": true})),
        ("cursor/pre-tool-shell.json", json!({})),
        ("cursor/pre-compact.json", json!({"user_message": "Recorded one"})),
        ("gemini/prompt.json", both("BeforeAgent")),
        ("vscode/prompt-camel-case.json", both("UserPromptSubmit")),
        ("windsurf/prompt.json", json!({})),
    ] {
        assert_eq!(event(name).render(&answer), output, "{name}");
        assert_eq!(event(name).carries_context(), output.to_string().contains("Facts"), "{name}");
    }
    assert_eq!(
        event("codex/prompt.json").render(&Answer { context: Some(" ".into()), ..Answer::default() }),
        json!({})
    );
    let long =
        event("cursor/session-start.json").render(&Answer { context: Some("潮".repeat(9000)), ..Answer::default() });
    assert!(long["additional_context"].as_str().unwrap().len() <= MAX_CONTEXT_BYTES);
}

#[test]
fn the_key_is_shared_by_two_deliveries_and_by_nothing_else() {
    let prompt = |event, turn, words| {
        read(&json!({"hook_event_name": event, "conversation_id": "c", "generation_id": turn, "prompt": words})).key
    };
    assert_eq!(prompt("beforeSubmitPrompt", "1", "yes"), prompt("UserPromptSubmit", "1", "yes"));
    assert_ne!(prompt("beforeSubmitPrompt", "1", "yes"), prompt("beforeSubmitPrompt", "2", "yes"));
    let samples = expected("hooks");
    let mut keys: Vec<String> = samples.as_object().unwrap().keys().map(|name| event(name).key).collect();
    keys.sort();
    keys.dedup();
    // Two of Gemini CLI's samples are one prompt, with and without injected context.
    assert_eq!(keys.len(), samples.as_object().unwrap().len() - 1);
}

#[test]
fn bad_input_is_an_error_that_quotes_none_of_it() {
    let refusal = |bytes: &[u8]| Event::read(bytes).unwrap_err().message;
    assert_eq!(refusal(b"\xef\xbb\xbf\n"), "the hook's input is empty");
    assert_eq!(refusal(b"{}"), "the hook's input names no event");
    assert_eq!(refusal(b"\"my secret\""), "the hook's input is not a JSON object (line 1, column 11)");
    assert!(refusal(b"\xff{").contains("not a JSON object"));
    assert!(refusal("{\"a\":".repeat(100_000).as_bytes()).contains("not a JSON object"));

    let mut huge = std::io::repeat(b' ').take(MAX_PAYLOAD_BYTES * 2);
    assert!(Event::read(&mut huge).unwrap_err().to_string().contains("16 MiB"));
    assert_eq!(huge.limit(), 0);
}

#[test]
fn odd_fields_do_not_lose_the_event() {
    let payload =
        br#"{"hook_event_name": "UserPromptSubmit", "cwd": 7, "session_id": null, "prompt": "No Redis \ud83d"}"#;
    let Event { kind: Kind::Prompt(Some(words)), cwd: None, .. } = Event::read(&payload[..]).unwrap() else { panic!() };
    assert!(words.starts_with("No Redis"));
    assert_eq!(read(&json!({"hook_event_name": "FromTheFuture"})).kind, Kind::Other);
}

#[test]
fn a_missing_last_message_comes_from_the_transcript_unless_the_user_spoke_since() {
    let stop = |fields: Value| {
        let mut payload = json!({"hook_event_name": "Stop"});
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        read(&payload).last_assistant_message()
    };
    let rollout =
        sample("transcripts/codex-fork/rollout-2026-09-01T10-00-00-6b316009-58f7-5a09-b446-4ea0b2caef89.jsonl");
    assert_eq!(stop(json!({"transcript_path": rollout})).unwrap(), "Understood.");
    let lagging = sample("transcripts/claude-code-fork/b-ff04a591-a053-5f34-8964-84a64738763d.jsonl");
    assert_eq!(stop(json!({"transcript_path": lagging})), None);
    assert_eq!(stop(json!({"transcript_path": sample("transcripts")})), None);

    let file = tempfile::NamedTempFile::new().unwrap();
    let said = json!({"role": "assistant", "message": {"content": [{"type": "text", "text": "Shall I?"}]}});
    std::fs::write(&file, format!("{}\n{said}\n{{\"type\":\"turn_ended\"}}\n", "x".repeat(2 << 20))).unwrap();
    assert_eq!(stop(json!({"cursor_version": "3", "transcript_path": file.path()})).unwrap(), "Shall I?");
}
