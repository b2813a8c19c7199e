//! The one validator: what the user's own words allow a proposal to become.

use forge_clash::{Stance, Statement};
use forge_classifier::{Finding, Passage, Subject, Tone};

use super::claims::Claim;
use super::{Correction, Proposal, Standing};
use crate::gist::Gist;
use crate::memos::{Extractor, Said};
use crate::model::ladder::Warrant;
use crate::{Kind, Record};

pub(crate) const NOT_THE_USERS: &str = "these are not the user's own words";
/// How much of a statement must be in its quote's sentence, where nothing else ties the two.
const ENOUGH: f32 = 0.6;

/// The standing of something that the user wrote in this tone.
pub(crate) fn standing(tone: Tone, claims_commitment: bool) -> Standing {
    match (Warrant::user_words(tone), tone) {
        (_, Tone::Reported) => Standing::Doubtful { sounds_firm: false, doubt: NOT_THE_USERS.to_owned() },
        _ if !claims_commitment => Standing::Leaning(""),
        (Some(warrant), _) => Standing::Firm(warrant),
        (None, Tone::Question) => Standing::Leaning("it was put as a question"),
        (None, _) => Standing::Leaning("its wording is hedged"),
    }
}

/// Checks a claim against the turns that count as the user's. Also returns the sentence that holds its quote.
pub(crate) fn claim(claim: &Claim, turns: &[&Said], extractor: Extractor) -> (Proposal, Option<String>) {
    let doubtful = |doubt: &str| Standing::Doubtful { sounds_firm: claim.claims_commitment, doubt: doubt.to_owned() };
    let found = turns.iter().find_map(|turn| Some((*turn, forge_classifier::find_quote(&turn.text, &claim.quote)?)));
    let (mut is_unconfirmed, mut words) = (false, String::new());
    let (standing, sentence) = match found {
        None if turns.is_empty() => (doubtful(NOT_THE_USERS), None),
        None => (doubtful("its quote is not in what the user wrote"), None),
        Some((turn, passage)) => {
            let read = |caution| forge_classifier::read(&turn.text, turn.previous.as_deref(), caution).findings;
            let is_here = |finding: &Finding| overlap(&finding.quote, &passage.sentence);
            let finding = read(-1.0).into_iter().find(is_here);
            let says_it = |finding: &Finding| {
                Gist::of(claim.record.statement()).share_in(&Gist::of(&finding.statement)) >= ENOUGH
            };
            is_unconfirmed = acceptance(&claim.record, turn).is_none()
                && !read(0.0).iter().any(|finding| is_here(finding) && finding.is_clear && says_it(finding));
            words = format!("{} {}", turn.text, turn.previous.as_deref().unwrap_or_default());
            match mismatch(&claim.record, &passage, turn, finding.as_ref()) {
                Some(doubt) => (doubtful(doubt), None),
                None => (standing(passage.tone, claim.claims_commitment), Some(passage.sentence)),
            }
        }
    };
    let proposal = Proposal {
        quote: forge_search::budget::clip(&claim.quote, 1_000).into_owned(),
        correction: claim.corrects.clone().map(Correction::Id),
        conflicts_with: claim.conflicts_with.clone(),
        clash: claim.clash.clone(),
        is_unconfirmed,
        heard: Some(words),
        ..Proposal::new(claim.record.clone(), standing, extractor)
    };
    (proposal, sentence)
}

/// Why a sentence does not say what a record says. `finding` is what the classifier sees in it.
fn mismatch(record: &Record, passage: &Passage, turn: &Said, finding: Option<&Finding>) -> Option<&'static str> {
    // A reply says what the message before it says, and the classifier may know which part of that.
    let accepted = match finding {
        Some(finding) if finding.is_reply => Some(finding.statement.clone()),
        _ => proposed(turn).filter(|_| forge_classifier::accepts(&passage.sentence)),
    };
    let said = format!("{} {}", passage.sentence, accepted.unwrap_or_default());
    let share = Gist::of(record.statement()).share_in(&Gist::of(&said));
    if share < ENOUGH && (share == 0.0 || finding.is_none()) {
        return Some("its quote does not name what it states");
    }
    says_the_opposite(record, &said, finding).then_some("its quote says the opposite")
}

fn says_the_opposite(record: &Record, said: &str, finding: Option<&Finding>) -> bool {
    if record.kind.stance().is_none() {
        return false;
    }
    let stance = match finding.map(|finding| finding.subject) {
        Some(Subject::RuledOut) => Stance::RuledOut,
        Some(Subject::Rule) => Stance::Required,
        None if record.kind == Kind::Rejection => Stance::RuledOut,
        _ => Stance::Chosen,
    };
    let (claimed, said) = (record.read_statement(), Statement::read(said, stance));
    let (chosen, ruled_out) = (said.chosen(), said.ruled_out());
    claimed.chosen().iter().any(|name| ruled_out.contains(name) && !chosen.contains(name))
        || claimed.ruled_out().iter().any(|name| chosen.contains(name) && !ruled_out.contains(name))
}

/// What a bare "yes" can answer: the last sentence of the message before and, if that names nothing, the one before it.
fn proposed(turn: &Said) -> Option<String> {
    let mut sentences =
        forge_classifier::passages(turn.previous.as_deref()?).into_iter().rev().map(|passage| passage.sentence);
    let last = sentences.next()?;
    Some(if Gist::of(&last).is_empty() { format!("{} {last}", sentences.next().unwrap_or_default()) } else { last })
}

/// Whether a turn plainly accepts a record, and speaks of nothing else in doing so.
///
/// "Yes, Redis" does, and "yes" to "Is Redis settled?". "Yes" to "Shall I benchmark Redis?" does not.
pub(crate) fn acceptance(record: &Record, turn: &Said) -> Option<Warrant> {
    let gist = Gist::of(record.statement());
    let means_it = |text: &str| {
        let said = Gist::of(text);
        let names_its_choice = gist.technologies.is_empty() || !said.technologies.is_empty();
        said.is_within(&gist) && names_its_choice && !says_the_opposite(record, text, None)
    };
    let accepts = |passage: &Passage| {
        let sentence = &passage.sentence;
        let answers = || Gist::of(sentence).is_empty() && proposed(turn).is_some_and(|proposal| means_it(&proposal));
        let by_id = !record.id.is_empty() && sentence.contains(&record.id);
        forge_classifier::accepts(sentence) && (by_id || means_it(sentence) || answers())
    };
    let by_passage = forge_classifier::passages(&turn.text).into_iter().filter(accepts).map(|passage| passage.tone);
    let by_finding = || {
        let findings = forge_classifier::read(&turn.text, turn.previous.as_deref(), 0.0).findings;
        findings
            .into_iter()
            .filter(|finding| finding.is_clear && means_it(&finding.statement))
            .find_map(|finding| Warrant::user_words(finding.tone))
    };
    by_passage.into_iter().find_map(Warrant::user_words).or_else(by_finding)
}

/// Whether one text holds the other, whatever their case, spacing and punctuation.
pub(crate) fn overlap(a: &str, b: &str) -> bool {
    holds(a, b) || holds(b, a)
}

pub(crate) fn holds(whole: &str, part: &str) -> bool {
    let part = letters(part);
    !part.is_empty() && letters(whole).contains(&part)
}

pub(crate) fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
