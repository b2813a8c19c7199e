//! `forge add`: a record in the user's own words, with no extraction.

use forge_base::Problem;
use forge_reading::classifier::{Tone, read_statement};
use forge_store::{Scope, Store};

use crate::decisions::edit::{Edit, check_reason, check_statement};
use crate::decisions::effect::{EffectKind, Outcome};
use crate::decisions::error::{Error, Result};
use crate::decisions::extract::{Proposal, Standing, built_in};
use crate::decisions::memos::Extractor;
use crate::decisions::model::ladder::Warrant;
use crate::decisions::{Key, Kind, Model, Record, RelatedCode, find, place, transaction};

/// What a text is added as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddAs {
    Record(Kind),
    /// An item of one of the goal's lists.
    GoalItem(Key),
}

#[derive(Clone, Debug, Default)]
pub struct Addition<'a> {
    pub text: &'a str,
    /// Inferred if absent.
    pub kind: Option<AddAs>,
    pub scope: Scope,
    pub leaning: bool,
    pub reason: Option<&'a str>,
    pub supersedes: Vec<&'a str>,
    pub depends_on: Vec<&'a str>,
    pub files: Vec<&'a str>,
    pub forbids: Vec<&'a str>,
    /// As for [`Edit::set_checks`].
    pub checks: Vec<serde_json::Value>,
    pub related_code: RelatedCode,
}

impl Addition<'_> {
    /// The text without a reason that it may hold.
    pub fn statement(&self) -> String {
        if self.reason.is_some() { self.text.to_owned() } else { read_statement(self.text).statement }
    }
}

pub fn add(store: &Store, addition: &Addition<'_>) -> Result<Outcome> {
    check_statement(addition.text)?;
    check_reason(addition.reason.unwrap_or_default())?;
    let finding = read_statement(addition.text);
    let record = match addition.kind.unwrap_or(AddAs::Record(built_in::kind(&finding))) {
        AddAs::Record(kind) => match addition.reason {
            Some(reason) => built_in::record(kind, addition.text, Some(reason), &finding),
            None => built_in::record(kind, &finding.statement, finding.reason.as_deref(), &finding),
        },
        AddAs::GoalItem(key) => {
            let mut goal = Record::new(Kind::Goal, "");
            goal.add(key, [addition.text]);
            goal
        }
    };
    let mut reach = Edit { scope: Some(addition.scope), ..Edit::default() };
    let root = store.project().root();
    reach.set(Key::RelatedFiles, addition.files.clone(), root)?;
    reach.set(Key::Forbids, addition.forbids.clone(), root)?;
    reach.set_checks(&addition.checks);
    let record = reach.applied_to(&record, root)?;
    let is_open = addition.leaning || record.kind == Kind::Exploration;
    let standing = if is_open { Standing::Leaning } else { Standing::Firm(Warrant::COMMAND) };

    let ((), mut outcome) = transaction::run(store, "add", |tx| {
        tx.related_code = addition.related_code.clone();
        let mut record = record.clone();
        for (key, ids) in [(Key::Supersedes, &addition.supersedes), (Key::DependsOn, &addition.depends_on)] {
            for id in ids {
                record.add(key, [&named(&tx.model, id)?.id]);
            }
        }
        place::place(tx, Proposal::new(record, standing.clone(), Extractor::Command))
    })?;
    if !is_open
        && finding.tone == Tone::Hedged
        && outcome.of(EffectKind::Recorded).any(|it| it.record.kind != Kind::Goal)
    {
        let warning = Problem::new("this sounds undecided, and is recorded as your commitment");
        outcome.warnings.push(warning.with_hint("if it is not, run `forge undo` and add it with `--leaning`"));
    }
    Ok(outcome)
}

/// The live record with this id, its start, or these words.
fn named<'a>(model: &'a Model, hint: &str) -> Result<&'a Record> {
    let records = || model.everything().filter(|record| record.kind != Kind::Tension);
    match find::by_id(records(), hint)? {
        Some(record) => find::require_live(model, record).map(|()| record),
        None if hint.contains('_') => Err(Error::no_id(hint)),
        None => {
            let live: Vec<&Record> = records().filter(|record| model.is_live(record)).collect();
            find::by_hint(&live, hint, "record", |record| record.statement().to_owned())
        }
    }
}
