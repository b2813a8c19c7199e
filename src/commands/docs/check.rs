use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_app::Context;
use forge_base::Problem;
use forge_docs::crawl::{Row, Sources, Status};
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
    let is_path = context.directory.join(&args.target).exists() || args.target.components().count() > 1;
    if is_path {
        check_folder(&args.target, context, ui);
        return Ok(());
    }
    let website = Sources::of(&context.home).and_then(|sources| sources.get(&args.target.to_string_lossy()));
    let row = website.and_then(|website| website.check((context.options.clock)(), args.max_age));
    let row = row.inspect_err(|_| ui.fail_with(NO_SUCH_SOURCE))?;
    report(ui, || json!(row), || show(&row));
    if row.status != Status::Fresh {
        ui.fail();
    }
    if !matches!(row.status, Status::Fresh | Status::Refreshing) {
        ui.hint(&format!("`forge docs update {}` refreshes it", sources::as_argument(&row.name)));
    }
    Ok(())
}

fn show(row: &Row) -> String {
    let lines = [
        ("Source", Some(row.name.clone())),
        ("Status", Some(row.status.name().to_owned())),
        ("Refreshed", sources::refreshed(row)),
        ("Valid", row.valid.map(|is_valid| if is_valid { "yes" } else { "no" }.to_owned())),
        ("Concepts", row.concept_count.map(|count| count.to_string())),
        ("Bundle", Some(row.bundle_path.to_string_lossy().into_owned())),
        ("Last error", row.last_error.as_ref().map(|failure| failure.message.clone())),
    ];
    lines.into_iter().filter_map(|(label, value)| Some(format!("{label}: {}\n", plain(&value?)))).collect()
}

fn check_folder(target: &Path, context: &Context, ui: &Ui) {
    if target.to_str().is_some_and(|name| Sources::of(&context.home).is_ok_and(|sources| sources.find(name).is_some()))
    {
        let problem =
            Problem::new(format!("`{}` is both a folder here and a source; the folder is checked", target.display()));
        ui.warn(&[problem.with_hint("for the source, run this elsewhere, as with `-C ~`")]);
    }
    let summary = forge_docs::okf::validate(&context.directory.join(target));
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
    report(ui, json, || validate::show(&summary));
    if !summary.is_valid() {
        ui.fail();
    }
}
