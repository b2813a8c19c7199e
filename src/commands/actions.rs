use forge_app::actions::{Action, Agenda, Inputs, Repo, Settings, Status};
use forge_app::{Context, Memory};
use forge_base::Problem;
use forge_memory::decisions::Spec;
use forge_store::Store;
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
    pub(super) fn agenda(&self, context: &Context, ui: &Ui) -> Result<(Agenda, Store, Settings), Problem> {
        let (store, settings) = (context.store()?, Settings::from_environment(&|name| std::env::var(name).ok())?);
        let memory = Memory::read_shared(&store, &context.home)?;
        ui.warn_briefly(&memory.warnings);
        let agenda = Agenda::read(&Inputs {
            store: &store,
            settings: &settings,
            model: &memory.model,
            spec: Spec::read(&memory.snapshot).as_ref(),
            name: &memory.name(),
            repo: self.repo.as_ref(),
        })?;
        Ok((agenda, store, settings))
    }
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let Agenda { actions } = args.agenda(context, ui)?.0;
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
        Some(Err(nowhere)) => ui.warn(&[nowhere.into()]),
        None => {}
    }
    Ok(())
}

fn show(action: &Action) -> String {
    let Action { id, action_type, description, reason, .. } = action;
    let (status, note) = (action.status().as_str(), action.url().or(action.error()).unwrap_or(reason));
    format!(
        "{STRONG}{id}{STRONG:#}  {FAINT}{status}, {action_type}{FAINT:#}\n  {description}\n  {FAINT}{note}{FAINT:#}\n"
    )
}
