//! A turn and the brief in a large model.

use std::time::Duration;

use crate::harness::{Project, Report, against_node, cpu_in_turn};

pub(crate) const PARTS: [&str; 8] =
    ["billing", "search", "orders", "accounts", "reports", "uploads", "alerts", "exports"];
const CHOICES: [&str; 5] = ["PostgreSQL", "Redis", "Kafka", "gRPC", "Terraform"];

pub(crate) fn with_records(count: usize) -> Project {
    with_titles((0..count).map(|number| {
        let (part, choice) = (PARTS[number % PARTS.len()], CHOICES[number % CHOICES.len()]);
        match number % 10 {
            0 | 1 => {
                ("Constraint", format!("Every {part} job j{number} must finish within {} seconds", number % 90 + 10))
            }
            2 => ("Rejection", format!("No polling in the {part} worker w{number}")),
            _ => ("Decision", format!("The {part} module m{number} keeps its state in {choice}")),
        }
    }))
}

/// A project with a record of each kind and title: journaled, cached, and too old to be read again.
pub(crate) fn with_titles(titles: impl Iterator<Item = (&'static str, String)>) -> Project {
    let project = Project::new();
    for (number, (kind, title)) in titles.enumerate() {
        let (folder, id) =
            (format!(".forge/model/{}s", kind.to_lowercase()), format!("{}_{number:010}", kind[..3].to_lowercase()));
        let text = format!(
            "---\ntype: {kind}\nid: {id}\ntitle: {title}\ncommitment: decided\ncategory: technical\ncertainty: evidenced\n\
             evidence: user-words\ncreated: 2026-03-01T10:00:00.{:03}Z\n---\nIt was the simplest of the options that passed the load test.\n",
            number % 1_000
        );
        std::fs::create_dir_all(project.path(&folder)).unwrap();
        std::fs::write(project.path(&format!("{folder}/record-{id}.md")), text).unwrap();
    }
    std::thread::sleep(Duration::from_millis(2_100));
    project.forge(&["brief"]);
    project
}

pub(crate) fn run(report: &mut Report) {
    let project = with_records(1_000);
    let turns = [
        ("a turn that records nothing", "Fix the failing test in module m{} and run the linter", "Nothing to record"),
        (
            "a turn that records a decision",
            "We are going with Stripe for the payments of shop s{}.",
            "Recorded a decision",
        ),
    ];
    for (label, text, expected) in turns {
        let turn = |round: usize| {
            assert!(project.forge(&["turn", &text.replace("{}", &round.to_string())]).contains(expected))
        };
        report.beside_node(&format!("{label}, 1,000 records"), against_node(&project, turn), 0.4, 0.8);
    }

    let project = with_records(10_000);
    let bytes = project.forge(&["brief"]).len();
    // The least that noticing an edit by hand can cost.
    let find = |_| drop(project.run("find", &[".forge/model", "-size", "+100"]));
    let [brief, floor] = cpu_in_turn([(10, &|_| drop(project.forge(&["brief"]))), (20, &find)]);
    report.note("CPU for the brief, 10,000 records (goal 60)", brief, "ms");
    report.note("  for `find` to look at each of their files", floor, "ms");
    report.limit("  the first as a multiple of the second", brief / floor, 3.5, "");
    report.limit("  its size", bytes as f64, 6_000.0, "B");
}
