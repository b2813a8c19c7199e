//! The prompt hook, and the import of a huge transcript.

use std::io::{BufWriter, Write};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::decisions::{PARTS, with_records};
use crate::harness::{Project, Report, against_node, mebibytes, median, time};

fn prompt(project: &Project, round: usize) {
    prompt_in(project, round, round);
}

fn prompt_in(project: &Project, round: usize, conversation: usize) {
    let number = round * 10 + 3;
    let text = format!("the {} module m{number} is slow", PARTS[number % PARTS.len()]);
    let payload =
        json!({"hook_event_name": "UserPromptSubmit", "session_id": format!("s{conversation}"), "prompt": text});
    let mut hook = project.spawn(&["hook"]);
    hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    assert!(String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap().contains("additionalContext"));
}

pub(crate) fn run(report: &mut Report) {
    let project = with_records(1_000);
    let hook = against_node(&project, |round| prompt(&project, round));
    report.beside_node("a prompt hook that recalls, 1,000 records", hook, 0.4, 0.4);

    let models = std::env::var("FORGE_MODELS").expect("FORGE_MODELS names a folder that holds the embedding model");
    project.forge(&["embeddings", "install", &format!("{models}/all-MiniLM-L6-v2")]);
    report.beside_node("  with the embedder", against_node(&project, |round| prompt(&project, 50 + round)), 3.0, 3.0);

    growth(report);
    import(report);
}

/// The two sizes take turns.
fn growth(report: &mut Report) {
    const CALLS: usize = 9;
    let projects = [100, 10_000].map(with_records);
    let mut servers = projects.each_ref().map(Project::serve);
    let ratio = |action: &mut dyn FnMut(usize, usize)| {
        let times = (0..5 * CALLS).map(|call| [0, 1].map(|at| time(|| action(at, call))));
        median(times.map(|[small, large]| large / small))
    };
    let search = ratio(&mut |at, call| {
        let found = servers[at].call("forge_recall", json!({"query": format!("m{}", call % CALLS * 10 + 3)}));
        assert!(found.to_string().contains("keeps its state"));
    });
    let hook = ratio(&mut |at, call| prompt_in(&projects[at], call % CALLS, call));
    report.limit("at 10,000 records against 100: a prompt hook", hook, 2.0, "");
    report.limit("  a search in a running server", search, 2.0, "");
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
