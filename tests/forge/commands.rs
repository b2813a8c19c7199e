//! What all commands share, and those that stand alone.

use std::process::Stdio;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::{FORGE, World, column, stdout};

#[test]
fn help_all_has_every_command() {
    let all = World::empty().ok(&["help", "all"]);
    for command in forge_cli::definition().get_subcommands() {
        assert!(all.contains(&format!("\n  {} ", command.get_name())), "{all}");
    }
}

#[test]
fn alone_it_says_how_the_project_stands_and_what_is_next() {
    let outside = World::empty().show(&[]);
    assert!(outside.contains("Everyday commands") && outside.contains("`forge setup` creates one"), "{outside}");
    let world = World::repository();
    let next = || world.json(&[])["next"].take();
    world.add("Never force push", &["--check", "{command: git push, with: -f}"]);
    assert_eq!(next(), "setup");
    world.ok(&["setup", "--client", "claude-code"]);
    assert_eq!(next(), "doctor");
    world.hook("s", "PreToolUse", serde_json::json!({"tool_name": "Bash", "tool_input": {"command": "git push -f"}}));
    assert_eq!(next(), "talk");
    world.write("AGENTS.md", "- Never commit generated files.\n");
    assert_eq!(next(), "adopt");
    world.add("Use Vue for the front end", &["--leaning"]);
    assert_snapshot!(world.ok(&[]), @r"
    project on main
      Agents     Claude Code
      They know  3 records, 1 with checks
      Prevented  1 in the last 7 days
      Needs you  1 to review

    Next: `forge review` goes through what waits, and `forge ui` does so in a browser.
    `forge --help` lists the commands.
    ");
}

#[test]
fn help_shows_the_everyday_commands() {
    assert_snapshot!(World::empty().show(&["--help"]), @r"
    exit 0
    A project's memory for coding agents

    Usage: forge [OPTIONS] [COMMAND]

    Everyday commands:
      demo         Watch a correction in one conversation become known in the next
      setup        Connect your coding agents to this project
      doctor       Check the project, the server, each client and its hooks, and any provider
      brief        Show where the work stands
      recall       Find records by words, id or file
      why          Show why a record is there: its reason, your words, its relations and its history
      add          Record a decision, constraint, rejection, open question, goal or note
      edit         Change a record's words, kind, scope, files or checks
      review       Go through candidates, leanings, tensions, and stale or private records, a key at a time
      check        Find what a change does that the records rule out
      ui           See and mend the memory in a browser
      undo         Take back the last change that Forge made to the records

    `forge help all` lists the rest, and `forge` alone says how a project stands.

    Options:
      -C <DIR>       Run as if started in DIR
          --json     Print one JSON object instead of text
      -h, --help     Print help
      -V, --version  Print version
    ");
}

#[test]
fn init_says_what_it_did_and_can_be_repeated() {
    let world = World::empty();
    assert_snapshot!([&["brief"][..], &["init"], &["brief"], &["init", "Tides"], &["-C", "..", "init"]].map(|args| world.show(args)).concat(), @"
    exit 1
    -- stderr
    error: no Forge project in `~/project` or above it
    hint: in the project's root, `forge setup` creates one and connects your agents; `forge init` only creates it
    exit 0
    Created `~/project/.forge`
    -- stderr
    hint: `forge setup` connects your coding agents
    exit 0
    # Project: project

    For the agent: when the user states or accepts something that should still hold next month (a rule, a correction of how you work, a choice, something ruled out), call forge_remember in that turn, with their words. With this brief, forge_load is not needed. Below is what earlier conversations recorded.

    Nothing is recorded yet.
    exit 0
    Kept the records in `~/project/.forge`
    exit 1
    -- stderr
    error: `~` is the home directory, which cannot be a project
    hint: name a project's directory
    ");
    assert_eq!(world.at("src/deep").json(&["brief"])["brief"], world.ok(&["brief"]));
}

#[test]
fn with_json_every_failure_is_one_object() {
    let world = World::empty();
    for (args, code) in [
        (&["log", "--json"][..], 1),
        (&["--json", "-C", "nowhere", "brief"], 1),
        (&["--json", "restore"], 2),
        (&["brief", "--json", "--nope"], 2),
    ] {
        let output = world.forge(args);
        let error: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(code));
        assert!(error["error"]["message"].is_string() && error["error"]["hint"].is_string(), "{error}");
    }
}

#[test]
fn forge_home_replaces_the_users_directory() {
    let world = World::project();
    world.write("../elsewhere/global.json", json!({"constraints": ["From elsewhere"]}).to_string());
    assert!(
        stdout(world.command(FORGE).arg("brief").env("FORGE_HOME", world.path("../elsewhere")).output().unwrap())
            .contains("From elsewhere")
    );
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = World::project().command(FORGE).arg("brief").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = World::empty().ok(&["completions", shell]);
        assert!(script.contains("restore") && script.contains("budget"), "{shell}");
    }
}

#[test]
fn the_demo_hands_work_from_one_process_to_another_and_leaves_nothing() {
    let world = World::empty();
    let demo = world.json(&["demo"]);
    let calls = demo["calls"].as_array().unwrap();
    let call = |tool: &str| calls.iter().rfind(|call| call["tool"] == tool).unwrap();
    assert_ne!(call("forge_remember")["process"], call("forge_recall")["process"]);
    let brief = demo["brief"].as_str().unwrap();
    assert!(brief.contains("installed with uv, not pip") && brief.contains("Next step: Sum the harmonic"), "{brief}");
    assert!(column(&call("forge_recall")["result"]["results"], "kind").contains(&"abandoned".to_owned()));
    assert!(demo["refusal"].as_str().unwrap().contains("runs `python3 -m pip install numpy`, against"));
    assert!(demo["check"].as_str().unwrap().starts_with("package.json:3: adds the dependency `firebase`"));
    assert_eq!(world.files_holding("Tide").len(), 0);
    let scratch = world.at("../scratch");
    let told = world.with([("TMPDIR", scratch.directory.to_str().unwrap())]).ok(&["demo"]);
    assert!(told.contains("→ Forge, for the team, in Git: Recorded a constraint"), "{told}");
    assert_eq!(std::fs::read_dir(&scratch.directory).unwrap().count(), 0);
}

#[test]
fn outside_a_project_a_person_is_sent_to_setup_and_an_agent_to_its_tool() {
    let world = World::empty();
    for args in [&["log"][..], &["log", "--json"], &["docs", "attach", "."], &["docs", "attach", ".", "--json"]] {
        assert!(world.show(args).contains("`forge setup`"), "{args:?}");
    }
    assert!(world.serve().refusal("forge_checkpoint", json!({"closeSession": true})).contains("the forge_init tool"));
}

#[test]
fn init_inside_a_project_names_that_project() {
    let inner = World::project().at("src/deep");
    assert!(inner.show(&["init"]).contains("warning: this is inside the project `~/project`,"));
    assert!(!inner.show(&["init"]).contains("warning"));
}

#[test]
fn a_usage_error_says_what_was_probably_meant() {
    let world = World::empty();
    for (args, hint) in [
        ("add No Firebase", "in quotes"),
        ("add Redis --reason too slow", "in quotes"),
        ("hub ask api Which TLS library", "in quotes"),
        ("hub post api Freeze on Friday", "in quotes"),
        ("--json turn We use Vite", "in quotes"),
        ("status", "hint: `forge` alone"),
        ("docs list", "hint: `forge docs sources`"),
    ] {
        let shown = world.show(&Vec::from_iter(args.split(' ')));
        assert!(shown.contains(hint) && !shown.contains("similar") && !shown.starts_with("exit 0"), "{shown}");
    }
    for args in [&["brief", "now"][..], &["add", "Vite", "--nope"]] {
        assert!(!world.show(args).contains("quotes"));
    }
}

#[test]
fn code_does_not_answer_a_path_with_another_file() {
    let world = World::repository();
    world.write("src/db/pool.rs", "pub fn nope_pool() {}\n");
    world.write("docs/pool.txt", "Notes\n");
    for path in ["src/nope.rs", "./src/db/pool.toml", "nope.rs"] {
        assert!(
            world.show(&["code", path]).starts_with(&format!("exit 1\n-- stderr\nerror: there is no file `{path}`"))
        );
    }
    for query in ["src/db/pool.rs", "db/pool.rs", "pool.rs", "nope/pool"] {
        assert_eq!(world.json(&["code", query])["matches"][0]["filePath"], "src/db/pool.rs", "{query}");
    }
    assert_eq!(world.json(&["code", "docs/pool.txt"])["matches"], json!([]));
}
