//! Forge beside two other memory servers, on the same facts and in the same run.

mod chart;
mod contenders;
mod floor;

use std::fmt::Write;

use serde_json::json;

use self::contenders::{Contender, Fact};
use crate::harness::{Project, Report, median, time};
use crate::report::figure;

const SIZES: [usize; 3] = [100, 1_000, 10_000];
const HEADLINE_SIZE: usize = 1_000;
const STARTS: usize = 21;
/// For a server that takes seconds to start.
const SLOW_STARTS: usize = 5;
const CALLS: usize = 21;
const WRITERS: usize = 8;
const WRITES_EACH: usize = 10;

struct Row {
    contender: Contender,
    size: usize,
    start: f64,
    write: f64,
    search: f64,
    mebibytes: f64,
    tool_bytes: usize,
    lost: usize,
    acknowledged: usize,
}

type Measure = (&'static str, &'static str, fn(&Row) -> f64);

const MEASURES: [Measure; 4] = [
    ("Spawn to first result", "ms", |row| row.start),
    ("Write", "ms", |row| row.write),
    ("Search", "ms", |row| row.search),
    ("Peak memory", "MiB", |row| row.mebibytes),
];

pub(crate) fn run(report: &mut Report) {
    let rows: Vec<Row> = SIZES.into_iter().flat_map(measure_all).collect();
    report.table("comparison", &table(&rows));
    let headline: Vec<&Row> = rows.iter().filter(|row| row.size == HEADLINE_SIZE).collect();
    report.file("benchmarks.svg", &chart::draw(&headline));

    let peers = headline.iter().filter(|row| !row.contender.is_forge());
    let faster = peers.min_by(|a, b| a.start.total_cmp(&b.start)).unwrap();
    for ours in headline.iter().filter(|row| row.contender.is_forge()) {
        let name = ours.contender.name();
        let label = format!("{name}: times faster to start than the faster peer");
        report.goal(&label, faster.start / ours.start, 20.0, 16.0);
        report.goal("  its memory as a share of that peer's", ours.mebibytes / faster.mebibytes, 0.33, 0.4);
    }
    let lost: usize = rows.iter().filter(|row| row.contender.is_forge()).map(|row| row.lost).sum();
    report.limit("writes that Forge lost", lost as f64, 0.0, "");

    let [small, large] = [HEADLINE_SIZE, 10 * HEADLINE_SIZE].map(against_server_memory);
    report.limit("a search of decisions as a share of server-memory's, 1,000", small.0, 0.5, "");
    report.limit("  10,000", large.0, 0.2, "");
    report.goal("recording one as a share of its write, 10,000", large.1, 0.5, 1.2);
    for row in rows.iter().filter(|row| row.contender.is_forge() && row.size == 10 * HEADLINE_SIZE) {
        report.goal(&format!("peak MiB at 10,000: {}", row.contender.name()), row.mebibytes, 30.0, 48.0);
    }
    floor::run(report);
}

/// The ratios of a search and of a write. The two take turns, since a machine's speed drifts within minutes.
fn against_server_memory(size: usize) -> (f64, f64) {
    let both = [Contender::ForgeDecisions, Contender::ServerMemory];
    let projects = both.map(|contender| contender.filled(size));
    let mut servers = [0, 1].map(|at| both[at].serve(&projects[at]));
    let ratio = |action: &mut dyn FnMut(usize, usize)| {
        median((0..CALLS).map(|call| time(|| action(0, call)) / time(|| action(1, call))))
    };
    let search = ratio(&mut |at, call| assert!(both[at].finds(&mut servers[at], Fact(call * size / CALLS))));
    (search, ratio(&mut |at, call| assert!(both[at].writes(&mut servers[at], Fact(size + call)))))
}

fn measure_all(size: usize) -> Vec<Row> {
    let contenders = Contender::ALL.into_iter().filter(|contender| size <= contender.largest_size());
    let filled: Vec<(Contender, Project)> = contenders.map(|contender| (contender, contender.filled(size))).collect();
    // In turn, so that a slow minute slows them all.
    let mut starts = vec![Vec::new(); filled.len()];
    for round in 0..STARTS {
        for ((contender, project), times) in filled.iter().zip(&mut starts) {
            if round < SLOW_STARTS || *contender != Contender::BasicMemory {
                times.push(time(|| {
                    let mut server = contender.serve(project);
                    assert!(contender.finds(&mut server, Fact(round * size / STARTS)), "{}", contender.name());
                    server
                }));
            }
        }
    }
    let measured = filled.iter().zip(starts);
    measured.map(|((contender, project), starts)| measure(*contender, project, size, median(starts))).collect()
}

fn measure(contender: Contender, project: &Project, size: usize, start: f64) -> Row {
    let mut server = contender.serve(project);
    let tool_bytes = server.request("tools/list", json!({}))["tools"].to_string().len();
    let write = median((0..CALLS).map(|call| time(|| assert!(contender.writes(&mut server, Fact(size + call))))));
    let sought = (0..CALLS).map(|call| Fact(call * size / CALLS));
    let search = median(sought.map(|fact| time(|| assert!(contender.finds(&mut server, fact)))));
    let mebibytes = server.mebibytes("VmHWM");
    drop(server);

    let acknowledged = write_in_parallel(contender, project, size + CALLS);
    let mut server = contender.serve(project);
    let lost = acknowledged.iter().filter(|fact| !contender.finds(&mut server, **fact)).count();
    Row { contender, size, start, write, search, mebibytes, tool_bytes, lost, acknowledged: acknowledged.len() }
}

/// Several agents, each with a server of its own. Returns the facts that they were told are saved.
fn write_in_parallel(contender: Contender, project: &Project, first: usize) -> Vec<Fact> {
    let mut servers: Vec<_> = (0..WRITERS).map(|_| contender.serve(project)).collect();
    std::thread::scope(|scope| {
        let writers = servers.iter_mut().enumerate().map(|(writer, server)| {
            let facts = (0..WRITES_EACH).map(move |write| Fact(first + writer * WRITES_EACH + write));
            scope.spawn(move || facts.filter(|fact| contender.writes(server, *fact)).collect::<Vec<_>>())
        });
        writers.collect::<Vec<_>>().into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    })
}

fn table(rows: &[Row]) -> String {
    let headings = MEASURES.map(|(name, unit, _)| format!("{name}, {unit}")).join(" | ");
    let mut text = format!("| Records | Server | {headings} | Tool list, bytes | Writes lost |\n");
    text += "| --: | --- | --: | --: | --: | --: | --: | --: |\n";
    for row in rows {
        let measures = MEASURES.map(|(_, _, of)| figure(of(row))).join(" | ");
        let [size, tools] = [row.size, row.tool_bytes].map(|count| figure(count as f64));
        let (name, lost, acknowledged) = (row.contender.name(), row.lost, row.acknowledged);
        let _ = writeln!(text, "| {size} | {name} | {measures} | {tools} | {lost} of {acknowledged} |");
    }
    text
}
