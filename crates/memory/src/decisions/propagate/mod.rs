//! What a new or changed record means for the others: what it settles, depends on and clashes with.

mod explorations;
pub(crate) mod tensions;

use forge_language::technology::Technology;
use forge_reading::clash::{ClashKind, Statement};
use forge_store::Scope;

use crate::decisions::effect::EffectKind;
use crate::decisions::error::Result;
use crate::decisions::extract::Proposal;
use crate::decisions::gist::Gist;
use crate::decisions::memos::{Extractor, Step};
use crate::decisions::model::KeyedRecord;
use crate::decisions::model::ladder::DEPENDENTS_TO_LOCK;
use crate::decisions::transaction::Transaction;
use crate::decisions::{Commitment, Key, Kind, Model, Record};

/// A record is compared in full with this many, those that share the rarest words with it.
const NEIGHBOURS: usize = 40;
/// The shelf's records have no cached keys, so only the newest take part.
const NOTED: usize = 200;

/// The live records that could clash with `record` or repeat it, the nearest first.
pub(crate) fn neighbours<'a>(model: &'a Model, record: &Record, statement: &Statement) -> Vec<&'a Record> {
    if record.kind.stance().is_none() {
        return Vec::new();
    }
    let keys = statement.keys();
    let mut noted: Vec<&Record> = model.all().filter(|other| other.is_noted()).collect();
    noted.sort_by_cached_key(|other| std::cmp::Reverse(other.changed()));
    let noted: Vec<KeyedRecord> = noted.into_iter().take(NOTED).cloned().map(KeyedRecord::of).collect();

    let mut holders = vec![0u32; keys.len()];
    // Thousands may share a word, so the places of their keys lie in one list.
    let (mut near, mut shared) = (Vec::new(), Vec::new());
    let own = model.get(&record.id);
    for entry in model.entries().chain(noted.iter().filter(|entry| entry.record.id != record.id)) {
        let is_near = keys.iter().any(|key| entry.keys.contains(key));
        if !is_near || own.is_some_and(|own| std::ptr::eq(own, &entry.record)) || !model.stands(entry) {
            continue;
        }
        let start = shared.len();
        for (at, key) in keys.iter().enumerate() {
            if entry.keys.contains(key) {
                holders[at] += 1;
                shared.push(at);
            }
        }
        near.push((&entry.record, start..shared.len()));
    }
    let rarity = |shared: &[usize]| shared.iter().map(|at| 1.0 / f64::from(holders[*at])).sum::<f64>();
    let mut ranked: Vec<(f64, usize)> = near.iter().map(|(_, keys)| rarity(&shared[keys.clone()])).zip(0..).collect();
    let nearest_first = |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    if ranked.len() > NEIGHBOURS {
        ranked.select_nth_unstable_by(NEIGHBOURS, nearest_first);
        ranked.truncate(NEIGHBOURS);
    }
    ranked.sort_by(nearest_first);
    ranked.into_iter().filter_map(|(_, at)| model.get(&near[at].0.id)).collect()
}

/// Adds the relations that a record's own words imply, before it is written.
pub(crate) fn link(model: &Model, record: &mut Record) {
    let statement = record.read_statement();
    record.add(Key::Supersedes, explorations::settled_by(model, record));
    if !record.is_firm() {
        return;
    }
    let overruled = neighbours(model, record, &statement).into_iter().filter(|old| {
        let clash = || statement.clash(&old.read_statement()).map(|clash| clash.kind);
        !old.is_firm() && !old.is_noted() && matches!(clash(), Some(ClashKind::Rival | ClashKind::RejectedReturns))
    });
    record.add(Key::Supersedes, overruled.map(|old| &old.id).collect::<Vec<_>>());
    // Going back on a change of mind also takes back the rejection that came with it.
    let taken_back = model.linking().filter(|old| {
        let came_with_it =
            old.texts(Key::DependsOn).any(|id| record.texts(Key::Supersedes).any(|replaced| replaced == id));
        came_with_it && old.withdrawn_decision().is_some() && statement.clash(&old.read_statement()).is_some()
    });
    record.add(Key::Supersedes, taken_back.map(|old| &old.id).collect::<Vec<_>>());
    if record.kind == Kind::Decision {
        record.add(Key::DependsOn, foundations(model, record, &statement));
    }
}

/// The decisions for a technology that this one's choice is part of, or that its reason names.
fn foundations<'a>(model: &'a Model, record: &Record, statement: &Statement) -> Vec<&'a str> {
    let chosen = statement.chosen();
    let wholes = chosen.iter().flat_map(|part| part.with_wholes());
    let needed = wholes.chain(Gist::of(record.reason()).technologies).filter(|name| !chosen.contains(name));
    let chose = needed.filter_map(|name| {
        let probe = Record::new(Kind::Decision, &format!("Use {}", name.name()));
        let mut decisions = neighbours(model, &probe, &probe.read_statement());
        decisions.retain(|old| {
            let earlier = old.read_statement();
            let is_replaced = record.texts(Key::Supersedes).any(|id| id == old.id) || old.id == record.id;
            old.kind == Kind::Decision
                && (old.scope == record.scope || record.scope == Scope::Me)
                && old.is_firm()
                && !is_replaced
                && earlier.chosen().contains(&name)
                && statement.clash(&earlier).is_none()
        });
        // Of several, the first is the one that brought it in.
        decisions.into_iter().min_by_key(|old| old.text(Key::Created)).map(|old| old.id.as_str())
    });
    chose.collect()
}

/// Carries a written record's consequences through. `before` is its earlier version.
pub(crate) fn follow(
    tx: &mut Transaction<'_>,
    record: &Record,
    before: Option<&Record>,
    cause: Option<&Proposal>,
) -> Result<()> {
    let added = |key: Key| -> Vec<Record> {
        let new =
            record.texts(key).filter(|id| before.is_none_or(|before| before.texts(key).all(|known| known != *id)));
        new.filter_map(|id| tx.model.get(id)).cloned().collect()
    };
    let (replaced, foundations) = (added(Key::Supersedes), added(Key::DependsOn));
    // What the built-in reader found leads to no statement that the user did not write.
    let may_word = cause.is_none_or(|cause| cause.extractor != Extractor::BuiltIn);
    for old in replaced {
        let mut note = dependents_note(&tx.model, &old);
        if old.scope == Scope::Team && record.scope != Scope::Team && note.is_empty() {
            note = "the team still has it".to_owned();
        }
        tx.report(EffectKind::Replaced, &old, note);
        if may_word {
            reject_withdrawn(tx, &old, record, cause)?;
        }
    }
    let newly_firm = before.is_some_and(|before| !before.is_firm()).then_some(record);
    for decision in foundations.iter().chain(newly_firm) {
        let dependents = tx.model.dependents(&decision.id);
        let is_the_third = dependents.len() == DEPENDENTS_TO_LOCK || decision.id == record.id;
        if is_the_third && tx.model.level(decision) == Commitment::Locked {
            let note = format!("{} depend on it", dependents.join(", "));
            tx.report(EffectKind::Locked, decision, note);
        }
    }
    tensions::raise(tx, record, cause)?;
    if record.kind == Kind::Rejection && record.is_firm() && may_word {
        explorations::narrow(tx, record)?;
    }
    Ok(())
}

/// Names the decisions that rested on a record which no longer stands.
pub(crate) fn dependents_note(model: &Model, record: &Record) -> String {
    match model.dependents(&record.id) {
        [] => String::new(),
        ids => format!("{} depended on it", ids[..ids.len().min(10)].join(", ")),
    }
}

/// A technology that was given up for another is ruled out for that job, so that it raises a tension if it returns.
fn reject_withdrawn(tx: &mut Transaction<'_>, old: &Record, new: &Record, cause: Option<&Proposal>) -> Result<()> {
    let Some(warrant) = cause.and_then(Proposal::warrant) else { return Ok(()) };
    if !old.is_firm() || [old.kind, new.kind] != [Kind::Decision; 2] {
        return Ok(());
    }
    // The rejection repeats the old statement, so all that this names must have been given up.
    let named = Gist::of(old.statement()).technologies;
    let later = new.read_statement();
    let is_given_up = |name: &Technology| {
        let is_rival = |other: &Technology| other.kinds().any(|kind| name.kinds().any(|own| own == kind));
        let chosen = later.chosen();
        let is_kept = chosen.iter().any(|kept| kept.with_wholes().contains(name));
        !is_kept && (later.ruled_out().contains(name) || chosen.iter().any(is_rival))
    };
    if named.is_empty() || !named.iter().all(is_given_up) {
        return Ok(());
    }
    let mut rejection = Record::withdrawal_of(old);
    rejection.scope = old.scope.common(new.scope);
    rejection.set_reason(if new.reason().is_empty() { "Another choice replaced it." } else { new.reason() });
    rejection.add(Key::Category, old.text(Key::Category));
    rejection.add(Key::RejectionType, ["categorical"]);
    rejection.add(Key::DependsOn, [&new.id]);
    rejection.commit(warrant);
    // The rejection must not cast doubt on the choice that caused it.
    let turned = rejection.read_statement();
    if turned.is_negative() && new.read_statement().clash(&turned).is_none() {
        let rejection = tx.create(rejection)?;
        tx.trace(&rejection.id, Step::Created, cause);
        tx.report(EffectKind::Recorded, &rejection, "");
    }
    Ok(())
}
