//! `forge hook`, as clients call it.

use std::fs::File;
use std::path::Path;
use std::process::Stdio;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::{FORGE, World, column};

const DECISION: &str = "Final decision for this project: we use PostgreSQL for the orders database.";

fn context(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

fn start(world: &World, conversation: &str) -> String {
    context(&world.hook(conversation, "SessionStart", json!({"source": "startup"}))).to_owned()
}

/// Every client's sample payloads, moved to this world's folder.
fn samples(world: &World) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/agents/tests/samples/hooks");
    let names: serde_json::Map<String, Value> =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let read = |name: &String| std::fs::read_to_string(folder.join(name)).unwrap();
    names
        .keys()
        .map(|name| read(name).replace("/home/dev/tide-app", world.directory.to_str().unwrap()).into_bytes())
        .collect()
}

#[test]
fn a_decision_typed_in_one_conversation_starts_the_next_and_returns_after_compaction() {
    let world = World::repository();
    assert_snapshot!(world.mask(&world.prompt("first", DECISION).to_string()), @r#"{"hookSpecificOutput":{"hookEventName":"UserPromptSubmit","additionalContext":"Forge kept \"we use PostgreSQL for the orders database\" privately, as it was typed. forge_remember with the same quote replaces it with your wording, for the team."},"systemMessage":"Forge, for me only: Recorded a decision: \"we use PostgreSQL for the orders database\" (dec_ID)"}"#);
    assert!(start(&world, "second").contains("## Decided\n- we use PostgreSQL for the orders database"));
    assert!(context(&world.hook("second", "SessionStart", json!({"source": "compact"}))).contains("PostgreSQL"));
}

#[test]
fn a_subagent_gets_only_constraints_and_rejections() {
    let world = World::project();
    let subagent = || world.hook("first", "SubagentStart", json!({"agent_id": "a1"}));
    world.add("Use Vue for the front end", &[]);
    assert_eq!(subagent(), json!({}));
    world.add("No Firebase", &["--kind", "rejection"]);
    for number in 0..40 {
        world.write(
            &format!(".forge/model/constraints/{number}.md"),
            format!("---\ntype: Constraint\ntitle: Rule {number} {}\n---\n", "holds ".repeat(20)),
        );
    }
    let brief = context(&subagent()).to_owned();
    assert!(
        brief.len() <= 3_000 && brief.contains("No Firebase") && brief.contains("Rule") && !brief.contains("Vue"),
        "{brief}"
    );
}

#[test]
fn a_prompt_brings_back_what_bears_on_it_once_and_most_get_nothing() {
    let world = World::project();
    world.add("No Firebase", &["--kind", "rejection", "--reason", "vendor lock-in", "--file", "src/sync.rs"]);
    world.add("Invoices are immutable once they are sent", &[]);
    world.update(json!({"action": "add_tried_and_abandoned", "title": "Rounding each invoice line", "detail": "Totals were off by a cent."}));
    let prompts = [
        "run the tests and fix what fails",
        "add the chat with Firestore",
        "now the Firestore rules",
        "let a sent invoice be edited, they need not be immutable",
        "thanks",
    ];
    let told = prompts.map(|prompt| format!("> {prompt}\n{}\n", context(&world.prompt("first", prompt))));
    assert_snapshot!(world.mask(&told.concat()), @"
    > run the tests and fix what fails

    > add the chat with Firestore
    Records in Forge, this project's memory, that bear on the prompt:
    - [rejection] No Firebase — vendor lock-in; `src/sync.rs` is gone; from TIME (rej_ID)
    > now the Firestore rules

    > let a sent invoice be edited, they need not be immutable
    Records in Forge, this project's memory, that bear on the prompt:
    - [constraint] Invoices are immutable once they are sent; from TIME (con_ID)
    > thanks
    ");
    assert!(context(&world.prompt("second", "now the Firestore rules")).contains("No Firebase"));
}

#[test]
fn a_tension_is_told_within_the_budget() {
    let world = World::project();
    for name in ["Firebase", "Google Cloud", "Google"] {
        world.add(
            &format!("No {name} {}", "whatever happens ".repeat(40)),
            &["--kind", "rejection", "--reason", &"why ".repeat(300)],
        );
    }
    world.add("No Firebase", &["--kind", "rejection"]);
    let answer = world.prompt("first", "Final decision for this project: we use Firestore for the chat database.");
    assert!(context(&answer).starts_with("Forge: Tension (") && context(&answer).len() <= 1_000, "{answer}");
    assert!(answer["systemMessage"].as_str().unwrap().contains("\nForge, for me only: Tension ("));
}

#[test]
fn a_reply_answers_the_message_that_ended_the_last_turn() {
    let world = World::project();
    world.prompt("first", "what should we style it with?");
    let proposal = "For the whole project I suggest Tailwind for styling. Shall we standardise on it?";
    assert_eq!(world.hook("first", "Stop", json!({"last_assistant_message": proposal})), json!({}));
    world.prompt("other", "yes, go with that");
    let item = json!({"kind": "decision", "statement": "Styling is done with Tailwind", "quote": "yes, go with that"});
    let state = || world.call("forge_remember", json!({"records": [item]}))["records"][0]["state"].take();
    assert_eq!(state(), "candidate");
    world.prompt("first", "yes, go with that");
    assert_eq!(state(), "recorded");
}

#[test]
fn without_a_checkpoint_the_brief_says_where_the_work_stopped() {
    let world = World::repository();
    let stop = || {
        world.hook(
            "first",
            "Stop",
            json!({"last_assistant_message": "The parser is done.\n## Next\nTwo tests still fail."}),
        )
    };
    world.prompt("first", "finish the parser");
    stop();
    assert_snapshot!(world.mask(&start(&world, "second")), @r#"
    # Project: project
    Branch: main

    For the agent: when the user states or accepts something that should still hold next month (a rule, a correction of how you work, a choice, something ruled out), call forge_remember in that turn, with their words. With this brief, forge_load is not needed. Below is what earlier conversations recorded.

    ## Where the work stopped (automatic, no checkpoint followed; TIME)
    - Last prompt: "finish the parser"
    - Last reply: "The parser is done. ## Next Two tests still fail."

    ## Conversations at work now
    - Claude Code on branch main, in this checkout
    "#);
    assert_eq!(world.call("forge_load", json!({}))["automaticHandoff"]["lastPrompt"], "finish the parser");
    assert_eq!(world.git(&["status", "--porcelain"]), "");

    world.prompt("first", "save where we are");
    world.call("forge_checkpoint", json!({"session": {"nextStep": "Mend the two tests"}}));
    stop();
    assert!(!start(&world, "third").contains("automatic"));
}

#[test]
fn an_event_that_arrives_twice_or_by_hook_and_tool_counts_once() {
    let world = World::project();
    assert!(world.prompt("first", DECISION)["systemMessage"].is_string());
    assert_eq!(world.prompt("first", DECISION), json!({}));
    let result = world.serve().text("forge_process_turn", json!({"text": DECISION}));
    assert!(result.contains("When this prompt came in: Recorded a decision"), "{result}");
    assert_eq!((world.live("decisions").len(), &world.json(&["trust"])["conversation"]["turns"]), (1, &json!(1)));
}

#[test]
fn cursor_gets_a_prompt_s_context_after_its_first_tool() {
    let world = World::project();
    world.add("No Firebase", &["--kind", "rejection"]);
    let send = |event: &str, field: &str, value: &str| {
        let payload = json!({"conversation_id": "c", "cursor_version": "3", "workspace_roots": [world.directory], "hook_event_name": event, field: value});
        world.hook_bytes(&[], format!("\u{feff}\u{feff}{payload}").as_bytes())
    };
    assert_eq!(send("beforeSubmitPrompt", "prompt", "add sign-in with Firebase"), json!({"continue": true}));
    assert!(send("postToolUse", "tool_name", "Shell")["additional_context"].as_str().unwrap().contains("No Firebase"));
    assert_eq!(send("postToolUse", "tool_name", "Shell"), json!({}));
}

#[test]
fn memory_does_not_feed_on_itself() {
    let world = World::project();
    world.add("Use MongoDB for the catalogue", &["--leaning"]);
    world.prompt("first", DECISION);
    let before = world.json(&["model"])["decisions"].take();
    for round in 0..20 {
        let conversation = format!("round-{round}");
        let brief = start(&world, &conversation);
        let recalled = context(&world.prompt(&conversation, "index the MongoDB catalogue")).to_owned();
        let echo = [format!("<hook_context>{brief}</hook_context>\ngo on"), format!("{brief}\n\nwhat next?"), recalled];
        world.prompt(&conversation, &echo[round % 3]);
        world.prompt(
            &conversation,
            "<task-notification>Final decision for this project: we use Cassandra.</task-notification>",
        );
    }
    assert_eq!(world.json(&["model"])["decisions"], before);
    assert_eq!(column(&world.json(&["review"])["items"], "state"), ["leaning", "private"]);
    assert_eq!(world.json(&["trust"])["conversation"]["notices"], json!([]));
}

#[test]
fn no_input_or_damage_makes_a_hook_fail() {
    let world = World::repository();
    let answers_all = || samples(&world).iter().for_each(|payload| drop(world.hook_bytes(&[], payload)));
    answers_all();
    let huge = json!({"hook_event_name": "UserPromptSubmit", "prompt": "word ".repeat(4 << 20)}).to_string();
    for payload in [
        &b""[..],
        b"\xff{",
        b"[]",
        br#"{"hook_event_name": "Unheard"}"#,
        br#"{"hook_event_name": "Stop", "cwd": "/no/where"}"#,
        huge.as_bytes(),
    ] {
        assert_eq!(world.hook_bytes(&["--nope", "extra"], payload), json!({}));
    }
    world.add("No Firebase", &["--kind", "rejection"]);
    for name in ["journal.db", "cache.db"] {
        world.write(&format!(".git/forge/{name}"), "not a database".repeat(999));
    }
    answers_all();
    assert!(start(&world, "first").contains("No Firebase"));
}

#[test]
fn a_held_lock_or_endless_input_ends_the_hook_and_doctor_tells() {
    let world = World::project();
    world.add("No Firebase", &["--kind", "rejection"]);
    let lock = File::options().write(true).open(world.path(".forge/local/lock")).unwrap();
    lock.lock().unwrap();
    assert!(start(&world, "first").contains("No Firebase"));
    assert_eq!(world.prompt("first", DECISION), json!({}));
    drop(lock);
    assert!(world.show(&["doctor"]).contains("another process holds the lock"));

    let mut waiting = world.command(FORGE).arg("hook").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let _open = waiting.stdin.take();
    let output = waiting.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stdout), (Some(0), b"{}\n".to_vec()));
}

#[test]
fn hooks_write_only_in_the_project_and_nothing_without_one() {
    let world = World::empty();
    samples(&world).iter().for_each(|payload| drop(world.hook_bytes(&[], payload)));
    assert_eq!(world.files_holding(""), [world.home.join(".gitconfig")]);

    let world = World::repository();
    let below = world.at("web/src");
    below.hook(
        "first",
        "PreToolUse",
        json!({"tool_name": "Write", "tool_input": {"file_path": "../other/lib.rs", "content": ""}}),
    );
    below.prompt("first", DECISION);
    assert_eq!((world.live("decisions").len(), world.git(&["status", "--porcelain"]).as_str()), (1, ""));

    world.commit();
    world.git(&["clone", "-q", ".", "../clone"]);
    assert_eq!(start(&world.at("../clone"), "first"), "");
}

#[cfg(target_os = "linux")]
#[test]
fn hooks_leave_no_process_behind() {
    let world = World::project();
    (0..200).for_each(|number| {
        drop(world.hook("first", "PostToolUse", json!({"tool_name": "Bash", "tool_use_id": number})))
    });
    world.prompt("first", DECISION);
    let directories =
        std::fs::read_dir("/proc").unwrap().filter_map(|entry| std::fs::read_link(entry.ok()?.path().join("cwd")).ok());
    assert_eq!(directories.filter(|directory| *directory == world.directory).count(), 0);
}
