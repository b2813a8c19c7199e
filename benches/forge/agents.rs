//! The prompt hook, and the import of a huge transcript.

use std::io::{BufWriter, Write};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::decisions::{PARTS, with_records};
use crate::harness::{Project, Report, against_node, mebibytes};

fn prompt(project: &Project, round: usize) {
    let number = round * 10 + 3;
    let text = format!("the {} module m{number} is slow", PARTS[number % PARTS.len()]);
    let payload = json!({"hook_event_name": "UserPromptSubmit", "session_id": format!("s{round}"), "prompt": text});
    let mut hook = project.spawn(&["hook"]);
    hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    assert!(String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap().contains("additionalContext"));
}

pub(crate) fn run(report: &mut Report) {
    let project = with_records(1_000);
    let (milliseconds, ratio) = against_node(&project, |round| prompt(&project, round));
    report.note("a prompt hook that recalls, 1,000 records", milliseconds, "ms");
    report.goal("  as a share of `node -e 0`", ratio, 0.4, 0.8);

    let models = std::env::var("FORGE_MODELS").expect("FORGE_MODELS names a folder that holds the embedding model");
    project.forge(&["embeddings", "install", &format!("{models}/all-MiniLM-L6-v2")]);
    let (milliseconds, ratio) = against_node(&project, |round| prompt(&project, 50 + round));
    report.note("  with the embedder", milliseconds, "ms");
    report.limit("  as a multiple of `node -e 0`", ratio, 3.0, "");

    import(report);
}

fn import(report: &mut Report) {
    let project = Project::new();
    let root = project.path("").canonicalize().unwrap();
    let slug = root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let folder = project.path(&format!("../.claude/projects/{slug}"));
    std::fs::create_dir_all(&folder).unwrap();
    let mut file = BufWriter::new(std::fs::File::create(folder.join("long.jsonl")).unwrap());
    let (output, mut written, mut turns) = ("a line of a tool's output\n".repeat(700), 0, 0);
    while written < 1 << 30 {
        let said = match turns % 20 {
            0 => format!("We are going with Stripe for the payments of shop s{turns}."),
            _ => format!("Fix the failing test in module m{turns}"),
        };
        let messages = [
            ("user", json!(said)),
            ("assistant", json!([{"type": "text", "text": "I will look at it."}])),
            ("user", json!([{"type": "tool_result", "content": output}])),
        ];
        for (at, (role, content)) in messages.into_iter().enumerate() {
            let line = json!({"type": role, "uuid": format!("{turns}-{at}"), "sessionId": "long", "cwd": root, "message": {"content": content}});
            let line = format!("{line}\n");
            file.write_all(line.as_bytes()).unwrap();
            written += line.len();
        }
        turns += 1;
    }
    drop(file);

    let (started, mut child, mut peak) = (Instant::now(), project.spawn(&["import", "transcripts", "--json"]), 0.0);
    while let Some(so_far) = mebibytes(&child, "VmHWM").filter(|_| child.try_wait().unwrap().is_none()) {
        peak = so_far;
        std::thread::sleep(Duration::from_millis(2));
    }
    let result: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(result["turns"], turns);
    report.note("importing a transcript of 1 GiB", started.elapsed().as_secs_f64(), "s");
    report.limit("  peak resident memory", peak, 100.0, "MiB");
}
