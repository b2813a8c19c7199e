//! "Let's go with Redis": too short to record by itself, but plain enough where there is a leaning toward Redis.

use forge_reading::classifier::Tone;

use crate::decisions::error::Result;
use crate::decisions::extract::{Proposal, Standing};
use crate::decisions::gist::Gist;
use crate::decisions::memos::{Extractor, Said};
use crate::decisions::model::ladder::Warrant;
use crate::decisions::transaction::Transaction;
use crate::decisions::{Evidence, Kind, Record, place, validate};

const SHORT_BYTES: usize = 200;
const NEWEST_LEANINGS: usize = 50;

pub(crate) fn may_accept(said: &Said) -> bool {
    said.text.len() <= SHORT_BYTES && forge_reading::classifier::accepts(&said.text)
}

/// Commits to the one leaning that a short turn accepts, and drops the proposals that only say so.
pub(crate) fn take_up_leaning(
    tx: &mut Transaction<'_>,
    said: &Said,
    evidence: Evidence,
    proposals: &mut Vec<Proposal>,
) -> Result<()> {
    let is_sure_of_it = proposals.iter().any(|proposal| proposal.warrant().is_some());
    if is_sure_of_it || !may_accept(said) {
        return Ok(());
    }
    let heard = Gist::of(&format!("{} {}", said.text, said.previous.as_deref().unwrap_or_default()));
    let leanings = tx.model.live(Kind::Decision).into_iter().filter(|record| !record.is_firm()).take(NEWEST_LEANINGS);
    let named = leanings.filter(|leaning| Gist::of(leaning.statement()).touches(&heard));
    let accepted: Vec<&Record> = named.filter(|leaning| validate::accepts(said, leaning)).collect();
    let (&[leaning], Some(warrant)) = (&accepted[..], Warrant::of_words(Tone::Plain, evidence)) else { return Ok(()) };

    let leaning = leaning.clone();
    let gist = Gist::of(leaning.statement());
    proposals.retain(|proposal| !Gist::of(proposal.record.statement()).touches(&gist));
    let cause = Proposal {
        quote: said.text.clone(),
        ..Proposal::new(leaning.clone(), Standing::Firm(warrant), Extractor::BuiltIn)
    };
    place::commit(tx, &leaning, leaning.clone(), warrant, Some(&cause))
}
