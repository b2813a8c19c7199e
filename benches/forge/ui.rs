//! The page in a large project. Needs Chromium, and `npm ci` in `tests/browser/`.

use serde_json::Value;

use crate::decisions::with_records;
use crate::harness::{FORGE, Report};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/ui-timing.mjs");

pub(crate) fn run(report: &mut Report) {
    let medians: Value = serde_json::from_str(&with_records(10_000).run("node", &[SCRIPT, FORGE])).unwrap();
    let median = |name: &str| medians[name].as_f64().unwrap();
    report.limit("spawn to first view in Chromium, 10,000 records", median("now"), 1_000.0, "ms");
    for view in ["decisions", "review", "history", "search"] {
        report.note(&format!("  then to the {view} view"), median(view), "ms");
    }
    report.note("  one look for changes", median("revision"), "ms");
}
