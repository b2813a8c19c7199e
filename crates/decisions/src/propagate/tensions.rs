//! Raising a tension between two records that cannot both be followed.

use super::neighbours;
use crate::effect::What;
use crate::error::Result;
use crate::extract::Proposal;
use crate::work::Work;
use crate::{Commitment, Key, Kind, Model, Record, Severity};

/// A record that clashes with more than this is wrong in itself, and more tensions would say nothing new.
const MOST_TENSIONS: usize = 5;

/// Compares `new` with the records near it, and with those that the extractor of its `cause` named.
pub(crate) fn raise(work: &mut Work<'_>, new: &Record, cause: Option<&Proposal>) -> Result<()> {
    let named = cause.map_or(&[][..], |cause| &cause.conflicts_with);
    let reported = cause.and_then(|cause| cause.clash.as_deref()).unwrap_or("they were reported as conflicting");
    let (model, statement) = (&work.model, new.read_statement());
    let binds = |record: &Record| record.is_firm() || record.is_noted();
    let by_rule = neighbours(model, new, &statement).into_iter().filter_map(|old| {
        // The shelf is the agent's own to keep in order.
        let clash = statement.clash(&old.read_statement()).filter(|_| !(old.is_noted() && new.is_noted()))?;
        Some((old.clone(), clash.explanation))
    });
    let by_name = named.iter().filter_map(|id| model.get(id)).filter(|old| model.is_live(old) && old.id != new.id);
    let by_name = by_name.map(|old| (old.clone(), reported.to_owned()));
    let clashes: Vec<(Record, String)> = by_rule.chain(by_name).filter(|(old, _)| binds(old)).collect();

    if !binds(new) {
        clashes.into_iter().take(1).for_each(|(old, explanation)| work.report(What::WouldClash, &old, explanation));
        return Ok(());
    }
    for (old, explanation) in clashes {
        let model = &work.model;
        let is_known = model.tensions_of(&new.id).any(|tension| tension.texts(Key::Between).any(|id| id == old.id));
        let is_full =
            |id: &str| model.tensions_of(id).filter(|tension| model.is_live(tension)).count() >= MOST_TENSIONS;
        if is_known || is_full(&new.id) {
            continue;
        }
        let mut tension = Record::new(Kind::Tension, &explanation);
        tension.add(Key::Severity, [severity(model, new, &old).as_str()]);
        tension.add(Key::Between, [&new.id, &old.id]);
        let tension = work.create(tension)?;
        let description = work.model.describe(&tension);
        work.report(What::Raised, &tension, description);
    }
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
