//! Lifting a record's checks, at the user's word, until their next prompt.

use std::time::Duration;

use forge_base::budget::line;
use forge_reading::{affirmed_and_denied, classifier};
use forge_store::{Durability, MemoBody, NewMemo, Store};
use serde::{Deserialize, Serialize};

use super::change::NOT_ABOUT_IT;
use super::{Item, Remembered, named};
use crate::decisions::gist::Gist;
use crate::decisions::transaction::Transaction;
use crate::decisions::uses::{Use, UseKind};
use crate::decisions::validate::witness::{Heard, Witness};
use crate::decisions::{Channel, Conversation, EffectKind, Record, Result, validate};

/// A conversation that is silent for longer counts its turns afresh.
const LIFETIME: Duration = Duration::from_secs(4 * 3600);
/// With one of these, words that touch on the rule give leave without a yes.
const LEAVE: &str = "allow anyway exception fine ignore once override rule skip waive without";
const UPHOLDS_IT: &str = "these words uphold the rule, and make no exception";

/// Its key is the conversation's.
#[derive(Serialize, Deserialize)]
struct Waiver {
    record: String,
    turn: u32,
}

impl MemoBody for Waiver {
    const KIND: &'static str = "waiver";
}

pub(super) fn apply(tx: &mut Transaction<'_>, id: &str, item: &Item, witness: Witness<'_>) -> Result<Remembered> {
    let record = named(tx, id)?;
    let refuse = |tx: &Transaction<'_>, cause: &str| Ok(Remembered::unchanged(tx, &record, cause));
    let Some(quote) = item.quote.as_deref() else {
        return refuse(tx, "`waive` needs a `quote` from the user's latest prompt or pick; ask them");
    };
    let testimony = match validate::testify(tx.memos, witness, quote, |heard| gives_leave(heard, quote, &record))? {
        Ok(testimony) => testimony,
        Err(cause) => return refuse(tx, cause),
    };
    if let Some(bar) = testimony.bar_to_changing(tx.memos, &[], &record)?.or(testimony.hedge()) {
        return refuse(tx, bar);
    }
    let Some(said) = testimony.heard.map(|heard| heard.turn.body).filter(|said| said.channel != Channel::Tool) else {
        return refuse(tx, "no hook has seen the user say so");
    };
    let waiver = Waiver { record: record.id.clone(), turn: said.index };
    tx.remember(NewMemo::new(&said.conversation, &waiver).lasting(LIFETIME));
    tx.remember(Use::new(UseKind::Waiver, vec![record.id.clone()], 0).on(&format!("you said \"{quote}\"")).memo());
    tx.report(EffectKind::Waived, &record, format!("you said \"{}\"", line(quote, 200)));
    Ok(Remembered::of(tx, &record).noting("it is waived until the user's next prompt; `forge check` still finds what is written against it, so a lasting exception needs `except` in its checks"))
}

/// The quote's sentence must name what the rule forbids without denying it, or agree to a message that names it.
fn gives_leave(heard: &Heard, quote: &str, record: &Record) -> Result<(), &'static str> {
    let said = &heard.turn.body;
    let sentence = classifier::find_quote(&said.text, quote).map_or(quote.to_owned(), |passage| passage.sentence);
    let rule = Gist::of(record.statement());
    let [_, forbidden] = affirmed_and_denied(record.statement()).map(|words| Gist::of(&words));
    let [affirmed, denied] = affirmed_and_denied(&sentence);
    // "Forget about that rule" denies the rule, and not the deed.
    let denies_it = forbidden.touches(&Gist::of(&denied)) && !denied.contains("rule");
    if denies_it && !forbidden.is_named_in(&Gist::of(&affirmed))
        || Record::new(record.kind, quote).read_statement().repeats(&record.read_statement())
    {
        return Err(UPHOLDS_IT);
    }
    // The validator takes "why did you do that?" for the complaint that it is, and so for no question.
    let is_request =
        ["can you", "could you", "would you", "please"].iter().any(|words| sentence.to_lowercase().contains(words));
    if sentence.ends_with(['?', '？']) && !is_request {
        return Err("the user put it as a question");
    }
    let subject = if forbidden.is_empty() { &rule } else { &forbidden };
    let names_it = |text: &str| text.contains(&record.id) || subject.is_named_in(&Gist::of(text));
    let has_leave = LEAVE.split(' ').any(|word| sentence.to_lowercase().contains(word));
    let agrees = has_leave || said.channel == Channel::Pick || classifier::accepts(quote);
    let is_answer = agrees && said.previous.iter().chain([&said.text]).any(|text| names_it(text));
    match names_it(&sentence) || is_answer || has_leave && rule.touches(&Gist::of(&sentence)) {
        true => Ok(()),
        false => Err(NOT_ABOUT_IT),
    }
}

/// The ids of the records that the user has waived for a conversation's present turn.
pub fn waived(store: &Store, conversation: &str) -> forge_store::Result<Vec<String>> {
    store.remember(Durability::Crash, |memos, _| {
        let turn = Conversation::resume(memos, conversation)?.turns;
        let waivers = memos.with_key::<Waiver>(conversation)?.into_iter().map(|memo| memo.body);
        Ok(waivers.filter(|waiver| waiver.turn == turn).map(|waiver| waiver.record).collect())
    })
}
