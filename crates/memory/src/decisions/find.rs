//! Finding the one record that an id or a few words mean.

use forge_base::budget::line;
use forge_base::ids;

use crate::decisions::error::{Error, Result};
use crate::decisions::gist::Gist;
use crate::decisions::{Model, Record};

/// How much of a hint must be in a statement.
const ENOUGH: f32 = 0.6;
const CHOICES_SHOWN: usize = 5;

/// The record with this id, or the only one whose id starts so.
pub(crate) fn by_id<'a>(records: impl IntoIterator<Item = &'a Record>, id: &str) -> Result<Option<&'a Record>> {
    only(ids::matching(records, id.trim(), |record| &record.id), id)
}

/// The one of `choices` that `hint` names or describes. `text` gives the words to look in.
pub(crate) fn by_hint<'a>(
    choices: &[&'a Record],
    hint: &str,
    wanted: &'static str,
    text: impl Fn(&Record) -> String,
) -> Result<&'a Record> {
    // The id of a file written by hand need not look like one.
    if let Some(record) = choices.iter().find(|record| record.id == hint) {
        return Ok(record);
    }
    let ids = hint.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).filter(|word| word.contains('_'));
    for id in ids {
        if let Some(record) = by_id(choices.iter().copied(), id)? {
            return Ok(record);
        }
    }
    let gist = Gist::of(hint);
    let scored: Vec<(f32, &Record)> =
        choices.iter().map(|record| (gist.share_in(&Gist::of(&text(record))), *record)).collect();
    let from = |least: f32| scored.iter().filter(|(share, _)| *share >= least).map(|(_, record)| *record).collect();
    let whole: Vec<&Record> = from(1.0);
    let found = only(if whole.is_empty() { from(ENOUGH) } else { whole }, hint)?;
    found.ok_or_else(|| Error::NoMatch { wanted, hint: line(hint, 120), choices: cite(choices) })
}

fn only<'a>(found: Vec<&'a Record>, hint: &str) -> Result<Option<&'a Record>> {
    match found.as_slice() {
        [] | [_] => Ok(found.first().copied()),
        many => Err(Error::Ambiguous { hint: line(hint, 120), choices: cite(many) }),
    }
}

fn cite(records: &[&Record]) -> Vec<String> {
    let rest = records.len().checked_sub(CHOICES_SHOWN).filter(|rest| *rest > 0).map(|rest| format!("and {rest} more"));
    records.iter().take(CHOICES_SHOWN).map(|record| record.cited()).chain(rest).collect()
}

pub(crate) fn require_live(model: &Model, record: &Record) -> Result<()> {
    match model.state(record) {
        state if state.is_live() => Ok(()),
        state => Err(Error::Closed { record: record.cited(), state }),
    }
}
