//! The brief's sections on where the work stands: the handoffs, and other branches.

use forge_base::budget::line;
use forge_base::time;
use jiff::Timestamp;

use super::{DETAILED_FROM_BYTES, Section};
use crate::{Memory, WorkStatus, name_branch};

fn minute(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

const MOST_ACTIVE: usize = 5;

pub(super) fn handoff(memory: &Memory, budget: usize) -> Section<'_> {
    let latest = memory.work.latest.as_ref();
    let is_detailed = budget >= DETAILED_FROM_BYTES;
    let text = |key| latest.map_or(memory.shelf.session.text(key), |latest| latest.text(key));
    let title = match latest.map(|latest| name_branch(&latest.branch)) {
        None => "Handoff".to_owned(),
        Some(branch) if is_detailed => format!("No handoff on this branch yet; the latest is from {branch}"),
        Some(_) => "Another branch's handoff".to_owned(),
    };
    let closed = time::parse(text("closedAt")).map(|_| "session closed".to_owned());
    let facts: Vec<String> = time::parse(text("updatedAt")).map(minute).into_iter().chain(closed).collect();
    let heading = if facts.is_empty() || !is_detailed { title } else { format!("{title} ({})", facts.join(", ")) };
    let next = if latest.is_some() { "Next step there" } else { "Next step" };
    let parts = [("Where it stands", text("summary")), (next, text("nextStep"))];
    let parts = parts.into_iter().filter(|(_, text)| !text.trim().is_empty()).collect();
    // The handoff is worth more room than any other item, but not all of it.
    Section::new(&heading, "handoff", parts, move |(label, text), bytes| {
        format!("{label}: {}", line(text, bytes.max(budget / 5)))
    })
    .per_round(2)
}

pub(super) fn automatic_handoff(work: &WorkStatus, budget: usize) -> Section<'_> {
    let last = work.exchange.as_ref();
    let time = last.map(|last| minute(last.time)).unwrap_or_default();
    let parts = last.into_iter().flat_map(|last| [("Last prompt", &last.prompt, 20), ("Last reply", &last.reply, 8)]);
    let parts = parts.filter_map(|(label, text, share)| Some((label, text.as_deref()?, budget / share))).collect();
    let heading = match work.is_resumed {
        true => format!("Where this conversation stopped (automatic; {time})"),
        false => format!("Where the work stopped (automatic, no checkpoint followed; {time})"),
    };
    Section::new(&heading, "last exchange", parts, |(label, text, bytes), _| {
        format!("{label}: \"{}\"", line(text, *bytes))
    })
    .per_round(2)
}

pub(super) fn other_branches(work: &WorkStatus) -> Section<'_> {
    Section::new("Other branches", "other branches", work.others.iter().collect(), |text, bytes| {
        line(text, bytes.saturating_mul(2))
    })
}

pub(super) fn active(work: &WorkStatus) -> Section<'_> {
    let mut lines: Vec<String> = work.active.iter().take(MOST_ACTIVE).map(ToString::to_string).collect();
    lines.dedup();
    Section::new("Conversations at work now", "active conversations", lines, |text, bytes| line(text, bytes))
}
