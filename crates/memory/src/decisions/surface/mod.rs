//! Which notices are worth an interruption: flow, the budget and the cooldown.

pub(crate) mod trust;

use self::trust::Trust;
use crate::decisions::conversation::Conversation;
use crate::decisions::effect::EffectKind;
use crate::decisions::error::Result;
use crate::decisions::memos::{Provenance, Step};
use crate::decisions::notice::{Notice, Priority, Shown, Topic};
use crate::decisions::transaction::Transaction;
use crate::decisions::{Kind, Severity};

/// This many productive turns in a row are flow.
const FLOW: u32 = 3;
const COOLDOWN: u32 = 3;
const COOLDOWN_IN_FLOW: u32 = 5;
/// A leaning that comes up this often is worth one question.
const MENTIONS_TO_ASK: usize = 3;

impl Conversation {
    pub fn is_in_flow(&self) -> bool {
        self.productive_turns >= FLOW
    }

    /// Whether a notice gets through. One that does is counted; one that does not is dropped.
    fn admit(&mut self, notice: &Notice, budget: usize) -> bool {
        let cooldown = if self.is_in_flow() { COOLDOWN_IN_FLOW } else { COOLDOWN };
        let admitted = match notice.priority {
            Priority::Critical => true,
            _ if self.shown.iter().any(|shown| (shown.topic, &shown.id) == (notice.topic, &notice.id)) => false,
            Priority::High => true,
            _ if self.shown.len() >= budget => false,
            Priority::Medium => !self.is_in_flow(),
            Priority::Low => self.shown.last().is_none_or(|last| self.turns >= last.turn + cooldown),
        };
        if admitted {
            let Notice { topic, priority, .. } = *notice;
            self.shown.push(Shown { topic, priority, id: notice.id.clone(), turn: self.turns });
            if self.is_in_flow() {
                self.productive_turns = 0;
            }
        } else {
            self.suppressed += 1;
        }
        admitted
    }
}

/// The notices that a turn's effects call for and its conversation has room for, and how many it has none for.
pub(crate) fn notices(
    tx: &mut Transaction<'_>,
    conversation: &mut Conversation,
    trust: &Trust,
) -> Result<(Vec<Notice>, usize)> {
    let mut wanted = Vec::new();
    for effect in &tx.effects {
        let notice = |topic, priority, message| Notice { topic, priority, id: effect.record.id.clone(), message };
        match effect.what {
            EffectKind::Raised => {
                let severity = effect.record.severity();
                let topic = if severity == Severity::Informational { Topic::Tension } else { Topic::Escalation };
                wanted.push(notice(topic, trust.priority(severity), effect.sentence()));
            }
            EffectKind::Locked => wanted.push(notice(Topic::Locked, Priority::High, effect.sentence())),
            EffectKind::Repeated | EffectKind::Extended
                if effect.record.kind == Kind::Decision && !effect.record.is_firm() =>
            {
                let steps = tx.memos.with_key::<Provenance>(&effect.record.id)?;
                if steps.len() + 1 >= MENTIONS_TO_ASK && steps.iter().all(|memo| memo.body.step != Step::Asked) {
                    let message = format!(
                        "{} has come up {} times, and is still only a leaning",
                        effect.record.cited(),
                        steps.len() + 1
                    );
                    wanted.push(notice(Topic::Promotion, Priority::Low, message));
                }
            }
            _ => {}
        }
    }
    wanted.sort_by_key(|notice| std::cmp::Reverse(notice.priority));
    let count = wanted.len();
    wanted.retain(|notice| conversation.admit(notice, trust.budget()));
    for notice in wanted.iter().filter(|notice| notice.topic == Topic::Promotion) {
        tx.trace(&notice.id, Step::Asked, None);
    }
    let suppressed = count - wanted.len();
    Ok((wanted, suppressed))
}

#[cfg(test)]
mod tests {
    use super::Priority::{Critical, High, Low, Medium};
    use super::*;

    /// Whether each notice is shown, one a turn, with a budget of 2.
    fn check(productive_turns: u32, notices: &[(Priority, &str, bool)]) {
        let mut conversation = Conversation { productive_turns, ..Conversation::default() };
        for (at, &(priority, id, expected)) in notices.iter().enumerate() {
            conversation.turns += 1;
            let notice = Notice { topic: Topic::Tension, priority, id: id.to_owned(), message: String::new() };
            assert_eq!(conversation.admit(&notice, 2), expected, "notice {at}");
        }
    }

    #[test]
    fn the_first_gate_that_applies_wins() {
        check(0, &[(High, "a", true), (High, "a", false), (Critical, "a", true)]);
        check(0, &[(Medium, "a", true), (Medium, "b", true), (Medium, "c", false), (High, "d", true)]);
        check(0, &[(Low, "a", true), (Low, "b", false), (Low, "c", false), (Low, "d", true)]);
        check(3, &[(Medium, "a", false), (High, "b", true), (Medium, "c", true)]);
    }
}
