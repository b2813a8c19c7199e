//! Records that may no longer be true, or that say the same as another, and the user's verdicts on them.

use std::collections::{BTreeSet, HashMap, HashSet};

use forge_language::terms;
use forge_store::{MemoBody, Memos, NewMemo, Scope, Store};
use serde::{Deserialize, Serialize};

use crate::decisions::gist::{Gist, carries_meaning};
use crate::decisions::uses::{Use, UseKind};
use crate::decisions::{
    Candidate, EffectKind, Error, Key, Kind, Model, Named, Outcome, Record, Result, Waiting, transaction, verbs,
};

/// A rule that is waived this often may be too wide.
const OFTEN: usize = 3;
/// Near-duplicates have this share of their words in common.
const ALIKE: f32 = 0.7;
/// A word that more records have is no reason to compare them.
const COMMON: usize = 50;

/// The user has seen what is wrong with a record, and keeps it. Its key is the record's id.
#[derive(Serialize, Deserialize)]
struct Kept {
    /// See [`Waiting::cause`].
    cause: String,
    #[serde(default)]
    is_taken_back: bool,
}

impl MemoBody for Kept {
    const KIND: &'static str = "kept";
}

/// What the journal knows of that.
#[derive(Debug, Default)]
pub struct Upkeep {
    pub candidates: usize,
    /// For each record, how often it was waived since the user last kept it.
    waivers: HashMap<String, usize>,
    kept: HashSet<(String, String)>,
}

impl Upkeep {
    pub fn read(memos: Memos<'_>) -> forge_store::Result<Self> {
        let mut kept = memos.newest::<Kept>(usize::MAX)?;
        let mut seen = HashSet::new();
        kept.retain(|memo| seen.insert((memo.key.clone(), memo.body.cause.clone())) && !memo.body.is_taken_back);
        let mut waivers = HashMap::new();
        for waiver in memos.with_key::<Use>(UseKind::Waiver.as_str())? {
            let is_new = |id: &String| kept.iter().all(|kept| kept.key != *id || kept.time < waiver.time);
            waiver
                .body
                .records
                .iter()
                .filter(|id| is_new(id))
                .for_each(|id| *waivers.entry(id.clone()).or_default() += 1);
        }
        let kept = kept.into_iter().map(|memo| (memo.key, memo.body.cause)).collect();
        Ok(Self { candidates: Candidate::pending(memos)?.len(), waivers, kept })
    }

    fn is_open(&self, item: &Waiting<'_>) -> bool {
        !self.kept.contains(&(item.record().id.clone(), item.cause()))
    }

    /// The stale records, and those that keep being waived.
    pub fn in_doubt<'a>(&self, model: &'a Model) -> Vec<Waiting<'a>> {
        let own = || model.all().filter(|record| record.is_own() && record.kind != Kind::Tension);
        let stale = own()
            .filter_map(|record| Some(Waiting::Stale(record, model.stale(record)?)))
            .filter(|item| self.is_open(item));
        let waivers = |record: &'a Record| Some((record, *self.waivers.get(&record.id)?));
        let waived = own().filter_map(waivers).filter(|(record, count)| *count >= OFTEN && model.is_live(record));
        stale.chain(waived.map(|(record, count)| Waiting::Waived(record, count))).collect()
    }

    /// The user's own commitments, less those that they chose to keep so.
    pub fn private<'a>(&self, model: &'a Model) -> Vec<Waiting<'a>> {
        let records = [Kind::Goal].into_iter().chain(Kind::rules()).flat_map(|kind| model.live(kind));
        let own = records.filter(|record| record.scope == Scope::Me && record.is_firm() && !record.is_inherited());
        own.map(Waiting::Private).filter(|item| self.is_open(item)).collect()
    }

    /// Pairs of records in nearly the same words, the older first.
    pub fn duplicates<'a>(&self, model: &'a Model) -> Vec<Waiting<'a>> {
        let mut records: Vec<&Record> =
            Kind::rules().flat_map(|kind| model.live(kind)).filter(|it| it.is_own() && it.is_firm()).collect();
        records.sort_by_cached_key(|record| record.text(Key::Created));
        // Stemming is the slow part, and most words come again. So each is stemmed once, and goes by a number.
        let (mut numbers, mut stems) = (HashMap::new(), HashMap::new());
        let mut number = |term: String| {
            *numbers.entry(term).or_insert_with_key(|term| {
                let next = stems.len();
                carries_meaning(term).then(|| *stems.entry(terms::stem(term)).or_insert(next))
            })
        };
        let content =
            |record: &&Record| terms::of_text(record.statement()).into_iter().filter_map(&mut number).collect();
        let words: Vec<BTreeSet<usize>> = records.iter().map(content).collect();
        let mut holders: Vec<Vec<usize>> = vec![Vec::new(); stems.len()];
        let mut pairs = Vec::new();
        for (at, own) in words.iter().enumerate() {
            let earlier = own.iter().map(|word| &holders[*word]).filter(|all| all.len() <= COMMON);
            let earlier: BTreeSet<usize> = earlier.flatten().copied().collect();
            let is_alike = |other: &usize| {
                let shared = own.intersection(&words[*other]).count();
                shared as f32 >= ALIKE * (own.len() + words[*other].len() - shared) as f32
            };
            let twins = earlier.into_iter().filter(is_alike).filter(|other| agree(model, records[*other], records[at]));
            pairs.extend(
                twins.map(|other| Waiting::Duplicate([records[other], records[at]])).find(|item| self.is_open(item)),
            );
            own.iter().for_each(|word| holders[*word].push(at));
        }
        pairs
    }
}

/// Whether they have the same names, numbers, negation and reach.
fn agree(model: &Model, a: &Record, b: &Record) -> bool {
    let facts = |record: &Record| {
        let Gist { mut technologies, numbers, .. } = Gist::of(record.statement());
        let ruled_out = record.read_statement().ruled_out();
        technologies.sort_unstable();
        (technologies, numbers, ruled_out, record.read_statement().is_negative(), record.scope == Scope::Everywhere)
    };
    facts(a) == facts(b)
        && a.texts(Key::RelatedFiles).eq(b.texts(Key::RelatedFiles))
        && !model.tensions_of(&a.id).any(|tension| tension.texts(Key::Between).any(|side| side == b.id))
}

/// Notes that a record stays as it is, so that `cause` brings it up no more.
pub fn keep<'a>(store: &Store, named: impl Into<Named<'a>>, cause: &str) -> Result<Outcome> {
    note_kept(store, named.into(), &Kept { cause: cause.to_owned(), is_taken_back: false })
}

/// Takes that back.
pub fn unkeep(store: &Store, id: &str, cause: &str) -> Result<Outcome> {
    note_kept(store, id.into(), &Kept { cause: cause.to_owned(), is_taken_back: true })
}

fn note_kept(store: &Store, named: Named<'_>, kept: &Kept) -> Result<Outcome> {
    let ((), outcome) = transaction::run(store, "keep", |tx| {
        let id = named.unless_stale(tx)?;
        let record = tx.model.get(id).ok_or_else(|| Error::no_id(id))?.clone();
        tx.remember(NewMemo::new(id, kept));
        tx.report(EffectKind::Kept, &record, if kept.cause.is_empty() { "it stays private" } else { "" });
        Ok(())
    })?;
    Ok(outcome)
}

/// Retires one of two duplicates. The other takes over its checks and cues, unless those are private.
pub fn keep_one<'a>(store: &Store, kept: impl Into<Named<'a>>, other: impl Into<Named<'a>>) -> Result<Outcome> {
    let (kept, other) = (kept.into(), other.into());
    let ((), outcome) = transaction::run(store, "keep", |tx| {
        let live = |named: Named<'_>| {
            let id = named.unless_stale(tx)?;
            tx.model.get(id).filter(|record| tx.model.is_live(record)).cloned().ok_or_else(|| Error::no_id(id))
        };
        let (mut kept, other) = (live(kept)?, live(other)?);
        if other.scope == kept.scope || kept.scope == Scope::Me {
            [Key::Cues, Key::Checks, Key::Forbids].into_iter().for_each(|key| kept.add(key, other.texts(key)));
            tx.update(&kept)?;
        }
        verbs::retire_record(tx, other, Some("Another record says the same"), None).map(drop)
    })?;
    Ok(outcome)
}
