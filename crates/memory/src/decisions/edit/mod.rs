//! Changing a record's words, kind, scope and files.

mod form;

use std::path::Path;

use forge_base::budget::line;
use forge_base::paths::relative;
use forge_base::time;
use forge_store::Scope;
use serde_json::Value;

use crate::decisions::effect::EffectKind;
use crate::decisions::error::{Error, Result};
use crate::decisions::extract::Proposal;
use crate::decisions::memos::Step;
use crate::decisions::model::MAX_STATEMENT_BYTES;
use crate::decisions::model::yaml;
use crate::decisions::surface::trust::{self, Verdict};
use crate::decisions::texts::check_text;
use crate::decisions::transaction::Transaction;
use crate::decisions::{Key, Kind, Record, propagate};

const MAX_REASON_BYTES: usize = 16_000;
pub(crate) const MAX_CUES: usize = 12;
pub const MAX_CHECKS: usize = 20;

/// New values for some parts of a record, each checked as it is set. The other parts stay as they are.
#[derive(Clone, Debug, Default)]
pub struct Edit {
    pub kind: Option<Kind>,
    pub scope: Option<Scope>,
    pub(crate) statement: Option<String>,
    pub(crate) reason: Option<String>,
    pub(crate) fields: Vec<(Key, Vec<String>)>,
}

impl Edit {
    pub fn set_statement(&mut self, statement: &str) -> Result<()> {
        check_statement(statement)?;
        self.statement = Some(statement.to_owned());
        Ok(())
    }

    pub fn set_reason(&mut self, reason: &str) -> Result<()> {
        check_reason(reason)?;
        self.reason = Some(reason.to_owned());
        Ok(())
    }

    /// No values clear the key. `root` is the project's, to which paths are made relative.
    pub fn set(&mut self, key: Key, values: Vec<impl AsRef<str>>, root: &Path) -> Result<()> {
        if key == Key::Cues && values.len() > MAX_CUES {
            return Err(Error::TooLong { what: "list of cues", limit: "12" });
        }
        let check = |value: &str| match key {
            Key::Checks => Ok(value.to_owned()),
            _ if value.len() > MAX_STATEMENT_BYTES => Err(Error::TooLong { what: key.as_str(), limit: "1,000 bytes" }),
            Key::RelatedFiles => project_path(value, root),
            Key::Forbids => check_pattern(value).map(|()| value.to_owned()),
            _ => Ok(value.to_owned()),
        };
        self.fields.push((key, values.iter().map(|value| check(value.as_ref())).collect::<Result<_>>()?));
        Ok(())
    }

    /// The caller has tested them, since only the guard can read a check.
    pub fn set_checks(&mut self, checks: &[Value]) {
        self.fields.retain(|field| field.0 != Key::Checks);
        self.fields.push((Key::Checks, checks.iter().map(yaml::flow).collect()));
    }

    /// The new items of a list, if it sets that.
    pub fn values(&self, key: Key) -> Option<Vec<Value>> {
        let value = |text: &String| if key == Key::Checks { yaml::read(text) } else { text.as_str().into() };
        self.has(key).then(|| self.texts(key).iter().map(value).collect())
    }

    pub fn is_empty(&self) -> bool {
        let has_words = self.statement.is_some() || self.reason.is_some();
        !has_words && self.kind.is_none() && self.scope.is_none() && self.fields.is_empty()
    }

    pub(crate) fn has(&self, key: Key) -> bool {
        self.fields.iter().any(|field| field.0 == key)
    }

    pub(crate) fn texts(&self, key: Key) -> &[String] {
        self.fields.iter().find(|field| field.0 == key).map_or(&[], |field| &field.1)
    }

    pub(crate) fn applied_to(&self, old: &Record, root: &Path) -> Result<Record> {
        let mut record = old.clone();
        if let Some(kind) = self.kind.filter(|kind| *kind != old.kind) {
            if [kind, old.kind].iter().any(|kind| matches!(kind, Kind::Goal | Kind::Tension)) {
                let instead = "a goal keeps its kind, and no other record becomes one; add a new record instead";
                return Err(Error::WrongKind { record: old.cited(), verb: "given that kind", instead });
            }
            record.set_kind(kind);
        }
        record.scope = self.scope.unwrap_or(old.scope);
        if record.kind == Kind::Goal && self.scope == Some(Scope::Everywhere) {
            let instead = "a goal belongs to one project; give it the scope `team` or `me`";
            return Err(Error::WrongKind { record: record.cited(), verb: "applied everywhere", instead });
        }
        if let Some(statement) = &self.statement {
            record.set_statement(statement);
        }
        if record.statement() != old.statement() {
            record.clear(Key::Choice);
        }
        if let Some(reason) = &self.reason {
            record.set_reason(reason);
        }
        for (key, values) in &self.fields {
            record.set_list(*key, values);
        }
        if record != *old {
            record.make_portable(root);
        }
        Ok(record)
    }
}

/// Writes `record`, which is `old` with changes, and follows their consequences.
pub(crate) fn save(
    tx: &mut Transaction<'_>,
    old: &Record,
    mut record: Record,
    cause: Option<&Proposal>,
) -> Result<Record> {
    let is_reworded = record.statement() != old.statement();
    let changes = changes(old, &record);
    if is_reworded {
        record.set(Key::Corrected, time::format(tx.now()));
    }
    let tensions: Vec<(Record, String)> = (tx.model.tensions_of(&old.id))
        .filter(|tension| tx.model.is_live(tension))
        .map(|tension| (tension.clone(), tx.model.describe(tension)))
        .collect();
    let record = tx.update(&record)?;
    if is_reworded {
        trust::judge_capture(tx, old, Verdict::CaptureCorrected)?;
    }
    if !changes.is_empty() && (is_reworded || cause.is_some()) {
        tx.trace(&record.id, Step::Corrected, cause);
    }
    let what = match changes.is_empty() {
        true => EffectKind::Repeated,
        false if is_reworded => EffectKind::Corrected,
        false => EffectKind::Changed,
    };
    tx.report(what, &record, changes.join("; "));
    for (tension, description) in tensions {
        if !tx.model.is_live(&tension) {
            tx.report(EffectKind::Resolved, &tension, description);
        }
    }
    propagate::follow(tx, &record, Some(old), cause)?;
    Ok(record)
}

/// Each difference in a few words.
fn changes(old: &Record, new: &Record) -> Vec<String> {
    let mut changes = Vec::new();
    if new.statement() != old.statement() {
        changes.push(format!("it said \"{}\"", line(old.statement(), 200)));
    }
    if new.kind != old.kind || new.is_firm() != old.is_firm() {
        changes.push(format!(
            "it was {}",
            crate::decisions::effect::with_article(&crate::decisions::noun(old.kind, old.commitment()))
        ));
    }
    if new.scope != old.scope {
        changes.push(format!("its scope is now {}, and was {}", new.scope, old.scope));
    }
    let is_given = |key: &&Key| {
        !key.is_word() && **key != Key::Choice || new.kind == old.kind && new.statement() == old.statement()
    };
    let keys = Key::ALL.iter().filter(is_given).filter(|key| !new.texts(**key).eq(old.texts(**key)));
    let mut parts: Vec<&str> = keys.map(|key| key.as_str()).collect();
    if new.reason() != old.reason() {
        parts.insert(0, "reason");
    }
    if !parts.is_empty() {
        changes.push(format!("its {} changed", parts.join(", ")));
    }
    changes
}

pub(crate) fn check_statement(statement: &str) -> Result<()> {
    check_text(statement)?;
    if statement.len() > MAX_STATEMENT_BYTES {
        return Err(Error::TooLong { what: "statement", limit: "1,000 bytes" });
    }
    if line(statement, MAX_STATEMENT_BYTES).is_empty() { Err(Error::Empty) } else { Ok(()) }
}

pub(crate) fn check_reason(reason: &str) -> Result<()> {
    if reason.len() > MAX_REASON_BYTES { Err(Error::TooLong { what: "reason", limit: "16,000 bytes" }) } else { Ok(()) }
}

fn check_pattern(pattern: &str) -> Result<()> {
    match pattern.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')).map(regex_lite::Regex::new) {
        Some(Err(error)) => Err(Error::BadPattern { pattern: line(pattern, 200), reason: error.to_string() }),
        _ => Ok(()),
    }
}

/// A path as Git may get it: relative to the project, with `/` between its parts.
pub fn project_path(file: &str, root: &Path) -> Result<String> {
    relative(file, root).ok_or_else(|| Error::OutsideProject(line(file, 200)))
}
