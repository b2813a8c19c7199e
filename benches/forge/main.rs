//! Measures whole `forge` processes, and fails if a figure is past its limit. Needs Linux, Git and `node`.

mod agents;
mod decisions;
mod harness;
mod shelf;

fn main() -> std::process::ExitCode {
    let mut report = harness::Report::default();
    shelf::run(&mut report);
    decisions::run(&mut report);
    agents::run(&mut report);
    report.finish()
}
