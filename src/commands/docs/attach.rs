use std::path::PathBuf;

use forge_app::Context;
use forge_app::docs::{self, Attached, as_argument};
use serde_json::json;

use super::{Outcome, plain, report};
use crate::ui::{Ui, count};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A bundle, a folder of Markdown, or the name of one of your sources
    #[arg(value_hint = clap::ValueHint::DirPath)]
    target: PathBuf,
}

pub(super) fn attach(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let Attached { entry, name, concept_count, is_new, left_out } = docs::attach(context, &args.target)?;
    super::import::warn(&left_out, ui);
    let verb = if is_new { "Attached" } else { "Already attached" };
    let text = || format!("{verb} `{}`: {}\n", plain(&entry), count(concept_count, "page"));
    report(ui, || json!({"attached": entry, "name": name, "conceptCount": concept_count, "warnings": left_out}), text);
    ui.hint(
        "`forge recall` and `forge docs search` find them now; `forge serve` offers the docs tools from its next start",
    );
    if is_new {
        hint_at_reversal(ui, "detach", &entry);
    }
    Ok(())
}

pub(super) fn detach(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let entry = docs::detach(context, &args.target)?;
    report(ui, || json!({"detached": entry}), || format!("Detached `{}`; its files are as they were\n", plain(&entry)));
    hint_at_reversal(ui, "attach", &args.target.to_string_lossy());
    Ok(())
}

/// The list is a setting, so `forge undo` would take back something else.
fn hint_at_reversal(ui: &Ui, verb: &str, target: &str) {
    ui.hint(&format!("`forge docs {verb} {}` reverses this; `forge undo` does not", as_argument(target)));
}
