use std::path::Path;

use forge_app::Context;
use forge_base::Problem;
use forge_docs::okf::{Filter, Import, Input, Output, Search, Source, Timestamps, Workspace};
use serde_json::json;

use super::{Outcome, inspect, report, search, validate};
use crate::ui::{STRONG, Ui};

const NOTES: &[(&str, &str)] = &[
    ("Mounting.md", include_str!("mounting.md")),
    ("Calibration.md", include_str!("calibration.md")),
    ("Reference/Settings.md", include_str!("settings.md")),
    ("Troubleshooting.md", include_str!("troubleshooting.md")),
];
const QUESTIONS: [&str; 3] = [
    "Why does the level stay flat at low tide?",
    "What does sample_interval default to?",
    "How often should the gauge be calibrated?",
];

/// Import, check and search a small built-in manual, offline
///
/// The bundle stays in Forge's cache, so that the client configuration which is printed works.
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, context: &Context, ui: &Ui) -> Outcome {
    let home = context.home.forge.as_deref().ok_or_else(|| {
        Problem::new("there is no home directory to keep the demo's bundle in").with_hint("set HOME or FORGE_HOME")
    })?;
    let bundle = home.join("cache").join("demo").join("tide-gauge");
    build(&bundle)?;
    let (summary, now) = (forge_docs::okf::validate(&bundle), (context.options.clock)());
    let mut workspace = Workspace::new(vec![Source::local(bundle.clone())], Some(home))?;
    let results = workspace.search(&Search { query: QUESTIONS[0], limit: 1, ..Search::default() })?;
    let launch = json!({"command": "forge-mcp", "args": ["docs", "serve", bundle.to_string_lossy(), "--mcp"]});
    let servers = json!({"tide-gauge-okf": launch});

    let json =
        || json!({"valid": summary.is_valid(), "stats": summary.stats, "mcpServers": servers, "questions": QUESTIONS});
    report(ui, json, || {
        let hits = results.hits.iter().map(|hit| search::show(hit, &workspace, now)).collect();
        let steps = [
            ("Four Obsidian notes became a bundle. It validates:".to_owned(), validate::show(&summary)),
            ("Its figures:".to_owned(), inspect::show(&summary.stats)),
            (format!("A search for \"{}\":", QUESTIONS[0]), hits),
            (
                "To give it to an agent, add this to the client's configuration:".to_owned(),
                format!("{:#}\n", json!({"mcpServers": servers})),
            ),
            (
                "Then ask:".to_owned(),
                QUESTIONS.iter().zip(1..).map(|(question, number)| format!("{number}. {question}\n")).collect(),
            ),
        ];
        steps.map(|(heading, text)| format!("{STRONG}{heading}{STRONG:#}\n{text}")).join("\n")
    });
    Ok(())
}

fn build(bundle: &Path) -> forge_docs::okf::Result<()> {
    let vault = tempfile::tempdir()?;
    std::fs::create_dir(vault.path().join("Reference"))?;
    NOTES.iter().try_for_each(|(path, text)| std::fs::write(vault.path().join(path), text))?;
    let import = Import {
        input: Input::Path(vault.path().to_owned()),
        subfolder: None,
        filter: Filter::default(),
        title: Some("Tide gauge".to_owned()),
        timestamps: Timestamps::Fixed,
        output: Output {
            folder: bundle.to_owned(),
            working_directory: vault.path().to_owned(),
            force: true,
            allow_unsafe: false,
            protected: Vec::new(),
        },
    };
    import.run(&|_| {}).map(drop)
}
