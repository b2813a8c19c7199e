//! Execute, the pipeline's last stage: what the records suggest doing on GitHub, and doing it once.
//!
//! `propose` works actions out from the model and makes no request. `run` journals each write before sending it, and
//! every write is preceded by a look for its effect, so that no crash or time-out can lead to a duplicate.

mod action;
mod client;
mod error;
mod ledger;
mod markdown;
mod propose;
mod remote;
mod run;
mod settings;

use forge_base::budget::line;
use forge_base::{Problem, ids};
use forge_memory::decisions::Spec;

pub use self::action::{Action, Status};
pub use self::client::{Patience, Wait};
pub use self::propose::{Inputs, propose};
pub use self::remote::Repo;
pub use self::run::run;
pub use self::settings::Settings;
use crate::{Context, Memory};

pub struct Agenda {
    /// The open ones, then the completed ones.
    pub actions: Vec<Action>,
    pub warnings: Vec<Problem>,
}

/// `repo` stands in for the Git remote.
pub fn agenda(context: &Context, settings: &Settings, repo: Option<&Repo>) -> Result<Agenda, Problem> {
    let store = context.store()?;
    let memory = Memory::read_shared(&store, &context.home)?;
    let spec = Spec::read(&memory.snapshot);
    let inputs =
        Inputs { store: &store, settings, model: &memory.model, spec: spec.as_ref(), name: &memory.name(), repo };
    Ok(Agenda { actions: propose(&inputs)?, warnings: memory.warnings })
}

impl Agenda {
    /// By its id, or a prefix that only one has.
    pub fn find(self, id: &str) -> Result<Action, Problem> {
        ids::unique(self.actions, id, |action| &action.id)?.pop().ok_or_else(|| {
            Problem::new(format!("no action has the id `{}`", line(id, 80))).with_hint("`forge actions` lists them")
        })
    }
}
