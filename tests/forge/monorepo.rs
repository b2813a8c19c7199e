//! A project in a subfolder has the rules of the one above it, and cannot change them.

use serde_json::json;

use crate::world::World;

fn with_subproject() -> (World, World) {
    let top = World::repository();
    let web = top.at("apps/web");
    assert!(web.show(&["init"]).contains("whose rules apply here too"));
    (top, web)
}

#[test]
fn rules_above_are_briefed_found_and_enforced() {
    let (top, web) = with_subproject();
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "npm install firebase"}});
    assert_eq!(web.hook("one", "PreToolUse", call.clone()), json!({}));
    let id = top.add("No Firebase", &[]);
    top.add("Answer in German", &["--scope", "me"]);
    top.add("Which queue do we take?", &["--kind", "exploration"]);
    top.note("The top's own note");
    web.add("Use Svelte for the pages", &[]);

    let brief = web.start("one");
    assert!(["No Firebase", "Answer in German", "Svelte"].iter().all(|rule| brief.contains(rule)), "{brief}");
    assert!(!brief.contains("queue") && !brief.contains("own note"), "{brief}");
    assert!(!top.ok(&["brief"]).contains("Svelte"));
    assert_eq!(web.file_of(&id), top.path(&top.file_of(&id)).to_str().unwrap());
    assert!(web.hook("one", "PreToolUse", call).to_string().contains(&id));
    assert!(!web.ok(&["log"]).contains("Firebase"));

    top.ok(&["retire", &id]);
    assert!(!web.ok(&["brief"]).contains("Firebase"));
}

#[test]
fn a_rule_for_some_files_applies_only_where_they_lie() {
    let (top, web) = with_subproject();
    top.add("No debugger statements", &["--file", "apps/web/src", "--forbid", "debugger"]);
    top.add("No alerts", &["--file", "apps/api", "--forbid", "alert("]);
    top.commit();
    web.write("src/a.js", "debugger;\nalert(1);\n");
    web.write("tools/b.js", "debugger;\n");
    let shown = web.show(&["check"]);
    assert!(shown.contains("src/a.js:1") && !shown.contains("b.js") && !shown.contains("alert"), "{shown}");
}

#[test]
fn a_rule_above_is_superseded_here_or_changed_there() {
    let (top, web) = with_subproject();
    let id = top.add("Use React for the pages", &[]);
    web.ok(&["add", "Use React for the pages"]);
    top.commit();
    for change in [&["retire", &id][..], &["edit", &id, "--scope", "me"], &["purge", &id]] {
        let shown = web.show(change);
        assert!(shown.contains("exit 1") && shown.contains("the project above, `~/project`"), "{shown}");
    }
    assert_eq!(top.git(&["status", "--porcelain"]), "");

    web.add("Use Svelte for the pages", &["--supersedes", &id]);
    assert_eq!(web.live("decisions"), ["decided: Use Svelte for the pages"]);
    assert_eq!(top.live("decisions"), ["decided: Use React for the pages"]);
}

#[test]
fn setup_at_the_top_of_a_clone_turns_hooks_on_in_its_subprojects() {
    let (top, web) = with_subproject();
    web.add("Use Svelte for the pages", &[]);
    top.commit();
    top.git(&["clone", "-q", ".", "../clone"]);
    let (top, web) = (top.at("../clone"), top.at("../clone/apps/web"));
    assert_eq!(web.start("one"), "");
    top.ok(&["setup", "--client", "claude-code"]);
    assert!(web.start("two").contains("Svelte"));
}
