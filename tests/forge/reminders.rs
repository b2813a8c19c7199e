//! The right record at the right moment: at a prompt, at a file, and in a full brief.

use serde_json::{Value, json};

use crate::world::World;

fn write_record(world: &World, kind: &str, number: usize, title: &str, more: &str) {
    let head = format!(
        "type: {kind}\nid: r{number}\ntitle: {title}\ncommitment: decided\ncreated: 2031-01-01T00:00:00.{number:03}Z"
    );
    world.write(&format!(".forge/model/{kind}s/r{number}.md"), format!("---\n{head}\n{more}\n---\n"));
}

fn context(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

#[test]
fn a_cue_or_one_rare_name_brings_a_record_up() {
    let world = World::project();
    for number in 0..40 {
        write_record(
            &world,
            "decision",
            number,
            &format!("Report q{number} is built by the Tide service"),
            "cues: [report]",
        );
    }
    write_record(&world, "constraint", 50, "Amounts are whole cents", "cues: [discount, round off]");
    write_record(&world, "decision", 51, "Invoices are sent by Zorblax", "");
    write_record(&world, "rejection", 52, "No Celery", "");
    for (prompt, wanted) in [
        ("add discounts to the basket page and tidy its layout", "(r50)"),
        ("please round the totals off before you show them", "(r50)"),
        ("look into why zorblax is slow at night and fix what you find", "(r51)"),
        ("can you add celery for the nightly job", "(r52)"),
        ("make Q17 load faster", "(r17)"),
        ("go round the code and tidy what you find", ""),
        ("make the report about tide heights a little wider on small phones please", ""),
        ("where is the discount shown?", ""),
    ] {
        let told = world.prompt(prompt, prompt);
        assert!(
            context(&told).contains(wanted) && context(&told).contains("(r") != wanted.is_empty(),
            "{prompt}: {told}"
        );
    }
}

#[test]
fn a_record_comes_up_with_its_file_once_in_each_context() {
    let world = World::repository();
    ["billing/tax.py", "web/app.py"].iter().for_each(|path| world.write(path, ""));
    write_record(&world, "constraint", 1, "Amounts are whole cents", "relatedFiles: ['billing/**/*.py']");
    assert!(world.start("one").contains("- Amounts are whole cents [in billing/**/*.py] (r1)"));
    let is_told = |conversation: &str, call: &Value| {
        context(&world.hook(conversation, "PostToolUse", call.clone())).contains("whole cents")
    };
    let tool = |name: &str, input: Value| json!({"tool_name": name, "tool_input": input});
    let mut read = tool("Read", json!({"file_path": world.path("billing/tax.py")}));

    assert!(!is_told("one", &tool("Read", json!({"file_path": "web/app.py"}))));
    assert!(!is_told("one", &tool("Bash", json!({"command": "ls billing/tax.py"}))));
    assert!(is_told("one", &read) && !is_told("one", &read));
    world.hook("one", "SessionStart", json!({"source": "compact"}));
    assert!(is_told("one", &read));
    read["agent_id"] = "helper".into();
    assert!(is_told("one", &read));
    assert!(is_told("two", &tool("Bash", json!({"command": "cd billing && sed -n 1,20p tax.py"}))));
    assert!(is_told(
        "three",
        &tool("Edit", json!({"file_path": "billing/tax.py", "old_string": "a", "new_string": "b"}))
    ));
}

#[test]
fn rules_get_their_room_first_and_those_of_files_give_way_where_reads_are_seen() {
    let world = World::repository();
    world.write("billing/tax.py", "");
    world.call("forge_checkpoint", json!({"session": {"nextStep": "Sum the harmonics"}}));
    write_record(&world, "rejection", 0, "No migrations from a laptop", "");
    write_record(&world, "constraint", 1, "The oldest rule stands", "");
    for number in 2..400 {
        let kind = if number < 150 { "constraint" } else { "decision" };
        write_record(&world, kind, number, &format!("Job j{number} ends before export e{number} starts"), "");
    }
    write_record(&world, "constraint", 500, "Amounts are whole cents", "relatedFiles: [billing]");
    let brief = world.start("one");
    let helper = world.hook("one", "SubagentStart", json!({"agent_id": "a"}));
    for text in [&brief, context(&helper)] {
        assert!(
            ["laptop", "oldest rule", "j149 "].iter().all(|words| text.contains(words)) && !text.contains("cents"),
            "{text}"
        );
    }
    assert!(brief.contains("Sum the harmonics") && brief.contains("j399 ") && brief.len() <= 6_000);
    assert!(
        context(&world.hook("two", "SessionStart", json!({"turn_id": "1", "source": "startup"}))).contains("cents")
    );
}
