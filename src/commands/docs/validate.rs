use std::fmt::Write;
use std::path::PathBuf;

use forge_app::Context;
use forge_app::docs::{self, Code, Severity, Summary};
use serde_json::json;

use super::{Outcome, plain, report};
use crate::ui::Ui;

/// Check a bundle against the Open Knowledge Format
///
/// Versions 0.1 and 0.2 are accepted. Exits with 1 if there is an error; warnings leave a bundle valid.
#[derive(clap::Args)]
pub(super) struct Args {
    /// The bundle's folder, or else the name of a source
    #[arg(value_hint = clap::ValueHint::DirPath)]
    bundle: PathBuf,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let summary = docs::validate(context, &args.bundle);
    let json = || {
        json!({
            "valid": summary.is_valid(),
            "issues": summary.issues,
            "conceptCount": summary.stats.concept_count,
            "reservedFileCount": summary.stats.reserved_file_count,
            "warningCount": summary.stats.warning_count,
        })
    };
    report(ui, json, || show(&summary));
    let untyped =
        summary.issues.iter().filter(|issue| matches!(issue.code, Code::MissingFrontmatter | Code::MissingType));
    if 2 * untyped.count() > summary.stats.concept_count {
        ui.hint("this looks like plain Markdown, which `search` and `attach` take as it is; `import` makes a bundle");
    }
    if !summary.is_valid() {
        ui.fail();
    }
    Ok(())
}

pub(super) fn show(summary: &Summary) -> String {
    let verdict = if summary.is_valid() { "valid" } else { "invalid" };
    let mut out = format!("OKF bundle {verdict}\nConcepts: {}\n", summary.stats.concept_count);
    for issue in &summary.issues {
        let severity = if issue.severity == Severity::Error { "ERROR" } else { "WARNING" };
        let path = issue.path.as_deref().map_or(String::new(), |path| format!(" {}", plain(path)));
        let _ = writeln!(out, "{severity} {}{path}: {}", issue.code, issue.message);
    }
    out
}
