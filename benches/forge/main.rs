//! Measures whole `forge` processes, and fails if a figure is past its limit. Needs Linux, Git and `node`.
//!
//! `benches/run` installs the peers and starts this. A name runs one part, and `--write` updates the manual.

mod agents;
mod code;
mod crawl;
mod decisions;
mod docs;
mod documents;
mod guard;
mod harness;
mod hub;
mod packages;
mod peers;
mod report;
mod shelf;
mod ui;

fn main() -> std::process::ExitCode {
    let mut report = report::Report::new(std::env::args().any(|word| word == "--write"));
    let named: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in [
        ("shelf", shelf::run as fn(&mut _)),
        ("peers", peers::run),
        ("decisions", decisions::run),
        ("agents", agents::run),
        ("guard", guard::run),
        ("documents", documents::run),
        ("docs", docs::run),
        ("packages", packages::run),
        ("ui", ui::run),
        ("crawl", crawl::run),
        ("code", code::run),
        ("hub", hub::run),
    ] {
        if named.is_empty() || named.iter().any(|word| word == name) {
            run(&mut report);
            report.close(name);
        }
    }
    report.finish()
}
