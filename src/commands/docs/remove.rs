use forge_app::Context;
use forge_app::docs::{self, as_argument};
use forge_base::Problem;
use serde_json::json;

use super::{Outcome, plain, report, sources};
use crate::ui::Ui;

/// Delete a source and its bundle
///
/// A bundle that `add --out` put elsewhere stays.
#[derive(clap::Args)]
pub(super) struct Args {
    /// The name of a source
    name: String,

    /// Confirm the deletion; `--json` does too
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let is_attached = docs::attached_entries(context).contains(&args.name);
    if !args.yes && !ui.is_json() {
        let attached = if is_attached { ", and this project has it attached" } else { "" };
        return Err(Problem::new(format!("`{}` was not removed{attached}", plain(&args.name)))
            .with_hint("confirm with `--yes`"));
    }
    let name = &args.name;
    let existed = match docs::remove(context, name) {
        Ok(existed) => existed,
        Err(problem) => return sources::fail(json!({"removed": false, "name": name}), problem, ui),
    };
    let text = || format!("{} `{name}`\n", if existed { "Removed" } else { "There is no source" });
    report(ui, || json!({"removed": true, "name": name}), text);
    if is_attached && existed {
        let hint = format!("`forge docs detach {}` takes it off the list", as_argument(name));
        ui.warn(&[Problem::new(format!("this project still has `{name}` attached")).with_hint(hint)]);
    }
    Ok(())
}
