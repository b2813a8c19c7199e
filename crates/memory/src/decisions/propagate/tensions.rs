//! Raising a tension between two records that cannot both be followed.

use std::collections::HashSet;

use forge_store::{Arrived, Scope, Store};

use super::neighbours;
use crate::decisions::effect::{EffectKind, Outcome};
use crate::decisions::error::Result;
use crate::decisions::extract::Proposal;
use crate::decisions::transaction::{self, Transaction};
use crate::decisions::{Commitment, Key, Kind, Model, Record, Severity};

/// A record that clashes with more than this is wrong in itself, and more tensions would say nothing new.
const MOST_TENSIONS: usize = 5;
/// Of the records that arrive at once, as in a new clone, only the newest are compared unasked.
const MOST_ARRIVALS: usize = 100;

/// Two records that clash, by id.
#[derive(Clone, Debug)]
struct Pair {
    new: String,
    old: String,
    explanation: String,
}

fn binds(record: &Record) -> bool {
    record.is_firm() || record.is_noted()
}

/// The clashes that Forge can be sure of, between `new` and the records near it.
fn by_rule(model: &Model, new: &Record) -> Vec<Pair> {
    let statement = new.read_statement();
    // The shelf is the agent's own to keep in order, and the project above has its own tensions.
    let is_anothers = |old: &Record| old.is_noted() && new.is_noted() || old.is_inherited() && new.is_inherited();
    let others = neighbours(model, new, &statement).into_iter().filter(|old| binds(old) && !is_anothers(old));
    let pair = |old: &Record| {
        let explanation = statement.clash(&old.read_statement())?.explanation;
        Some(Pair { new: new.id.clone(), old: old.id.clone(), explanation })
    };
    others.filter_map(pair).collect()
}

/// Compares `new` with the records near it, and with those that the extractor of its `cause` named.
pub(crate) fn raise(tx: &mut Transaction<'_>, new: &Record, cause: Option<&Proposal>) -> Result<()> {
    let named = cause.map_or(&[][..], |cause| &cause.conflicts_with);
    let reported = cause.and_then(|cause| cause.clash.as_deref()).unwrap_or("they were reported as conflicting");
    let mut pairs = by_rule(&tx.model, new);
    for old in named.iter().filter_map(|id| tx.model.get(id)) {
        if tx.model.is_live(old) && old.id != new.id && binds(old) {
            pairs.push(Pair { new: new.id.clone(), old: old.id.clone(), explanation: reported.to_owned() });
        }
    }
    if binds(new) {
        return pairs.iter().try_for_each(|pair| store(tx, pair, None));
    }
    if let Some((old, pair)) = pairs.into_iter().find_map(|pair| Some((tx.model.get(&pair.old)?.clone(), pair))) {
        tx.report(EffectKind::WouldClash, &old, pair.explanation);
    }
    Ok(())
}

/// The pair's records, if both stand and no tension has dealt with them as they are worded now.
fn unjudged<'a>(model: &'a Model, pair: &Pair) -> Option<[&'a Record; 2]> {
    let sides = [model.get(&pair.new)?, model.get(&pair.old)?];
    let mut earlier =
        model.tensions_of(&pair.new).filter(|tension| tension.texts(Key::Between).any(|id| id == pair.old));
    let is_known = earlier.any(|tension| model.is_live(tension) || tension.has_judged(sides));
    let is_full = model.tensions_of(&pair.new).filter(|tension| model.is_live(tension)).count() >= MOST_TENSIONS;
    (!is_known && !is_full && sides.iter().all(|side| model.is_live(side))).then_some(sides)
}

/// Without a `scope`, the tension goes where both its sides do.
fn store(tx: &mut Transaction<'_>, pair: &Pair, scope: Option<Scope>) -> Result<()> {
    let Some([new, old]) = unjudged(&tx.model, pair) else { return Ok(()) };
    let mut tension = Record::new(Kind::Tension, &pair.explanation);
    tension.scope = scope.unwrap_or(new.scope.common(old.scope));
    tension.add(Key::Severity, [severity(&tx.model, new, old).as_str()]);
    tension.add(Key::Judged, [Record::digest([new, old])]);
    tension.add(Key::Between, [&new.id, &old.id]);
    let tension = tx.create(tension)?;
    let description = tx.model.describe(&tension);
    tx.report(EffectKind::Raised, &tension, description);
    Ok(())
}

fn severity(model: &Model, new: &Record, old: &Record) -> Severity {
    if model.level(old) == Commitment::Locked {
        Severity::Blocking
    } else if old.is_soft() || new.is_soft() || old.is_noted() && old.kind == Kind::Decision {
        Severity::Informational
    } else {
        Severity::Significant
    }
}

/// The clashes of the newest `limit` wanted records for which there is no tension yet. It is slow, and needs no lock.
fn unseen(model: &Model, wanted: impl Fn(&Record) -> bool, limit: usize) -> Vec<Pair> {
    let mut records: Vec<&Record> = model
        .all()
        .filter(|record| record.kind.stance().is_some() && wanted(record) && model.is_live(record))
        .collect();
    // The newer of two is the newcomer.
    records.sort_by_key(|record| std::cmp::Reverse(record.changed()));
    let mut seen = HashSet::new();
    let mut pairs: Vec<Pair> = records.into_iter().take(limit).flat_map(|new| by_rule(model, new)).collect();
    pairs.retain(|pair| {
        let sides = if pair.new < pair.old { [&pair.new, &pair.old] } else { [&pair.old, &pair.new] };
        seen.insert(sides.map(String::clone)) && unjudged(model, pair).is_some()
    });
    pairs
}

/// Compares every record with the others, or `only` one.
pub fn scan(store: &Store, only: Option<&str>) -> Result<Outcome> {
    let model = Model::read(&store.read()?, store.project());
    let pairs = unseen(&model, |record| only.map_or(record.is_firm(), |id| record.id == id), usize::MAX);
    if pairs.is_empty() {
        return Ok(Outcome::default());
    }
    Ok(transaction::run(store, "scan", |tx| pairs.iter().try_for_each(|pair| self::store(tx, pair, None)))?.1)
}

/// How many clashes a [`scan`] would find.
pub fn count_unseen_clashes(model: &Model) -> usize {
    unseen(model, Record::is_firm, usize::MAX).len()
}

/// Raises the tensions of the records that `arrived` by a merge or an edit by hand. Returns whether a file changed.
///
/// A read leads here, and must write nothing that Git sees. So each is the user's own until they close it.
pub fn compare_arrivals(store: &Store, model: &Model, arrived: &[String]) -> Result<bool> {
    let arrived: HashSet<&str> = arrived.iter().map(String::as_str).collect();
    let pairs = unseen(model, |record| record.is_firm() && arrived.contains(record.id.as_str()), MOST_ARRIVALS);
    // It is part of an outside change, which `undo` passes over.
    let ((), outcome) = transaction::run_as(store, forge_store::Kind::External, "compare", |tx| {
        pairs.iter().try_for_each(|pair| self::store(tx, pair, Some(Scope::Me)))?;
        for tension in overtaken(&tx.model, &arrived) {
            tx.remove(&tension)?;
        }
        let mut later = Arrived::unsettled(tx.memos, tx.project)?;
        later.retain(|id| !arrived.contains(id.as_str()));
        tx.remember(Arrived::default().memo(tx.project));
        if !later.is_empty() {
            tx.remember(Arrived { ids: later }.memo(tx.project));
        }
        Ok(())
    })?;
    Ok(outcome.operation.is_some())
}

/// The user's own open tensions for whose pair one of the team's has arrived.
fn overtaken(model: &Model, arrived: &HashSet<&str>) -> Vec<Record> {
    let pair =
        |tension: &'_ Record| tension.texts(Key::Between).map(str::to_owned).collect::<std::collections::BTreeSet<_>>();
    let is_the_teams = |record: &&Record| record.kind == Kind::Tension && record.scope == Scope::Team;
    let shared: HashSet<_> =
        model.all().filter(is_the_teams).filter(|tension| arrived.contains(tension.id.as_str())).map(pair).collect();
    let own = model.live(Kind::Tension).into_iter().filter(|tension| tension.scope == Scope::Me);
    own.filter(|tension| shared.contains(&pair(tension))).cloned().collect()
}
