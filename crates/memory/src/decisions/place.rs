//! Where a proposal goes: into a new record, into one that it repeats or corrects, or among the candidates.

use forge_base::{Problem, time};
use forge_store::Scope;

use crate::decisions::candidates::{Candidate, Fate};
use crate::decisions::effect::{Effect, EffectKind};
use crate::decisions::error::{Error, Result};
use crate::decisions::extract::{Proposal, Standing};
use crate::decisions::gist::Gist;
use crate::decisions::letters::{holds, overlap};
use crate::decisions::memos::{Extractor, Provenance, Step, new_id};
use crate::decisions::surface::trust;
use crate::decisions::transaction::Transaction;
use crate::decisions::validate::{self, Testimony};
use crate::decisions::{Key, Kind, Record, correct, edit, goal, propagate};

/// How far back to look for a candidate or a capture that a proposal repeats.
const RECENT_MEMOS: usize = 100;

pub(crate) fn place(tx: &mut Transaction<'_>, mut proposal: Proposal) -> Result<()> {
    proposal.record.make_portable(tx.root);
    if proposal.testimony.is_some() {
        replace_capture(tx, &mut proposal)?;
    }
    let mut proposal = correct::aim(&tx.model, proposal);
    if proposal.record.kind == Kind::Goal {
        proposal = goal::aim(&tx.model, proposal);
    }
    let twin = twin(tx, &proposal)?;
    if twin.is_none() && raises_a_leaning(tx, &proposal) {
        proposal = proposal.doubted("its quote mentions a leaning, and does not plainly accept it");
    }
    if matches!(proposal.standing, Standing::Doubtful { .. }) {
        return match twin.filter(|twin| twin.is_firm() || !proposal.sounds_firm()) {
            Some(twin) if proposal.extractor == Extractor::BuiltIn => repeat(tx, &twin, &proposal),
            Some(twin) if proposal.record.text(Key::Supersedes).is_none() => {
                tx.report(EffectKind::Repeated, &twin, "");
                Ok(())
            }
            _ => hold(tx, proposal),
        };
    }
    confirm_candidate(tx, &mut proposal)?;
    match (correct::in_place(&tx.model, &proposal), twin) {
        (_, Some(twin)) if twin.kind == Kind::Goal && twin.scope != proposal.record.scope => merge(tx, twin, &proposal),
        _ if proposal.record.kind == Kind::Goal => goal::set(tx, &proposal),
        (Some(corrected), _) => correct::apply(tx, corrected, &proposal),
        (None, Some(twin)) => merge(tx, twin, &proposal),
        (None, None) => create(tx, &proposal),
    }
}

fn repeat(tx: &mut Transaction<'_>, record: &Record, proposal: &Proposal) -> Result<()> {
    tx.trace(&record.id, Step::Repeated, Some(proposal));
    tx.report(EffectKind::Repeated, record, "");
    Ok(())
}

/// The built-in reader only stands in for the agent, whose record of the same words takes its place.
fn replace_capture(tx: &mut Transaction<'_>, proposal: &mut Proposal) -> Result<()> {
    let steps = tx.memos.newest::<Provenance>(horizon(proposal))?;
    for step in steps.iter().filter(|step| step.body.step == Step::Created && step.body.extractor == Extractor::BuiltIn)
    {
        let Some(old) = tx.model.get(&step.key).filter(|old| old.scope == Scope::Me && tx.model.is_live(old)) else {
            continue;
        };
        let is_same_words = step.parent == tx.source.turn && overlap(old.statement(), &proposal.quote)
            || old.statement().eq_ignore_ascii_case(proposal.record.statement());
        let is_taken_over =
            |other: &forge_store::Memo<Provenance>| other.key == old.id && other.body.extractor != Extractor::BuiltIn;
        let is_untouched = || {
            holds(&step.body.quote, old.statement())
                && !steps.iter().any(is_taken_over)
                && tx.effects.iter().all(|effect| effect.record.id != old.id || !effect.is_capture())
        };
        if is_same_words && is_untouched() {
            let old = old.clone();
            let mut replaced: Vec<String> = proposal.record.texts(Key::Supersedes).map(str::to_owned).collect();
            replaced.retain(|id| *id != old.id);
            // The reader's guess stands where the agent, which no longer sees that record, is as sure.
            replaced.extend(old.texts(Key::Supersedes).filter(|_| proposal.warrant().is_some()).map(str::to_owned));
            proposal.record.set_list(Key::Supersedes, replaced);
            proposal.conflicts_with.retain(|id| *id != old.id);
            if old.kind == proposal.record.kind {
                proposal.record.id.clone_from(&old.id);
            }
            return tx.remove(&old);
        }
    }
    Ok(())
}

/// Whether these words are the user's later acceptance of a leaning.
pub(crate) fn is_accepted(testimony: &Testimony, leaning: &Record) -> bool {
    testimony.heard.as_ref().is_none_or(|heard| {
        leaning.time(Key::Created).is_none_or(|created| created < heard.turn.time)
            && validate::accepts(&heard.turn.body, leaning)
    })
}

/// Whether a firm proposal would stand for a leaning that the user has not accepted.
fn raises_a_leaning(tx: &Transaction<'_>, proposal: &Proposal) -> bool {
    let Some(testimony) = proposal.testimony.as_ref().filter(|_| proposal.warrant().is_some()) else { return false };
    let record = &proposal.record;
    let statement = proposal.record.read_statement();
    let named = record.texts(Key::Supersedes).filter_map(|id| tx.model.get(id));
    let says_the_same = |old: &&Record| {
        let (gist, old_gist) = (Gist::of(record.statement()), Gist::of(old.statement()));
        gist.share_in(&old_gist).max(old_gist.share_in(&gist)) >= 0.6
    };
    let near = propagate::neighbours(&tx.model, record, &statement).into_iter().chain(named);
    near.filter(|old| !old.is_firm() && !old.is_noted() && old.kind.stance().is_some())
        .filter(says_the_same)
        .any(|old| !is_accepted(testimony, old))
}

/// As [`place`], for a turn: what cannot be written to its file is kept as a candidate.
pub(crate) fn place_or_hold(tx: &mut Transaction<'_>, proposal: Proposal) -> Result<()> {
    match place(tx, proposal.clone()) {
        Err(error @ (Error::Uneditable(_) | Error::Store(forge_store::Error::Unreadable { .. }))) => {
            hold(tx, proposal.doubted(error.to_string()))
        }
        placed => placed,
    }
}

/// The live record that a proposal says again.
fn twin(tx: &Transaction<'_>, proposal: &Proposal) -> Result<Option<Record>> {
    let model = &tx.model;
    let new = &proposal.record;
    // The team does not have what applies everywhere, nor the other way round.
    let reaches = |old: &Record| old.scope == new.scope || [old.scope, new.scope].contains(&Scope::Me);
    // A private rule above does not reach the team here.
    let is_beyond_sharing = |old: &Record| old.is_inherited() && old.scope == Scope::Me && new.scope != Scope::Me;
    let is_other = |old: &&Record| {
        !old.is_noted() && !is_beyond_sharing(old) && reaches(old) && new.texts(Key::Supersedes).all(|id| id != old.id)
    };
    let same_words = |old: &&Record| old.kind == new.kind && old.statement().eq_ignore_ascii_case(new.statement());
    if let Some(old) = model.all().filter(same_words).filter(is_other).find(|old| model.is_live(old)) {
        return Ok(Some(old.clone()));
    }
    let statement = new.read_statement();
    let gist = Gist::of(new.statement());
    if new.kind == Kind::Exploration {
        let same_question = |old: &Gist| gist.is_within(old) && old.is_within(&gist);
        return Ok(model
            .live(Kind::Exploration)
            .into_iter()
            .find(|old| reaches(old) && same_question(&Gist::of(old.statement())))
            .cloned());
    }

    // An extractor's choice between a decision and a rule is too unsure to make two records of one statement.
    let of_kind = |old: &&Record| old.kind == new.kind || proposal.extractor != Extractor::Command;
    let near: Vec<&Record> =
        propagate::neighbours(model, new, &statement).into_iter().filter(is_other).filter(of_kind).collect();
    if let Some(old) = near.iter().find(|old| statement.repeats(&old.read_statement())) {
        return Ok(Some((*old).clone()));
    }
    // "Go with MongoDB" takes up the one leaning toward it, and says less than that does.
    let takes_up = |old: &&&Record| {
        let same_choice = || {
            let earlier = old.read_statement();
            (statement.chosen(), statement.ruled_out()) == (earlier.chosen(), earlier.ruled_out())
        };
        !old.is_firm() && !gist.technologies.is_empty() && same_choice() && gist.is_within(&Gist::of(old.statement()))
    };
    if let [old] = near.iter().filter(takes_up).collect::<Vec<_>>()[..] {
        return Ok(Some((*old).clone()));
    }
    captured_before(tx, proposal)
}

/// The record that the agent made of the same words before a provider came to them.
fn captured_before(tx: &Transaction<'_>, proposal: &Proposal) -> Result<Option<Record>> {
    if tx.source.turn.is_none() || proposal.extractor != Extractor::Provider {
        return Ok(None);
    }
    let memos = tx.memos.newest::<Provenance>(horizon(proposal))?;
    let same_words =
        memos.iter().filter(|memo| memo.parent == tx.source.turn && overlap(&memo.body.quote, &proposal.quote));
    let mut records = same_words.filter_map(|memo| tx.model.get(&memo.key));
    Ok(records.find(|old| tx.model.is_live(old) && are_alike(old, &proposal.record)).cloned())
}

/// A provider may come to a turn only after many others.
fn horizon(proposal: &Proposal) -> usize {
    if proposal.extractor == Extractor::Provider { 20 * RECENT_MEMOS } else { RECENT_MEMOS }
}

/// Whether two readings of one sentence are about the same part of it.
fn are_alike(a: &Record, b: &Record) -> bool {
    let (gist_a, gist_b) = (Gist::of(a.statement()), Gist::of(b.statement()));
    a.kind.stance().is_some() == b.kind.stance().is_some()
        && a.read_statement().is_negative() == b.read_statement().is_negative()
        && gist_a.share_in(&gist_b).max(gist_b.share_in(&gist_a)) >= 0.5
}

/// The candidate, pending or not, that a proposal says again.
fn candidate_like(tx: &Transaction<'_>, proposal: &Proposal) -> Result<Option<Candidate>> {
    let same = |candidate: &Candidate| {
        let (old, new) = (&candidate.record, &proposal.record);
        let same_words =
            candidate.turn.is_some() && candidate.turn == tx.source.turn && overlap(&candidate.quote, &proposal.quote);
        old.id == new.id
            || old.kind == new.kind && old.statement().eq_ignore_ascii_case(new.statement())
            || same_words && are_alike(old, new)
    };
    Ok(Candidate::recent(tx.memos, horizon(proposal))?.into_iter().find(same))
}

fn confirm_candidate(tx: &mut Transaction<'_>, proposal: &mut Proposal) -> Result<()> {
    // A proposal that has an id is a candidate that its caller is confirming.
    if proposal.record.id.is_empty()
        && let Some(candidate) = candidate_like(tx, proposal)?.filter(|candidate| candidate.fate == Fate::Pending)
    {
        if candidate.record.kind == proposal.record.kind {
            proposal.record.id.clone_from(&candidate.record.id);
        }
        tx.remember(candidate.memo(Fate::Confirmed));
        if proposal.extractor != Extractor::BuiltIn {
            trust::judge_candidate(tx, &candidate, true);
        }
    }
    Ok(())
}

fn hold(tx: &mut Transaction<'_>, proposal: Proposal) -> Result<()> {
    let Standing::Doubtful { sounds_firm, doubt } = proposal.standing.clone() else { return Ok(()) };
    if tx.drops_candidates {
        return Ok(());
    }
    let candidate = match candidate_like(tx, &proposal)? {
        Some(known) if known.fate == Fate::Dismissed => return Ok(()),
        Some(known) if known.fate == Fate::Pending => known,
        _ => {
            let Proposal { mut record, extractor, quote, confidence, correction, .. } = proposal;
            record.id = new_id(record.kind.prefix());
            tx.related_code.attach(&mut record);
            let turn = tx.source.turn.clone();
            let doubt = doubt.clone();
            let candidate = Candidate {
                record,
                fate: Fate::Pending,
                is_firm: sounds_firm,
                doubt,
                quote,
                extractor,
                confidence,
                correction,
                turn,
            };
            tx.remember(candidate.memo(Fate::Pending));
            if !tx.memos.are_kept() {
                tx.warnings.push(Problem::new("the journal cannot be written here, so the candidate is not kept"));
            }
            candidate
        }
    };
    tx.effects.push(Effect { what: EffectKind::Held, level: candidate.level(), record: candidate.record, note: doubt });
    Ok(())
}

fn create(tx: &mut Transaction<'_>, proposal: &Proposal) -> Result<()> {
    let mut record = proposal.to_record();
    propagate::link(&tx.model, &mut record);
    for found in tx.related_code.attach(&mut record) {
        if tx.code.iter().all(|known| known.place() != found.place()) {
            tx.code.push(found.clone());
        }
    }
    let record = tx.create(record)?;
    tx.trace(&record.id, Step::Created, Some(proposal));
    tx.report(EffectKind::Recorded, &record, "");
    propagate::follow(tx, &record, None, Some(proposal))
}

fn merge(tx: &mut Transaction<'_>, mut old: Record, proposal: &Proposal) -> Result<()> {
    if old.is_inherited() {
        tx.report(EffectKind::Repeated, &old, "the project above has it");
        return Ok(());
    }
    if old.scope == Scope::Me && proposal.record.scope != Scope::Me && proposal.extractor == Extractor::Command {
        let mut moved = old.clone();
        moved.scope = proposal.record.scope;
        old = edit::save(tx, &old, moved, None)?;
    }
    let mut record = old.clone();
    let mut details = proposal.record.clone();
    details.clear(Key::Created);
    let may_change = proposal
        .testimony
        .as_ref()
        .map(|testimony| testimony.bar_to_changing(tx.memos, &tx.effects, &old))
        .transpose()?;
    if may_change.flatten().is_some() {
        [Key::RelatedFiles, Key::Forbids].into_iter().for_each(|key| details.clear(key));
    }
    // Words that were meant for the user alone must not get into a file that others have.
    if details.scope != Scope::Me || old.scope == Scope::Me {
        record.absorb(&details);
        let cues: Vec<String> = record.texts(Key::Cues).take(edit::MAX_CUES).map(str::to_owned).collect();
        record.set_list(Key::Cues, cues);
        let checks: Vec<String> = record.texts(Key::Checks).take(edit::MAX_CHECKS).map(str::to_owned).collect();
        record.set_list(Key::Checks, checks);
    }
    // An extractor's second wording of a reason is no news, but one that the user typed is.
    if proposal.extractor == Extractor::Command && details.scope == old.scope && !details.reason().is_empty() {
        record.set_reason(details.reason());
    }
    let is_accepted = proposal.testimony.as_ref().is_none_or(|testimony| is_accepted(testimony, &old));
    if let Some(warrant) = proposal.warrant().filter(|_| !old.is_firm() && is_accepted) {
        return commit(tx, &old, record, warrant, Some(proposal));
    }
    tx.trace(&old.id, Step::Repeated, Some(proposal));
    if record == old && proposal.conflicts_with.is_empty() {
        tx.report(EffectKind::Repeated, &old, "");
        return Ok(());
    }
    tx.update(&record)?;
    let lost = Some(old.reason()).filter(|reason| !reason.is_empty() && *reason != record.reason());
    let note = lost.map(|reason| format!("its reason was \"{}\"", forge_base::budget::line(reason, 200)));
    tx.report(
        if record == old { EffectKind::Repeated } else { EffectKind::Extended },
        &record,
        note.unwrap_or_default(),
    );
    propagate::follow(tx, &record, Some(&old), Some(proposal))
}

/// Makes a leaning `decided`. `record` is `old`, with any other changes.
pub(crate) fn commit(
    tx: &mut Transaction<'_>,
    old: &Record,
    mut record: Record,
    warrant: crate::decisions::model::ladder::Warrant,
    cause: Option<&Proposal>,
) -> Result<()> {
    record.commit(warrant);
    record.set(Key::Committed, time::format(tx.now()));
    if record.text(Key::Certainty) == Some("uncertain") {
        record.set(Key::Certainty, if record.reason().is_empty() { "assumed" } else { "evidenced" });
    }
    propagate::link(&tx.model, &mut record);
    tx.update(&record)?;
    tx.trace(&record.id, Step::Committed, cause);
    tx.report(EffectKind::Committed, &record, "");
    propagate::follow(tx, &record, Some(old), cause)
}
