//! `forge setup`, and taking it back.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use insta::assert_snapshot;
use serde_json::json;

use crate::installed::Installed;
use crate::world::column;

const ALL: &str = "setup --client claude-code,codex,cursor,claude-desktop,gemini,windsurf,vscode";

/// Sets up every client twice over `files`, and checks that removal gives back every byte. Returns the files as set up.
#[track_caller]
fn round_trip(flags: &str, files: &[(&str, &str)]) -> Vec<String> {
    let world = Installed::new();
    files.iter().for_each(|(path, content)| world.write(path, content));
    let before = world.tree();
    let planned = world.report(&format!("{ALL}{flags} --dry-run"));
    assert!(world.tree() == before && !world.path(".forge").exists());

    let done = world.report(&format!("{ALL}{flags}"));
    assert_eq!((&done["problems"], &done["changes"]), (&json!([]), &planned["changes"]));
    let (after, edited) = (world.tree(), files.iter().map(|(path, _)| world.read(path)).collect::<Vec<_>>());
    assert!(edited.iter().all(|content| content.contains("forge")), "{edited:?}");
    assert_eq!(world.report(&format!("{ALL}{flags}"))["changes"], json!([]));
    let planned = world.report(&format!("setup --remove{flags} --dry-run"));
    assert_eq!(world.tree(), after);

    assert_eq!(
        world.report(&format!("setup --remove{flags}")).to_string(),
        planned.to_string().replace(r#""dryRun":true"#, r#""dryRun":false"#)
    );
    assert_eq!(world.tree(), before);
    assert!(world.path(".forge/memory.json").exists());
    edited
}

#[test]
fn it_finds_the_installed_clients_and_says_what_it_did() {
    let world = Installed::new();
    let none = world.shown("setup");
    [".claude", ".codex", ".codeium/windsurf"]
        .iter()
        .for_each(|folder| fs::create_dir_all(world.home.join(folder)).unwrap());
    world.git(&["remote", "add", "origin", "../elsewhere"]);
    let below = Installed(world.at("src/deep"));
    assert_snapshot!([none, below.shown("setup"), world.git(&["status", "--short", "-uall"]), world.shown("setup --client codex"), world.shown("setup --remove")].concat(), @r"
    exit 1
    error: found no coding agent on this machine
    hint: name one with `--client`: claude-code, codex, cursor, claude-desktop, gemini, windsurf, vscode, copilot, opencode
    exit 0
    Created `~/project/.forge`
    Git does not get the notes, plan, phases and shape, which would conflict in pull requests; `--share all` changes that

    Created .mcp.json                    MCP server for Claude Code
    Created .claude/settings.local.json  hooks for Claude Code
    Created .claude/rules/forge.md       instructions for Claude Code
    Created .codex/config.toml           MCP server for Codex
    Created .codex/hooks.json            hooks for Codex
    Created AGENTS.md                    instructions for Codex, Windsurf
    Edited  .git/info/exclude            hides your new personal files from Git

    Left to you:
      Claude Code: start a new session, and approve the `forge` server when asked
      Codex: trust this project when asked, then trust Forge's hooks under `/hooks`
      Windsurf: run `forge setup --user --client windsurf`: it takes servers from a user file only
    hint: `forge setup --remove` disconnects the agents; `forge undo` does not
    ?? .claude/rules/forge.md
    ?? .codex/config.toml
    ?? .forge/.gitignore
    ?? .mcp.json
    ?? AGENTS.md
    exit 0
    Nothing to change for Codex
    exit 0
    Deleted .mcp.json                    Forge's MCP server
    Deleted .claude/settings.local.json  Forge's hooks
    Deleted .claude/rules/forge.md       Forge's instructions
    Deleted .codex/config.toml           Forge's MCP server
    Deleted .codex/hooks.json            Forge's hooks
    Deleted AGENTS.md                    Forge's instructions
    Edited  .git/info/exclude            Forge's Git exclusions
    hint: the project's memory stays in `.forge/`
    ");
}

#[test]
fn each_client_gets_its_own_form() {
    let world = Installed::new();
    world.must(ALL);
    let server = json!({"type": "stdio", "command": "forge-mcp", "args": ["-C", "${workspaceFolder}", "serve"]});
    assert_eq!(world.read_json(".cursor/mcp.json"), json!({"mcpServers": {"forge": server}}));
    assert_eq!(world.read_json(".vscode/mcp.json"), json!({"servers": {"forge": server}}));
    let gemini = world.read_json(".gemini/settings.json");
    assert_eq!(gemini["mcpServers"]["forge"]["env"]["OPENAI_API_KEY"], "$OPENAI_API_KEY");
    assert_eq!(gemini["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"], 3000);
    let cursor = world.read_json(".cursor/hooks.json");
    assert_eq!(
        (&cursor["version"], &cursor["hooks"]["stop"]),
        (&json!(1), &json!([{"command": "forge-mcp hook", "timeout": 3}]))
    );
    // A change to these definitions voids each Codex user's trust.
    assert_snapshot!(world.read_json(".codex/hooks.json").to_string().replace("}]}],", "}]}],\n"), @r#"
    {"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"forge-mcp hook","timeout":3}]}],
    "SubagentStart":[{"hooks":[{"type":"command","command":"forge-mcp hook","timeout":3}]}],
    "UserPromptSubmit":[{"hooks":[{"type":"command","command":"forge-mcp hook","timeout":3}]}],
    "PreToolUse":[{"matcher":"Bash|Edit|MultiEdit|NotebookEdit|Write","hooks":[{"type":"command","command":"forge-mcp hook","timeout":3}]}],
    "PostToolUse":[{"hooks":[{"type":"command","command":"forge-mcp hook","timeout":3}]}],
    "Stop":[{"hooks":[{"type":"command","command":"forge-mcp hook","timeout":3}]}],
    "SessionEnd":[{"hooks":[{"type":"command","command":"forge-mcp hook","timeout":3}]}]}}
    "#);
    assert_snapshot!([".mcp.json", ".codex/config.toml", "AGENTS.md"].map(|path| world.read(path)).concat(), @r#"
    {
      "mcpServers": {
        "forge": {
          "type": "stdio",
          "command": "forge-mcp"
        }
      }
    }
    [mcp_servers.forge]
    command = "forge-mcp"
    env_vars = ["FORGE_HOME", "OKFY_HOME", "FORGE_LLM_PROVIDER", "FORGE_FAST_MODEL", "FORGE_QUALITY_MODEL", "FORGE_LLM_DAILY_CALLS", "FORGE_LLM_TIMEOUT_SECONDS", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL", "HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "all_proxy", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR", "CARGO_HOME", "GOPATH", "GOMODCACHE", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "CONDA_PREFIX"]
    omit_tools_from = ["deferred"]
    <!-- forge:begin (`forge setup` rewrites this block) -->
    ## Forge

    Where its tools are available, Forge holds this project's memory: rules, decisions and where the work stands.

    - When the user states or accepts something that should still hold next month, call `forge_remember` in that turn, with
      their words: a rule, a correction of how you work, a choice with its reason, something ruled out. A complaint or an
      order often carries one. Leave out the task in hand. It is the one way to record these for later and for the team.
    - If Forge's brief is already in the conversation, skip `forge_load`. Otherwise call it first.
    - Before you reopen a choice or retry an approach, look it up with `forge_recall`.
    - At a milestone and before you stop, save the handoff with `forge_checkpoint`.
    <!-- forge:end -->
    "#);
}

#[test]
fn removal_takes_back_new_files_and_folders() {
    round_trip("", &[]);
    round_trip(" --user", &[]);
}

#[test]
fn json_keeps_its_layout_whatever_that_is() {
    for content in [
        "",
        "\n",
        "{}",
        "{ }\n\n",
        r#"{"mcpServers":{},"servers":{},"hooks":{"Stop":[],"stop":[]},"version":1}"#,
        r#"{"hooks": null, "mcpServers": null, "servers": null, "n": 1.50e3}"#,
        "\u{feff}{\r\n\t\"mcpServers\": {\r\n\t\t\"other\": {\"command\": \"größe\"}\r\n\t}\r\n}",
        "{\n    \"hooks\": {\r\n        \"SessionStart\": [{\"hooks\": [{\"command\": \"other\"}]}]\n    }\r\n}\n",
    ] {
        let paths =
            [".mcp.json", ".claude/settings.local.json", ".codex/hooks.json", ".cursor/hooks.json", ".vscode/mcp.json"];
        for edited in round_trip("", &paths.map(|path| (path, content))) {
            assert_eq!(edited.starts_with('\u{feff}'), content.starts_with('\u{feff}'));
            assert!(!content.starts_with('\u{feff}') || !edited.replace("\r\n", "").contains('\n'), "{edited:?}");
            serde_json::from_str::<serde_json::Value>(edited.trim_start_matches('\u{feff}')).unwrap();
        }
    }
}

#[test]
fn comments_stay() {
    let files = [
        (".vscode/mcp.json", "// Mine\n{\n  \"servers\": {\n    \"a\": {}, // Slow\n  },\n}\n"),
        (".gemini/settings.json", "{\n  \"mcpServers\": {\n    // None yet\n  }\n}\n"),
        (".cursor/mcp.json", "// Later\n"),
        (
            ".codex/config.toml",
            "model = 'x' # Mine\n\n[mcp_servers.a]\ncommand = 'a'\n\n# Rest\n[tools]\nweb = true\n# End",
        ),
    ];
    assert_snapshot!(round_trip("", &files).join("\n---\n"), @r#"
    // Mine
    {
      "servers": {
        "a": {}, // Slow
        "forge": {
          "type": "stdio",
          "command": "forge-mcp",
          "args": ["-C", "${workspaceFolder}", "serve"]
        },
      },
    }

    ---
    {
      "mcpServers": {
        // None yet
        "forge": {
          "command": "forge-mcp",
          "env": {
            "ANTHROPIC_API_KEY": "$ANTHROPIC_API_KEY",
            "OPENAI_API_KEY": "$OPENAI_API_KEY"
          }
        }
      },
      "hooks": {
        "SessionStart": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "forge-mcp hook; exit 0",
                "timeout": 3000,
                "name": "forge"
              }
            ]
          }
        ],
        "BeforeAgent": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "forge-mcp hook; exit 0",
                "timeout": 3000,
                "name": "forge"
              }
            ]
          }
        ],
        "BeforeTool": [
          {
            "matcher": "run_shell_command|write_file|replace",
            "hooks": [
              {
                "type": "command",
                "command": "forge-mcp hook; exit 0",
                "timeout": 3000,
                "name": "forge"
              }
            ]
          }
        ],
        "AfterTool": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "forge-mcp hook; exit 0",
                "timeout": 3000,
                "name": "forge"
              }
            ]
          }
        ],
        "AfterAgent": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "forge-mcp hook; exit 0",
                "timeout": 3000,
                "name": "forge"
              }
            ]
          }
        ],
        "SessionEnd": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "forge-mcp hook; exit 0",
                "timeout": 3000,
                "name": "forge"
              }
            ]
          }
        ]
      }
    }

    ---
    // Later
    {
      "mcpServers": {
        "forge": {
          "type": "stdio",
          "command": "forge-mcp",
          "args": ["-C", "${workspaceFolder}", "serve"]
        }
      }
    }

    ---
    model = 'x' # Mine

    [mcp_servers.a]
    command = 'a'

    [mcp_servers.forge]
    command = "forge-mcp"
    env_vars = ["FORGE_HOME", "OKFY_HOME", "FORGE_LLM_PROVIDER", "FORGE_FAST_MODEL", "FORGE_QUALITY_MODEL", "FORGE_LLM_DAILY_CALLS", "FORGE_LLM_TIMEOUT_SECONDS", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL", "HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "all_proxy", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR", "CARGO_HOME", "GOPATH", "GOMODCACHE", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "CONDA_PREFIX"]
    omit_tools_from = ["deferred"]

    # Rest
    [tools]
    web = true
    # End
    "#);
}

#[test]
fn toml_and_markdown_keep_their_layout() {
    for toml in [
        "",
        "# Only this\r\n",
        "mcp_servers = { a = { command = 'a' } }",
        "mcp_servers.a.command = 'a'\nmodel = 'x'\n",
        "[mcp_servers]\n",
    ] {
        round_trip("", &[(".codex/config.toml", toml)]);
    }
    let files = [
        ("AGENTS.md", "# No newline"),
        ("CLAUDE.md", "\u{feff}# A\r\n\r\n\r\n"),
        ("GEMINI.md", ""),
        (".git/info/exclude", "*.log"),
    ];
    round_trip("", &files);
}

#[test]
fn removal_keeps_what_the_user_has_added_since() {
    let world = Installed::new();
    world.write(".mcp.json", "{\n  \"mcpServers\": {\n    \"old\": {}\n  }\n}\n");
    world.must(ALL);
    let edit = |path, from, to| world.write(path, world.read(path).replacen(from, to, 1));
    edit(".mcp.json", "\"old\": {},", "\"old\": {},\n    \"new\": {},");
    edit(".mcp.json", "\"forge-mcp\"", "\"forge-mcp\", \"env\": {}");
    edit(".claude/settings.local.json", "\"hooks\": [", "\"hooks\": [{\"command\": \"mine\"},");
    edit(".codex/config.toml", "[mcp", "# Mine\n[mcp");
    edit("AGENTS.md", "<!-- forge:end -->\n", "<!-- forge:end -->\nMine\n");
    world.must("setup --remove");
    assert_eq!(world.read(".mcp.json"), "{\n  \"mcpServers\": {\n    \"old\": {},\n    \"new\": {}\n  }\n}\n");
    assert_eq!(
        world.read_json(".claude/settings.local.json"),
        json!({"hooks": {"SessionStart": [{"hooks": [{"command": "mine"}]}]}})
    );
    assert_eq!((world.read(".codex/config.toml"), world.read("AGENTS.md")), ("# Mine\n".into(), "Mine\n".into()));
}

#[test]
fn removal_needs_no_receipt_and_spares_a_block_that_another_client_reads() {
    let world = Installed::new();
    world.write("AGENTS.md", "# Notes\n");
    world.must("setup --client codex --client cursor");
    world.must("setup --remove --client cursor");
    assert!(world.read("AGENTS.md").contains("forge_load") && !world.path(".cursor").exists());
    assert_eq!(world.git(&["check-ignore", ".codex/hooks.json", ".cursor/hooks.json"]), ".codex/hooks.json\n");
    fs::remove_dir_all(world.path(".forge")).unwrap();
    world.must("setup --remove");
    assert_eq!(
        (world.read("AGENTS.md"), world.git(&["status", "--short", "--ignored"])),
        ("# Notes\n".into(), "?? AGENTS.md\n".into())
    );
}

#[test]
fn a_file_that_cannot_be_edited_is_named_and_left_alone() {
    let world = Installed::new();
    let files: [(&str, &[u8]); 9] = [
        (".mcp.json", br#"{"mcpServers": {"forge": {"command": "npx", "args": ["forge-mcp"]}}}"#),
        (".claude/settings.local.json", b"{\n  \"hooks\": {},\n}"),
        (".codex/config.toml", b"a = 1\n[mcp_servers\n"),
        (".codex/hooks.json", br#"{"hooks": {"Stop": {}}}"#),
        (".cursor/mcp.json", b"[]"),
        (".cursor/hooks.json", br#"{"hooks": {}, "hooks": {}}"#),
        (".vscode/mcp.json", b"{}"),
        ("AGENTS.md", b"Mine\n<!-- forge:end -->\n"),
        ("GEMINI.md", b"caf\xe9"),
    ];
    files.iter().for_each(|(path, content)| world.write(path, content));
    fs::set_permissions(world.path(".vscode/mcp.json"), Permissions::from_mode(0o444)).unwrap();
    assert_snapshot!(world.shown("setup --client claude-code,codex,cursor,gemini,vscode"), @r#"
    exit 1
    Created `~/project/.forge`
    Git gets all of `.forge/`

    Created .claude/rules/forge.md           instructions for Claude Code
    Created .gemini/settings.json            MCP server and hooks for Gemini CLI
    Created .github/hooks/forge.json         hooks for VS Code
    Created .github/copilot-instructions.md  instructions for VS Code
    Edited  .git/info/exclude                hides your new personal files from Git

    Left to you:
      Gemini CLI: start a new session, and trust this folder when asked
      VS Code: start the `forge` server from "MCP: List Servers", and trust it when asked
    error: `.mcp.json` already has a server named `forge`, which runs another program
    hint: remove or rename that entry and run `forge setup` again
    error: cannot read `.claude/settings.local.json`: line 2: Trailing commas are not allowed
    hint: Forge leaves it alone; mend it and run `forge setup` again
    error: cannot read `.codex/config.toml`: line 2: unclosed table, expected `]`
    hint: Forge leaves it alone; mend it and run `forge setup` again
    error: cannot read `.codex/hooks.json`: `Stop` under `hooks` is not a list
    hint: Forge leaves it alone; mend it and run `forge setup` again
    error: cannot read `AGENTS.md`: line 2: Forge's block must have one line that begins it and one that ends it
    hint: Forge leaves it alone; mend it and run `forge setup` again
    error: cannot read `.cursor/mcp.json`: it is not a JSON object
    hint: Forge leaves it alone; mend it and run `forge setup` again
    error: cannot read `.cursor/hooks.json`: a repeated key would hide Forge's entry
    hint: Forge leaves it alone; mend it and run `forge setup` again
    error: cannot read `GEMINI.md`: it is not UTF-8 text
    hint: Forge leaves it alone; mend it and run `forge setup` again
    error: `.vscode/mcp.json` is read-only
    hint: it is unchanged; make it writable and run the command again
    "#);
    assert_eq!(world.report(ALL)["problems"].as_array().unwrap().len(), files.len());
    world.run("setup --remove");
    files.iter().for_each(|(path, content)| assert_eq!(&fs::read(world.path(path)).unwrap(), content));
}

#[test]
fn links_and_modes_stay_but_a_tracked_link_cannot_lead_out() {
    let world = Installed::new();
    world.write("AGENTS.md", "# Notes\n");
    world.write("../dotfiles/mcp.json", "{}\n");
    fs::set_permissions(world.path("../dotfiles/mcp.json"), Permissions::from_mode(0o600)).unwrap();
    symlink("AGENTS.md", world.path("CLAUDE.md")).unwrap();
    symlink("../dotfiles/mcp.json", world.path(".mcp.json")).unwrap();
    let before = world.tree();
    world.must(ALL);
    assert_eq!(world.read("CLAUDE.md").matches("forge:begin").count(), 1);
    assert!(world.read("../dotfiles/mcp.json").contains("forge-mcp"));
    world.must("setup --remove");
    assert_eq!(world.tree(), before);

    world.commit();
    assert_eq!(
        column(&world.report(ALL)["problems"], "message"),
        ["`.mcp.json` leads out of the repository, through a link that Git tracks"]
    );
    assert_eq!(world.read("../dotfiles/mcp.json"), "{}\n");
}

#[test]
fn claude_code_gets_its_block_where_it_already_reads() {
    for (claude, file) in
        [(None, ".claude/rules/forge.md"), (Some("# Notes\n"), "CLAUDE.md"), (Some("@AGENTS.md\n"), "AGENTS.md")]
    {
        let world = Installed::new();
        world.write("AGENTS.md", "# Notes\n");
        claude.iter().for_each(|content| world.write("CLAUDE.md", content));
        assert_eq!(world.report("setup --client claude-code")["changes"][2]["path"], file);
    }
}

#[test]
fn a_server_that_the_user_added_is_kept_and_a_tracked_hook_file_is_pointed_out() {
    let world = Installed::new();
    let own = r#"{"mcpServers": {"forge": {"command": "forge", "args": ["serve", "--toolsets", "shelf"]}}}"#;
    world.write(".cursor/mcp.json", own);
    world.write(".cursor/hooks.json", "{}");
    world.commit();
    assert!(
        world.must("setup --client cursor").contains("keep Forge's hooks in `.cursor/hooks.json` out of your commits")
    );
    assert!(world.must("setup --remove").contains("Kept    .cursor/mcp.json"));
    assert!(world.must("setup --remove --committed").contains("the `forge` server is still in `.cursor/mcp.json`"));
    assert_eq!(world.read(".cursor/mcp.json"), own);
}

#[test]
fn user_files_are_written_only_when_asked() {
    let world = Installed::new();
    world.must(ALL);
    assert!(world.tree().keys().all(|path| path.starts_with("project")
        || !world.home.join(path).is_file()
        || path == ".gitconfig"
        || path.starts_with("bin")));

    let changes = world.report(&format!("{ALL} --user"))["changes"].take();
    let paths = column(&changes, "path");
    assert!(paths.iter().all(|path| path.starts_with("~/")) && paths.contains(&"~/.claude.json".to_owned()));
    let desktop = paths.iter().find(|path| path.ends_with("claude_desktop_config.json")).unwrap().replace('~', "..");
    let entry = |project: &str| json!({"command": world.home.join("bin/forge-mcp"), "args": ["-C", world.home.join(project), "serve"]});
    assert_eq!(world.read_json(&desktop)["mcpServers"]["forge"], entry("project"));
    Installed(world.at("../other")).must("setup --user --client claude-desktop");
    assert_eq!(world.read_json(&desktop)["mcpServers"]["forge"], entry("other"));

    Installed(world.at("..")).must("setup --user --remove");
    assert!(paths.iter().all(|path| !world.path(&path.replace('~', "..")).exists()));
}

#[test]
fn sharing_nothing_hides_every_new_file_and_each_worktree_hides_its_own() {
    let world = Installed::new();
    world.commit();
    world.git(&["worktree", "add", "-q", "../second"]);
    let second = Installed(world.at("../second"));
    for checkout in [&world, &second] {
        checkout.must(&format!("{ALL} --share none"));
    }
    second.must("setup --remove");
    assert_eq!(world.git(&["status", "--short"]), "");
    assert_eq!(world.report(ALL)["share"], "none");
}

#[test]
fn it_warns_when_clients_could_not_start_the_server() {
    let world = Installed::new();
    fs::remove_file(world.home.join("bin/forge-mcp")).unwrap();
    let shown = world.shown("setup --client gemini");
    assert!(
        shown.ends_with(
            "warning: `forge-mcp` is not on PATH, so no client can start it\nhint: put `BUILD` first on PATH\n"
        ),
        "{shown}"
    );
}

#[test]
fn a_copy_that_npx_runs_does_not_count_as_installed() {
    let world = Installed::new();
    let cache = world.home.join(".npm/_npx/1f/node_modules/.bin");
    fs::create_dir_all(&cache).unwrap();
    fs::rename(world.home.join("bin/forge-mcp"), cache.join("forge-mcp")).unwrap();
    let path = std::env::join_paths([cache, world.home.join("bin")]).unwrap().into_string().unwrap();
    assert_eq!(world.with([("PATH", path)]).json(&["setup", "--client", "gemini"])["serverStarts"], false);
}

#[test]
fn the_plugin_holds_what_setup_writes_and_satisfies_the_doctor() {
    let parse = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    let manifest = parse(include_str!("../../packaging/plugin/.claude-plugin/plugin.json"));
    let world = Installed::new();
    world.must("setup --client claude-code");
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(manifest["mcpServers"], world.read_json(".mcp.json")["mcpServers"]);
    assert_eq!(
        parse(include_str!("../../packaging/plugin/hooks/hooks.json")),
        world.read_json(".claude/settings.local.json")
    );

    world.must("setup --remove");
    for is_enabled in [true, false] {
        world.write("../.claude/settings.json", format!(r#"{{"enabledPlugins": {{"forge@forge": {is_enabled}}}}}"#));
        assert_eq!(world.report("doctor")["ok"], is_enabled);
    }
}

#[test]
fn removal_leaves_what_is_committed_unless_asked() {
    let world = Installed::new();
    world.write("GEMINI.md", "# Ours\n");
    world.must("setup --client claude-code,codex");
    // As an earlier Forge worded it.
    world.write("AGENTS.md", world.read("AGENTS.md").replace("forge_remember", "forge_process_turn"));
    world.commit();
    world.must("setup --client claude-code,codex,gemini");

    let shown = world.shown("setup --remove");
    assert!(shown.contains("Kept    .mcp.json") && shown.contains("`forge setup --remove --committed`"), "{shown}");
    assert!(!shown.contains("by hand") && !world.path(".claude/settings.local.json").exists(), "{shown}");
    assert_eq!(world.git(&["status", "--porcelain"]), "");

    assert_eq!(world.report("setup --remove --committed")["kept"], json!([]));
    assert!(!world.path(".mcp.json").exists() && !world.path("AGENTS.md").exists());
}

#[test]
fn removing_the_last_client_takes_the_project_off_the_hub() {
    let world = Installed::new();
    world.must("setup --client claude-code,codex");
    world.must("hub join shop");
    assert_eq!(world.report("setup --remove --client codex")["leftHub"], json!(null));
    assert!(world.must("setup --remove --dry-run").contains("Would take `shop` off the hub"));
    assert_eq!(world.report("setup --remove")["leftHub"], "shop");
    assert!(!world.must("hub list").contains("shop"));
}
