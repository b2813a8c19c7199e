//! The code index, over the sources of Forge's own dependencies.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::{Project, Report, against, against_node, children_cpu_milliseconds, mebibytes};

/// The folder of each crate in `Cargo.lock` that Cargo has unpacked.
fn dependencies() -> Vec<PathBuf> {
    let home =
        std::env::var_os("CARGO_HOME").map_or_else(|| std::env::home_dir().unwrap().join(".cargo"), PathBuf::from);
    let registries: Vec<PathBuf> =
        fs::read_dir(home.join("registry/src")).unwrap().map(|entry| entry.unwrap().path()).collect();
    let lock = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.lock")).unwrap();
    let folders = lock.split("[[package]]").skip(1).filter_map(|package| {
        let name = package.split('"').skip(1).step_by(2).take(2).collect::<Vec<_>>().join("-");
        registries.iter().map(|registry| registry.join(&name)).find(|folder| folder.is_dir())
    });
    folders.collect()
}

pub(crate) fn run(report: &mut Report) {
    let project = Project::new();
    assert!(Command::new("cp").arg("-R").args(dependencies()).arg(project.path("")).status().unwrap().success());
    // Git looks at what the index does, and the copies of C sources and test data would only slow it.
    project.run("sh", &["-c", "find * -type f ! -name '*.rs' ! -name Cargo.toml -delete"]);
    fs::write(project.path("edited.rs"), "").unwrap();
    // Neither Git nor Forge trusts the times of a file that has only just been written.
    std::thread::sleep(Duration::from_secs(3));
    project.run("git", &["add", "-A"]);
    project.run(
        "git",
        &["-c", "user.name=b", "-c", "user.email=b@example.org", "-c", "gc.auto=0", "commit", "-qm", "all"],
    );

    let (started, cpu) = (Instant::now(), children_cpu_milliseconds());
    let (mut child, mut peak) = (project.spawn(&["code", "--update", "--json"]), 0.0);
    while child.try_wait().unwrap().is_none() {
        peak = mebibytes(&child, "VmHWM").unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(10));
    }
    let (seconds, cpu_seconds) = (started.elapsed().as_secs_f64(), (children_cpu_milliseconds() - cpu) / 1000.0);
    let result: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    let [files, lines] = ["files", "lines"].map(|name| result["index"][name].as_f64().unwrap());
    let cores = std::thread::available_parallelism().unwrap().get() as f64;
    report.floor("files indexed", files, 5_000.0, "");
    report.note("  thousands of lines", lines / 1000.0, "");
    report.floor("  thousands of lines a second", lines / 1000.0 / seconds, 100.0, "");
    report.note("  thousands of lines a CPU second", lines / 1000.0 / cpu_seconds, "");
    report.floor("  share of the cores in use", cpu_seconds / seconds / cores, 0.7, "");
    report.limit("  peak memory", peak, 300.0, "MiB");

    let body = include_str!("harness.rs");
    let (milliseconds, ratio) = against(&project, "git", &["status", "--porcelain"], |round| {
        fs::write(project.path("edited.rs"), format!("{body}\nfn edit{round}() {{}}\n")).unwrap();
        assert!(project.forge(&["code", "--update"]).contains("; 1 changed"));
    });
    report.note("an update after one edit", milliseconds, "ms");
    report.limit("  as a multiple of `git status`", ratio, 3.0, "");

    let query = ["code", "--no-cortex", "Connection errors are retried with a timeout"];
    let (milliseconds, _) = against_node(&project, |_| assert!(!project.forge(&query).is_empty()));
    report.note("`forge code`, update and search", milliseconds, "ms");

    let hook = against_node(&project, |round| {
        let prompt = format!("We are going with Tokio for the timers of worker w{round}.");
        let payload =
            json!({"hook_event_name": "UserPromptSubmit", "session_id": format!("s{round}"), "prompt": prompt});
        let mut hook = project.spawn(&["hook"]);
        hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        assert!(String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap().contains("Code that"));
    });
    report.beside_node("a prompt hook that records, with its code", hook, 0.6, 1.2);
}
