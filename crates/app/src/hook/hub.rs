//! Adding the hub's messages to an answer.

use forge_agents::hook::{Answer, Event, MAX_CONTEXT_BYTES, Moment};
use forge_memory::decisions::CONTEXT_BYTES;
use forge_store::Project;

use crate::{Context, hub};

/// What messages may add to a brief.
const START_BYTES: usize = 2_000;
const SEPARATOR: &str = "\n\n";

/// Messages count as read once they are taken, so this comes last, when nothing else can fail.
pub(super) fn deliver(event: &Event, project: &Project, context: &Context, mut answer: Answer) -> Answer {
    let used = answer.context.as_ref().map_or(0, |context| context.len() + SEPARATOR.len());
    let budget = match event.moment() {
        _ if event.subagent.is_some() || !event.carries_context() => return answer,
        Moment::Start => MAX_CONTEXT_BYTES.saturating_sub(used).min(START_BYTES),
        Moment::Prompt | Moment::AfterTool => CONTEXT_BYTES.saturating_sub(used),
        _ => return answer,
    };
    if let Some(messages) = hub::deliver(context, project, budget) {
        answer.context = Some(answer.context.map(|context| context + SEPARATOR).unwrap_or_default() + &messages);
    }
    answer
}
