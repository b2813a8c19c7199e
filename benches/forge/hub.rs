//! The hub over HTTP in the modern era, with 8 clients.

#[path = "../../tests/forge/hub/client.rs"]
mod client;

use std::io::Write;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use self::client::{Client, Hub, SERVE};
use crate::harness::{FORGE, Project, Report, mebibytes};

const CLIENTS: usize = 8;
const NOTES: usize = 100_000;
const STAGES: usize = 5;
const READS: usize = 2_000;
const WAKES: u64 = 20;

pub(crate) fn run(report: &mut Report) {
    let projects = [Project::new(), Project::new()];
    let [small, large] = [&projects[0], &projects[1]].map(|project| {
        project.forge(&["hub", "join", "api"]);
        Hub::start(project.command(FORGE).args(SERVE))
    });
    post(&small, 100);
    report.note("Syncs of this disk", syncs_a_second(&projects[1]), "/s");

    let started = Instant::now();
    let resident = [(); STAGES].map(|()| {
        post(&large, NOTES / STAGES);
        mebibytes(&large.child, "VmRSS").expect("Linux's /proc")
    });
    report.floor("Durable writes", NOTES as f64 / started.elapsed().as_secs_f64(), 1000.0, "/s");
    report.note("Memory after 100,000 writes", resident[STAGES - 1], "MiB");
    report.limit("  against the memory after 20,000", resident[STAGES - 1] / resident[0], 1.15, "");

    let mut growth: f64 = 0.0;
    for (tool, arguments) in [
        ("get_notes", json!({"workspace": "api"})),
        ("get_notes", json!({"workspace": "api", "from": "nobody"})),
        ("get_workspace", json!({"name": "api"})),
        ("get_inbox", json!({"workspace": "api", "peek": true})),
    ] {
        let mut seconds = [0.0; 2];
        for turn in 0..6 {
            seconds[turn % 2] += in_parallel([&small, &large][turn % 2], READS, &|_| (tool, arguments.clone()));
        }
        growth = growth.max(seconds[1] / seconds[0]);
    }
    report.limit("the worst of four reads at 100,000 notes, against 100", growth, 2.0, "");
    report.limit(
        "Slowest wake of a waiter in another process",
        slowest_wake(&projects[1], &large.client()),
        100.0,
        "ms",
    );
}

/// The seconds that the clients take for `count` calls in all.
fn in_parallel(hub: &Hub, count: usize, call: &(dyn Fn(usize) -> (&'static str, Value) + Sync)) -> f64 {
    let started = Instant::now();
    std::thread::scope(|scope| {
        for first in 0..CLIENTS {
            let client = hub.client();
            scope.spawn(move || {
                for (tool, arguments) in (first..count).step_by(CLIENTS).map(call) {
                    client.call(tool, arguments).expect("a running server");
                }
            });
        }
    });
    started.elapsed().as_secs_f64()
}

fn post(hub: &Hub, count: usize) {
    in_parallel(hub, count, &|number| {
        let content = format!("Build {number:06} moved the orders endpoint, which now pages with a cursor.");
        ("post_note", json!({"workspace": "api", "content": content, "tag": "api-change", "from": "web"}))
    });
}

/// What one commit for each write could reach at best.
fn syncs_a_second(project: &Project) -> f64 {
    const SYNCS: u32 = 200;
    let (mut file, started) = (std::fs::File::create(project.path("synced")).unwrap(), Instant::now());
    (0..SYNCS).for_each(|_| file.write_all(&[0; 4096]).and_then(|()| file.sync_all()).unwrap());
    f64::from(SYNCS) / started.elapsed().as_secs_f64()
}

/// The milliseconds from the start of a post until a waiting `forge serve` has answered with it.
fn slowest_wake(project: &Project, client: &Client) -> f64 {
    client.call("register_workspace", json!({"name": "web", "description": ""}));
    let mut waiter = project.serve();
    let wake = |round| {
        std::thread::scope(|scope| {
            let posted = scope.spawn(|| {
                // Each post meets the waiter at another point of its polling.
                std::thread::sleep(Duration::from_millis(100 + round));
                let started = Instant::now();
                client.call("post_note", json!({"workspace": "web", "content": "Wake up"}));
                started
            });
            let result = waiter.call("get_inbox", json!({"workspace": "web", "wait_seconds": 10}));
            let woken = Instant::now();
            assert!(result.to_string().contains("Wake up"), "{result}");
            (woken - posted.join().unwrap()).as_secs_f64() * 1000.0
        })
    };
    (0..WAKES).map(wake).fold(0.0, f64::max)
}
