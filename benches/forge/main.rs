//! Measures whole `forge` processes, and fails if a figure is past its limit. Needs Linux, Git and `node`.
//!
//! `cargo bench --bench forge -- docs` runs one part.

mod agents;
mod decisions;
mod docs;
mod harness;
mod hub;
mod shelf;

fn main() -> std::process::ExitCode {
    let mut report = harness::Report::default();
    let named: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in [
        ("shelf", shelf::run as fn(&mut _)),
        ("decisions", decisions::run),
        ("agents", agents::run),
        ("docs", docs::run),
        ("hub", hub::run),
    ] {
        if named.is_empty() || named.iter().any(|word| word == name) {
            run(&mut report);
        }
    }
    report.finish()
}
