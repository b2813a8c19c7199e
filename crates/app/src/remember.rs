//! Recording what an agent understood of the user's words, and changing records at the user's word.

use std::cell::LazyCell;

use forge_base::Problem;
use forge_base::ids;
use forge_memory::decisions::Key;
use forge_memory::decisions::{Agent, Edit, Item, Kind, Outcome, Record, Remembered};
use forge_store::Store;
use serde_json::Value;

use crate::guard::{self, NewChecks};
use crate::records;
use crate::{Connection, Context, Memory, related_code};

const RELATED: usize = 5;

#[derive(Debug)]
pub struct Report {
    /// One for each item, in order.
    pub records: Vec<Remembered>,
    /// The live records nearest to them.
    pub related: Vec<Record>,
    pub outcome: Outcome,
}

/// `forge_remember`. Each of `items` should fit [`forge_memory::decisions::ItemFields`], and fails alone if it does not.
pub fn remember(context: &Context, connection: Connection<'_>, items: &[Value]) -> Result<Report, Problem> {
    let store = context.store()?;
    let agent = connection.agent(&store);
    let given = items;
    let items = read_items(context, &store, agent, given);
    forge_code::refresh(store.project());
    let (mut records, outcome) =
        forge_memory::decisions::remember(&store, agent, &items, &related_code::of_items(store.project(), &items))?;
    if given.iter().any(|item| !item["checks"].is_null()) {
        let model = Memory::read(&store, &context.home).map(|memory| memory.model).unwrap_or_default();
        for (result, _) in records.iter_mut().zip(given).filter(|(_, item)| !item["checks"].is_null()) {
            let Some(record) = result.id.as_ref().and_then(|id| model.get(id)) else { continue };
            result.checks = guard::survey(store.project(), record);
            if !result.checks.is_empty() && !record.is_firm() {
                *result = result.clone().noting("its checks hold only once it is decided");
            }
        }
    }
    Ok(Report { related: related(context, &store, &outcome), records, outcome })
}

pub(crate) fn read_items(context: &Context, store: &Store, agent: Agent<'_>, items: &[Value]) -> Vec<Item> {
    let memory = LazyCell::new(|| Memory::read(store, &context.home).ok());
    let read = |given: &Value| {
        let mut item = Item::read(given, store.project().root());
        // Where hooks run, the quote must be in a prompt anyway.
        if !agent.hooks_run && item.quote().is_some_and(|quote| is_hearsay(context, store, quote)) {
            item.mark_as_hearsay();
        }
        let checks = NewChecks {
            checks: given["checks"].clone(),
            breaks: given["breaks"].clone(),
            keeps: given["keeps"].clone(),
        };
        if !checks.is_empty() {
            let old = item
                .id()
                .and_then(|id| ids::unique(memory.as_ref()?.model.everything(), id, |record| &record.id).ok()?.pop());
            // Without a quote they are added to the record's own.
            let standing =
                old.filter(|_| item.quote().is_none()).map(|old| old.values(Key::Checks)).unwrap_or_default();
            let (passed, faults) =
                checks.test(store.project().root(), &records::files_after(item.edit(), old), &standing);
            item.set_checks(&passed, faults);
        }
        item
    };
    items.iter().map(read).collect()
}

/// A hub that cannot be read has delivered nothing.
pub(crate) fn is_hearsay(context: &Context, store: &Store, text: &str) -> bool {
    let members = forge_hub::Members::read(&context.home).ok();
    let member = members.as_ref().and_then(|members| members.of(store.project(), &context.directory));
    member.is_some_and(|member| forge_hub::is_hearsay(&context.home, member, text).unwrap_or(false))
}

/// The write is safe by now, so trouble with the search only leaves these out.
pub(crate) fn related(context: &Context, store: &Store, outcome: &Outcome) -> Vec<Record> {
    let captured = outcome.effects.iter().filter(|effect| effect.is_capture()).map(|effect| &effect.record);
    let captured: Vec<&Record> = captured.collect();
    if captured.is_empty() {
        return Vec::new();
    }
    let nearest = |memory: Memory| crate::recall::nearest(&memory, &captured, RELATED).into_iter().cloned().collect();
    Memory::read(store, &context.home).map(nearest).unwrap_or_default()
}

/// `update_record` for a record that is not the shelf's. `None` if the id names no such record.
///
/// That action has no quote, so it works only where Forge has to take the agent's word.
pub fn update(
    context: &Context,
    connection: Connection<'_>,
    id: &str,
    edit: &Edit,
) -> Result<Option<Outcome>, Problem> {
    let store = context.store()?;
    let model = Memory::read(&store, &context.home)?.model;
    let Some(record) = model.get(id).filter(|record| !record.is_noted() && record.kind != Kind::Tension) else {
        return Ok(None);
    };
    if connection.agent(&store).hooks_run {
        let problem = Problem::new(format!("{} changes only at the user's word", record.cited()));
        return Err(problem.with_hint("call forge_remember with its `id`, the new fields and their `quote`"));
    }
    if edit.is_empty() {
        return Err(Problem::new("update_record: this record takes one or more of title, detail, relatedFiles"));
    }
    Ok(Some(forge_memory::decisions::edit(&store, id, edit)?))
}
