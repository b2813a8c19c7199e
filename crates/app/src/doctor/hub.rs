//! The hub, if this user has one.

use forge_base::Problem;
use forge_hub::{Access, Hub, texts};

use super::{Diagnosis, Subject};
use crate::Context;
use crate::hub::member;

const CHECK: &str = "hub";

pub(super) fn check(subject: &Subject<'_>) -> Vec<Diagnosis> {
    examine(subject.context).unwrap_or_else(|problem| Some(Diagnosis::failure(CHECK, problem))).into_iter().collect()
}

fn examine(context: &Context) -> Result<Option<Diagnosis>, Problem> {
    let member = member(context)?;
    let hub = Hub::path(&context.home).is_ok_and(|path| path.exists()).then(|| Hub::open(&context.home)).transpose()?;
    hub.as_ref().map(Hub::verify).transpose()?;
    let Some(member) = member else {
        return Ok(hub.map(|_| Diagnosis::ok(CHECK, "its store is sound; this project has not joined")));
    };
    let name = &member.name;
    let lost =
        || Problem::new(format!("the hub's store has no workspace `{name}`")).with_hint("run `forge hub join` again");
    let unread = hub
        .ok_or_else(lost)?
        .transact(Access::Read, |store| store.find_workspace(name)?.map(|_| store.unread_count(name)).transpose());
    let unread = texts::unread(unread?.ok_or_else(lost)?);
    let not = if member.shares_memory { "" } else { "not " };
    Ok(Some(Diagnosis::ok(CHECK, format!("joined as `{name}`, {not}sharing its memory; {unread} unread"))))
}
