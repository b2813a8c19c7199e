//! `forge doctor`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use forge_agents::hook::{Event, HookLog};
use forge_store::{Home, Project};
use insta::assert_snapshot;
use jiff::Timestamp;
use serde_json::json;

use crate::installed::Installed;

/// The report, less the number of tools.
fn doctor(world: &Installed) -> String {
    regex_lite::Regex::new(r"\d+ tools").unwrap().replace(&world.shown("doctor"), "N tools").into_owned()
}

#[test]
fn it_leads_from_nothing_to_a_working_setup() {
    let world = Installed::new();
    [".claude", ".codex", ".gemini"].iter().for_each(|folder| fs::create_dir(world.home.join(folder)).unwrap());
    let before = doctor(&world);
    world.must("setup --client claude-code,codex");
    assert_snapshot!(before + &doctor(&world), @r"
    exit 1
    fail  project      no Forge project in `~/project` or above it
                       fix: in the project's root, `forge setup` creates one and connects your agents; `forge init` only creates it
    ok    server       `forge-mcp` answers, with N tools
    fail  claude-code  installed, but not connected
                       fix: run `forge setup --client claude-code`
    fail  codex        installed, but not connected
                       fix: run `forge setup --client codex`
    fail  gemini       installed, but not connected
                       fix: run `forge setup --client gemini`
    exit 0
    ok    project      `~/project`
    ok    journal      sound, with 1 operation; the last at TIME
    ok    server       `forge-mcp` answers, with N tools
    warn  claude-code  MCP server in `.mcp.json`, hooks in `.claude/settings.local.json`, instructions in `.claude/rules/forge.md`; it has not started the server here yet
                       fix: start a new session of Claude Code here
    warn  codex        MCP server in `.codex/config.toml`, hooks in `.codex/hooks.json`, instructions in `AGENTS.md`; it has not started the server here yet
                       fix: start `codex` here, and trust Forge's hooks under `/hooks`
    warn  codex        it does not trust this project, and so ignores `.codex/`
                       fix: start `codex` here, and trust the project when asked
    warn  gemini       installed, but not connected
                       fix: run `forge setup --client gemini`
    ok    cortex       not on PATH, so code context comes from the built-in index alone
    ");
    world.write("../.codex/config.toml", format!("[projects.{:?}]\ntrust_level = 'trusted'\n", world.directory));
    assert!(!doctor(&world).contains("does not trust"));
}

#[test]
fn each_failure_names_its_fix() {
    let world = Installed::new();
    world.must("setup --client claude-code,cursor,gemini");
    fs::create_dir(world.home.join(".claude")).unwrap();
    world.write(".forge/plan.json", "{");
    world.write(".git/forge/journal.db", "not a database".repeat(999));
    world.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    world.write(".cursor/mcp.json", "{");
    world.write(".gemini/settings.json", r#"{"mcpServers": {"forge": {"command": "/gone/forge-mcp"}}}"#);
    fs::remove_file(world.home.join("bin/forge-mcp")).unwrap();
    world.write("../bin/forge-mcp", "#!/bin/sh\necho usage\n");
    fs::set_permissions(world.home.join("bin/forge-mcp"), Permissions::from_mode(0o755)).unwrap();
    assert_snapshot!(doctor(&world), @r"
    exit 1
    fail  project      cannot read `.forge/plan.json`: line 1: EOF while parsing an object
                       fix: mend the file; Forge will not write to it until then
    fail  journal      cannot use the journal `~/project/.git/forge/journal.db`: file is not a database
                       fix: the files are unharmed; move the journal away to start a new history
    fail  server       `~/bin/forge-mcp` does not serve: it wrote a line that is not JSON-RPC on stdout: usage
                       fix: put `BUILD` first on PATH
    warn  claude-code  MCP server in `.mcp.json`, instructions in `.claude/rules/forge.md`; it has not started the server here yet
                       fix: start a new session of Claude Code here
    fail  claude-code  `.claude/settings.local.json` lacks Forge's hooks
                       fix: run `forge setup --client claude-code`
    warn  claude-code  `.claude/settings.local.json` switches off all hooks
                       fix: remove `disableAllHooks` from it
    fail  cursor       cannot read `.cursor/mcp.json`: line 1: Unterminated object
                       fix: Forge leaves it alone; mend it and run `forge setup` again
    warn  cursor       hooks in `.cursor/hooks.json`, instructions in `AGENTS.md`; it has not started the server here yet
                       fix: start a new session of Cursor here
    warn  gemini       instructions in `GEMINI.md`; it has not started the server here yet
                       fix: start a new session of Gemini CLI here
    fail  gemini       `.gemini/settings.json` runs `/gone/forge-mcp`, which cannot be found
                       fix: set its `command` to `forge-mcp`
    fail  gemini       `.gemini/settings.json` lacks Forge's hooks
                       fix: run `forge setup --client gemini`
    ok    cortex       not on PATH, so code context comes from the built-in index alone
    ");

    let report = world.report("doctor");
    assert_eq!(report["ok"], false);
    assert!(
        report["checks"].as_array().unwrap().iter().all(|check| check["status"] == "ok" || check["fix"].is_string())
    );
}

#[test]
fn a_hook_that_failed_is_a_failure_until_it_runs_again() {
    let world = Installed::new();
    world.must("setup --client claude-code");
    let project = Project::require(&world.directory, &Home::default()).unwrap();
    let event = Event::read(json!({"hook_event_name": "UserPromptSubmit"}).to_string().as_bytes()).unwrap();
    let (log, at) = (HookLog::of(&project), |second| Timestamp::from_second(second).unwrap());
    let verdict = || {
        world.report("doctor")["checks"].as_array().unwrap().iter().rfind(|it| it["check"] == "hooks").unwrap().clone()
    };

    log.failed(Some(&event), at(60), "the disk is full");
    assert_eq!(verdict()["message"], "Claude Code: prompt failed at 1970-01-01 00:01:00 UTC: the disk is full");
    assert_eq!(world.run("doctor").status.code(), Some(1));
    log.ran(&event, at(120));
    assert!(
        verdict()["message"].as_str().unwrap().starts_with("Claude Code: prompt last ran at 1970-01-01 00:02:00 UTC")
    );
    assert_eq!(world.run("doctor").status.code(), Some(0));
}

#[test]
fn an_unknown_setting_is_named_with_the_nearest_known_one() {
    let world = Installed::new();
    world.must("init");
    let warnings = |config: &str| {
        world.write(".forge/config.toml", config);
        let report = doctor(&world);
        let lines = report.lines().filter(|line| line.contains("is unknown") || line.contains("known key"));
        lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect::<String>()
    };
    assert_eq!(
        warnings(
            "version = 1\nname = 'x'\ncross_project = true\nguard = 'deny'\nbudget.brief = 900\ndocs.attached = []"
        ),
        ""
    );
    assert_snapshot!(warnings("budget = 900\n[guard]\nmod = 'deny'\ncross_project = false"), @"
    warn project `budget` at the top of `.forge/config.toml` is unknown, and has no effect
    fix: the nearest known key is `brief` under `[budget]`
    warn project `mod` under `[guard]` of `.forge/config.toml` is unknown, and has no effect
    fix: the nearest known key is `mode` under `[guard]`
    warn project `cross_project` under `[guard]` of `.forge/config.toml` is unknown, and has no effect
    fix: the nearest known key is `cross_project` at the top
    ");
}

#[test]
fn in_a_worktree_it_finds_the_hooks_that_claude_code_runs_there() {
    let world = Installed::new();
    world.must("setup --client claude-code");
    world.commit();
    world.git(&["worktree", "add", "-q", "../task"]);
    let task = Installed(world.at("../task"));
    assert!(task.must("doctor").contains("hooks in `~/project/.claude/settings.local.json`"));
    assert!(task.must("setup --remove --dry-run").contains("run `forge setup --remove` in the main checkout"));
    fs::remove_file(world.path(".claude/settings.local.json")).unwrap();
    assert!(task.shown("doctor").contains("lacks Forge's hooks"));
}
