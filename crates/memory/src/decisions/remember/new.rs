//! An item that makes a new record.

use forge_base::budget::clip;
use forge_store::{Memo, Scope};

use super::{Item, Remembered, all_named, change, named, result_of};
use crate::decisions::adoption;
use crate::decisions::candidates::{Candidate, Fate};
use crate::decisions::error::Result;
use crate::decisions::extract::{Correction, Proposal, Standing, built_in};
use crate::decisions::letters::overlap;
use crate::decisions::memos::{Extractor, Provenance, Said, Step};
use crate::decisions::model::MAX_STATEMENT_BYTES;
use crate::decisions::transaction::{Source, Transaction};
use crate::decisions::validate::witness::Witness;
use crate::decisions::validate::{self, Testimony};
use crate::decisions::{Commitment, Key, Kind, Record, place};

/// How far back to look for what became of a turn's words.
const RECENT_STEPS: usize = 2_000;

const FROM_THE_PAST: &str = "it comes from an earlier conversation, so the user confirms it in `forge review`";

pub(super) fn record(
    tx: &mut Transaction<'_>,
    item: &Item,
    witness: Witness<'_>,
    extractor: Extractor,
    remarks: &mut Vec<String>,
) -> Result<Remembered> {
    let kind = item.edit.kind.unwrap_or(Kind::Decision);
    let statement = item.edit.statement.as_deref().unwrap_or_default();
    let quote = item.quote.as_deref().unwrap_or_default();
    let reason = item.edit.reason.as_deref();
    let mut record = built_in::record(kind, statement, reason, &forge_reading::classifier::read_statement(statement));
    record = item.edit.applied_to(&record, tx.root)?;
    let claims_commitment = kind != Kind::Exploration && matches!(item.commitment, None | Some(Commitment::Decided));
    let mut proposal = Proposal {
        quote: clip(quote, MAX_STATEMENT_BYTES).into_owned(),
        clash: item.clash.clone(),
        ..Proposal::new(record, Standing::Leaning, extractor)
    };
    let doubtful = |doubt: &str| Standing::Doubtful { sounds_firm: claims_commitment, doubt: doubt.to_owned() };

    let mut replaced = all_named(tx, "supersedes", item.edit.texts(Key::Supersedes), remarks);
    let mut verdict = None;
    match item.corrects.as_deref().map(|id| named(tx, id)) {
        // The shelf's records cannot be reworded from here.
        Some(Ok(old)) if old.is_noted() => replaced.push(old),
        Some(Ok(old)) => match change::correct(tx, &old, item, witness, extractor, remarks)? {
            Ok(corrected) => return Ok(corrected),
            Err(cause) => {
                proposal.correction = Some(Correction::Id(old.id));
                verdict = Some(Err(cause));
            }
        },
        Some(Err(error)) => remarks.push(format!("left out `corrects`: {error}")),
        None => {}
    }
    let verdict = match verdict {
        Some(verdict) => verdict,
        None => validate::testify(tx.memos, witness, quote, |heard| validate::grounded(statement, None, quote, heard))?,
    };

    let is_heard =
        verdict.as_ref().is_ok_and(|testimony| testimony.heard.as_ref().is_some_and(|heard| heard.is_latest));
    let verdict = if !is_heard && adoption::is_past(tx.memos, quote)? { Err(FROM_THE_PAST) } else { verdict };
    match verdict {
        Err(cause) => proposal.standing = doubtful(cause),
        Ok(testimony) => {
            if let Some(heard) = &testimony.heard {
                if is_overtaken(tx, &heard.turn, quote)? {
                    return Ok(Remembered::not_kept(item, "the user has since changed or ended what these words said"));
                }
                tx.source = Source::of(&heard.turn);
            }
            match (claims_commitment, testimony.warrant()) {
                (true, Some(warrant)) => proposal.standing = Standing::Firm(warrant),
                (true, None) => remarks.extend(testimony.hedge().map(|hedge| format!("only a leaning: {hedge}"))),
                (false, _) => {}
            }
            proposal.evidence = testimony.evidence();
            replaced =
                change::replaceable(tx, &proposal.record, proposal.sounds_firm(), replaced, &testimony, remarks)?;
            proposal.testimony = Some(testimony);
        }
    }
    let foundations = all_named(tx, "dependsOn", item.edit.texts(Key::DependsOn), remarks);
    proposal.record.set_list(Key::DependsOn, foundations.iter().map(|old| &old.id));
    proposal.record.set_list(Key::Supersedes, replaced.iter().map(|old| &old.id));
    proposal.conflicts_with =
        all_named(tx, "conflictsWith", &item.conflicts_with, remarks).into_iter().map(|old| old.id).collect();
    let held_secret = item.held_secret || proposal.testimony.as_ref().is_some_and(Testimony::held_secret);
    if let Some(cause) = bar_to_scope(tx, &proposal.record, held_secret) {
        proposal.record.scope = Scope::Me;
        remarks.push(format!("its scope is `me`: {cause}"));
    }

    let first = tx.effects.len();
    let scope = proposal.record.scope;
    let was_firm = proposal.warrant().is_some();
    place::place_or_hold(tx, proposal)?;
    let Some(result) = result_of(tx, first) else {
        return Ok(Remembered::not_kept(item, "the user has dismissed this before"));
    };
    remarks.extend(tx.effects[first..].iter().find(|effect| effect.is_capture()).and_then(|effect| effect.remark()));
    if was_firm && result.commitment == Some(Commitment::Leaning) {
        remarks.push(change::STILL_LEANING.to_owned());
    }
    if result.scope != scope {
        remarks.push(format!("it keeps the scope `{}`; to move it, send its `id` with `scope`", result.scope));
    }
    Ok(result)
}

/// Why a record must stay with this user and this project.
fn bar_to_scope(tx: &Transaction<'_>, record: &Record, held_secret: bool) -> Option<&'static str> {
    match record.scope {
        Scope::Me => None,
        _ if held_secret => Some("its turn held a secret; tell the user that `forge review` shares it with the team"),
        Scope::Everywhere if !tx.project.has_home() => Some("there is no home directory"),
        Scope::Everywhere | Scope::Team => None,
    }
}

/// Whether a record or candidate of these very words has since been changed or given up. They must not bring it back.
fn is_overtaken(tx: &Transaction<'_>, turn: &Memo<Said>, quote: &str) -> Result<bool> {
    let is_of_turn = |parent: &Option<String>| parent.as_ref() == Some(&turn.key);
    let is_intact = |record: &Record| {
        let is_reworded_now = tx.effects.iter().any(|effect| effect.record.id == record.id);
        tx.model.is_live(record) && (is_reworded_now || record.time(Key::Corrected).is_none_or(|time| time < turn.time))
    };
    let steps = tx.memos.newest::<Provenance>(RECENT_STEPS)?;
    // A turn that reworded or ended one record may also make another.
    let made = steps.iter().filter(|step| is_of_turn(&step.parent) && step.body.step == Step::Created);
    let is_undone = made.filter(|step| overlap(&step.body.quote, quote)).any(|step| match tx.model.get(&step.key) {
        Some(record) => !is_intact(record),
        // The built-in reader's record goes when the agent's takes its place.
        None => step.body.extractor != Extractor::BuiltIn,
    });
    let is_dismissed = Candidate::recent(tx.memos, RECENT_STEPS)?.iter().any(|candidate| {
        candidate.fate == Fate::Dismissed && is_of_turn(&candidate.turn) && overlap(&candidate.quote, quote)
    });
    Ok(is_undone || is_dismissed)
}
