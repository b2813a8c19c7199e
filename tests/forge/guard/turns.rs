//! The check at the end of a turn, and `run`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{shell, tool, verdict, write_rule};
use crate::world::World;

fn with_rule(check: &str) -> World {
    let world = World::repository();
    write_rule(&world, "only", check);
    world.write("src/old.py", "a = 1\n");
    world.commit();
    world
}

/// A turn begins, and its agent runs a script whose writes the hook cannot foresee.
fn begin(world: &World) {
    world.prompt("one", "go on");
    assert_eq!(shell(world, "./generate"), json!({}));
}

fn stop(world: &World, is_again: bool) -> Value {
    world.hook("one", "Stop", json!({"last_assistant_message": "Done.", "stop_hook_active": is_again}))
}

/// What sends the agent back, if anything does.
fn sent_back(world: &World) -> String {
    let answer = stop(world, false);
    let text = answer["reason"].as_str().or(answer["hookSpecificOutput"]["additionalContext"].as_str());
    text.unwrap_or_default().to_owned()
}

fn edit(world: &World, path: &str) {
    let call = json!({"tool_name": "Write", "tool_input": {"file_path": world.path(path), "content": "a = 2\n"}});
    assert_eq!(world.hook("one", "PreToolUse", call.clone()), json!({}));
    world.write(path, "a = 2\n");
    world.hook("one", "PostToolUse", call);
}

#[test]
fn what_the_shell_wrote_sends_the_agent_back_once() {
    let world = with_rule("{code: print($$$A)}");
    begin(&world);
    world.write("src/new.py", "print(1)\n");
    assert_snapshot!(sent_back(&world), @r#"
    Forge's guard checked what changed during this turn.
    src/new.py:1 adds the code `print(1)`, against the constraint "The only rule" (con_only). Source: .forge/model/constraints/only.md
    Mend that before you stop. If you did not make the change, or cannot mend it, tell the user. If the user's latest message allows an exception, call forge_remember with the record's id, waive: true and their words as the quote.
    "#);
    shell(&world, "./generate");
    world.write("src/more.py", "print(2)\n");
    assert_eq!(stop(&world, true), json!({}));
    begin(&world);
    assert_eq!(stop(&world, false), json!({}));
}

#[test]
fn only_this_turns_findings_count_even_if_it_committed_them() {
    let world = with_rule("{code: print($$$A)}");
    world.write("src/old.py", "print('mine')\n");
    world.write("src/draft.py", "print('mine too')\n");
    begin(&world);
    world.write("src/old.py", "print('mine')\nb = 2\n");
    assert_eq!(stop(&world, false), json!({}));

    begin(&world);
    world.write("src/old.py", "print('mine')\nb = 2\nprint(b)\n");
    world.commit();
    let told = sent_back(&world);
    assert!(told.contains("src/old.py:3 adds") && told.matches(" adds ").count() == 1, "{told}");
}

#[test]
fn a_checkout_is_not_the_turns_work() {
    let world = with_rule("{code: print($$$A)}");
    world.git(&["switch", "-qc", "theirs"]);
    world.write("src/theirs.py", "print(1)\n");
    world.commit();
    world.git(&["switch", "-q", "main"]);
    begin(&world);
    world.git(&["merge", "-q", "theirs"]);
    assert_eq!(stop(&world, false), json!({}));
}

#[test]
fn a_change_without_what_it_needs_sends_the_agent_back() {
    let world = with_rule("{change: src, needs: CHANGELOG.md}");
    begin(&world);
    edit(&world, "src/old.py");
    assert!(sent_back(&world).contains("with no change to `CHANGELOG.md`"));
    begin(&world);
    world.write("src/old.py", "a = 33\n");
    edit(&world, "CHANGELOG.md");
    assert_eq!(stop(&world, false), json!({}));
}

#[test]
fn a_command_is_due_after_an_edit_until_it_has_run() {
    let world = with_rule("{run: make lint, in: src}");
    begin(&world);
    edit(&world, "README.md");
    assert_eq!(verdict(&shell(&world, "git commit -am a")), "allow");
    edit(&world, "src/old.py");
    assert_eq!(verdict(&shell(&world, "git commit -am a && make lint")), "deny");
    assert!(sent_back(&world).contains("without `make lint` having run since `src/old.py` changed"));
    assert_eq!(verdict(&shell(&world, "make lint && git commit -am a")), "allow");
    assert_eq!(stop(&world, true), json!({}));

    begin(&world);
    assert_eq!(stop(&world, false), json!({}));
    begin(&world);
    world.write("src/made.py", "");
    assert!(sent_back(&world).contains("`src/made.py` changed"));
}

#[test]
fn each_client_is_sent_back_in_its_own_way() {
    let world = with_rule("{text: TODO}");
    let mut table = String::new();
    for (client, fields, [before, end], name) in [
        ("claude", json!({"session_id": "a"}), ["PreToolUse", "Stop"], "Bash"),
        ("codex", json!({"session_id": "b", "turn_id": "1"}), ["PreToolUse", "Stop"], "Bash"),
        (
            "vscode",
            json!({"sessionId": "c", "timestamp": "1", "transcript_path": "t"}),
            ["PreToolUse", "Stop"],
            "run_in_terminal",
        ),
        ("cursor", json!({"conversation_id": "d", "status": "completed"}), ["preToolUse", "stop"], "Shell"),
        ("gemini", json!({"session_id": "e", "timestamp": "1"}), ["BeforeTool", "AfterAgent"], "run_shell_command"),
    ] {
        let send = |event: &str| {
            let mut payload = fields.clone();
            (payload["cwd"], payload["hook_event_name"]) = (world.directory.to_str().into(), event.into());
            (payload["tool_name"], payload["tool_input"]) = (name.into(), json!({"command": "./generate"}));
            world.hook_bytes(&[], payload.to_string().as_bytes()).to_string()
        };
        send(before);
        world.write(client, "TODO\n");
        let text = regex_lite::Regex::new(r#""Forge(\\.|[^"])*""#).unwrap();
        table += &format!("{client}: {}\n", text.replace_all(&send(end), "…").replace('"', ""));
    }
    assert_snapshot!(table, @r"
    claude: {systemMessage:…,hookSpecificOutput:{hookEventName:Stop,additionalContext:…}}
    codex: {systemMessage:…,decision:block,reason:…}
    vscode: {systemMessage:…,hookSpecificOutput:{hookEventName:Stop,decision:block,reason:…}}
    cursor: {followup_message:…}
    gemini: {systemMessage:…,decision:deny,reason:…}
    ");
    assert_eq!(verdict(&tool(&world, "Read", json!({"file_path": "claude"}))), "allow");
}
