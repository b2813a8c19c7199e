//! `forge doctor`. To add a check, write a function from a [`Subject`] to its diagnoses and list it in [`CHECKS`].

mod clients;
mod cortex;
mod docs;
mod hooks;
mod hub;
mod project;
mod provider;
mod server;

use forge_agents::Machine;
use forge_agents::setup::Site;
use forge_base::Problem;
use forge_store::Store;
use jiff::Timestamp;

use crate::{Context, Diagnosis};

const CHECKS: &[fn(&Subject<'_>) -> Vec<Diagnosis>] = &[
    project::files,
    project::journal,
    docs::check,
    server::check,
    clients::check,
    hooks::check,
    provider::check,
    cortex::check,
    hub::check,
];

struct Subject<'a> {
    context: &'a Context,
    store: Result<Store, Problem>,
    site: Site,
    show_time: fn(Timestamp) -> String,
}

/// `store` is the project's, or why there is none. `show_time` gives a time as the user reads it.
pub fn examine(
    context: &Context,
    store: Result<Store, Problem>,
    machine: Machine,
    show_time: fn(Timestamp) -> String,
) -> Vec<Diagnosis> {
    let site = Site::new(machine, &context.home, store.as_ref().ok().map(|store| store.project().root()));
    let subject = Subject { context, store, site, show_time };
    CHECKS.iter().flat_map(|check| check(&subject)).collect()
}
