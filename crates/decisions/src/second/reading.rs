//! What a provider sees of the model, and how its claims get into it. Time has passed since the turn was said.

use forge_search::budget::clip;
use forge_store::{Memo, NewMemo, Store, time};

use super::Lease;
use crate::candidates::{Candidate, Fate};
use crate::effect::{Outcome, What};
use crate::error::Result;
use crate::extract::claims::Claim;
use crate::extract::{Correction, MAX_STATEMENT_BYTES, Proposal, validate};
use crate::memos::{Channel, Extractor, LIFETIME, Provenance, Said, Summary};
use crate::work::{self, Source, Work};
use crate::{Conversation, Key, Kind, Model, Record, Topic, Trust, place, propagate, surface};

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
    let latest = [Kind::Constraint, Kind::Decision, Kind::Rejection].into_iter().flat_map(|kind| model.live(kind));
    let mut related: Vec<Record> = Vec::new();
    for record in nearest.filter(is_earlier).take(NEAREST).chain(latest.filter(is_earlier)) {
        if related.len() == RELATED {
            break;
        }
        if related.iter().all(|known| known.id != record.id) {
            related.push(record.clone());
        }
    }
    Ok(related)
}

/// Validates and places a provider's claims as one operation, and takes the turn off the queue.
///
/// `shown` are the records that it saw: it may name no others.
pub fn apply_reading(store: &Store, lease: &Lease, claims: &[Claim], shown: &[Record]) -> Result<Outcome> {
    let Memo { key, body: said, .. } = &lease.turn;
    let ((), mut outcome) = work::run(store, "provider", |work| {
        if !lease.stands(work.memos)? {
            return Ok(());
        }
        work.remember(lease.fulfilled());
        // A purge takes the turn and its summary, and nothing of it may come back.
        let Some(Memo { body: mut summary, .. }) = work.memos.last_with_key::<Summary>(key)? else { return Ok(()) };
        if work.memos.last_with_key::<Said>(key)?.is_none_or(|now| now.body.text != said.text) {
            return Ok(());
        }
        work.source = Source { turn: Some(key.clone()), conversation: said.conversation.clone(), index: said.index };
        let overtaken = overtaken_quotes(work, &lease.turn, &summary)?;
        for claim in claims {
            let (mut proposal, sentence) = validate::claim(claim, &[said], Extractor::Provider);
            let words = sentence.unwrap_or_else(|| claim.quote.clone());
            if !overtaken.iter().any(|quote| validate::overlap(quote, &words)) {
                confine(&mut proposal, &work.model, shown, &time::format(lease.turn.time));
                place::place_or_hold(work, proposal)?;
            }
        }
        if said.channel == Channel::Hook {
            tell_with_next_prompt(work, &said.conversation)?;
        }
        let news = work.effects.iter().filter(|effect| effect.what != What::Repeated);
        summary.effects.extend(news.clone().map(|effect| (effect.sign().to_owned(), effect.sentence())));
        let quoted = news.flat_map(|effect| effect.record.texts(Key::Between).chain([effect.record.id.as_str()]));
        summary.records.extend(quoted.map(str::to_owned));
        summary.stages.push(format!("Provider: {} proposed", claims.len()));
        work.remember(NewMemo::new(key, &summary).lasting(LIFETIME));
        Ok(())
    })?;
    outcome.effects.retain(|effect| effect.what != What::Repeated);
    Ok(outcome)
}

/// The hook has long answered, so a new tension waits for the conversation's next prompt, within its usual budget.
fn tell_with_next_prompt(work: &mut Work<'_>, conversation: &str) -> Result<()> {
    let mut conversation = Conversation::resume(work.memos, conversation)?;
    if conversation.turns == 0 || work.effects.iter().all(|effect| effect.what != What::Raised) {
        return Ok(());
    }
    let (notices, _) = surface::notices(work, &mut conversation, &Trust::read(work.memos)?)?;
    let tension = notices.into_iter().find(|notice| matches!(notice.topic, Topic::Escalation | Topic::Tension));
    conversation.late_tension = tension.map(|notice| notice.id).or(conversation.late_tension);
    work.remember(conversation.memo());
    Ok(())
}

/// The turn's words whose records have since been changed or given up. A late reading must not bring them back.
fn overtaken_quotes(work: &Work<'_>, turn: &Memo<Said>, summary: &Summary) -> Result<Vec<String>> {
    let (mut quotes, said) = (Vec::new(), time::format(turn.time));
    let is_of_turn = |parent: &Option<String>| parent.as_ref() == Some(&turn.key);
    for id in &summary.records {
        let is_intact = |record: &Record| work.model.is_live(record) && record.text(Key::Corrected) <= Some(&said);
        if !work.model.get(id).is_some_and(is_intact) {
            let steps = work.memos.with_key::<Provenance>(id)?.into_iter();
            quotes.extend(steps.filter(|step| is_of_turn(&step.parent)).map(|step| step.body.quote));
        }
    }
    let candidates = Candidate::recent(work.memos, usize::MAX)?.into_iter();
    let dismissed = candidates.filter(|candidate| candidate.fate == Fate::Dismissed && is_of_turn(&candidate.turn));
    quotes.extend(dismissed.map(|candidate| candidate.quote));
    Ok(quotes)
}

/// Drops the ids that the provider was not shown. It may replace only what has not changed since `said`.
fn confine(proposal: &mut Proposal, model: &Model, shown: &[Record], said: &str) {
    let standing = |id: &str| {
        model.get(id).filter(|record| model.is_live(record) && shown.iter().any(|seen| seen.id == record.id))
    };
    let is_replaceable = |id: &str| standing(id).is_some_and(|record| record.changed() < said);
    for key in [Key::Supersedes, Key::DependsOn] {
        let is_allowed = |id: &&str| if key == Key::Supersedes { is_replaceable(id) } else { standing(id).is_some() };
        let ids: Vec<String> = proposal.record.texts(key).filter(is_allowed).map(str::to_owned).collect();
        proposal.record.clear(key);
        proposal.record.add(key, ids);
    }
    proposal.conflicts_with.retain(|id| standing(id).is_some());
    proposal.correction.take_if(|correction| !matches!(correction, Correction::Id(id) if is_replaceable(id)));
}
