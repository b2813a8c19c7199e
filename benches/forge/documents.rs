//! What ADRs and rule files add to a prompt hook.

use std::io::Write;
use std::time::Duration;

use serde_json::json;

use crate::decisions::{PARTS, with_records};
use crate::harness::{Project, Report, median, time};

const ROUNDS: usize = 101;

fn prompt(project: &Project, round: usize) -> String {
    let text = format!("fix the module m{} and the gateway g{round}", round * 10 + 3);
    let payload = json!({"hook_event_name": "UserPromptSubmit", "session_id": format!("s{round}"), "prompt": text});
    let mut hook = project.spawn(&["hook"]);
    hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap()
}

fn write_documents(project: &Project) {
    let write = |path: String, text: String| {
        std::fs::create_dir_all(project.path(&path).parent().unwrap()).unwrap();
        std::fs::write(project.path(&path), text).unwrap();
    };
    for number in 0..500 {
        let part = PARTS[number % PARTS.len()];
        let prose = format!("The {part} team weighed cost, load and the time to recover, and compared three offers. ")
            .repeat(4);
        let text = format!(
            "# {number}. The gateway g{number} serves {part}\n\n## Status\n\nAccepted\n\n## Context\n\n{prose}\n\n## Decision\n\n{prose}\n"
        );
        write(format!("docs/adr/{number:04}-gateway.md"), text);
    }
    for file in 0..50 {
        let rule = |number| format!("- Never call the client c{file}x{number} from a handler; go through its queue\n");
        write(format!("packages/p{file}/AGENTS.md"), (0..20).map(rule).collect());
    }
}

pub(crate) fn run(report: &mut Report) {
    let [plain, documented] = [(); 2].map(|()| with_records(1_000));
    write_documents(&documented);
    // A file's time stamp is trusted only once it is this old.
    std::thread::sleep(Duration::from_millis(2_100));
    [&plain, &documented].iter().for_each(|project| drop(project.forge(&["hook", "--catch-up"])));
    assert!(prompt(&documented, ROUNDS).contains("adr_"));
    let pairs = (0..ROUNDS).map(|round| (time(|| prompt(&plain, round)), time(|| prompt(&documented, round))));
    let [without, with] = <[Vec<f64>; 2]>::from(pairs.unzip::<_, _, Vec<_>, Vec<_>>()).map(median);
    report.note("a prompt hook, 1,000 records", without, "ms");
    report.note("  with 500 ADRs, and 1,000 rules in 50 files", with, "ms");
    report.goal("  the second as a multiple of the first", with / without, 1.1, 1.6);
}
