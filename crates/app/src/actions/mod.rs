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

pub use action::{Action, Status};
pub use error::{Error, Result};
pub use propose::{Agenda, Inputs};
pub use remote::Repo;
pub use run::{Patience, Wait, run};
pub use settings::Settings;
