use forge_app::Context;
use forge_app::actions::{self, Action, Agenda, Repo, Settings, Status};
use forge_base::Problem;
use serde_json::{Value, json};

use super::Outcome;
use crate::ui::{FAINT, STRONG, Ui};

/// List what the records suggest doing on GitHub
///
/// It proposes a repository, an issue for each tension and open question, and a commit of the specification. This sends
/// nothing; `forge execute` runs one.
#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// The repository [default: the Git remote's]
    #[arg(long, value_name = "OWNER/NAME")]
    repo: Option<Repo>,
}

impl Args {
    pub(super) fn agenda(&self, context: &Context, ui: &Ui) -> Result<(Agenda, Settings), Problem> {
        let settings = Settings::from_environment(&|name| std::env::var(name).ok())?;
        let agenda = actions::agenda(context, &settings, self.repo.as_ref())?;
        ui.warn_briefly(&agenda.warnings);
        Ok((agenda, settings))
    }
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let actions = args.agenda(context, ui)?.0.actions;
    ui.report(
        || json!({"actions": actions.iter().map(Action::to_json).collect::<Value>()}),
        || {
            if actions.is_empty() {
                "No actions\n".to_owned()
            } else {
                actions.iter().map(show).collect::<Vec<_>>().join("\n")
            }
        },
    );
    match actions.first().filter(|first| first.status() != Status::Completed).map(Action::request) {
        Some(Ok(_)) => ui.hint("`forge execute ID` runs one; with `--dry-run` it only shows the request"),
        Some(Err(nowhere)) => ui.warn(&[nowhere]),
        None => {}
    }
    Ok(())
}

fn show(action: &Action) -> String {
    let Action { id, action_type, description, reason, .. } = action;
    let status = action.status();
    let note = action.url().or(action.error()).unwrap_or(reason);
    format!(
        "{STRONG}{id}{STRONG:#}  {FAINT}{status}, {action_type}{FAINT:#}\n  {description}\n  {FAINT}{note}{FAINT:#}\n"
    )
}
