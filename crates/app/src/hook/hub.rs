//! Adding the hub's messages to an answer.

use forge_agents::hook::{Answer, Event, MAX_CONTEXT_BYTES, Moment};
use forge_hub::{Members, Receipt};
use forge_memory::decisions::CONTEXT_BYTES;
use forge_store::Project;

use crate::Context;

/// What messages may add to a brief.
const START_BYTES: usize = 2_000;
const SEPARATOR: &str = "\n\n";

/// Messages count as read once they are taken, so this comes last, when nothing else can fail.
pub(super) fn deliver(
    event: &Event,
    project: &Project,
    context: &Context,
    is_anothers: &dyn Fn(&str) -> bool,
    answer: &mut Answer,
) -> Option<Receipt> {
    let used = answer.context.as_ref().map_or(0, |context| context.len() + SEPARATOR.len());
    let budget = match event.moment() {
        _ if event.subagent.is_some() || !event.carries_context() => return None,
        Moment::Start => MAX_CONTEXT_BYTES.saturating_sub(used).min(START_BYTES),
        Moment::Prompt | Moment::AfterTool => CONTEXT_BYTES.saturating_sub(used),
        _ => return None,
    };
    // A store that is busy or damaged must not cost the agent its brief. `forge doctor` reports a damaged one.
    let member = Members::read(&context.home).ok()?.of(project, &context.directory)?.name.clone();
    let (messages, receipt) = forge_hub::deliver(&context.home, &member, budget, is_anothers).ok()??;
    answer.context = Some(answer.context.take().map(|context| context + SEPARATOR).unwrap_or_default() + &messages);
    Some(receipt)
}
