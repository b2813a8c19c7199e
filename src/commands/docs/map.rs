use std::io;
use std::path::{Path, PathBuf};

use forge_app::Context;
use forge_base::Problem;
use forge_docs::crawl::Serving;
use forge_docs::inspector::{INSPECTOR_FILE, Inspection};
use serde_json::Value;

use super::targets::Targets;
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
    let workspace = args.targets.workspace(context, &Serving::default(), ui)?;
    let inspection = Inspection::of(&workspace, (context.options.clock)());
    if ui.is_json() {
        report(ui, || inspection.report, String::new);
        return Ok(());
    }
    let file = context.directory.join(&args.out);
    write(&file, &inspection.html()).map_err(|error| {
        Problem::new(format!("cannot write `{}`: {error}", args.out.display()))
            .with_hint("`--out` takes the name of a file, such as `docs.html`")
    })?;
    warn_of_faults(&inspection.report, ui);
    let concepts = &inspection.report["readiness"]["conceptCount"];
    ui.say(format!("Concepts: {concepts}\nOutput: {}", plain(&file.to_string_lossy())));
    ui.hint("open it in a browser; it needs no server or network");
    Ok(())
}

fn write(file: &Path, html: &str) -> io::Result<()> {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    if file.exists() && !file.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    file.parent().map(std::fs::create_dir_all).transpose()?;
    forge_base::files::replace_file(&file, html.as_bytes())
}

/// Names the sources of a report that cannot be read or have errors.
pub(super) fn warn_of_faults(report: &Value, ui: &Ui) {
    let fault = |source: &Value| {
        let state = source["validationStatus"].as_str().filter(|state| *state != "valid")?;
        let name = source["name"].as_str()?;
        Some(Problem::new(format!("`{name}` is {state}; the Inspector's Readiness tab says why")))
    };
    ui.warn(&report["sources"].as_array().into_iter().flatten().filter_map(fault).collect::<Vec<_>>());
}
