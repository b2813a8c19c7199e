//! Corrections and changes of mind: finding the record that is meant, and mending it or marking it as replaced.

use forge_clash::ClashKind;
use forge_language::{Form, tokenize};
use forge_store::time;

use crate::effect::What;
use crate::error::Result;
use crate::extract::{Correction, Proposal};
use crate::gist::Gist;
use crate::memos::{Extractor, Step};
use crate::surface::trust::{self, Verdict};
use crate::work::Work;
use crate::{Key, Kind, Model, Record, propagate};

/// Words that say what kind of number is meant, and not whose.
const MEASURES: &str =
    "limit cap maximum max minimum min number value kb mb gb ms seconds minutes hours days Grenze 上限";
const BY_NUMBER: usize = 200;

/// Settles which records a proposal corrects or replaces. Only a commitment may do that to a commitment.
pub(crate) fn aim(model: &Model, mut proposal: Proposal) -> Proposal {
    let target = match &proposal.correction {
        None => None,
        Some(Correction::Id(id)) => model.get(id).filter(|old| model.is_live(old) && old.kind != Kind::Tension),
        Some(Correction::GivesUp(words)) => given_up(model, &proposal.record, words),
        Some(Correction::Unnamed) => contradicted(model, &proposal.record),
    };
    match (target, proposal.correction.take()) {
        (None, _) => {}
        (Some(old), Some(by_id @ Correction::Id(_))) if !old.is_noted() => proposal.correction = Some(by_id),
        (Some(old), correction) => match with_new_number(old, &proposal.record, correction) {
            Some(statement) => {
                proposal.record.set_statement(&statement);
                proposal.correction = Some(Correction::Id(old.id.clone()));
            }
            None => proposal.record.add(Key::Supersedes, [&old.id]),
        },
    }

    let replaced = proposal.record.texts(Key::Supersedes).filter_map(|id| model.get(id));
    let firm: Vec<&Record> = replaced.chain(target).filter(|old| old.is_firm()).collect();
    let is_untouched = |old: &&&Record| {
        let clashes = || proposal.record.read_statement().clash(&old.read_statement()).is_some();
        let is_named = |heard: &String| heard.contains(&old.id) || Gist::of(old.statement()).touches(&Gist::of(heard));
        proposal.heard.as_ref().is_some_and(|heard| !is_named(heard) && !clashes())
    };
    if let Some(old) = firm.iter().find(is_untouched).filter(|_| proposal.warrant().is_some()) {
        let doubt = format!("it would undo {}, which the user's words do not touch", old.cited());
        return proposal.doubted(doubt);
    }
    let firm = firm.first();
    match (firm, &proposal.standing) {
        // A candidate has its id once the user confirms it.
        (Some(old), crate::extract::Standing::Leaning(_))
            if proposal.extractor != Extractor::Command && proposal.record.id.is_empty() =>
        {
            let doubt = format!("it is not firm, and would undo {}", old.cited());
            proposal.doubted(doubt)
        }
        _ => proposal,
    }
}

/// The one live record that holds the choice or value which `words` name, for the same job as `new`.
fn given_up<'a>(model: &'a Model, new: &Record, words: &str) -> Option<&'a Record> {
    let (given_up, gist, statement) = (Gist::of(words), Gist::of(new.statement()), new.read_statement());
    let named = Record::new(Kind::Decision, &format!("{words} {}", new.statement()));
    let no_job = Gist::of(&format!("{words} {MEASURES}"));
    let holds_it = |old: &&Record| {
        let (earlier, old_gist) = (old.read_statement(), Gist::of(old.statement()));
        let rules_it_out = given_up.technologies.iter().any(|name| earlier.ruled_out().contains(name));
        let same_job = statement.clash(&earlier).is_some() || gist.fits_scope_of(&old_gist, &no_job);
        old.kind != Kind::Rejection
            && given_up.is_within(&old_gist)
            && !rules_it_out
            && same_job
            && !statement.repeats(&earlier)
    };
    // A number is no key, so the records that hold one are looked for by their text.
    let has_number = |old: &&Record| {
        given_up.numbers.iter().any(|number| old.statement().replace(',', "").contains(number.as_str()))
    };
    let mut near = propagate::neighbours(model, &named, &named.read_statement());
    let by_number = model.all().filter(has_number).filter(|old| old.kind.stance().is_some() && model.is_live(old));
    let by_number: Vec<&Record> =
        by_number.filter(|old| near.iter().all(|known| known.id != old.id)).take(BY_NUMBER).collect();
    near.extend(by_number);
    only(near.into_iter().filter(holds_it))
}

/// The one live record that gives another choice or value for the same thing.
fn contradicted<'a>(model: &'a Model, new: &Record) -> Option<&'a Record> {
    let statement = new.read_statement();
    let differs = |old: &&Record| {
        let clash = statement.clash(&old.read_statement()).map(|clash| clash.kind);
        matches!(clash, Some(ClashKind::Rival | ClashKind::Number)) || clash.is_some() && new.kind == Kind::Rejection
    };
    only(propagate::neighbours(model, new, &statement).into_iter().filter(differs))
}

fn only<'a>(mut records: impl Iterator<Item = &'a Record>) -> Option<&'a Record> {
    records.next().filter(|_| records.next().is_none())
}

/// The old statement with the new number, for "it is 200, not 100", which cannot stand alone.
fn with_new_number(old: &Record, new: &Record, correction: Option<Correction>) -> Option<String> {
    let numbers = |text: &str| -> Vec<_> {
        let tokens = tokenize(text).into_iter().filter(|token| token.form == Form::Number);
        tokens.map(|token| (token.text.into_owned(), token.span)).collect()
    };
    let Some(Correction::GivesUp(words)) = correction.filter(|_| !old.is_noted()) else { return None };
    let [(wrong, _)] = &numbers(&words)[..] else { return None };
    let (mut right, mut places) = (numbers(new.statement()), numbers(old.statement()));
    right.retain(|(number, _)| number != wrong);
    places.retain(|(number, _)| number == wrong);
    let ([(right, from)], [(_, to)]) = (&right[..], &places[..]) else { return None };
    // With another unit, the number alone would say something else.
    let unit = |text: &str| {
        tokenize(text).first().filter(|token| token.form == Form::Word).map(|token| token.text.to_string())
    };
    let new_unit = unit(&new.statement()[from.end..]).filter(|unit| !forge_search::terms::is_stop_word(unit));
    (new_unit.is_none() || new_unit == unit(&old.statement()[to.end..]))
        .then(|| [&old.statement()[..to.start], right, &old.statement()[to.end..]].concat())
}

/// The record that a proposal mends where it stands.
pub(crate) fn in_place(model: &Model, proposal: &Proposal) -> Option<Record> {
    let Some(Correction::Id(id)) = &proposal.correction else { return None };
    model.get(id).cloned()
}

/// Changes the statement and leaves the commitment as it is.
pub(crate) fn apply(work: &mut Work<'_>, old: Record, proposal: &Proposal) -> Result<()> {
    if old.statement() == proposal.record.statement() {
        work.report(What::Repeated, &old, "");
        return Ok(());
    }
    let mut record = old.clone();
    record.set_statement(proposal.record.statement());
    record.clear(Key::Choice);
    if !proposal.record.reason().is_empty() {
        record.set_reason(proposal.record.reason());
    }
    record.absorb(&proposal.record);
    save(work, &old, record, Some(proposal))
}

/// Writes `record`, which is `old` with another statement.
pub(crate) fn save(work: &mut Work<'_>, old: &Record, mut record: Record, cause: Option<&Proposal>) -> Result<()> {
    record.set(Key::Corrected, time::format(work.now()));
    work.update(&record)?;
    work.trace(&record.id, Step::Corrected, cause);
    trust::judge_capture(work, old, Verdict::CaptureCorrected)?;
    work.report(What::Corrected, &record, format!("it said \"{}\"", forge_search::budget::line(old.statement(), 200)));
    propagate::follow(work, &record, Some(old), cause)
}
