//! Start-up, memory and the cost of a write.

use serde_json::json;

use crate::harness::{Project, Report, Server, against_node};

fn with_notes(count: usize) -> Project {
    with_texts((0..count).map(|number| format!("Finding {number}: {}", "the importer reads each row ".repeat(6))))
}

/// A project with a journaled note for each text.
pub(crate) fn with_texts(texts: impl Iterator<Item = String>) -> Project {
    let project = Project::new();
    let note = |(number, text): (usize, String)| {
        json!({
            "id": format!("note_{number:08x}-1700-400e-bb06-736b2724abee"),
            "kind": "fact",
            "text": text,
            "keywords": ["importer", "rows"],
            "scope": "project",
            "confidence": "medium",
            "source": "checkpoint",
            "createdAt": "2026-03-01T10:00:00.000Z",
            "relatedFiles": ["src/import/rows.rs"],
            "status": "active",
        })
    };
    let memory = json!({"version": 1, "notes": texts.enumerate().map(note).collect::<Vec<_>>(), "session": {"nextStep": "Go on"}});
    std::fs::write(project.path(".forge/memory.json"), format!("{memory:#}\n")).unwrap();
    project.serve().call("forge_checkpoint", json!({"summary": {"summary": "Warm"}}));
    project
}

fn checkpoint(number: usize) -> serde_json::Value {
    json!({"summary": {"summary": format!("Milestone {number}")}, "note": {"kind": "fact", "text": format!("Fact {number}")}, "session": {"nextStep": format!("Step {number}")}})
}

pub(crate) fn run(report: &mut Report) {
    let project = with_notes(1_000);
    let first_load = against_node(&project, |_| {
        let mut server = project.serve();
        server.call("forge_load", json!({}));
        server
    });
    report.beside_node("spawn to first load, 1,000 notes", first_load, 0.4, 0.6);

    let mut server = project.serve();
    let work = |server: &mut Server, round: usize| {
        server.call("forge_load", json!({}));
        server.call("forge_recall", json!({"query": "importer rows"}));
        server.call("forge_checkpoint", json!({"session": {"nextStep": format!("Step {round}")}}));
    };
    (0..33).for_each(|round| work(&mut server, round));
    let early = server.mebibytes("VmRSS");
    (33..3_334).for_each(|round| work(&mut server, round));
    report.goal("peak resident MiB, 1,000 notes", server.mebibytes("VmHWM"), 20.0, 34.0);
    report.limit("  of which not the program's own file", server.mebibytes("RssAnon"), 10.0, "MiB");
    report.limit("  after 10,000 calls, as a share of after 100", server.mebibytes("VmRSS") / early, 1.25, "");

    for (label, count) in [("100", 100), ("1,000", 1_000), ("10,000", 10_000)] {
        const CALLS: usize = 100;
        let project = with_notes(count);
        let mut server = project.serve();
        let before = server.cpu_milliseconds();
        (0..CALLS).for_each(|number| drop(server.call("forge_checkpoint", checkpoint(number))));
        let milliseconds = (server.cpu_milliseconds() - before) / CALLS as f64;
        report.limit(&format!("CPU for a checkpoint, {label} notes"), milliseconds, 50.0, "ms");
    }
}
