use forge_app::Context;
use forge_base::Problem;
use forge_docs::crawl::Sources;
use serde_json::json;

use super::{Outcome, plain, report, sources, targets};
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
    let is_attached = targets::attached_entries(context).contains(&args.name);
    if !args.yes && !ui.is_json() {
        let attached = if is_attached { ", and this project has it attached" } else { "" };
        return Err(Problem::new(format!("`{}` was not removed{attached}", plain(&args.name)))
            .with_hint("confirm with `--yes`"));
    }
    match Sources::of(&context.home).and_then(|sources| sources.remove(&args.name)) {
        Ok(existed) => {
            let text = || {
                if existed {
                    format!("Removed `{}`\n", args.name)
                } else {
                    format!("There is no source `{}`\n", args.name)
                }
            };
            report(ui, || json!({"removed": true, "name": args.name}), text);
            if is_attached && existed {
                let hint = format!("`forge docs detach {}` takes it off the list", sources::as_argument(&args.name));
                ui.warn(&[Problem::new(format!("this project still has `{}` attached", args.name)).with_hint(hint)]);
            }
            Ok(())
        }
        Err(error) => sources::fail(json!({"removed": false, "name": args.name}), error.into(), ui),
    }
}
