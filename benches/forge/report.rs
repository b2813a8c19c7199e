//! The figures: printed as they come, judged, and written into the manual on request.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const PAGE: &str = "benchmarks.md";

#[derive(Default)]
pub(crate) struct Report {
    missed: bool,
    is_written: bool,
    rows: String,
}

impl Report {
    pub(crate) fn new(is_written: bool) -> Self {
        Self { is_written, ..Self::default() }
    }

    pub(crate) fn note(&mut self, label: &str, value: f64, unit: &str) {
        self.row(label, value, unit, "", false);
    }

    pub(crate) fn limit(&mut self, label: &str, value: f64, limit: f64, unit: &str) {
        self.row(label, value, unit, &format!("≤{limit}"), value > limit);
    }

    pub(crate) fn floor(&mut self, label: &str, value: f64, floor: f64, unit: &str) {
        self.row(label, value, unit, &format!("≥{floor}"), value < floor);
    }

    /// For a figure that is short of its goal: only one that is worse than the level that was reached fails.
    pub(crate) fn goal(&mut self, label: &str, value: f64, goal: f64, held: f64) {
        let is_worse = if held > goal { value > held } else { value < held };
        self.row(label, value, "", &format!("goal {goal}, held at {held}"), is_worse);
    }

    /// For what `against_node` gives. `held` is as for a [`Self::goal`], or the same as the limit.
    pub(crate) fn beside_node(&mut self, label: &str, (milliseconds, ratio): (f64, f64), limit: f64, held: f64) {
        let target = if held > limit { format!("goal {limit}, held at {held}") } else { format!("≤{limit}") };
        self.row(label, ratio, &format!("node, {} ms", figure(milliseconds)), &target, ratio > held);
    }

    fn row(&mut self, label: &str, value: f64, unit: &str, target: &str, is_missed: bool) {
        self.missed |= is_missed || value.is_nan();
        let (value, verdict) = (figure(value), if is_missed { ": MISSED" } else { "" });
        print(&format!("{label:<64}{value:>9} {unit:<16}{target}{verdict}"));
        let (first, rest) = label.split_at(1);
        let label = (first.to_uppercase() + rest).replace("  ", "&emsp;");
        let _ = writeln!(self.rows, "| {label} | {} | {target}{verdict} |", format!("{value} {unit}").trim_end());
    }

    /// Ends a part, whose figures make one table.
    pub(crate) fn close(&mut self, part: &str) {
        let rows = std::mem::take(&mut self.rows);
        self.write_block(part, &format!("| Figure | Measured | Target |\n| --- | --: | --- |\n{rows}"));
    }

    /// A table of a part's own making.
    pub(crate) fn table(&self, name: &str, markdown: &str) {
        print(markdown);
        self.write_block(name, markdown);
    }

    pub(crate) fn file(&self, name: &str, content: &str) {
        if self.is_written {
            std::fs::write(in_manual(name), content).unwrap();
        }
    }

    fn write_block(&self, name: &str, markdown: &str) {
        if self.is_written {
            let page = std::fs::read_to_string(in_manual(PAGE)).unwrap();
            let (opening, closing) = (format!("<!-- {name} -->\n"), format!("<!-- /{name} -->"));
            let parts =
                page.split_once(&opening).and_then(|(before, rest)| Some((before, rest.split_once(&closing)?.1)));
            let (before, after) = parts.unwrap_or_else(|| panic!("{PAGE} has no place for `{name}`"));
            self.file(PAGE, &format!("{before}{opening}{markdown}{closing}{after}"));
        }
    }

    pub(crate) fn finish(self) -> ExitCode {
        if self.missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}

fn in_manual(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name)
}

/// About three significant digits, with a comma in the thousands.
pub(crate) fn figure(value: f64) -> String {
    match value.abs() {
        size if size >= 999.5 => {
            let digits = format!("{value:.0}");
            let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
            groups.collect::<Vec<_>>().join(",")
        }
        size if size >= 100.0 || value.fract() == 0.0 => format!("{value:.0}"),
        size if size >= 10.0 => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

#[expect(clippy::print_stdout, reason = "the table is the result")]
fn print(line: &str) {
    println!("{line}");
}
