//! The one validator. It asks whether the user wrote the quote, whether the statement rests on it, and whether it is
//! hedged. It does not judge meaning.

mod grounds;
pub(crate) mod witness;

use forge_base::secrets;
use forge_reading::classifier::Tone;
use forge_store::{Memos, Result};

use self::grounds::Grounds;
use self::witness::{Heard, Witness};
use crate::decisions::effect::Effect;
use crate::decisions::gist::Gist;
use crate::decisions::letters::holds;
use crate::decisions::memos::{Channel, Provenance, Said};
use crate::decisions::model::ladder::Warrant;
use crate::decisions::{Evidence, Key, Record};

pub(crate) const NOT_THE_USERS: &str = "these are not the user's own words";
const NOT_FOUND: &str =
    "the quote is not in anything that the user typed or picked; copy their words exactly, and not from pasted text";
const NOT_GROUNDED: &str = "the statement shares too few words with the quoted turn and the message that it answers; \
    word it closer to those, in the user's language";
/// How many of the turns that hold a quote are tried. A bare "yes" would otherwise fit something in the end.
const MOST_TRIED: usize = 3;

/// A quote that passed the first two tests.
#[derive(Clone, Debug)]
pub(crate) struct Testimony {
    /// `None` where the agent's word is taken.
    pub(crate) heard: Option<Heard>,
    pub(crate) tone: Tone,
}

impl Testimony {
    pub(crate) fn evidence(&self) -> Evidence {
        match &self.heard {
            Some(heard) if heard.turn.body.channel != Channel::Tool => Evidence::UserWords,
            _ => Evidence::Agent,
        }
    }

    pub(crate) fn warrant(&self) -> Option<Warrant> {
        Warrant::of_words(self.tone, self.evidence())
    }

    /// Why the words commit to nothing, if they do not.
    pub(crate) fn hedge(&self) -> Option<&'static str> {
        hedge(self.tone)
    }

    pub(crate) fn held_secret(&self) -> bool {
        self.heard.as_ref().is_some_and(|heard| heard.turn.body.text.contains(secrets::PLACEHOLDER))
    }

    /// Why these words cannot change or end a record, if they cannot.
    pub(crate) fn bar_to_changing(
        &self,
        memos: Memos<'_>,
        effects: &[Effect],
        record: &Record,
    ) -> Result<Option<&'static str>> {
        let Some(Heard { turn, is_latest }) = &self.heard else { return Ok(None) };
        let is_older = |key| record.time(key).is_none_or(|time| time < turn.time);
        // One prompt may ask for two changes.
        let changed_it = || -> Result<bool> {
            let step = memos.last_with_key::<Provenance>(&record.id)?;
            let is_changed_now = effects.iter().any(|effect| effect.record.id == record.id);
            Ok(is_changed_now || step.is_some_and(|step| step.parent.as_ref() == Some(&turn.key)))
        };
        if !is_latest {
            return Ok(Some("the quote is not from the user's latest prompt or pick"));
        }
        // An ADR's date is what its author wrote, and may be any day.
        let is_newer = record.is_in_place()
            || is_older(Key::Created) && (is_older(Key::Corrected) && is_older(Key::Committed) || changed_it()?);
        Ok((!is_newer).then_some("the quote is not newer than the record, so only the user's next words can change it"))
    }
}

pub(crate) fn hedge(tone: Tone) -> Option<&'static str> {
    match tone {
        Tone::Plain => None,
        Tone::Question => Some("the user put it as a question"),
        Tone::Hedged | Tone::Reported => Some("the user's wording is hedged"),
    }
}

/// Finds the turn that holds `quote` and on which the item `rests`, or says what is lacking.
pub(crate) fn testify(
    memos: Memos<'_>,
    witness: Witness<'_>,
    quote: &str,
    rests: impl Fn(&Heard) -> Result<(), &'static str>,
) -> Result<Result<Testimony, &'static str>> {
    match witness {
        Witness::Nobody => return Ok(Err(NOT_THE_USERS)),
        Witness::Agent => {
            let tone = forge_reading::classifier::find_quote(quote, quote).map_or(Tone::Plain, |passage| passage.tone);
            return Ok(if tone == Tone::Reported { Err(NOT_THE_USERS) } else { Ok(Testimony { heard: None, tone }) });
        }
        Witness::Hooks | Witness::Turn(_) => {}
    }
    let mut failures = Vec::new();
    let found = witness.find(memos, quote, |heard| {
        if failures.len() == MOST_TRIED {
            return None;
        }
        let tone = tone_in(&heard.turn.body, quote)?;
        match if tone == Tone::Reported { Err(NOT_THE_USERS) } else { rests(&heard) } {
            Ok(()) => Some(Testimony { heard: Some(heard), tone }),
            Err(failure) => {
                failures.push(failure);
                None
            }
        }
    })?;
    Ok(found.ok_or_else(|| failures.first().copied().unwrap_or(NOT_FOUND)))
}

fn tone_in(turn: &Said, quote: &str) -> Option<Tone> {
    let tone = forge_reading::classifier::find_quote(&turn.text, quote).map(|passage| passage.tone);
    match turn.channel {
        // An option may look like code, and a plan may have any layout.
        Channel::Pick => tone.or_else(|| holds(&turn.text, quote).then_some(Tone::Plain)),
        Channel::Hook | Channel::Tool | Channel::Command => tone,
    }
}

/// With `old`, it is enough that the words which the statement adds to that one are grounded.
pub(crate) fn grounded(statement: &str, old: Option<&str>, quote: &str, heard: &Heard) -> Result<(), &'static str> {
    let grounds = Grounds::new(quote, &heard.turn.body);
    let is_grounded = grounds.bear(statement, "") || old.is_some_and(|old| grounds.bear(statement, old));
    if is_grounded { Ok(()) } else { Err(NOT_GROUNDED) }
}

/// Whether a turn plainly accepts a record, and speaks of nothing else in doing so.
///
/// "Yes, Redis" does, and "yes" to "Is Redis settled?". "Yes" to "Shall I benchmark Redis?" does not.
pub(crate) fn accepts(turn: &Said, record: &Record) -> bool {
    let gist = Gist::of(record.statement());
    let means_it = |text: &str| {
        let said = Gist::of(text);
        let names_its_choice = gist.technologies.is_empty() || !said.technologies.is_empty();
        said.is_within(&gist) && names_its_choice && !says_the_opposite(record, text)
    };
    let by_passage = forge_reading::classifier::passages(&turn.text).into_iter().any(|passage| {
        let sentence = &passage.sentence;
        let answers = || Gist::of(sentence).is_empty() && proposed(turn).is_some_and(|proposal| means_it(&proposal));
        let by_id = !record.id.is_empty() && sentence.contains(&record.id);
        let agrees = turn.channel == Channel::Pick && !Gist::of(sentence).is_empty()
            || forge_reading::classifier::accepts(sentence);
        passage.tone == Tone::Plain && agrees && (by_id || means_it(sentence) || answers())
    });
    let by_finding = || {
        let findings = forge_reading::classifier::read(&turn.text, turn.previous.as_deref(), 0.0).findings;
        findings.iter().filter(|finding| finding.is_clear).any(|finding| {
            let says_more = gist.is_within(&Gist::of(&finding.statement));
            means_it(&finding.statement) || says_more && !says_the_opposite(record, &finding.statement)
        })
    };
    by_passage || by_finding()
}

fn says_the_opposite(record: &Record, said: &str) -> bool {
    let claimed = record.read_statement();
    let said = Record::new(record.kind, said).read_statement();
    let (chosen, ruled_out) = (said.chosen(), said.ruled_out());
    claimed.chosen().iter().any(|name| ruled_out.contains(name) && !chosen.contains(name))
        || claimed.ruled_out().iter().any(|name| chosen.contains(name) && !ruled_out.contains(name))
}

/// What a bare "yes" can answer: the last sentence of the message before and, if that names nothing, the one before it.
fn proposed(turn: &Said) -> Option<String> {
    let mut sentences = forge_reading::classifier::passages(turn.previous.as_deref()?)
        .into_iter()
        .rev()
        .map(|passage| passage.sentence);
    let last = sentences.next()?;
    Some(if Gist::of(&last).is_empty() { format!("{} {last}", sentences.next().unwrap_or_default()) } else { last })
}
