//! Looking back: a record file's changes as events, and the last turn.

use forge_base::budget::{clip, line};
use forge_base::json;
use forge_store::{Change, Memos, Result};
use serde_json::{Map, Value};

use crate::decisions::memos::{Said, Summary};
use crate::decisions::model::{is_model_path, parse};
use crate::decisions::{Key, Kind, Record, State, noun};

const DIFF_CHANGES: usize = 20;
const DIFF_INPUT_BYTES: usize = 2_000;

/// One journaled change to a record's file.
#[derive(Debug)]
pub struct Event {
    pub before: Option<Record>,
    pub after: Option<Record>,
}

impl Event {
    pub fn of(change: &Change) -> Option<Self> {
        let read = |body: Option<&str>| parse::parse(&change.path, &json::parse::<String>(body?)?).ok()?;
        let event =
            is_model_path(&change.path).then(|| Self { before: read(change.before()), after: read(change.after()) });
        event.filter(|event| event.before.is_some() || event.after.is_some())
    }

    /// Its last version.
    pub fn record(&self) -> &Record {
        self.after.as_ref().or(self.before.as_ref()).expect("one of the two")
    }

    /// GZOO Forge's name for it, and a verb.
    pub fn name(&self) -> (&'static str, &'static str) {
        let (name, verb) = match (&self.before, &self.after) {
            (None, _) if self.record().kind == Kind::Tension => ("TENSION_DETECTED", "raised"),
            (None, _) => ("NODE_CREATED", "added"),
            (_, None) => ("NODE_REJECTED", "removed"),
            (Some(old), Some(new)) => match new.stored_state() {
                state if state != old.stored_state() && !state.is_live() && new.kind == Kind::Tension => {
                    ("TENSION_RESOLVED", if state == State::Dismissed { "dismissed" } else { "resolved" })
                }
                state if state != old.stored_state() && !state.is_live() => ("NODE_REJECTED", state.as_str()),
                _ if new.statement() != old.statement() => ("CORRECTION_APPLIED", "corrected"),
                _ if new.commitment() > old.commitment() => ("NODE_PROMOTED", "committed to"),
                _ => ("NODE_UPDATED", "changed"),
            },
        };
        (if self.record().kind == Kind::Goal { "INTENT_UPDATED" } else { name }, verb)
    }

    /// `added leaning decision: Use Redis`.
    pub fn headline(&self, bytes: usize) -> String {
        let record = self.record();
        format!("{} {}: {}", self.name().1, noun(record.kind, record.commitment()), line(record.statement(), bytes))
    }
}

impl Record {
    /// What its file holds.
    pub fn stored_fields(&self) -> Map<String, Value> {
        let mut fields = Map::new();
        fields.insert("title".to_owned(), self.statement().into());
        if !self.reason().is_empty() {
            fields.insert("reason".to_owned(), self.reason().into());
        }
        fields
            .extend((self.kind != Kind::Tension).then(|| ("commitment".to_owned(), self.commitment().as_str().into())));
        if self.stored_state() != State::Active {
            fields.insert("state".to_owned(), self.stored_state().as_str().into());
        }
        for &key in Key::ALL {
            let value = |first: &str| if key.is_list() { self.values(key).into() } else { first.into() };
            fields.extend(self.text(key).map(|first| (key.to_string(), value(first))));
        }
        fields
    }
}

/// `forge://diff`.
pub fn last_turn(memos: Memos<'_>) -> Result<String> {
    let Some(turn) = memos.newest::<Said>(1)?.pop() else { return Ok("# No turns yet\n".to_owned()) };
    let quoted: String = clip(&turn.body.text, DIFF_INPUT_BYTES)
        .lines()
        .map(|text| format!("> {}\n", line(text, DIFF_INPUT_BYTES)))
        .collect();
    let mut text = format!("# Turn {} Diff\n\n## Input\n{quoted}", turn.body.index);
    if let Some(summary) = memos.last_with_key::<Summary>(&turn.key)? {
        let Summary { classification, effects, stages, .. } = summary.body;
        text += &format!("\n## Classification\n{classification}\n\n## Changes ({})\n", effects.len());
        text.extend(
            effects.iter().take(DIFF_CHANGES).map(|(sign, sentence)| format!("- **{sign}** {}\n", line(sentence, 600))),
        );
        let rest = effects.len().checked_sub(DIFF_CHANGES).filter(|rest| *rest > 0);
        text.extend(rest.map(|rest| format!("- and {rest} more, which `forge log` lists\n")));
        text += "\n## Pipeline\n";
        text.extend(stages.iter().map(|stage| format!("- {stage}\n")));
    }
    Ok(text)
}
