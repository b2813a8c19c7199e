//! An item that changes, rewords or ends a record. Beyond adding cues or checks, that takes the user's latest words.

mod annotation;

pub(super) use self::annotation::of_source;
use forge_base::budget::clip;
use forge_store::Scope;

use super::{Item, Remembered, all_named, named};
use crate::decisions::Step;
use crate::decisions::edit::MAX_CHECKS;
use crate::decisions::edit::{self, Edit, MAX_CUES};
use crate::decisions::error::Result;
use crate::decisions::extract::{Proposal, Standing};
use crate::decisions::gist::Gist;
use crate::decisions::memos::{Extractor, Provenance};
use crate::decisions::model::MAX_STATEMENT_BYTES;
use crate::decisions::transaction::{Source, Transaction};
use crate::decisions::validate::witness::{Heard, Witness};
use crate::decisions::validate::{self, Testimony};
use crate::decisions::{Commitment, Key, Kind, Record, place, verbs};

pub(super) const STILL_LEANING: &str = "it stays a leaning until a later prompt of the user's plainly accepts it";
const NEEDS_QUOTE: &str =
    "only `cues` and `checks` can be added without a `quote` from the user's latest prompt or pick";
pub(super) const NOT_ABOUT_IT: &str =
    "neither the quoted turn nor the message that it answers speaks of this record; ask the user, naming the record";
const HEDGED: &str = "the user's words are hedged, so they cannot undo what is decided";
const HELD_SECRET: &str = "the turn held a secret, so its words go to nobody else; the user can run `forge edit`";
/// Keys that tie a record to others, and change nothing that it says.
const LINKS: [Key; 3] = [Key::Supersedes, Key::DependsOn, Key::Cues];

pub(super) fn apply(
    tx: &mut Transaction<'_>,
    id: &str,
    item: &Item,
    witness: Witness<'_>,
    extractor: Extractor,
    remarks: &mut Vec<String>,
) -> Result<Remembered> {
    let old = named(tx, id)?;
    if old.is_in_place() && !item.retires {
        return annotation::create(tx, &old, old.statement(), item);
    }
    tx.check_own(&old)?;
    if item.quote.is_none() {
        return append(tx, &old, item);
    }
    match change(tx, &old, item, witness, extractor, remarks)? {
        Ok(changed) => Ok(changed),
        // A first check needs no quote, so one that does not count cannot stand in its way.
        Err(_) if old.text(Key::Checks).is_none() && !item.edit.texts(Key::Checks).is_empty() => append(tx, &old, item),
        Err(cause) => Ok(Remembered::unchanged(tx, &old, cause)),
    }
}

/// For `corrects`, which changes the words and leaves the kind and the commitment alone.
pub(super) fn correct(
    tx: &mut Transaction<'_>,
    old: &Record,
    item: &Item,
    witness: Witness<'_>,
    extractor: Extractor,
    remarks: &mut Vec<String>,
) -> Result<Result<Remembered, &'static str>> {
    let edit = Edit { kind: None, scope: None, ..item.edit.clone() };
    change(tx, old, &Item { edit, commitment: None, ..item.clone() }, witness, extractor, remarks)
}

/// The lists that can grow without the user's word, with the most items of each.
const APPENDED: [(Key, usize); 2] = [(Key::Cues, MAX_CUES), (Key::Checks, MAX_CHECKS)];

pub(super) fn append(tx: &mut Transaction<'_>, old: &Record, item: &Item) -> Result<Remembered> {
    let mut record = old.clone();
    let mut rest = item.edit.applied_to(old, tx.root)?;
    let mut remarks = Vec::new();
    for (key, most) in APPENDED {
        record.add(key, item.edit.texts(key));
        let kept: Vec<String> = record.texts(key).take(most).map(str::to_owned).collect();
        if kept.len() < record.texts(key).count() {
            remarks.push(format!("a record keeps {most} {key}"));
        }
        record.set_list(key, kept);
        rest.set_list(key, old.texts(key));
    }
    if APPENDED.iter().all(|(key, _)| item.edit.texts(*key).is_empty()) {
        return Ok(Remembered::unchanged(
            tx,
            old,
            if item.left_out.is_empty() { NEEDS_QUOTE } else { "nothing was left to add" },
        ));
    }
    record.make_portable(tx.root);
    if record != *old {
        edit::save(tx, old, record.clone(), None)?;
    }
    if item.retires || !item.conflicts_with.is_empty() || changes_level(old, item) || rest != *old {
        remarks.push(format!("the rest was left out: {NEEDS_QUOTE}"));
    }
    if !item.edit.texts(Key::Checks).is_empty()
        && old.texts(Key::Checks).any(|check| item.edit.texts(Key::Checks).iter().all(|new| new != check))
    {
        remarks.push(
            "its earlier checks stay; replacing them takes a `quote`, or the user's `forge edit --check`".to_owned(),
        );
    }
    Ok(remarks.into_iter().fold(Remembered::of(tx, &record), Remembered::noting))
}

fn changes_level(old: &Record, item: &Item) -> bool {
    item.commitment.is_some_and(|level| (level >= Commitment::Decided) != old.is_firm())
}

fn change(
    tx: &mut Transaction<'_>,
    old: &Record,
    item: &Item,
    witness: Witness<'_>,
    extractor: Extractor,
    remarks: &mut Vec<String>,
) -> Result<Result<Remembered, &'static str>> {
    let quote = item.quote.as_deref().unwrap_or_default();
    let mut record = item.edit.applied_to(old, tx.root)?;
    let is_last_touched = tx.memos.newest::<Provenance>(1)?.pop().is_some_and(|step| step.key == old.id);
    let rests = |heard: &Heard| {
        let points_at_it = is_last_touched && forge_reading::classifier::refers_back(quote);
        if !points_at_it && !speaks_of(heard, old) {
            return Err(NOT_ABOUT_IT);
        }
        validate::grounded(record.statement(), Some(old.statement()), quote, heard)
    };
    let testimony = match validate::testify(tx.memos, witness, quote, rests)? {
        Ok(testimony) => testimony,
        Err(cause) => return Ok(Err(cause)),
    };

    let says_otherwise = item.retires || changes_level(old, item) || {
        let mut relinked = record.clone();
        LINKS.into_iter().for_each(|key| relinked.set_list(key, old.texts(key)));
        if old.texts(Key::Checks).all(|check| record.texts(Key::Checks).any(|kept| kept == check))
            || is_still_being_made(tx, old, &testimony)?
        {
            relinked.set_list(Key::Checks, old.texts(Key::Checks));
        }
        relinked != *old
    };
    if says_otherwise {
        let lowers = old.is_firm() && changes_level(old, item);
        let brings_words = record.statement() != old.statement() || record.reason() != old.reason();
        if let Some(bar) = testimony.bar_to_changing(tx.memos, &tx.effects, old)? {
            return Ok(Err(bar));
        } else if old.is_firm() && !lowers && testimony.hedge().is_some() {
            return Ok(Err(HEDGED));
        } else if record.scope != Scope::Me && brings_words && (item.held_secret || testimony.held_secret()) {
            return Ok(Err(HELD_SECRET));
        }
    }
    if let Some(heard) = &testimony.heard {
        tx.source = Source::of(&heard.turn);
    }
    let mut cause = Proposal {
        quote: clip(quote, MAX_STATEMENT_BYTES).into_owned(),
        clash: item.clash.clone(),
        ..Proposal::new(record.clone(), testimony.warrant().map_or(Standing::Leaning, Standing::Firm), extractor)
    };
    if item.retires {
        let retired = verbs::retire_record(tx, old.clone(), item.edit.reason.as_deref(), Some(&cause))?;
        return Ok(Ok(Remembered::of(tx, &retired)));
    }

    let raises = !old.is_firm() && changes_level(old, item) && record.kind != Kind::Exploration;
    let warrant = testimony.warrant().filter(|_| raises && place::is_accepted(&testimony, old));
    if raises && warrant.is_none() {
        remarks.push(STILL_LEANING.to_owned());
    } else if old.is_firm() && changes_level(old, item) {
        record.lower();
    }
    // What a record has replaced stays replaced.
    record.set_list(Key::Supersedes, old.texts(Key::Supersedes));
    let mut replaced = all_named(tx, "supersedes", item.edit.texts(Key::Supersedes), remarks);
    replaced.retain(|other| other.id != old.id);
    let is_firm = (record.is_firm() || warrant.is_some()) && testimony.hedge().is_none();
    let replaced = replaceable(tx, &record, is_firm, replaced, &testimony, remarks)?;
    record.add(Key::Supersedes, replaced.iter().map(|other| &other.id));
    if item.edit.has(Key::DependsOn) {
        let foundations = all_named(tx, "dependsOn", item.edit.texts(Key::DependsOn), remarks);
        record.set_list(Key::DependsOn, foundations.iter().map(|other| &other.id));
    }
    cause.conflicts_with =
        all_named(tx, "conflictsWith", &item.conflicts_with, remarks).into_iter().map(|other| other.id).collect();

    let saved = edit::save(tx, old, record, Some(&cause))?;
    if let Some(warrant) = warrant {
        place::commit(tx, &saved, saved.clone(), warrant, Some(&cause))?;
    }
    Ok(Ok(Remembered::of(tx, tx.model.get(&old.id).unwrap_or(&saved))))
}

/// Whether a turn names a record: by its id, by a word of its own, or by answering a message that states it.
fn speaks_of(heard: &Heard, record: &Record) -> bool {
    let said = &heard.turn.body;
    said.previous.iter().chain([&said.text]).any(|words| words.contains(&record.id))
        || Gist::of(record.statement()).touches(&Gist::of(&said.text))
        || validate::grounded(record.statement(), None, "", heard).is_ok()
}

/// Those of `replaced` that the user's words let `new` take the place of. Each other one gets a remark.
pub(super) fn replaceable(
    tx: &Transaction<'_>,
    new: &Record,
    is_firm: bool,
    replaced: Vec<Record>,
    testimony: &Testimony,
    remarks: &mut Vec<String>,
) -> Result<Vec<Record>> {
    let mut allowed = Vec::new();
    for old in replaced {
        let is_same_matter = || {
            Gist::of(old.statement()).touches(&Gist::of(new.statement()))
                || new.read_statement().clash(&old.read_statement()).is_some()
        };
        let bar = match testimony.bar_to_changing(tx.memos, &tx.effects, &old)? {
            Some(bar) => Some(bar),
            None if old.is_firm() && !is_firm => Some("a leaning cannot undo what is decided"),
            None if testimony.heard.as_ref().is_some_and(|heard| !speaks_of(heard, &old) && !is_same_matter()) => {
                Some(NOT_ABOUT_IT)
            }
            None => None,
        };
        match bar {
            Some(bar) => remarks.push(format!("{} still stands: {bar}", old.short_id())),
            None => allowed.push(old),
        }
    }
    Ok(allowed)
}

/// Whether the turn that made a record is still going on, so that its agent may mend a check that proved too wide.
fn is_still_being_made(tx: &Transaction<'_>, record: &Record, testimony: &Testimony) -> Result<bool> {
    let Some(heard) = testimony.heard.as_ref().filter(|heard| heard.is_latest) else { return Ok(false) };
    let steps = tx.memos.with_key::<Provenance>(&record.id)?;
    Ok(steps.iter().any(|step| step.body.step == Step::Created && step.parent.as_ref() == Some(&heard.turn.key)))
}
