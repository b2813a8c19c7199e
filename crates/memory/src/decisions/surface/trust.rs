//! How often Forge was right lately, and how much quieter or bolder that makes it.

use forge_store::{MemoBody, Memos, NewMemo};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::Priority;
use crate::decisions::candidates::Candidate;
use crate::decisions::error::Result;
use crate::decisions::memos::{Extractor, Provenance, Step};
use crate::decisions::transaction::Transaction;
use crate::decisions::words::words;
use crate::decisions::{Record, Severity};

/// The accuracy that Forge starts from, and how many verdicts that assumption is worth.
pub const EXPECTED_ACCURACY: f32 = 0.8;
const PRIOR_WEIGHT: f32 = 5.0;
/// Older verdicts are forgotten, so that trust can be won back.
pub const VERDICTS_COUNTED: usize = 60;
pub const FULL_BUDGET: usize = 5;
/// A capture that is taken back later than this was right at the time.
const SECOND_THOUGHTS: SignedDuration = SignedDuration::from_hours(24);

words! {
    pub enum Verdict {
        CaptureConfirmed = "capture-confirmed",
        CaptureCorrected = "capture-corrected",
        CaptureDismissed = "capture-dismissed",
        TensionResolved = "tension-resolved",
        TensionDismissed = "tension-dismissed",
    }
}

/// Its key is the id of the record that was judged.
#[derive(Serialize, Deserialize)]
struct Judged {
    verdict: Verdict,
    /// It cancels the verdict before it on the same record.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    withdrawn: bool,
}

impl MemoBody for Judged {
    const KIND: &'static str = "verdict";
}

#[derive(Clone, Debug)]
pub struct Trust {
    /// Each record's id with its verdict, newest first.
    pub verdicts: Vec<(String, Verdict)>,
}

impl Trust {
    pub fn read(memos: Memos<'_>) -> forge_store::Result<Self> {
        let mut verdicts: Vec<(String, Verdict)> = Vec::new();
        for memo in memos.newest::<Judged>(VERDICTS_COUNTED)?.into_iter().rev().filter(|memo| !memo.undone) {
            if !memo.body.withdrawn {
                verdicts.insert(0, (memo.key, memo.body.verdict));
            } else if let Some(at) = verdicts.iter().position(|(id, _)| *id == memo.key) {
                verdicts.remove(at);
            }
        }
        Ok(Self { verdicts })
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.verdicts.iter().filter(|judged| judged.1 == verdict).count()
    }

    pub fn capture_accuracy(&self) -> f32 {
        let wrong = self.count(Verdict::CaptureCorrected) + self.count(Verdict::CaptureDismissed);
        accuracy(self.count(Verdict::CaptureConfirmed), wrong)
    }

    pub fn tension_accuracy(&self) -> f32 {
        accuracy(self.count(Verdict::TensionResolved), self.count(Verdict::TensionDismissed))
    }

    /// For the classifier. It falls far less than it can rise: a wrong memory is worse than none.
    pub fn caution(&self) -> f32 {
        ((EXPECTED_ACCURACY - self.capture_accuracy()) * 2.0).clamp(-0.25, 1.0)
    }

    /// The notices of low and medium priority that one conversation gets.
    pub fn budget(&self) -> usize {
        ((FULL_BUDGET as f32 * self.tension_accuracy() / EXPECTED_ACCURACY).round() as usize).clamp(1, FULL_BUDGET)
    }

    /// A tension's priority, a step or two lower where many were dismissed.
    pub fn priority(&self, severity: Severity) -> Priority {
        let steps_down = [0.6, 0.4].iter().filter(|floor| self.tension_accuracy() < **floor).count();
        Priority::ALL[(severity as usize + 1).saturating_sub(steps_down)]
    }
}

fn accuracy(right: usize, wrong: usize) -> f32 {
    (right as f32 + EXPECTED_ACCURACY * PRIOR_WEIGHT) / ((right + wrong) as f32 + PRIOR_WEIGHT)
}

pub(crate) fn judge(tx: &mut Transaction<'_>, id: &str, verdict: Verdict) {
    tx.remember(NewMemo::new(id, &Judged { verdict, withdrawn: false }));
}

/// Takes back the last verdict on a record, if there is one.
pub(crate) fn withdraw(tx: &mut Transaction<'_>, id: &str) -> Result<()> {
    if let Some(last) = tx.memos.last_with_key::<Judged>(id)?.filter(|last| !last.body.withdrawn && !last.undone) {
        tx.remember(NewMemo::new(id, &Judged { withdrawn: true, ..last.body }));
    }
    Ok(())
}

/// The thresholds are the classifier's, so only its own captures move them.
pub(crate) fn judge_candidate(tx: &mut Transaction<'_>, candidate: &Candidate, is_right: bool) {
    if candidate.extractor == Extractor::BuiltIn {
        judge(tx, &candidate.record.id, if is_right { Verdict::CaptureConfirmed } else { Verdict::CaptureDismissed });
    }
}

/// Counts a verdict on a record, if the classifier made it and, for a bad one, did so lately.
pub(crate) fn judge_capture(tx: &mut Transaction<'_>, record: &Record, verdict: Verdict) -> Result<()> {
    let steps = tx.memos.with_key::<Provenance>(&record.id)?;
    let captured =
        steps.iter().find(|memo| (memo.body.step, memo.body.extractor) == (Step::Created, Extractor::BuiltIn));
    let counts = |time| verdict == Verdict::CaptureConfirmed || tx.now().duration_since(time) < SECOND_THOUGHTS;
    if captured.is_some_and(|memo| counts(memo.time)) {
        judge(tx, &record.id, verdict);
    }
    Ok(())
}
