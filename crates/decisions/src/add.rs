//! `forge add`: a record in the user's own words, with no extraction.

use forge_store::Store;

use crate::effect::Outcome;
use crate::error::{Error, Result};
use crate::extract::claims::{add_guards, check_lengths};
use crate::extract::{Proposal, Standing, built_in};
use crate::memos::Extractor;
use crate::model::ladder::Warrant;
use crate::turn::check_text;
use crate::{Key, Kind, Record, find, place, work};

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
    pub leaning: bool,
    pub reason: Option<&'a str>,
    pub supersedes: Vec<&'a str>,
    pub depends_on: Vec<&'a str>,
    pub files: Vec<&'a str>,
    pub forbids: Vec<&'a str>,
}

pub fn add(store: &Store, addition: &Addition<'_>) -> Result<Outcome> {
    check_text(addition.text)?;
    check_lengths(addition.text, addition.reason)?;
    let finding = forge_classifier::read_statement(addition.text);
    let mut record = match addition.kind.unwrap_or(AddAs::Record(built_in::kind(&finding))) {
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
    add_guards(&mut record, addition.files.clone(), addition.forbids.clone(), store.project().root())?;
    let is_open = addition.leaning || record.kind == Kind::Exploration;
    let standing = if is_open { Standing::Leaning("") } else { Standing::Firm(Warrant::COMMAND) };

    let ((), outcome) = work::run(store, "add", |work| {
        let mut record = record.clone();
        for (key, ids) in [(Key::Supersedes, &addition.supersedes), (Key::DependsOn, &addition.depends_on)] {
            for id in ids {
                let other = find::by_id(work.model.all().filter(|other| other.kind != Kind::Tension), id)?;
                let other = other.ok_or_else(|| Error::no_id(id))?;
                crate::verbs::require_live(&work.model, other)?;
                record.add(key, [&other.id]);
            }
        }
        place::place(work, Proposal::new(record, standing.clone(), Extractor::Command))
    })?;
    Ok(outcome)
}
