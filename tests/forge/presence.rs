//! Conversations in one repository know of each other.

use serde_json::{Value, json};

use crate::world::World;

fn edit(world: &World, conversation: &str, event: &str, file: &str) -> String {
    let input = json!({"file_path": world.path(file), "old_string": "1", "new_string": "2"});
    let answer = world.hook(conversation, event, json!({"tool_name": "Edit", "tool_input": input}));
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

fn two_worktrees() -> (World, World) {
    let world = World::repository();
    world.write("src/a.rs", "1");
    world.write("src/b.rs", "1");
    world.commit();
    let other = world.worktree("../feature");
    (world, other)
}

#[test]
fn an_edit_of_what_another_conversation_just_changed_is_told_once() {
    let (world, other) = two_worktrees();
    other.prompt("theirs", "a walrus for the gauge");
    assert_eq!(edit(&world, "ours", "PreToolUse", "src/a.rs"), "");
    edit(&other, "theirs", "PreToolUse", "src/b.rs");
    edit(&other, "theirs", "PostToolUse", "src/a.rs");

    assert_eq!(edit(&other, "theirs", "PreToolUse", "src/a.rs"), "");
    assert_eq!(edit(&world, "ours", "PreToolUse", "src/b.rs"), "");
    assert_eq!(
        edit(&world, "ours", "PreToolUse", "src/a.rs"),
        "Forge: another conversation (Claude Code on branch feature, in another worktree) has just changed `src/a.rs`; \
         the two changes may conflict."
    );
    assert_eq!(
        [edit(&world, "ours", "PostToolUse", "src/a.rs"), edit(&world, "ours", "PreToolUse", "src/a.rs")],
        ["", ""]
    );
    assert!(edit(&other, "theirs", "PreToolUse", "src/a.rs").contains("on branch main"));

    [(&world, "ours"), (&other, "theirs")].iter().for_each(|(place, id)| drop(place.hook(id, "SessionEnd", json!({}))));
    assert_eq!(edit(&world, "third", "PreToolUse", "src/a.rs"), "");
}

#[test]
fn the_brief_names_the_others_and_none_of_their_prompts() {
    let (world, other) = two_worktrees();
    other.hook("theirs", "UserPromptSubmit", json!({"prompt": "a walrus for the gauge", "turn_id": "t"}));
    let brief = world.start("ours");
    assert!(
        brief.contains("## Conversations at work now\n- Codex on branch feature, in another worktree\n"),
        "{brief}"
    );
    assert!(!brief.contains("walrus") && !other.start("theirs").contains("at work now"));
}

#[test]
fn an_answer_goes_to_the_conversation_that_asked_while_that_lives() {
    let world = World::repository();
    let api = world.at("../api");
    api.ok(&["init"]);
    [(&world, "web"), (&api, "api")].iter().for_each(|(place, name)| drop(place.ok(&["hub", "join", name])));
    let is_told = |conversation: &str| {
        world.hook(conversation, "PostToolUse", json!({"tool_name": "Grep"})).to_string().contains("8080")
    };
    for (question, has_ended) in [("Which port?", false), ("And in tests?", true)] {
        let task: Value = world.json(&["hub", "ask", "api", question]);
        let call = json!({"tool_name": "mcp__forge__post_task", "tool_input": {"target": "api", "question": question}});
        world.hook("asker", "PostToolUse", call);
        api.ok(&["hub", "answer", task["id"].as_str().or(task["task"]["id"].as_str()).unwrap(), "8080"]);
        if has_ended {
            world.hook("asker", "SessionEnd", json!({}));
        }
        assert_eq!([is_told("other"), is_told("asker")], [has_ended, !has_ended]);
    }
}
