use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_app::Context;
use forge_app::docs::{self, Checked, Overview, Status, Summary, as_argument};
use serde_json::json;

use super::{Outcome, flags, plain, report, sources, validate};
use crate::ui::Ui;

const NO_SUCH_SOURCE: u8 = 2;

/// Say whether a source is fresh and valid, without fetching
///
/// Exits with 1 if it is not, and with 2 if there is no such source or its files cannot be read.
#[derive(clap::Args)]
pub(super) struct Args {
    /// The name of a source, or a bundle's folder
    #[arg(value_hint = clap::ValueHint::DirPath)]
    target: PathBuf,

    /// When the source is stale, instead of its own maximum age
    #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
    max_age: Option<Duration>,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let source = match docs::check(context, &args.target, args.max_age).inspect_err(|_| ui.fail_with(NO_SUCH_SOURCE))? {
        Checked::Source(source) => source,
        Checked::Folder { summary, warnings } => {
            ui.warn(&warnings);
            report_folder(&args.target, &summary, ui);
            return Ok(());
        }
    };
    report(ui, || json!(source), || show(&source));
    if source.status != Status::Fresh {
        ui.fail();
    }
    if !matches!(source.status, Status::Fresh | Status::Refreshing) {
        ui.hint(&format!("`forge docs update {}` refreshes it", as_argument(&source.name)));
    }
    Ok(())
}

fn show(source: &Overview) -> String {
    let lines = [
        ("Source", Some(source.name.clone())),
        ("Status", Some(source.status.to_string())),
        ("Refreshed", sources::refreshed(source)),
        ("Valid", source.valid.map(|is_valid| if is_valid { "yes" } else { "no" }.to_owned())),
        ("Concepts", source.concept_count.map(|count| count.to_string())),
        ("Bundle", Some(source.bundle_path.to_string_lossy().into_owned())),
        ("Last error", source.last_error.as_ref().map(|failure| failure.message.clone())),
    ];
    lines.into_iter().filter_map(|(label, value)| Some(format!("{label}: {}\n", plain(&value?)))).collect()
}

fn report_folder(target: &Path, summary: &Summary, ui: &Ui) {
    let json = || {
        let mut fields = json!({
            "target": target.to_string_lossy(),
            "registeredSource": false,
            "status": if summary.is_valid() { Status::Fresh } else { Status::Failed },
            "valid": summary.is_valid(),
            "conceptCount": summary.stats.concept_count,
            "warningCount": summary.stats.warning_count,
        });
        if summary.is_valid() {
            fields["stats"] = json!(summary.stats);
        }
        fields
    };
    report(ui, json, || validate::show(summary));
    if !summary.is_valid() {
        ui.fail();
    }
}
