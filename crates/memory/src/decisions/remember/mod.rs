//! What an agent or a provider understood of the user's words. Each item is checked, and then recorded or applied.

mod change;
mod item;
mod new;
mod waiver;

use forge_base::budget::line;
use forge_store::{Scope, Store};
use serde::Serialize;

use crate::decisions::code::RelatedCode;
use crate::decisions::effect::{Effect, EffectKind, Outcome};
use crate::decisions::error::{Error, Result};
use crate::decisions::memos::Extractor;
use crate::decisions::transaction::{self, Transaction};
use crate::decisions::validate::witness::Witness;
use crate::decisions::{Agent, Commitment, Kind, Record, State, find};

pub use self::item::{Item, ItemFields, MAX_ITEMS, REQUIRED_FIELDS};
pub use self::waiver::waived;

/// A result repeats this much of a statement.
const STATEMENT_BYTES: usize = 300;
const WHY_BYTES: usize = 900;

/// What became of one item.
#[derive(Clone, Debug, Serialize)]
pub struct Remembered {
    /// `None` if nothing was kept.
    pub id: Option<String>,
    pub kind: Option<Kind>,
    pub statement: String,
    pub commitment: Option<Commitment>,
    pub scope: Scope,
    pub state: ItemState,
    /// Only for a record that no longer holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<State>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<String>,
    /// If the item had checks, what each of the record's rules out, and how often the project has that already.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
    /// What was lowered or left out, and what would mend it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ItemState {
    Recorded,
    /// It has not taken effect.
    Candidate,
}

impl Remembered {
    fn of(tx: &Transaction<'_>, record: &Record) -> Self {
        Self {
            id: Some(record.id.clone()),
            kind: Some(record.kind),
            statement: line(record.statement(), STATEMENT_BYTES),
            commitment: Some(tx.model.level(record)),
            scope: record.scope,
            state: ItemState::Recorded,
            status: Some(tx.model.state(record)).filter(|state| !state.is_live()),
            supersedes: record.texts(crate::decisions::Key::Supersedes).map(|id| line(id, 80)).take(10).collect(),
            checks: Vec::new(),
            why: String::new(),
        }
    }

    fn held(tx: &Transaction<'_>, effect: &Effect) -> Self {
        let commitment = Some(effect.level);
        let state = ItemState::Candidate;
        let held = Self { commitment, state, supersedes: Vec::new(), ..Self::of(tx, &effect.record) };
        held.noting(format!("only a candidate: {}", effect.note))
    }

    fn unchanged(tx: &Transaction<'_>, record: &Record, cause: impl std::fmt::Display) -> Self {
        Self { state: ItemState::Candidate, ..Self::of(tx, record) }.noting(format!("nothing changed: {cause}"))
    }

    fn not_kept(item: &Item, cause: impl std::fmt::Display) -> Self {
        Self {
            id: None,
            kind: item.edit.kind,
            statement: line(item.edit.statement.as_deref().unwrap_or_default(), STATEMENT_BYTES),
            commitment: None,
            scope: item.edit.scope.unwrap_or_default(),
            state: ItemState::Candidate,
            status: None,
            supersedes: Vec::new(),
            checks: Vec::new(),
            why: format!("not kept: {cause}"),
        }
    }

    pub fn noting(mut self, remark: impl AsRef<str>) -> Self {
        if !self.why.is_empty() {
            self.why += "; ";
        }
        self.why = line(&(self.why + remark.as_ref()), WHY_BYTES);
        self
    }
}

impl Item {
    /// For a new record.
    pub fn statement(&self) -> Option<&str> {
        self.edit.statement.as_deref().filter(|_| self.id.is_none() && self.source.is_none())
    }

    /// For a new decision or open question.
    pub fn choice(&self) -> Option<&str> {
        let is_choice = matches!(self.edit.kind, Some(Kind::Decision | Kind::Exploration));
        self.edit.statement.as_deref().filter(|_| is_choice && self.id.is_none())
    }
}

/// `forge_remember`: all the items as one operation, with a result for each.
pub fn remember(
    store: &Store,
    agent: Agent<'_>,
    items: &[Item],
    related_code: &RelatedCode,
) -> Result<(Vec<Remembered>, Outcome)> {
    transaction::run(store, "remember", |tx| {
        tx.related_code = related_code.clone();
        tx.source.conversation = agent.conversation.to_owned();
        tx.tells_user = agent.hooks_run;
        let witness = if agent.hooks_run { Witness::Hooks } else { Witness::Agent };
        apply(tx, items, witness, Extractor::Agent)
    })
}

pub(crate) fn apply(
    tx: &mut Transaction<'_>,
    items: &[Item],
    witness: Witness<'_>,
    extractor: Extractor,
) -> Result<Vec<Remembered>> {
    let source = tx.source.clone();
    let mut results = Vec::with_capacity(items.len());
    for item in items {
        let witness = if item.is_hearsay { Witness::Nobody } else { witness };
        let mut remarks = item.left_out.clone();
        let result = match (&item.fault, &item.id) {
            (Some(fault), _) => Ok(Remembered::not_kept(item, fault)),
            (None, Some(id)) if item.waives => waiver::apply(tx, id, item, witness),
            (None, Some(id)) => change::apply(tx, id, item, witness, extractor, &mut remarks),
            (None, None) if item.source.is_some() => change::of_source(tx, item),
            (None, None) => new::record(tx, item, witness, extractor, &mut remarks),
        };
        let result = match result {
            Err(error) if error.is_about_one_record() => Remembered::not_kept(item, forge_base::Problem::from(error)),
            result => result?,
        };
        results.push(remarks.into_iter().fold(result, Remembered::noting));
        tx.source = source.clone();
    }
    Ok(results)
}

/// The result for the record that the effects from `first` on captured.
fn result_of(tx: &Transaction<'_>, first: usize) -> Option<Remembered> {
    let effect = tx.effects[first..].iter().find(|effect| effect.is_capture())?;
    Some(match effect.what {
        EffectKind::Held => Remembered::held(tx, effect),
        _ => Remembered::of(tx, tx.model.get(&effect.record.id).unwrap_or(&effect.record)),
    })
}

/// The live record that an id, or the start of one, names.
fn named(tx: &Transaction<'_>, id: &str) -> Result<Record> {
    let records = tx.model.everything().filter(|record| record.kind != Kind::Tension);
    let annotation = tx.model.get(id).and_then(|record| tx.model.annotation_of(record));
    let record = annotation.or(find::by_id(records, id)?).ok_or_else(|| Error::no_id(id))?;
    find::require_live(&tx.model, record)?;
    Ok(record.clone())
}

/// The live records that `ids` name. Each other id gets a remark.
fn all_named(tx: &Transaction<'_>, field: &str, ids: &[String], remarks: &mut Vec<String>) -> Vec<Record> {
    let find =
        |id: &String| named(tx, id).map_err(|error| remarks.push(format!("left out of `{field}`: {error}"))).ok();
    ids.iter().filter_map(find).collect()
}
