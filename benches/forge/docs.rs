//! Docs: the time to a first result beside MiniSearch, and search and import at 10,000 pages.
//!
//! Needs `npm ci` in `benches/minisearch`, and a retrieval set: `RETRIEVAL_SET`, by default the shared `mcp-docs`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::{FORGE, Project, Report, Server, children_cpu_milliseconds};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const ROUNDS: usize = 21;
const LARGE: usize = 10_000;
/// A generated reference page of this size is one in a manual, not one in a hundred.
const LARGEST_COPIED_BYTES: usize = 100_000;

pub(crate) fn run(report: &mut Report) {
    let set = std::env::var_os("RETRIEVAL_SET")
        .map_or_else(|| Path::new(ROOT).join("../shared/data/retrieval/mcp-docs"), PathBuf::from);
    let lines = fs::read_to_string(set.join("queries.jsonl")).expect("a retrieval set");
    let query = |line: &str| serde_json::from_str::<Value>(line).unwrap()["query"].as_str().unwrap().to_owned();
    let queries: Vec<String> = lines.lines().map(query).collect();
    first_result(report, &set.join("corpus"), &queries);
    at_scale(report, &set.join("corpus"), &queries);
}

fn search(server: &mut Server, query: &str) {
    let result = server.call("search_concepts", json!({"query": query}));
    assert!(result["structuredContent"]["results"][0].is_object(), "nothing found for {query}");
}

fn percentile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

fn first_result(report: &mut Report, corpus: &Path, queries: &[String]) {
    let project = Project::new();
    project.run(FORGE, &["docs", "import", corpus.to_str().unwrap(), "--out", "bundle"]);
    // The index reads a file again while it is too young for its time to prove anything.
    std::thread::sleep(Duration::from_secs(2));
    let forge = |query: &str| {
        let mut server = project.serve_with(&["docs", "serve", "bundle", "--mcp"]);
        search(&mut server, query);
        server
    };
    let minisearch = |query: &str| {
        let mut process =
            project.start("node", &[&format!("{ROOT}/benches/minisearch/first-result.mjs"), "bundle", query]);
        assert!(process.receive()[0].is_string());
        process
    };

    // The baseline, a cold index and a warm one, in turn.
    let mut times: [Vec<f64>; 3] = Default::default();
    for query in queries.iter().step_by(queries.len().div_ceil(ROUNDS)).cycle().take(ROUNDS) {
        let _ = fs::remove_dir_all(project.path("../.forge/cache"));
        for (start, times) in [&minisearch as &dyn Fn(&str) -> Server, &forge, &forge].into_iter().zip(&mut times) {
            times.push(crate::harness::time(|| start(query)));
        }
    }
    let [baseline, cold, warm] = times.map(|times| percentile(times, 0.5));
    report.note("MiniSearch, spawn to first result", baseline, "ms");
    report.note("Forge, with no index", cold, "ms");
    report.goal("  times faster", baseline / cold, 3.0, 2.5);
    report.note("Forge, with a warm index", warm, "ms");
    report.floor("  times faster", baseline / warm, 20.0, "");
}

/// Copies of a manual are a hard case: a word that is common in it is common in all 10,000 pages.
fn at_scale(report: &mut Report, corpus: &Path, queries: &[String]) {
    let (project, mut pages) = (Project::new(), Vec::new());
    collect(corpus, Path::new(""), &mut pages);
    pages.retain(|(_, text)| text.len() <= LARGEST_COPIED_BYTES);
    pages.sort();
    let mut import_cpu = Vec::new();
    for count in [LARGE / 4, LARGE] {
        for (number, (path, text)) in pages.iter().cycle().take(count).enumerate() {
            let copy = format!("copy-{}", number / pages.len());
            let file = project.path("source").join(&copy).join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            // Links stay within their copy, and each page adds words of its own.
            let own: Vec<String> = (0..10).map(|word| invented_word(number * 10 + word)).collect();
            fs::write(file, format!("{}\n\n{}\n", text.replace("](/", &format!("](/{copy}/")), own.join(" "))).unwrap();
        }
        let before = children_cpu_milliseconds();
        project.run(FORGE, &["docs", "import", "source", "--out", &format!("bundle-{count}")]);
        import_cpu.push((children_cpu_milliseconds() - before) / count as f64);
    }
    report.note("CPU to import a page, of 10,000", import_cpu[1], "ms");
    report.limit("  as a share of that at 2,500", import_cpu[1] / import_cpu[0], 1.3, "");

    let mut server = project.serve_with(&["docs", "serve", &format!("bundle-{LARGE}"), "--mcp"]);
    search(&mut server, &queries[0]);
    report.note("CPU to index 10,000 pages", server.cpu_milliseconds() / 1000.0, "s");
    let (mut times, mut cpu) = (Vec::new(), Vec::new());
    for query in queries.iter().cycle().take(5 * queries.len()) {
        let (before, start) = (server.exact_cpu_milliseconds(), Instant::now());
        search(&mut server, query);
        times.push(milliseconds_since(start));
        cpu.push(server.exact_cpu_milliseconds() - before);
    }
    report.note("a search of 10,000 pages, median", percentile(times.clone(), 0.5), "ms");
    report.limit("  95th percentile", percentile(times, 0.95), 20.0, "ms");
    report.note("  95th percentile of CPU", percentile(cpu, 0.95), "ms");
    let id =
        server.call("search_concepts", json!({"query": queries[0]}))["structuredContent"]["results"][0]["id"].take();
    for tool in ["read_concept", "get_neighbors", "list_tags", "bundle_summary"] {
        server.call(tool, json!({"id": id, "depth": 2}));
    }
    report.limit("peak resident memory, indexing included", server.mebibytes("VmHWM"), 60.0, "MiB");
}

fn collect(root: &Path, folder: &Path, pages: &mut Vec<(PathBuf, String)>) {
    for entry in fs::read_dir(root.join(folder)).unwrap().flatten() {
        let path = folder.join(entry.file_name());
        if entry.path().is_dir() {
            collect(root, &path, pages)
        } else {
            pages.push((path, fs::read_to_string(entry.path()).unwrap()))
        }
    }
}

fn invented_word(number: usize) -> String {
    let scrambled = number as u64 * 2_654_435_761;
    (0..7).map(|place| char::from(b'a' + (scrambled / 26_u64.pow(place) % 26) as u8)).collect()
}
