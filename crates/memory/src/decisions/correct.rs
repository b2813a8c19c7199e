//! Corrections and changes of mind: finding the record that is meant, and mending it or marking it as replaced.

use forge_reading::clash::ClashKind;

use crate::decisions::effect::EffectKind;
use crate::decisions::error::Result;
use crate::decisions::extract::{Correction, Proposal};
use crate::decisions::gist::Gist;
use crate::decisions::transaction::Transaction;
use crate::decisions::{Key, Kind, Model, Record, edit, propagate};

/// Settles which record a proposal corrects or replaces.
pub(crate) fn aim(model: &Model, mut proposal: Proposal) -> Proposal {
    let target = match &proposal.correction {
        None => None,
        Some(Correction::Id(id)) => model.get(id).filter(|old| model.is_live(old) && old.kind != Kind::Tension),
        Some(Correction::GivesUp(words)) => given_up(model, &proposal.record, words),
        Some(Correction::Unnamed) => contradicted(model, &proposal.record),
    };
    match (target, proposal.correction.take()) {
        (None, Some(Correction::GivesUp(words))) if is_some_records_number(model, &words) => {
            return proposal.doubted("it corrects a number, and does not say of what");
        }
        (None, _) => {}
        (Some(old), Some(by_id @ Correction::Id(_))) if old.is_own() => proposal.correction = Some(by_id),
        (Some(old), _) => proposal.record.add(Key::Supersedes, [&old.id]),
    }
    proposal
}

/// The one live record that holds the choice or value which `words` name, for the same job as `new`.
fn given_up<'a>(model: &'a Model, new: &Record, words: &str) -> Option<&'a Record> {
    let given_up = Gist::of(words);
    let gist = Gist::of(new.statement());
    let statement = new.read_statement();
    let named = Record::new(Kind::Decision, &format!("{words} {}", new.statement()));
    let holds_it = |old: &&Record| {
        let earlier = old.read_statement();
        let old_gist = Gist::of(old.statement());
        let rules_it_out = given_up.technologies.iter().any(|name| earlier.ruled_out().contains(name));
        let same_job = statement.clash(&earlier).is_some() || gist.fits_scope_of(&old_gist, &given_up);
        old.kind != Kind::Rejection
            && given_up.is_within(&old_gist)
            && !rules_it_out
            && same_job
            && !statement.repeats(&earlier)
    };
    only(propagate::neighbours(model, &named, &named.read_statement()).into_iter().filter(holds_it))
}

/// "The limit is 25 MB, not 10" makes sense only beside a record, which an agent can name.
fn is_some_records_number(model: &Model, words: &str) -> bool {
    let numbers = Gist::of(words).numbers;
    let has_digits = |old: &&Record| numbers.iter().any(|number| old.statement().contains(number.as_str()));
    let mut holders = model.all().filter(has_digits).filter(|old| model.is_live(old));
    holders.any(|old| Gist::of(old.statement()).numbers.iter().any(|number| numbers.contains(number)))
}

/// The one live record that gives another choice or value for the same thing.
fn contradicted<'a>(model: &'a Model, new: &Record) -> Option<&'a Record> {
    let statement = new.read_statement();
    let differs = |old: &&Record| {
        let clash = statement.clash(&old.read_statement()).map(|clash| clash.kind);
        matches!(clash, Some(ClashKind::Rival | ClashKind::Number)) || clash.is_some() && new.kind == Kind::Rejection
    };
    only(propagate::neighbours(model, new, &statement).into_iter().filter(differs))
}

fn only<'a>(mut records: impl Iterator<Item = &'a Record>) -> Option<&'a Record> {
    records.next().filter(|_| records.next().is_none())
}

/// The record that a proposal mends where it stands.
pub(crate) fn in_place(model: &Model, proposal: &Proposal) -> Option<Record> {
    let Some(Correction::Id(id)) = &proposal.correction else { return None };
    model.get(id).cloned()
}

/// Changes the statement and leaves the commitment as it is.
pub(crate) fn apply(tx: &mut Transaction<'_>, old: Record, proposal: &Proposal) -> Result<()> {
    if old.statement() == proposal.record.statement() {
        tx.report(EffectKind::Repeated, &old, "");
        return Ok(());
    }
    let mut record = old.clone();
    record.set_statement(proposal.record.statement());
    record.clear(Key::Choice);
    if !proposal.record.reason().is_empty() {
        record.set_reason(proposal.record.reason());
    }
    record.absorb(&proposal.record);
    edit::save(tx, &old, record, Some(proposal)).map(drop)
}
