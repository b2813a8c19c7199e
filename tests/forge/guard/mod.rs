//! `forge check` with real Git, and the pre-tool hook in each client's dialect.

mod adding;
mod commands;
mod files;
mod review;
mod turns;
mod users_word;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::{FORGE, World, column};

const IMPORT: &str = "import os\nimport redis\n";

fn without_redis(world: World) -> (World, String) {
    let id = world.add("We will not use Redis", &["--kind", "rejection", "--reason", "One store is enough, 100%"]);
    (world, id)
}

fn flagged(world: &World, flags: &[&str]) -> Vec<String> {
    let output = world.forge(&[&["check", "--json"], flags].concat());
    let files = column(&serde_json::from_slice::<Value>(&output.stdout).unwrap()["findings"], "file");
    assert_eq!(output.status.code(), Some(i32::from(!files.is_empty())));
    files
}

#[test]
fn the_tree_the_index_and_a_branch_are_each_compared_with_their_own_base() {
    let (world, id) = without_redis(World::repository());
    world.write("old.py", IMPORT);
    world.write("dropped.py", "import redis\n");
    world.write(".gitignore", "ignored.py\n");
    world.commit();
    world.git(&["branch", "work"]);
    world.write("dropped.py", "");
    world.commit();
    world.git(&["switch", "-q", "work"]);
    world.write("committed.py", "from redis import Redis\n");
    world.git(&["mv", "old.py", "moved.py"]);
    world.commit();
    world.write("staged.py", IMPORT);
    world.git(&["add", "staged.py"]);
    world.write("staged.py", "");
    ["ignored.py", "nëw file.py"].iter().for_each(|name| world.write(name, IMPORT));

    assert_eq!(flagged(&world, &[]), ["nëw file.py"]);
    assert_eq!(flagged(&world, &["--staged"]), ["staged.py"]);
    assert_eq!(flagged(&world, &["--base", "main"]), ["committed.py", "nëw file.py"]);
    assert_snapshot!(world.show(&["check", "--staged"]) + &world.show(&["check", "--base=--all"]) + &world.show(&["check", "--rules"]), @r#"
    exit 1
    staged.py:2: adds an import of `redis` (Redis)
      Against the rejection "We will not use Redis" (rej_ID)
      Why: One store is enough, 100%

    1 finding in 1 changed file that a rule applies to
    -- stderr
    hint: if a record no longer holds, `forge add TEXT --supersedes rej_ID` or `forge retire rej_ID` ends it; `forge edit rej_ID --check` narrows it
    exit 1
    -- stderr
    error: `--all` is not a commit of this repository
    hint: check the name; in a shallow clone, fetch its history first (`fetch-depth: 0` in GitHub Actions)
    exit 0
    Redis  "We will not use Redis" (rej_ID)
    "#);

    world.add("Redis holds the cache", &["--supersedes", &id]);
    assert!(flagged(&world, &["--base", "main"]).is_empty());
}

#[test]
fn a_project_in_a_subfolder_is_annotated_before_its_first_commit() {
    let top = World::empty();
    let world = top.at("apps/a,b");
    world.ok(&["init"]);
    let (world, _) = without_redis(world);
    assert!(world.show(&["check"]).contains("not in a Git repository"));
    top.git(&["init", "-q"]);
    top.write("outside.py", IMPORT);
    world.write("cache.py", IMPORT);
    top.git(&["add", "-A"]);
    assert_snapshot!(world.with([("GITHUB_ACTIONS", "true")]).show(&["check", "--staged"]), @r#"
    exit 1
    ::error file=apps/a%2Cb/cache.py,line=2,title=Forge%3A We will not use Redis::cache.py:2 adds an import of `redis` (Redis), against the rejection "We will not use Redis" (rej_ID), whose reason is "One store is enough, 100%25"
    1 finding in 1 changed file that a rule applies to
    -- stderr
    hint: if a record no longer holds, `forge add TEXT --supersedes rej_ID` or `forge retire rej_ID` ends it; `forge edit rej_ID --check` narrows it
    "#);
}

#[cfg(unix)]
#[test]
fn a_pre_commit_hook_stops_the_commit_even_in_a_linked_worktree() {
    use std::os::unix::fs::PermissionsExt;
    let top = World::empty();
    top.git(&["init", "-q"]);
    top.at("app").ok(&["init"]);
    without_redis(top.at("app"));
    top.write("app/cache.py", "import os\n");
    top.commit();
    top.write(".git/hooks/pre-commit", format!("#!/bin/sh\nexec '{FORGE}' -C app check --staged\n"));
    std::fs::set_permissions(top.path(".git/hooks/pre-commit"), PermissionsExt::from_mode(0o755)).unwrap();
    top.git(&["worktree", "add", "-q", "../linked"]);
    for world in [top.at("../linked"), top] {
        world.write("app/cache.py", IMPORT);
        let refused = world.try_git(&["commit", "-am", "Cache"]);
        assert!(!refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("cache.py:2: adds"));
    }
}

#[test]
fn files_are_read_however_they_were_saved_and_the_rest_is_counted() {
    let (world, _) = without_redis(World::repository());
    world.add("No printing", &["--kind", "constraint", "--forbid", "print("]);
    world.write("resaved.py", "import redis\nprint(1)\n");
    world.write("web/package.json", "{\"dependencies\": {\"redis\": \"4\",,");
    world.commit();
    world.write("resaved.py", "\u{feff}import redis\r\nprint(1)\r\n");
    world.write("web/package.json", "{\"dependencies\": {\"redis\": \"4\"}}");
    world.write(
        "requirements.txt",
        "\u{feff}redis==5\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    world.write("latin.py", b"# caf\xe9\nprint(1)\n");
    world.write("binary.py", b"import redis\n\0\0");
    world.write("huge.py", IMPORT.repeat(50_000));
    world.write("made.py", "# @generated\nimport redis\n");
    assert_eq!(flagged(&world, &[]), ["latin.py", "requirements.txt"]);
    assert!(world.show(&["check"]).contains("; skipped 1 binary, 1 generated, 1 huge, 1 unparsable\n"));
}

#[test]
fn a_later_choice_or_a_note_of_the_agent_stops_nothing() {
    let (world, _) = without_redis(World::repository());
    world.write(".forge/config.toml", "[guard]\nmode = 'deny'\n");
    world.update(json!({"action": "add_tried_and_abandoned", "title": "No Kafka", "detail": "It was too heavy"}));
    let chooser = world.add("We will use Redis for the cache", &["--kind", "decision"]);
    world.write("requirements.txt", "kafka-python\nredis\n");
    assert_eq!(column(&world.json(&["check"])["disputed"], "disputedBy"), [chooser]);
    let answer = tool(&world, "Bash", json!({"command": "npm i redis"}))["hookSpecificOutput"].take();
    assert!(
        answer["permissionDecision"].is_null() && answer["additionalContext"].as_str().unwrap().contains("both stand")
    );

    world.ok(&["resolve", &column(&world.json(&["tensions"])["tensions"], "id")[0]]);
    assert_eq!(world.json(&["check"])["disputed"], json!([]));
}

fn tool(world: &World, name: &str, input: Value) -> Value {
    world.hook("one", "PreToolUse", json!({"tool_name": name, "tool_input": input}))
}

fn shell(world: &World, command: &str) -> Value {
    tool(world, "Bash", json!({"command": command}))
}

/// `deny`, `ask`, `inform` or `allow`.
fn verdict(answer: &Value) -> &str {
    let output = &answer["hookSpecificOutput"];
    output["permissionDecision"].as_str().unwrap_or(if output.is_null() { "allow" } else { "inform" })
}

/// Writes a decided record with these checks, by hand. Its id is `con_NAME`.
fn write_rule(world: &World, name: &str, checks: &str) {
    let text = format!(
        "---\ntype: Constraint\nid: con_{name}\ntitle: The {name} rule\ncommitment: decided\nchecks: [{checks}]\n---\n"
    );
    // A hook sees a new file at once, and an edit in place only later.
    let path = format!(".forge/model/constraints/{name}.md");
    let _ = std::fs::remove_file(world.path(&path));
    world.write(&path, text);
}

/// Each check with the commands that it must refuse, and those that it must let run.
#[track_caller]
fn assert_commands(world: &World, tool_name: &str, table: &[(&str, &[&str], &[&str])]) {
    let mut wrong = Vec::new();
    for (check, refused, allowed) in table {
        write_rule(world, "only", check);
        for (commands, wanted) in [(refused, "deny"), (allowed, "allow")] {
            let is_wrong = |command: &&&str| verdict(&tool(world, tool_name, json!({"command": command}))) != wanted;
            wrong.extend(commands.iter().filter(is_wrong).map(|command| format!("{check} should {wanted}: {command}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_hook_judges_what_a_tool_would_add() {
    let (world, _) = without_redis(World::project());
    world.write("Cargo.toml", "[package]\r\nname = \"a\"\r\n\r\n[dependencies]\r\nserde = \"1\"");
    world.write("old/package.json", "{\"dependencies\": {\"redis\": \"4\"}}");
    world.write("a.py", "\"\"\"\nHelp\n\"\"\"\nimport os\n");
    let edit =
        |file: &str, old: &str, new: &str| json!({"file_path": world.path(file), "old_string": old, "new_string": new});
    let patch = |body: &str| json!({"command": format!("*** Begin Patch\n{body}\n*** End Patch\n")});
    for (name, input, wanted) in [
        ("Bash", json!({"command": "cd old && npm i ioredis"}), "This command adds the dependency `ioredis` (Redis)"),
        ("Bash", json!({"command": "cd old && npm i redis@5"}), ""),
        ("Bash", json!({"command": "cd .. && npm i redis"}), ""),
        ("mcp__notes__run", json!({"command": "npm i redis"}), ""),
        ("Edit", edit("Cargo.toml", "serde = \"1\"", "serde = \"1\"\nredis = \"1\""), "Cargo.toml:6"),
        ("Edit", edit("Cargo.toml", "name = \"a\"", "name = \"a\"\nredis = \"1\""), ""),
        ("Edit", edit("a.py", "Help", "import redis"), ""),
        ("Edit", json!({"file_path": 7}), ""),
        (
            "MultiEdit",
            json!({"file_path": "a.py", "edits": [{"old_string": "os", "new_string": "os, redis"}]}),
            "a.py:4",
        ),
        ("Write", json!({"file_path": world.path("new/b.py"), "content": IMPORT}), "new/b.py:2"),
        ("Write", json!({"file_path": world.path("../b.py"), "content": IMPORT}), ""),
        (
            "apply_patch",
            patch("*** Update File: b.py\n-import redis\n*** Update File: a.py\n import os\n+import redis"),
            "",
        ),
        ("create_file", json!({"filePath": world.path("b.py"), "content": IMPORT}), "b.py:2"),
        ("apply_patch", patch("*** Update File: Cargo.toml\n@@\n serde = \"1\"\n+redis = \"1\""), "Cargo.toml:6"),
        ("apply_patch", patch("*** Add File: c.go\n+package c\n+import \"github.com/redis/go-redis/v9\""), "c.go:2"),
        (
            "apply_patch",
            patch(
                "*** Delete File: old/package.json\n*** Add File: package.json\n+{\"dependencies\": {\"redis\": \"4\"}}",
            ),
            "",
        ),
    ] {
        let answer = tool(&world, name, input.clone());
        let is_right = if wanted.is_empty() { answer == json!({}) } else { answer.to_string().contains(wanted) };
        assert!(is_right, "{input}: {answer}");
    }
}

#[test]
fn each_client_is_informed_asked_or_denied_as_it_can_be() {
    let (world, _) = without_redis(World::project());
    let send = |mut payload: Value, event: &str, name: &str| {
        (payload["cwd"], payload["hook_event_name"]) = (world.directory.to_str().into(), event.into());
        (payload["tool_name"], payload["tool_input"]) = (name.into(), json!({"command": "cargo add redis"}));
        let answer = world.hook_bytes(&[], payload.to_string().as_bytes()).to_string();
        regex_lite::Regex::new(r#""Forge(\\.|[^"])*One store(\\.|[^"])*""#)
            .unwrap()
            .replace_all(&answer, "…")
            .replace('"', "")
    };
    let mut table = String::new();
    for mode in ["inform", "Ask", "deny", "off"] {
        world.write(".forge/config.toml", format!("\u{feff}[guard]\r\nmode = \"{mode}\"\r\n"));
        for (client, fields, [before, after], name) in [
            ("claude", json!({"session_id": "a"}), ["PreToolUse", "PostToolUse"], "Bash"),
            ("codex", json!({"session_id": "b", "turn_id": "1"}), ["PreToolUse", "PostToolUse"], "Bash"),
            (
                "vscode",
                json!({"sessionId": "c", "timestamp": "1", "transcript_path": "t"}),
                ["PreToolUse", "PostToolUse"],
                "run_in_terminal",
            ),
            ("cursor", json!({"conversation_id": "d"}), ["preToolUse", "postToolUse"], "Shell"),
            ("gemini", json!({"session_id": "e", "timestamp": "1"}), ["BeforeTool", "AfterTool"], "run_shell_command"),
        ] {
            table += &format!(
                "{mode} {client}: {} then {}\n",
                send(fields.clone(), before, name),
                send(fields, after, name)
            );
        }
    }
    assert_snapshot!(table, @r#"
    inform claude: {hookSpecificOutput:{hookEventName:PreToolUse,additionalContext:…},systemMessage:…} then {}
    inform codex: {hookSpecificOutput:{hookEventName:PreToolUse,additionalContext:…},systemMessage:…} then {}
    inform vscode: {hookSpecificOutput:{hookEventName:PreToolUse,additionalContext:…},systemMessage:…} then {}
    inform cursor: {} then {additional_context:…}
    inform gemini: {systemMessage:…} then {hookSpecificOutput:{hookEventName:AfterTool,additionalContext:…}}
    Ask claude: {hookSpecificOutput:{hookEventName:PreToolUse,permissionDecision:ask,permissionDecisionReason:…,additionalContext:…}} then {}
    Ask codex: {hookSpecificOutput:{hookEventName:PreToolUse,additionalContext:…},systemMessage:…} then {}
    Ask vscode: {hookSpecificOutput:{hookEventName:PreToolUse,permissionDecision:ask,permissionDecisionReason:…,additionalContext:…}} then {}
    Ask cursor: {} then {additional_context:…}
    Ask gemini: {systemMessage:…} then {hookSpecificOutput:{hookEventName:AfterTool,additionalContext:…}}
    deny claude: {hookSpecificOutput:{hookEventName:PreToolUse,permissionDecision:deny,permissionDecisionReason:…}} then {}
    deny codex: {hookSpecificOutput:{hookEventName:PreToolUse,permissionDecision:deny,permissionDecisionReason:…}} then {}
    deny vscode: {hookSpecificOutput:{hookEventName:PreToolUse,permissionDecision:deny,permissionDecisionReason:…}} then {}
    deny cursor: {permission:deny,agent_message:…,user_message:…} then {}
    deny gemini: {decision:deny,reason:…} then {}
    off claude: {} then {}
    off codex: {} then {}
    off vscode: {} then {}
    off cursor: {} then {}
    off gemini: {} then {}
    "#);
}

#[test]
fn the_hook_keeps_its_rules_until_a_record_changes_and_a_purge_takes_them() {
    let (world, id) = without_redis(World::repository());
    let file = world.file_of(&id);
    let age = |seconds| {
        let time = std::time::SystemTime::now() - std::time::Duration::from_secs(seconds);
        std::fs::File::options().append(true).open(world.path(&file)).unwrap().set_modified(time).unwrap();
    };
    let is_told = |package: &str| tool(&world, "Bash", json!({"command": format!("npm i {package}")})) != json!({});
    age(60);
    assert!(is_told("redis"));
    // With the store locked, only the cache can answer.
    let lock = std::fs::File::open(world.path(".forge/local/lock")).unwrap();
    lock.lock().unwrap();
    assert!(is_told("redis"));
    lock.unlock().unwrap();

    world.write(&file, world.read(&file).replace("Redis", "Kafka"));
    age(30);
    assert!(!is_told("redis") && is_told("kafkajs"));
    world.ok(&["purge", &id]);
    assert!(!is_told("kafkajs") && world.files_holding("One store").is_empty());
}
