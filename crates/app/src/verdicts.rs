//! The user's verdicts as their agent reports them.

use forge_base::Problem;
use forge_memory::decisions::{self, Approver, Closing, Outcome, Severity, Tally};

use crate::{Connection, Context, Memory};

pub fn approve(context: &Context, connection: Connection<'_>, hint: &str) -> Result<Outcome, Problem> {
    let store = context.store()?;
    Ok(decisions::approve(&store, hint, Approver::Agent(connection.agent(&store)))?)
}

pub fn resolve(
    context: &Context,
    connection: Connection<'_>,
    hint: &str,
    closing: Closing<'_>,
    resolution: &str,
) -> Result<Outcome, Problem> {
    let store = context.store()?;
    Ok(decisions::resolve(&store, hint, closing, resolution, Approver::Agent(connection.agent(&store)))?)
}

pub fn resolve_all(
    context: &Context,
    connection: Connection<'_>,
    severity: Option<Severity>,
    resolution: &str,
) -> Result<Outcome, Problem> {
    let store = context.store()?;
    Ok(decisions::resolve_all(
        &store,
        severity,
        Closing::Resolve,
        resolution,
        Approver::Agent(connection.agent(&store)),
    )?)
}

/// The conversation's id and the project's counts, if there is a project.
pub fn end_conversation(
    context: &Context,
    connection: Connection<'_>,
    reason: &str,
) -> Result<Option<(String, Tally)>, Problem> {
    let Some(store) = context.store_if_any()? else { return Ok(None) };
    let id = decisions::end_conversation(&store, connection.agent(&store), reason)?;
    Ok(Some((id, Memory::read(&store, &context.home)?.model.tally())))
}
