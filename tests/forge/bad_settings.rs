//! One bad setting changes only itself, and loosens nothing.

use serde_json::json;

use crate::world::World;

const CONFIG: &str = ".forge/config.toml";

fn guarded() -> World {
    let world = World::project();
    world.add("No Firebase", &[]);
    world
}

fn is_denied(world: &World) -> bool {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "npm install firebase"}});
    world.hook("one", "PreToolUse", call)["hookSpecificOutput"]["permissionDecision"] == "deny"
}

fn is_searched(world: &World) -> bool {
    world.at("../other").ok(&["memory", "Firebase"]).contains("No Firebase")
}

fn warnings(world: &World) -> Vec<String> {
    serde_json::from_value(world.call("forge_load", json!({}))["warnings"].take()).unwrap_or_default()
}

#[test]
fn the_other_settings_hold() {
    let world = guarded();
    world.write("manual/tides.md", "# Tides\n\nHigh water.\n");
    let good = [
        "name = 'Shop'",
        "cross_project = true",
        "[budget]\nbrief = 2000",
        "[docs]\nattached = [\n  './manual',\n]",
        "[guard]\nmode = 'ask'",
    ];
    for (at, bad, named) in [
        (0, "name = 5", "`name`"),
        (0, "name = Shop", "`name`"),
        (1, "cross_project = 'no'", "`cross_project`"),
        (1, "cross_project = flase", "`cross_project`"),
        (2, "[budget]\nbrief = '6k'", "`brief`"),
        (2, "[budget]\nbrief = 6k", "`brief`"),
        (2, "[budget]\nbrief = -1", "`brief`"),
        (3, "[docs]\nattached = 5", "`attached`"),
        (3, "[docs]\nattached = ['./manual'", "`attached`"),
        (4, "[guard]\nmode = 'denny'", "`mode`"),
        (4, "[guard]\nmode = deny", "`mode`"),
    ] {
        let mut lines = good;
        lines[at] = bad;
        world.write(CONFIG, lines.join("\n"));
        let brief = world.json(&["brief"]);
        let holds = [
            brief["brief"].as_str().unwrap().contains("Shop"),
            is_searched(&world),
            brief["budget"] == 2000,
            world.ok(&["recall", "water"]).contains("Tides"),
            !is_denied(&world),
        ];
        assert_eq!(holds, std::array::from_fn(|index| index != at), "{bad}");
        let warnings = warnings(&world);
        assert!(warnings.len() == 1 && warnings[0].contains(named), "{bad}: {warnings:?}");
    }
}

#[test]
fn damage_loosens_nothing() {
    let world = guarded();
    let strict = "cross_project = false\n[guard]\nmode = 'deny'\n";
    for config in [
        format!("{strict}[budget]\nbrief = '6k'").into_bytes(),
        format!("version = 2\n{strict}").into(),
        format!("name = \"open\n{strict}").into(),
        format!("[budget\n{strict}").into(),
        strict.replace("[guard]", "[guard").into(),
        strict.replace("[guard]", "guard]").into(),
        strict.replace(" = ", ": ").into(),
        format!("<<<<<<< HEAD\n{strict}=======\ncross_project = true\n[guard]\nmode = 'off'\n>>>>>>> other\n").into(),
        [b"# caf\xe9\n", strict.as_bytes()].concat(),
        vec![0; 64],
    ] {
        world.write(CONFIG, &config);
        let shown = String::from_utf8_lossy(&config);
        assert!(is_denied(&world) && !is_searched(&world) && !warnings(&world).is_empty(), "{shown}");
    }
}

#[test]
fn the_users_own_settings_fail_one_by_one() {
    let world = World::project();
    // No call is made: `trust` only describes the provider.
    let provider = "[provider]\nname = 'openai-compatible'\nbase_url = 'http://127.0.0.1:9/v1'\n";
    for (rest, is_on, named) in [
        ("timeout_seconds = 'soon'", true, "`timeout_seconds`"),
        ("timeout_seconds = 5s", true, "line 4"),
        ("fast_model = 1.5", true, "`fast_model`"),
        ("[memory]\nin_turns = 'yes'", true, "`in_turns`"),
        ("[memory]\nin_turns = yes", true, "line 5"),
        ("daily_calls = 'few'", false, "`daily_calls`"),
        ("daily_calls = 5x", false, "line 4"),
        ("daily_calls = 5\ndaily_calls = 500", false, "line 5"),
    ] {
        world.write("../.forge/config.toml", format!("{provider}{rest}"));
        assert_eq!(world.show(&["trust"]).contains("openai-compatible at"), is_on, "{rest}");
        let shown = world.show(if is_on { &["turn", "--dry-run", "Hello"] } else { &["trust"] });
        assert_eq!(shown.matches(named).count(), 1, "{rest}: {shown}");
    }
}
