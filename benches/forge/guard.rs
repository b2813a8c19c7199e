//! The pre-tool hook in a large model.

use std::io::Write;
use std::time::Duration;

use serde_json::{Value, json};

use crate::decisions::with_records;
use crate::harness::{Project, Report, against_node};

fn hook(project: &Project, tool: &str, input: &Value, is_finding: bool) {
    let payload = json!({"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": tool, "tool_input": input});
    let mut hook = project.spawn(&["hook"]);
    hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    let answer = String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(answer.contains("MongoDB"), is_finding, "{answer}");
}

pub(crate) fn run(report: &mut Report) {
    let project = with_records(1_000);
    project.forge(&["add", "We will not use MongoDB", "--kind", "rejection"]);
    project.forge(&["add", "No debugging output", "--kind", "constraint", "--forbid", r"/console\.(log|debug)/"]);
    let function = |number| {
        format!("export function total{number}(prices: number[]): number {{\n  return sum(prices) + {number};\n}}\n")
    };
    let source: String = (0..100).map(function).collect();
    std::fs::write(project.path("orders.ts"), format!("import {{ sum }} from \"./sum\";\n{source}")).unwrap();
    std::fs::write(project.path("package.json"), r#"{"dependencies": {"express": "4"}}"#).unwrap();
    // A record's time stamp is trusted only once it is this old.
    std::thread::sleep(Duration::from_millis(2_100));

    let edit =
        |old: &str, new: &str| json!({"file_path": project.path("orders.ts"), "old_string": old, "new_string": new});
    for (label, tool, input, is_finding) in [
        ("pre-tool hook, 1,000 records: a command", "Bash", json!({"command": "npm test"}), false),
        ("  an install that is ruled out", "Bash", json!({"command": "npm install mongoose"}), true),
        ("  an edit of 300 lines of TypeScript", "Edit", edit("+ 50;", "- 50;"), false),
        (
            "  one that imports what is ruled out",
            "Edit",
            edit("import {", "import db from \"mongodb\";\nimport {"),
            true,
        ),
    ] {
        let (milliseconds, ratio) = against_node(&project, |_| hook(&project, tool, &input, is_finding));
        report.note(label, milliseconds, "ms");
        report.limit("    as a share of `node -e 0`", ratio, 0.4, "");
    }
}
