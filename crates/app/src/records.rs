//! What the user does to records by command or on the page: adding, changing, judging and listing them.

use forge_base::Problem;
use forge_memory::decisions::{self, count_unseen_clashes};
use forge_store::Store;

use crate::gzoo::Origins;
use crate::{Context, Memory, related_code};

pub use forge_memory::decisions::{
    AddAs, Addition, Approver, Candidate, Closing, Commitment, Edit, Effect, EffectKind, Key, Kind, Model, Named,
    Outcome, Record, Waiting, approve, edit, find_editable, keep_private, noun, reopen, resolve, retire,
};
pub use forge_store::Scope;

const MOST_COMPARED_UNASKED: usize = 1_000;

pub fn add(context: &Context, mut addition: Addition<'_>) -> Result<Outcome, Problem> {
    let store = context.store()?;
    let may_be_a_choice = matches!(addition.kind, None | Some(AddAs::Record(Kind::Decision | Kind::Exploration)));
    let stale_index = if may_be_a_choice { forge_code::refresh(store.project()).1 } else { None };
    addition.related_code = related_code::search(store.project(), || vec![addition.statement()]);
    let mut outcome = decisions::add(&store, &addition)?;
    outcome.warnings.extend(stale_index);
    Ok(outcome)
}

/// Every record, with the turn that each came from. With `scan`, all are first compared with each other.
pub fn list(context: &Context, scan: bool) -> Result<(Memory, Origins), Problem> {
    let store = context.store()?;
    if scan {
        decisions::scan(&store, None)?;
    }
    Ok(Memory::read_with(&store, &context.home, Origins::read)?)
}

/// Of many records that arrive at once, only the newest are compared unasked.
pub fn unseen_clashes(model: &Model) -> Option<Problem> {
    if model.all().count() > MOST_COMPARED_UNASKED {
        return None;
    }
    let pairs = match count_unseen_clashes(model) {
        0 => return None,
        1 => "1 pair".to_owned(),
        pairs => format!("{pairs} pairs"),
    };
    let problem = Problem::new(format!("{pairs} of records that clash, with no tension yet"));
    Some(problem.with_hint("`forge tensions --scan` raises them"))
}

/// What waits for the user's verdict.
pub struct Review {
    pub memory: Memory,
    candidates: Vec<Candidate>,
    kept_private: std::collections::HashSet<String>,
}

impl Review {
    pub fn read(context: &Context, store: &Store) -> Result<Self, Problem> {
        let (memory, (candidates, kept_private)) = Memory::read_with(store, &context.home, |memos| {
            Ok((Candidate::pending(memos)?, Waiting::kept_private(memos)?))
        })?;
        Ok(Self { memory, candidates, kept_private })
    }

    pub fn items(&self) -> Vec<Waiting<'_>> {
        let mut items = Waiting::all(&self.memory.model, &self.candidates);
        items.extend(Waiting::private(&self.memory.model, &self.kept_private));
        items
    }
}
