//! Rewording a record or a candidate by hand.

use forge_store::Store;

use crate::effect::{Outcome, What};
use crate::error::{Error, Result};
use crate::extract::claims::check_lengths;
use crate::memos::Extractor;
use crate::surface::trust::{self, Verdict};
use crate::turn::check_text;
use crate::verbs::{Approver, Target, confirm, require_live, target};
use crate::{Key, Kind, Record, correct, work};

/// Gives a record this statement and reason, and leaves its commitment alone. A candidate is confirmed in these words.
pub fn edit(store: &Store, hint: &str, statement: &str, reason: &str) -> Result<Outcome> {
    check_text(statement)?;
    check_lengths(statement, Some(reason))?;
    let reworded = |old: &Record| {
        let mut record = old.clone();
        record.set_statement(statement);
        record.set_reason(reason);
        record.make_portable(store.project().root());
        if record.statement() != old.statement() {
            record.clear(Key::Choice);
        }
        record
    };
    let ((), outcome) = work::run(store, "edit", |work| {
        match target(work, hint, "record or candidate", |record| record.kind != Kind::Tension)? {
            Target::Candidate(mut candidate) => {
                let record = reworded(&candidate.record);
                let was_right = record.statement() == candidate.record.statement();
                if candidate.extractor == Extractor::BuiltIn {
                    let verdict = if was_right { Verdict::CaptureConfirmed } else { Verdict::CaptureCorrected };
                    trust::judge(work, &record.id, verdict);
                }
                candidate.record = record;
                confirm(work, &candidate, Approver::User)
            }
            Target::Record(old) if old.kind == Kind::Tension => {
                let instead = "it is a tension; edit one of its sides, or resolve it";
                Err(Error::WrongKind { record: old.cited(), verb: "edited", instead })
            }
            Target::Record(old) => {
                require_live(&work.model, &old)?;
                let record = reworded(&old);
                if record.statement() != old.statement() {
                    return correct::save(work, &old, record, None);
                }
                work.update(&record)?;
                let (what, note) =
                    if record == old { (What::Repeated, "") } else { (What::Corrected, "only its reason changed") };
                work.report(what, &record, note);
                Ok(())
            }
        }
    })?;
    Ok(outcome)
}
