use forge_app::Context;
use forge_app::projects::{Precedent, Projects};
use serde_json::{Value, json};

use super::{Outcome, text_or_stdin};
use crate::ui::{Ui, count};

/// Search what was decided, ruled out or weighed in all your projects
///
/// They are the projects where you ran `forge init` or `forge setup`. One with `cross_project = false` in its
/// `.forge/config.toml` is searched only from inside it.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Words; `-` reads them from stdin
    #[arg(required = true)]
    query: Vec<String>,

    /// The most matches to show
    #[arg(long, short = 'n', value_name = "N", default_value = "5")]
    limit: std::num::NonZeroUsize,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let query = text_or_stdin(args.query.join(" "))?;
    let projects = Projects::read(context)?;
    let matches = projects.search(&query, args.limit.get());
    ui.warn(&projects.warnings);
    ui.report(
        || json!({"matches": matches.iter().map(Precedent::to_json).collect::<Value>()}),
        || matches.iter().map(|found| found.lines().join("\n") + "\n").collect::<Vec<_>>().join("\n"),
    );
    if matches.is_empty() {
        ui.hint(&format!("nothing matches in {}", count(projects.all.len(), "project")));
    }
    Ok(())
}
