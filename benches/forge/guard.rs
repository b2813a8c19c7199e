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
    assert!(if is_finding { answer.contains("against the") } else { answer.trim() == "{}" }, "{answer}");
}

/// The nine kinds in turn. All that read files apply to the one that is edited.
fn check(number: usize) -> Value {
    match number % 9 {
        0 => json!({"command": format!("npm run task{number}"), "with": ["--force", "-f"]}),
        1 => json!({"edit": format!("generated{number}/**/*.ts")}),
        2 => json!({"create": format!("*.old{number}")}),
        3 => json!({"change": format!("schema{number}"), "needs": "migrations"}),
        4 => json!({"dependency": format!("package{number}")}),
        5 => json!({"import": format!("legacy{number}/*"), "in": "*.ts"}),
        6 => json!({"code": format!("$X.call{number}($$$A)"), "except": "tests"}),
        7 => json!({"text": format!(r"/\bmark{number}\s*[:=]/")}),
        _ => json!({"run": format!("make part{number}"), "in": "*.ts"}),
    }
}

pub(crate) fn run(report: &mut Report) {
    let project = with_records(800);
    for number in 0..200 {
        let text = format!(
            "---\ntype: Constraint\ntitle: Rule {number}\ncommitment: decided\nchecks: [{}]\n---\n",
            check(number)
        );
        std::fs::write(project.path(&format!(".forge/model/constraints/rule-{number}.md")), text).unwrap();
    }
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
    let whole = json!({"file_path": project.path("prices.ts"), "content": source});
    let matching = json!({"file_path": project.path("prices.ts"), "content": source + "prices.call6(1);\n"});
    for (label, tool, input, is_finding, limit) in [
        (
            "pre-tool hook, 200 checks among 1,000 records: a command",
            "Bash",
            json!({"command": "npm test"}),
            false,
            0.25,
        ),
        ("  one that is refused", "Bash", json!({"command": "cd web && npm run task9 -f | tee log"}), true, 0.25),
        ("  an install that is ruled out", "Bash", json!({"command": "npm install mongoose"}), true, 0.25),
        ("  an edit in 300 lines of TypeScript", "Edit", edit("+ 50;", "- 50;"), false, 0.5),
        (
            "  one that imports what is ruled out",
            "Edit",
            edit("import {", "import db from \"mongodb\";\nimport {"),
            true,
            0.5,
        ),
        ("  writing 300 new lines", "Write", whole, false, 0.5),
        ("  300 that match a code pattern", "Write", matching, true, 0.5),
    ] {
        // A refusal also looks for a waiver in the journal, and is counted there.
        let held = if is_finding && tool == "Bash" { limit + 0.15 } else { limit };
        report.beside_node(label, against_node(&project, |_| hook(&project, tool, &input, is_finding)), limit, held);
    }
}
