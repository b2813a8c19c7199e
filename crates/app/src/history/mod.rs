//! The journal: listing operations, and taking them back.

mod changes;

use forge_base::Problem;
use forge_memory::decisions::{GZOO_IMPORT, Table};
use forge_memory::shelf::MERGE_RULES;
use forge_store::Store;
use jiff::Timestamp;

use crate::{Context, recall};

pub use changes::{Difference, Headline, differences, holder, notable, versions};
pub use forge_memory::decisions::{Archived, Event};
pub use forge_store::{Change, Memo, Moment, Operation, ROOT, Reverted, State, id_of};

/// The newest `limit` operations, of all records or of the one that an id or some words find.
pub fn log(context: &Context, store: &Store, record: Option<&str>, limit: usize) -> Result<Vec<Operation>, Problem> {
    let operations = store.log(record.map(holder), limit)?;
    match record {
        Some(words) if operations.is_empty() && holder(words) != holder("handoff") => {
            let found = recall::why(store, &context.home, words)?.found;
            Ok(store.log(Some(holder(&found.id)), limit)?)
        }
        _ => Ok(operations),
    }
}

/// Brings back what an operation wrote or took away or, with `all`, the state just after it.
pub fn restore(store: &Store, operation: u64, all: bool) -> Result<Reverted, Problem> {
    Ok(if all { store.restore_all(operation) } else { store.restore(operation, MERGE_RULES) }?)
}

/// Something that happened to a record.
pub enum Happening {
    Own { operation: u64, time: Timestamp, event: Box<Event> },
    Imported(Box<Memo<Archived>>),
}

impl Happening {
    pub fn time(&self) -> Timestamp {
        match self {
            Self::Own { time, .. } => *time,
            Self::Imported(memo) => memo.time,
        }
    }
}

/// What the last `limit` operations did to records, oldest first. `turns` adds the turns that came from GZOO Forge.
pub fn events(store: &Store, limit: Option<usize>, turns: bool) -> Result<Vec<Happening>, Problem> {
    let operations = store.log_of_records(limit.unwrap_or(usize::MAX))?;
    let (_, mut imported) = store.read_with(|_, memos| Archived::read(memos, None))?;
    imported.retain(|memo| {
        let is_listed = limit.is_none() || operations.iter().any(|listed| Some(listed.number) == memo.operation);
        is_listed && (turns || memo.body.table == Table::Events)
    });
    // A turn comes before what it caused. Otherwise, rows whose times tie stay in the order of their table.
    imported.sort_by_key(|memo| (memo.time, memo.body.table != Table::Turns));

    // An import is told by the events that it brought.
    let has_imported = !imported.is_empty();
    let own = operations.iter().rev().filter(|operation| operation.action != GZOO_IMPORT || !has_imported);
    let mut imported = imported.into_iter().map(|memo| Happening::Imported(memo.into())).peekable();
    let mut all = Vec::new();
    for operation in own {
        for event in operation.changes.iter().filter_map(Event::of) {
            all.extend(std::iter::from_fn(|| imported.next_if(|earlier| earlier.time() <= operation.time)));
            all.push(Happening::Own { operation: operation.number, time: operation.time, event: event.into() });
        }
    }
    all.extend(imported);
    Ok(all)
}
