//! A whole crawl of PostgreSQL's manual beside OKFy's libraries merely converting it, and the refresh of that site.
//!
//! Needs `npm ci` in `benches/turndown`, and `SITES`: a folder into which Debian's `postgresql-doc-15` is unpacked.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use forge_mocks::http::{Response, Server};

use crate::harness::{Project, Report, children_cpu_milliseconds, mebibytes};

const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/turndown/convert.mjs");
const MANUAL: &str = "usr/share/doc/postgresql-doc-15/html";
const ROUNDS: usize = 3;
const MODIFIED: &str = "Mon, 01 Jun 2026 00:00:00 GMT";

pub(crate) fn run(report: &mut Report) {
    let sites = std::env::var_os("SITES").expect("SITES names the folder of unpacked documentation packages");
    let manual = Path::new(&sites).join(MANUAL).canonicalize().expect("PostgreSQL's manual below SITES");
    let (project, downloads) = (Project::new(), Arc::new(AtomicUsize::new(0)));
    let server = serve(manual.clone(), downloads.clone());
    let url = format!("{}/index.html", server.url());
    let flags = ["--json", "--force", "--allow-private-network", "--max-pages", "2000", "--max-depth", "8"];

    let (mut peer, mut crawl, mut pages) = (Cost::default(), Cost::default(), 0.0);
    for round in 0..ROUNDS {
        let before = children_cpu_milliseconds();
        pages = project.run("node", &[PEER, manual.to_str().unwrap()]).trim().parse().unwrap();
        peer.seconds += (children_cpu_milliseconds() - before) / 1000.0 / ROUNDS as f64;
        let cost =
            measure(&project, &[&["docs", "crawl", &url, "--out", &format!("bundle-{round}")], &flags[..]].concat());
        crawl = Cost { seconds: crawl.seconds + cost.seconds / ROUNDS as f64, peak: crawl.peak.max(cost.peak) };
    }
    let concepts =
        times(&project.path("bundle-0")).into_keys().filter(|path| path.is_file() && !path.ends_with("index.md"));
    report.floor("pages crawled of PostgreSQL's manual", concepts.count() as f64, pages, "");
    report.note("CPU of cheerio and turndown to convert them", peer.seconds, "s");
    report.note("CPU of the whole crawl", crawl.seconds, "s");
    report.limit("  as a share of that", crawl.seconds / peer.seconds, 0.2, "");
    report.limit("  peak resident memory", crawl.peak, 150.0, "MiB");

    let added = measure(&project, &[&["docs", "add", "manual", &url], &flags[..]].concat());
    report.note("CPU to add it as a source, validation included", added.seconds, "s");
    let bundle = project.path("../.okfy/sources/manual/bundle");
    let (before, downloaded) = (times(&bundle), downloads.load(Ordering::SeqCst));
    let refresh = measure(&project, &["docs", "update", "manual", "--json"]);
    let after = times(&bundle);
    let changed = before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path));
    report.note("CPU to refresh the unchanged site", refresh.seconds, "s");
    report.limit("  peak resident memory", refresh.peak, 150.0, "MiB");
    report.limit("  bodies downloaded", (downloads.load(Ordering::SeqCst) - downloaded) as f64, 0.0, "");
    report.limit("  files changed", changed.count() as f64, 0.0, "");
}

/// Serves the folder from this process, so that its CPU time is no child's.
fn serve(folder: PathBuf, downloads: Arc<AtomicUsize>) -> Server {
    Server::start(move |request| match fs::read(folder.join(request.path.trim_start_matches('/'))) {
        Ok(_) if request.header("if-modified-since") == Some(MODIFIED) => Response::new(304, ""),
        Ok(bytes) => {
            downloads.fetch_add(1, Ordering::SeqCst);
            Response::new(200, bytes).header("content-type", "text/html").header("last-modified", MODIFIED)
        }
        Err(_) => Response::new(404, ""),
    })
}

#[derive(Default)]
struct Cost {
    /// Of CPU.
    seconds: f64,
    /// In MiB.
    peak: f64,
}

fn measure(project: &Project, arguments: &[&str]) -> Cost {
    let (before, mut child, mut peak) = (children_cpu_milliseconds(), project.spawn(arguments), 0.0_f64);
    let mut output = child.stdout.take().unwrap();
    let reader = std::thread::spawn(move || std::io::read_to_string(&mut output).unwrap());
    while child.try_wait().unwrap().is_none() {
        peak = peak.max(mebibytes(&child, "VmHWM").unwrap_or_default());
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(child.wait().unwrap().success(), "{}", reader.join().unwrap());
    Cost { seconds: (children_cpu_milliseconds() - before) / 1000.0, peak }
}

/// When the folder and each thing below it last changed.
fn times(path: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let below = fs::read_dir(path).into_iter().flatten().flat_map(|entry| times(&entry.unwrap().path()));
    below.chain([(path.to_owned(), path.metadata().unwrap().modified().unwrap())]).collect()
}
