//! Where a proposal goes: into a new record, into one that it repeats or corrects, or among the candidates.

use forge_store::{Problem, time};

use crate::candidates::{Candidate, Fate};
use crate::effect::{Effect, What};
use crate::error::{Error, Result};
use crate::extract::validate::overlap;
use crate::extract::{Proposal, Standing};
use crate::gist::Gist;
use crate::memos::{Extractor, Provenance, Step, new_id};
use crate::surface::trust;
use crate::work::Work;
use crate::{Evidence, Key, Kind, Record, code, correct, goal, propagate};

/// How far back to look for a candidate or a capture that a proposal repeats.
const RECENT_MEMOS: usize = 100;

pub(crate) fn place(work: &mut Work<'_>, proposal: Proposal) -> Result<()> {
    let mut proposal = correct::aim(&work.model, proposal);
    proposal.record.make_portable(work.root);
    if proposal.record.kind == Kind::Goal {
        proposal = goal::aim(&work.model, proposal);
    }
    let twin = twin(work, &proposal)?;
    if twin.as_ref().is_some_and(|twin| !work.model.is_live(twin)) {
        // These very words were recorded, and the user has taken that back since.
        return Ok(());
    }
    if proposal.is_unconfirmed
        && proposal.warrant().is_some()
        && raises_a_leaning(work, &proposal.record, twin.as_ref())
    {
        proposal = proposal.doubted("its quote mentions the leaning, and does not clearly commit to it");
    }
    if matches!(proposal.standing, Standing::Doubtful { .. }) {
        return match twin.filter(|twin| twin.is_firm() || !proposal.sounds_firm()) {
            Some(twin) => {
                work.report(What::Repeated, &twin, "");
                Ok(())
            }
            None => hold(work, proposal),
        };
    }
    confirm_candidate(work, &mut proposal)?;
    match (correct::in_place(&work.model, &proposal), twin) {
        _ if proposal.record.kind == Kind::Goal => goal::set(work, &proposal),
        (Some(corrected), _) => correct::apply(work, corrected, &proposal),
        (None, Some(twin)) => merge(work, twin, &proposal),
        (None, None) => create(work, &proposal),
    }
}

/// Whether a firm record would make a leaning decided, or stand for it.
fn raises_a_leaning(work: &Work<'_>, record: &Record, twin: Option<&Record>) -> bool {
    let statement = record.read_statement();
    let named = record.texts(Key::Supersedes).filter_map(|id| work.model.get(id));
    let says_the_same = |old: &&Record| {
        let (gist, old_gist) = (Gist::of(record.statement()), Gist::of(old.statement()));
        gist.share_in(&old_gist).max(old_gist.share_in(&gist)) >= 0.6
    };
    let alike = propagate::neighbours(&work.model, record, &statement).into_iter().chain(named).filter(says_the_same);
    twin.into_iter().chain(alike).any(|old| !old.is_firm() && !old.is_noted() && old.kind.stance().is_some())
}

/// As [`place`], for a turn: what cannot be written to its file is kept as a candidate.
pub(crate) fn place_or_hold(work: &mut Work<'_>, proposal: Proposal) -> Result<()> {
    match place(work, proposal.clone()) {
        Err(error @ (Error::Uneditable(_) | Error::Store(forge_store::Error::Unreadable { .. }))) => {
            hold(work, proposal.doubted(error.to_string()))
        }
        placed => placed,
    }
}

/// The live record that a proposal says again.
fn twin(work: &Work<'_>, proposal: &Proposal) -> Result<Option<Record>> {
    let (model, new) = (&work.model, &proposal.record);
    let is_other = |old: &&Record| !old.is_noted() && new.texts(Key::Supersedes).all(|id| id != old.id);
    let same_words = |old: &&Record| old.kind == new.kind && old.statement().eq_ignore_ascii_case(new.statement());
    if let Some(old) = model.all().filter(same_words).filter(is_other).find(|old| model.is_live(old)) {
        return Ok(Some(old.clone()));
    }
    let (statement, gist) = (new.read_statement(), Gist::of(new.statement()));
    if new.kind == Kind::Exploration {
        let same_question = |old: &Gist| gist.is_within(old) && old.is_within(&gist);
        return Ok(model
            .live(Kind::Exploration)
            .into_iter()
            .find(|old| same_question(&Gist::of(old.statement())))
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
        let earlier = old.read_statement();
        let same_choice = (statement.chosen(), statement.ruled_out()) == (earlier.chosen(), earlier.ruled_out());
        !old.is_firm() && !gist.technologies.is_empty() && same_choice && gist.is_within(&Gist::of(old.statement()))
    };
    if let [old] = near.iter().filter(takes_up).collect::<Vec<_>>()[..] {
        return Ok(Some((*old).clone()));
    }
    captured_before(work, proposal)
}

/// The record that another extractor made of the same words in the same turn.
fn captured_before(work: &Work<'_>, proposal: &Proposal) -> Result<Option<Record>> {
    if work.source.turn.is_none() || proposal.extractor == Extractor::BuiltIn {
        return Ok(None);
    }
    let memos = work.memos.newest::<Provenance>(horizon(proposal))?;
    let same_words =
        memos.iter().filter(|memo| memo.parent == work.source.turn && overlap(&memo.body.quote, &proposal.quote));
    let mut records = same_words.filter_map(|memo| work.model.get(&memo.key));
    Ok(records.find(|old| are_alike(old, &proposal.record)).cloned())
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
fn candidate_like(work: &Work<'_>, proposal: &Proposal) -> Result<Option<Candidate>> {
    let same = |candidate: &Candidate| {
        let (old, new) = (&candidate.record, &proposal.record);
        let same_words = candidate.turn.is_some()
            && candidate.turn == work.source.turn
            && overlap(&candidate.quote, &proposal.quote);
        old.id == new.id
            || old.kind == new.kind && old.statement().eq_ignore_ascii_case(new.statement())
            || same_words && are_alike(old, new)
    };
    Ok(Candidate::recent(work.memos, horizon(proposal))?.into_iter().find(same))
}

fn confirm_candidate(work: &mut Work<'_>, proposal: &mut Proposal) -> Result<()> {
    // A proposal that has an id is a candidate that its caller is confirming.
    if proposal.record.id.is_empty()
        && let Some(candidate) = candidate_like(work, proposal)?.filter(|candidate| candidate.fate == Fate::Pending)
    {
        if candidate.record.kind == proposal.record.kind {
            proposal.record.id.clone_from(&candidate.record.id);
        }
        work.remember(candidate.memo(Fate::Confirmed));
        if proposal.extractor != Extractor::BuiltIn {
            trust::judge_candidate(work, &candidate, true);
        }
    }
    Ok(())
}

fn hold(work: &mut Work<'_>, proposal: Proposal) -> Result<()> {
    let Standing::Doubtful { sounds_firm, doubt } = proposal.standing.clone() else { return Ok(()) };
    let candidate = match candidate_like(work, &proposal)? {
        Some(known) if known.fate == Fate::Dismissed => return Ok(()),
        Some(known) if known.fate == Fate::Pending => known,
        _ => {
            let Proposal { mut record, extractor, quote, confidence, correction, .. } = proposal;
            record.id = new_id(record.kind.prefix());
            let (turn, doubt) = (work.source.turn.clone(), doubt.clone());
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
            work.remember(candidate.memo(Fate::Pending));
            if !work.memos.are_kept() {
                work.warnings.push(Problem::new("the journal cannot be written here, so the candidate is not kept"));
            }
            candidate
        }
    };
    work.effects.push(Effect { what: What::Held, level: candidate.level(), record: candidate.record, note: doubt });
    Ok(())
}

/// A proposal's record, at the level that its standing allows.
pub(crate) fn born(proposal: &Proposal) -> Record {
    let mut record = proposal.record.clone();
    let evidence = if proposal.extractor == Extractor::Command { Evidence::Command } else { Evidence::UserWords };
    record.add(Key::Evidence, [evidence.as_str()]);
    proposal.warrant().into_iter().for_each(|warrant| record.commit(warrant));
    record
}

fn create(work: &mut Work<'_>, proposal: &Proposal) -> Result<()> {
    let mut record = born(proposal);
    propagate::link(&work.model, &mut record);
    code::attach(work, &mut record);
    let record = work.create(record)?;
    work.trace(&record.id, Step::Created, Some(proposal));
    work.report(What::Recorded, &record, if let Standing::Leaning(cause) = proposal.standing { cause } else { "" });
    propagate::follow(work, &record, None, Some(proposal))
}

fn merge(work: &mut Work<'_>, old: Record, proposal: &Proposal) -> Result<()> {
    let mut record = old.clone();
    let mut details = proposal.record.clone();
    details.clear(Key::Created);
    record.absorb(&details);
    // An extractor's second wording of a reason is no news, but one that the user typed is.
    if proposal.extractor == Extractor::Command && !details.reason().is_empty() {
        record.set_reason(details.reason());
    }
    if let Some(warrant) = proposal.warrant().filter(|_| !old.is_firm()) {
        return commit(work, &old, record, warrant, Some(proposal));
    }
    work.trace(&old.id, Step::Repeated, Some(proposal));
    if record == old && proposal.conflicts_with.is_empty() {
        work.report(What::Repeated, &old, "");
        return Ok(());
    }
    work.update(&record)?;
    let lost = Some(old.reason()).filter(|reason| !reason.is_empty() && *reason != record.reason());
    let note = lost.map(|reason| format!("its reason was \"{}\"", forge_search::budget::line(reason, 200)));
    work.report(if record == old { What::Repeated } else { What::Extended }, &record, note.unwrap_or_default());
    propagate::follow(work, &record, Some(&old), Some(proposal))
}

/// Makes a leaning `decided`. `record` is `old`, with any other changes.
pub(crate) fn commit(
    work: &mut Work<'_>,
    old: &Record,
    mut record: Record,
    warrant: crate::model::ladder::Warrant,
    cause: Option<&Proposal>,
) -> Result<()> {
    record.commit(warrant);
    record.set(Key::Committed, time::format(work.now()));
    if record.text(Key::Certainty) == Some("uncertain") {
        record.set(Key::Certainty, if record.reason().is_empty() { "assumed" } else { "evidenced" });
    }
    propagate::link(&work.model, &mut record);
    work.update(&record)?;
    work.trace(&record.id, Step::Committed, cause);
    work.report(What::Committed, &record, "");
    propagate::follow(work, &record, Some(old), cause)
}
