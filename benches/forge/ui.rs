//! The page in a large project. Needs Chromium, and `npm ci` in `tests/browser/`.

use serde_json::Value;

use crate::decisions::with_records;
use crate::harness::{FORGE, Report};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/ui-timing.mjs");

pub(crate) fn run(report: &mut Report) {
    let medians: Value = serde_json::from_str(&with_records(10_000).run("node", &[SCRIPT, FORGE])).unwrap();
    let median = |name: &str| medians[name].as_f64().unwrap();
    report.limit("spawn to first view in Chromium, 10,000 records", median("first"), 1_000.0, "ms");
    for view in ["now", "decisions", "review", "activity", "history", "shape", "search", "record"] {
        report.limit(&format!("  then to the {view} view"), median(view), 300.0, "ms");
    }
    report.note("  one look for changes", median("revision"), "ms");
}
