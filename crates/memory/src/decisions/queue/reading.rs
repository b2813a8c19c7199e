//! What a provider sees of the model, and how its items get into it. Time has passed since the turn was said.

use forge_base::budget::clip;
use forge_base::time;
use forge_store::{Memo, NewMemo, Store};

use super::Lease;
use crate::decisions::code::RelatedCode;
use crate::decisions::effect::{EffectKind, Outcome, quoted_ids};
use crate::decisions::error::Result;
use crate::decisions::memos::{Channel, Extractor, LIFETIME, Said, Summary};
use crate::decisions::model::MAX_STATEMENT_BYTES;
use crate::decisions::remember::{self, Item};
use crate::decisions::transaction::{self, Source, Transaction};
use crate::decisions::validate::witness::Witness;
use crate::decisions::{Conversation, Key, Kind, Model, Record, Topic, Trust, propagate, surface};

/// However large the store, a provider sees this many records.
const RELATED: usize = 8;
/// Of those, how many are chosen for the words that they share with the turn.
const NEAREST: usize = 6;

/// The records from before a turn that it is most likely to bear on.
pub fn related_records(store: &Store, turn: &Memo<Said>) -> Result<Vec<Record>> {
    let model = Model::read(&store.read()?, store.project());
    let said = time::format(turn.time);
    let is_earlier = |record: &&Record| record.text(Key::Created).is_none_or(|created| *created < *said);
    let previous = turn.body.previous.as_deref().unwrap_or_default();
    let words = [turn.body.text.as_str(), previous].map(|text| clip(text, MAX_STATEMENT_BYTES));
    let nearest = words.iter().flat_map(|text| {
        let probe = Record::new(Kind::Decision, text);
        propagate::neighbours(&model, &probe, &probe.read_statement())
    });
    // A clash need not share a word, and the latest rules are the likeliest to be broken unawares.
    let mut latest = Kind::rules().flat_map(|kind| model.live(kind)).collect::<Vec<_>>();
    latest.sort_by_key(|record| record.kind != Kind::Constraint);
    let mut related: Vec<Record> = Vec::new();
    for record in nearest.filter(is_earlier).take(NEAREST).chain(latest.into_iter().filter(is_earlier)) {
        if related.len() == RELATED {
            break;
        }
        if related.iter().all(|known| known.id != record.id) {
            related.push(record.clone());
        }
    }
    Ok(related)
}

/// Validates and places a provider's items as one operation, and takes the turn off the queue.
///
/// `shown` are the records that it saw: it may name no others.
pub fn apply_reading(
    store: &Store,
    lease: &Lease,
    items: &[Item],
    shown: &[Record],
    related_code: &RelatedCode,
) -> Result<Outcome> {
    let Memo { key, body: said, .. } = &lease.turn;
    let ((), mut outcome) = transaction::run(store, "provider", |tx| {
        if !lease.stands(tx.memos)? {
            return Ok(());
        }
        tx.related_code = related_code.clone();
        tx.remember(lease.fulfilled());
        // A purge takes the turn and its summary, and nothing of it may come back.
        let Some(Memo { body: mut summary, .. }) = tx.memos.last_with_key::<Summary>(key)? else { return Ok(()) };
        if tx.memos.last_with_key::<Said>(key)?.is_none_or(|now| now.body.text != said.text) {
            return Ok(());
        }
        tx.source = Source::of(&lease.turn);
        tx.tells_user = said.channel == Channel::Hook;
        let items: Vec<Item> = items.iter().map(|item| confined(item, shown)).collect();
        remember::apply(tx, &items, Witness::Turn(&lease.turn), Extractor::Provider)?;
        if said.channel == Channel::Hook {
            tell_with_next_prompt(tx, &said.conversation)?;
        }
        let news = tx.effects.iter().filter(|effect| effect.what != EffectKind::Repeated);
        summary.effects.extend(news.map(|effect| (effect.sign().to_owned(), effect.sentence())));
        summary.records.extend(quoted_ids(&tx.effects));
        summary.stages.push(format!("Provider: {} proposed", items.len()));
        tx.remember(NewMemo::new(key, &summary).lasting(LIFETIME));
        Ok(())
    })?;
    outcome.effects.retain(|effect| effect.what != EffectKind::Repeated);
    Ok(outcome)
}

/// The hook has long answered, so a new tension waits for the conversation's next prompt, within its usual budget.
fn tell_with_next_prompt(tx: &mut Transaction<'_>, conversation: &str) -> Result<()> {
    let mut conversation = Conversation::resume(tx.memos, conversation)?;
    if conversation.turns == 0 || tx.effects.iter().all(|effect| effect.what != EffectKind::Raised) {
        return Ok(());
    }
    let (notices, _) = surface::notices(tx, &mut conversation, &Trust::read(tx.memos)?)?;
    let tension = notices.into_iter().find(|notice| matches!(notice.topic, Topic::Escalation | Topic::Tension));
    conversation.late_tension = tension.map(|notice| notice.id).or(conversation.late_tension);
    tx.remember(conversation.memo());
    Ok(())
}

/// An item less the ids that the provider was not shown.
fn confined(item: &Item, shown: &[Record]) -> Item {
    let was_shown = |id: &String| shown.iter().any(|record| record.id == *id);
    let mut item = item.clone();
    for (_, ids) in item.edit.fields.iter_mut().filter(|(key, _)| matches!(key, Key::Supersedes | Key::DependsOn)) {
        ids.retain(was_shown);
    }
    item.conflicts_with.retain(was_shown);
    item.corrects.take_if(|id| !was_shown(id));
    item
}
