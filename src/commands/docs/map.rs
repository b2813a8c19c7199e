use std::path::PathBuf;

use forge_app::Context;
use forge_app::docs::{self, INSPECTOR_FILE};

use super::flags::Targets;
use super::{Outcome, plain, report};
use crate::ui::Ui;

/// Write the Inspector: one offline page that shows what an agent sees
///
/// It has the docs' readiness, a search, a map of the links and every page's text. With `--json`, its report is
/// printed and no file is written.
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    targets: Targets,

    /// The file to write or replace
    #[arg(long, value_name = "FILE", default_value = INSPECTOR_FILE, value_hint = clap::ValueHint::FilePath)]
    out: PathBuf,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let file = (!ui.is_json()).then_some(args.out.as_path());
    let (inspection, warnings) = docs::map(context, &args.targets.into(), file)?;
    ui.warn(&warnings);
    let file = plain(&context.directory.join(&args.out).to_string_lossy());
    report(ui, || inspection.report(None), || format!("Concepts: {}\nOutput: {file}\n", inspection.concept_count()));
    ui.hint("open it in a browser; it needs no server or network");
    Ok(())
}
