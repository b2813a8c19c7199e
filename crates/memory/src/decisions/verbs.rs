//! The user's verdicts on what is there: approving, editing, retiring and resolving.

use forge_reading::classifier::Tone;
use forge_store::{Scope, Store};

use crate::decisions::candidates::{Candidate, Fate};
use crate::decisions::conversation::Conversation;
use crate::decisions::edit::{self, Edit, save};
use crate::decisions::effect::{Effect, EffectKind, Outcome};
use crate::decisions::error::{Error, Result};
use crate::decisions::extract::{Proposal, Standing};
use crate::decisions::find::{self, require_live};
use crate::decisions::memos::{Extractor, Step};
use crate::decisions::model::ladder::Warrant;
use crate::decisions::propagate::{self, dependents_note};
use crate::decisions::surface::trust::{self, Verdict};
use crate::decisions::transaction::{self, Source, Transaction};
use crate::decisions::validate::witness::{MOST_TURNS, users_turns};
use crate::decisions::{Agent, Evidence, Key, Kind, Named, Record, Severity, State, place, validate};

/// How many of the user's latest turns may hold their acceptance.
const ACCEPTING_TURNS: usize = 40;

#[derive(Clone, Copy, Debug)]
pub enum Approver<'a> {
    /// The user, at the command line or the page.
    User,
    /// The agent, which says that the user approved.
    Agent(Agent<'a>),
}

impl Approver<'_> {
    fn is_behind_hooks(self) -> bool {
        matches!(self, Self::Agent(agent) if agent.hooks_run)
    }
}

/// A record, or a candidate for one.
enum Target {
    Record(Record),
    Candidate(Box<Candidate>),
}

/// What `hint` names by id or, among the records that are `eligible` and the pending candidates, in words.
fn target(
    tx: &Transaction<'_>,
    hint: &str,
    wanted: &'static str,
    eligible: impl Fn(&Record) -> bool,
) -> Result<Target> {
    let mut candidates = Candidate::recent(tx.memos, usize::MAX)?;
    candidates.retain(|candidate| candidate.fate != Fate::Confirmed && tx.model.get(&candidate.record.id).is_none());
    let everything = || tx.model.everything().chain(candidates.iter().map(|candidate| &candidate.record));
    let by_id = if hint.contains('_') { find::by_id(everything(), hint)? } else { tx.model.get(hint) };

    let mut records: Vec<&Record> =
        tx.model.all().filter(|record| !record.is_noted() && tx.model.is_live(record) && eligible(record)).collect();
    records.sort_by_key(|record| std::cmp::Reverse(record.changed()));
    let pending: Vec<&Record> = (candidates.iter())
        .filter(|candidate| candidate.fate == Fate::Pending && eligible(&candidate.record))
        .map(|candidate| &candidate.record)
        .collect();
    let in_words =
        |choices: &[&'_ Record]| find::by_hint(choices, hint, wanted, |record| tx.model.describe(record)).cloned();
    let found = match by_id {
        Some(record) => record.clone(),
        None => match in_words(&records) {
            Err(Error::NoMatch { .. }) if !pending.is_empty() => in_words(&[records, pending].concat())?,
            found => found?,
        },
    };
    let candidate = candidates.into_iter().find(|candidate| candidate.record.id == found.id);
    Ok(candidate.map_or(Target::Record(found), |candidate| Target::Candidate(Box::new(candidate))))
}

/// Makes a leaning `decided`, or a candidate a record at the level of its wording.
pub fn approve<'a>(store: &Store, named: impl Into<Named<'a>>, approver: Approver<'_>) -> Result<Outcome> {
    let named = named.into();
    let ((), outcome) = transaction::run(store, "approve", |tx| {
        let hint = named.unless_stale(tx)?;
        tx.tells_user = approver.is_behind_hooks();
        let is_open = |record: &Record| record.kind != Kind::Tension && !record.is_firm();
        let is_leaning =
            |record: &Record| is_open(record) && (record.path.is_empty() || record.kind != Kind::Exploration);
        match target(tx, hint, "leaning or candidate", is_leaning)? {
            Target::Candidate(candidate) => {
                confirm(tx, &candidate, approver)?;
                trust::judge_candidate(tx, &candidate, true);
                Ok(())
            }
            Target::Record(record) => approve_record(tx, record, approver),
        }
    })?;
    Ok(outcome)
}

/// Records a candidate at the level of its wording. The agent approves only what the user has committed to since.
fn confirm(tx: &mut Transaction<'_>, candidate: &Candidate, approver: Approver<'_>) -> Result<()> {
    tx.source.turn.clone_from(&candidate.turn);
    let warrant = warrant(tx, &candidate.record, approver)?;
    tx.remember(candidate.memo(Fate::Confirmed));
    let is_committed = matches!(approver, Approver::Agent(_)) && candidate.record.kind != Kind::Exploration;
    let standing = if candidate.is_firm || is_committed { Standing::Firm(warrant) } else { Standing::Leaning };
    place::place(tx, candidate.proposal(standing))
}

fn approve_record(tx: &mut Transaction<'_>, record: Record, approver: Approver<'_>) -> Result<()> {
    require_live(&tx.model, &record)?;
    let refuse = |instead| Err(Error::WrongKind { record: record.cited(), verb: "approved", instead });
    match record.kind {
        Kind::Tension => return refuse("it is a tension, which `forge resolve` closes"),
        Kind::Exploration => return refuse("it is an open question; answer it with `forge add --supersedes`"),
        _ if record.is_firm() => {
            tx.report(EffectKind::Repeated, &record, "");
            return Ok(());
        }
        _ => {}
    }
    let warrant = warrant(tx, &record, approver)?;
    if record.is_noted() {
        let mut own = Record::new(record.kind, &forge_base::budget::line(record.statement(), 1_000));
        own.set_reason(record.reason());
        own.add(Key::Supersedes, [&record.id]);
        return place::place(tx, Proposal::new(own, Standing::Firm(warrant), Extractor::Command));
    }
    trust::judge_capture(tx, &record, Verdict::CaptureConfirmed)?;
    place::commit(tx, &record, record.clone(), warrant, None)
}

/// Where hooks run, the agent's word is not enough: a captured prompt must accept the record.
fn warrant(tx: &mut Transaction<'_>, record: &Record, approver: Approver<'_>) -> Result<Warrant> {
    match approver {
        Approver::User => return Ok(Warrant::COMMAND),
        Approver::Agent(agent) if !agent.hooks_run => return Ok(Warrant::REPORTED_APPROVAL),
        Approver::Agent(_) => {}
    }
    let is_newer = |time| record.time(Key::Created).is_none_or(|created| time > created);
    let turns = users_turns(tx.memos, MOST_TURNS)?.into_iter().take(ACCEPTING_TURNS).map(|heard| heard.turn);
    let accepted = turns.take_while(|turn| is_newer(turn.time)).find(|turn| validate::accepts(&turn.body, record));
    let (turn, warrant) = (accepted.zip(Warrant::of_words(Tone::Plain, Evidence::UserWords)))
        .ok_or_else(|| Error::NotAccepted(record.cited()))?;
    tx.source = Source::of(&turn);
    Ok(warrant)
}

/// Marks a record as no longer holding, or dismisses a candidate.
pub fn retire<'a>(store: &Store, named: impl Into<Named<'a>>, reason: Option<&str>) -> Result<Outcome> {
    let named = named.into();
    let ((), outcome) = transaction::run(store, "retire", |tx| {
        let hint = named.unless_stale(tx)?;
        match target(tx, hint, "record or candidate", |record| record.kind != Kind::Tension)? {
            Target::Candidate(candidate) if candidate.fate == Fate::Dismissed => {
                Err(Error::Closed { record: candidate.record.cited(), state: State::Dismissed })
            }
            Target::Candidate(candidate) => {
                tx.remember(candidate.memo(Fate::Dismissed));
                trust::judge_candidate(tx, &candidate, false);
                tx.report(EffectKind::Dismissed, &candidate.record, "");
                Ok(())
            }
            Target::Record(record) if record.kind == Kind::Tension => {
                close(tx, record, Closing::Dismiss, reason.unwrap_or_default(), Some(Approver::User))
            }
            Target::Record(record) => retire_record(tx, record, reason, None).map(drop),
        }
    })?;
    Ok(outcome)
}

pub(crate) fn retire_record(
    tx: &mut Transaction<'_>,
    mut record: Record,
    reason: Option<&str>,
    cause: Option<&Proposal>,
) -> Result<Record> {
    require_live(&tx.model, &record)?;
    record.close(State::Retired, reason, tx.now());
    tx.update(&record)?;
    if cause.is_some() {
        tx.trace(&record.id, Step::Retired, cause);
    }
    trust::judge_capture(tx, &record, Verdict::CaptureDismissed)?;
    let replaced = record.texts(Key::Supersedes).filter_map(|id| tx.model.get(id)).find(|old| old.is_firm());
    let gap =
        replaced.map(|old| format!("{}, which it replaced, does not come back unless you add it again", old.cited()));
    let note = gap.unwrap_or_else(|| dependents_note(&tx.model, &record));
    tx.report(EffectKind::Retired, &record, note);
    Ok(record)
}

/// Puts a retired record in force again, at the commitment that it had.
pub fn reinstate(store: &Store, named: Named<'_>) -> Result<Outcome> {
    let ((), outcome) = transaction::run(store, "reinstate", |tx| {
        let id = named.unless_stale(tx)?;
        let old = tx.model.get(id).cloned().ok_or_else(|| Error::no_id(id))?;
        if !tx.model.can_reinstate(&old) {
            let instead = "only a retired record that nothing replaced can be; add it again instead";
            return Err(Error::WrongKind { record: old.cited(), verb: "restored", instead });
        }
        let mut record = old.clone();
        record.reopen();
        let record = tx.update(&record)?;
        trust::withdraw(tx, id)?;
        tx.report(EffectKind::Changed, &record, "it is in force again");
        propagate::follow(tx, &record, Some(&old), None)
    })?;
    Ok(outcome)
}

/// Takes back a verdict on a candidate that changed no file, and so left no operation to undo.
pub fn reopen(store: &Store, id: &str) -> Result<Outcome> {
    let ((), outcome) = transaction::run(store, "reopen", |tx| {
        let candidates = Candidate::recent(tx.memos, usize::MAX)?;
        let candidate = candidates.into_iter().find(|it| it.record.id == id).ok_or_else(|| Error::no_id(id))?;
        if tx.model.get(id).is_some() {
            return Err(Error::Stale);
        }
        if candidate.fate != Fate::Pending {
            tx.remember(candidate.memo(Fate::Pending));
            trust::withdraw(tx, id)?;
        }
        tx.effects.push(Effect {
            what: EffectKind::Held,
            level: candidate.level(),
            record: candidate.record,
            note: String::new(),
        });
        Ok(())
    })?;
    Ok(outcome)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing<'a> {
    /// The conflict was real, and is dealt with. Both records stay.
    Resolve,
    /// There was no conflict.
    Dismiss,
    /// The side that this id or these words name replaces the other.
    Keep(&'a str),
}

pub fn resolve<'a>(
    store: &Store,
    named: impl Into<Named<'a>>,
    closing: Closing<'_>,
    resolution: &str,
    by: Approver<'_>,
) -> Result<Outcome> {
    let named = named.into();
    let ((), outcome) = transaction::run(store, "resolve", |tx| {
        let hint = named.unless_stale(tx)?;
        tx.tells_user = by.is_behind_hooks();
        let model = &tx.model;
        let all = || model.all().filter(|record| record.kind == Kind::Tension);
        let by_id = if hint.contains('_') { find::by_id(all(), hint)? } else { None };
        let in_words =
            || find::by_hint(&model.live(Kind::Tension), hint, "open tension", |tension| model.describe(tension));
        let tension = by_id.map_or_else(in_words, Ok)?.clone();
        close(tx, tension, closing, resolution, Some(by))
    })?;
    Ok(outcome)
}

/// Resolves every open tension, or those of one severity. Nobody looked at each, so trust stays as it is.
pub fn resolve_all(
    store: &Store,
    severity: Option<Severity>,
    closing: Closing<'_>,
    resolution: &str,
    by: Approver<'_>,
) -> Result<Outcome> {
    let ((), outcome) = transaction::run(store, "resolve", |tx| {
        tx.tells_user = by.is_behind_hooks();
        let mut open: Vec<Record> = tx.model.live(Kind::Tension).into_iter().cloned().collect();
        open.retain(|tension| severity.is_none_or(|severity| tension.severity() == severity));
        open.into_iter().try_for_each(|tension| close(tx, tension, closing, resolution, None))
    })?;
    Ok(outcome)
}

/// `judge` is who looked at this very tension.
fn close(
    tx: &mut Transaction<'_>,
    mut tension: Record,
    closing: Closing<'_>,
    resolution: &str,
    judge: Option<Approver<'_>>,
) -> Result<()> {
    require_live(&tx.model, &tension)?;
    edit::check_reason(resolution)?;
    let description = tx.model.describe(&tension);
    let (state, verdict) = match closing {
        Closing::Dismiss => (State::Dismissed, Verdict::TensionDismissed),
        Closing::Resolve | Closing::Keep(_) => (State::Resolved, Verdict::TensionResolved),
    };
    tension.close(state, Some(resolution), tx.now());
    if let [Some(a), Some(b)] = tx.model.sides(&tension) {
        // The team should not have to close it again.
        tension.scope = a.scope.common(b.scope);
    }
    let tension = tx.update(&tension)?;
    tx.report(EffectKind::Resolved, &tension, description);
    if judge.is_some() {
        trust::judge(tx, &tension.id, verdict);
    }
    let Closing::Keep(hint) = closing else { return Ok(()) };

    let sides: Vec<&Record> = tx.model.sides(&tension).into_iter().flatten().collect();
    let mut kept = find::by_hint(&sides, hint, "side of the tension", |side| side.statement().to_owned())?.clone();
    let mut other = (*sides.iter().find(|side| side.id != kept.id).unwrap_or(&sides[0])).clone();
    // A private record's id has no place in a file that others have.
    if !kept.is_own() || kept.scope != other.scope && other.scope == Scope::Me {
        other.close(State::Retired, Some(resolution), tx.now());
        tx.update(&other)?;
    } else {
        kept.add(Key::Supersedes, [&other.id]);
        tx.update(&kept)?;
    }
    let note = dependents_note(&tx.model, &other);
    match judge.filter(|_| kept.is_noted() && other.is_firm()) {
        // The agent's note binds nobody, so the user's choice of it becomes a record of their own.
        Some(Approver::User) => {
            tx.report(EffectKind::Replaced, &other, note);
            return approve_record(tx, kept, Approver::User);
        }
        Some(Approver::Agent(_)) => {
            let gap = format!("nothing is decided in its place, as {} is only the agent's note", kept.cited());
            tx.report(EffectKind::Replaced, &other, gap);
        }
        None => tx.report(EffectKind::Replaced, &other, note),
    }
    Ok(())
}

/// Ends the conversation that a server's calls belong to, and returns its id.
pub fn end_conversation(store: &Store, agent: Agent<'_>, reason: &str) -> Result<String> {
    let written = store.write(forge_store::Kind::Write, "end session", |draft| -> Result<String> {
        let prompts = if agent.hooks_run { users_turns(draft.memos(), ACCEPTING_TURNS)? } else { Vec::new() };
        let id = prompts.first().map_or(agent.conversation, |heard| &heard.turn.body.conversation);
        let mut conversation = Conversation::resume(draft.memos(), id)?;
        if conversation.turns > 0 {
            conversation.ended = Some(reason.to_owned());
            draft.remember(conversation.memo());
        }
        Ok(conversation.id)
    })?;
    Ok(written.value)
}

/// Applies the user's own edit, and leaves the commitment alone. A candidate is confirmed in its new words.
pub fn edit<'a>(store: &Store, named: impl Into<Named<'a>>, edit: &Edit) -> Result<Outcome> {
    let named = named.into();
    let ((), outcome) = transaction::run(store, "edit", |tx| match editable(tx, named.unless_stale(tx)?)? {
        Target::Candidate(mut candidate) => {
            let record = edit.applied_to(&candidate.record, tx.root)?;
            if candidate.extractor == Extractor::BuiltIn {
                let was_right = record.statement() == candidate.record.statement();
                trust::judge(
                    tx,
                    &record.id,
                    if was_right { Verdict::CaptureConfirmed } else { Verdict::CaptureCorrected },
                );
            }
            candidate.record = record;
            confirm(tx, &candidate, Approver::User)
        }
        Target::Record(old) => save(tx, &old, edit.applied_to(&old, tx.root)?, None).map(drop),
    })?;
    Ok(outcome)
}

/// The record or candidate that [`edit`] would change, and its version.
pub fn find_editable(store: &Store, hint: &str) -> Result<(Record, String)> {
    let (found, _) = transaction::rehearse(store, |tx| {
        Ok(match editable(tx, hint)? {
            Target::Candidate(candidate) => (candidate.record.clone(), candidate.version()),
            Target::Record(record) => (record.clone(), tx.model.version(&record)),
        })
    })?;
    Ok(found)
}

fn editable(tx: &Transaction<'_>, hint: &str) -> Result<Target> {
    let found = target(tx, hint, "record or candidate", |record| record.kind != Kind::Tension)?;
    if let Target::Record(record) = &found {
        if record.kind == Kind::Tension {
            let instead = "it is a tension; edit one of its sides, or resolve it";
            return Err(Error::WrongKind { record: record.cited(), verb: "edited", instead });
        }
        tx.check_own(record)?;
        require_live(&tx.model, record)?;
    }
    Ok(found)
}
