//! The classifier through its public functions.

mod any_text;
mod capture;
mod cleaning;
mod extraction;
mod model;
mod quotes;
mod restraint;
mod tone;

use forge_reading::classifier::{Finding, read};

/// The one finding in a turn.
#[track_caller]
fn only(text: &str, previous: Option<&str>) -> Finding {
    let mut findings = read(text, previous, 0.0).findings;
    assert_eq!(findings.len(), 1, "{text}: {findings:#?}");
    findings.remove(0)
}

/// Checks every row of a table, and names all that fail.
#[track_caller]
fn check<Row: Copy + std::fmt::Debug, Got: PartialEq + std::fmt::Debug>(rows: &[Row], run: impl Fn(Row) -> (Got, Got)) {
    let failure = |row: &Row| {
        let (got, wanted) = run(*row);
        (got != wanted).then(|| format!("{row:?} gave {got:?}"))
    };
    let failures: Vec<_> = rows.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
