//! Where the work stands on this branch and on the others, as the brief, the load and the page all tell it.

use forge_base::budget::line;
use forge_base::time;
use forge_memory::decisions::{Conversation, Exchanges, LastExchange, Whose};
use forge_memory::shelf::{Checkout, Handoff, Journaled, Shelf};
use forge_store::{Memos, Repository};
use jiff::{SignedDuration, Timestamp};

use crate::presence::Active;

const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);
const BRANCHES_SHOWN: usize = 3;
const NAME_BYTES: usize = 100;
const WORDS_BYTES: usize = 90;

/// What the journal knows. The files are enough for a brief, so trouble with the memos only leaves something out.
#[derive(Default)]
pub(crate) struct Recent {
    handoffs: Journaled,
    exchanges: Exchanges,
    conversation: Option<Conversation>,
    is_resumed: bool,
}

impl Recent {
    pub(crate) fn handoffs(memos: Memos<'_>, checkout: Option<&Checkout>) -> Self {
        let handoffs = checkout.and_then(|checkout| Journaled::read(memos, checkout).ok());
        Self { handoffs: handoffs.unwrap_or_default(), ..Self::default() }
    }

    /// `resumed` is the conversation that goes on, if this is not a fresh start.
    pub(crate) fn read(memos: Memos<'_>, checkout: Option<&Checkout>, resumed: Option<&str>) -> Self {
        let names = checkout.map(Checkout::names).unwrap_or_default();
        let whose = resumed.map_or(Whose::Branch(names), Whose::Conversation);
        Self {
            exchanges: Exchanges::read(memos, whose).unwrap_or_default(),
            conversation: Conversation::latest_on(memos, names).unwrap_or_default(),
            is_resumed: resumed.is_some(),
            ..Self::handoffs(memos, checkout)
        }
    }
}

#[derive(Debug, Default)]
pub struct WorkStatus {
    /// The branch, or words for a detached HEAD. There is none without Git, or in a view of the past.
    pub branch: Option<String>,
    /// The latest handoff of another branch, if this one has none.
    pub latest: Option<Handoff>,
    /// The automatic handoff: a resumed conversation's last exchange, or else this branch's if no checkpoint followed.
    pub exchange: Option<LastExchange>,
    pub(crate) is_resumed: bool,
    pub(crate) conversation: Option<Conversation>,
    /// A line for each other branch with recent work, newest first, and one that counts the rest.
    pub others: Vec<String>,
    /// The other branches' handoffs in full, newest first.
    pub handoffs: Vec<Handoff>,
    /// The conversations that are at work in the repository.
    pub active: Vec<Active>,
}

impl WorkStatus {
    /// Also gives `shelf` this branch's handoff.
    pub(crate) fn of(recent: Recent, checkout: Option<&Checkout>, shelf: &mut Shelf, now: Timestamp) -> Self {
        let Recent { handoffs, exchanges, conversation, is_resumed } = recent;
        let elsewhere = checkout.map(|checkout| shelf.turn_to(checkout, &handoffs)).unwrap_or_default();
        let checkpoint = time::parse(shelf.session.text("updatedAt"));
        let has_words = ["summary", "nextStep"].iter().any(|key| !shelf.session.text(key).is_empty());
        // A checkpoint does not say which conversation made it, so it never stands in for a conversation's own words.
        let is_news = |last: &LastExchange| is_resumed || !has_words || checkpoint.is_none_or(|time| time < last.time);
        let others = checkout.map(|checkout| {
            let is_told = |branch: &String| {
                checkout.names().contains(branch) || elsewhere.latest.iter().any(|latest| latest.branch == *branch)
            };
            let prompted = exchanges.branches.iter().filter(|(branch, _)| !is_told(branch));
            other_branches(checkout, &elsewhere.others, prompted.collect(), now)
        });
        Self {
            active: Vec::new(),
            branch: checkout.map(branch_name),
            handoffs: elsewhere.latest.iter().cloned().chain(elsewhere.others).collect(),
            latest: elsewhere.latest,
            exchange: exchanges.last.filter(is_news),
            is_resumed,
            conversation,
            others: others.unwrap_or_default(),
        }
    }
}

pub(crate) fn branch_name(checkout: &Checkout) -> String {
    line(checkout.branch(), NAME_BYTES)
}

/// "branch `main`", or other words where there is no branch.
pub fn name_branch(branch: &str) -> String {
    match branch {
        "" => "an unknown branch".to_owned(),
        _ if Repository::is_detached(branch) => line(branch, NAME_BYTES),
        _ => format!("branch `{}`", line(branch, NAME_BYTES)),
    }
}

fn other_branches(
    checkout: &Checkout,
    handoffs: &[Handoff],
    mut prompted: Vec<&(String, Timestamp)>,
    now: Timestamp,
) -> Vec<String> {
    let is_recent = |time: &Timestamp| now.duration_since(*time) < RECENT;
    let mut branches: Vec<(&str, Timestamp, String)> = Vec::new();
    for handoff in handoffs {
        let Some(time) = handoff.time().filter(is_recent) else { continue };
        let parts =
            [("", "summary"), ("next: ", "nextStep")].map(|(label, key)| (label, line(handoff.text(key), WORDS_BYTES)));
        let parts = parts.iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("{label}{text}"));
        let words = parts.collect::<Vec<_>>().join("; ");
        branches.push((&handoff.branch, time, words));
        prompted.retain(|(branch, _)| *branch != handoff.branch);
    }
    // Another conversation's prompt is not quoted, since it would read as an order.
    prompted.retain(|(branch, time)| is_recent(time) && checkout.has_branch(branch));
    branches
        .extend(prompted.into_iter().map(|(branch, time)| (&**branch, *time, "work with no checkpoint".to_owned())));
    branches.sort_by_key(|(_, time, _)| std::cmp::Reverse(*time));

    let shown = branches.iter().take(BRANCHES_SHOWN).map(|(branch, time, words)| {
        let is_deleted = !branch.is_empty() && !Repository::is_detached(branch) && !checkout.has_branch(branch);
        let fate = if is_deleted { " (deleted, like its worktree)" } else { "" };
        format!("On {}{fate}, {}: {words}", name_branch(branch), age(now.duration_since(*time)))
    });
    let rest = branches.len().checked_sub(BRANCHES_SHOWN).filter(|rest| *rest > 0);
    shown.chain(rest.map(|rest| format!("and {rest} more; `forge log --id handoff` has every handoff"))).collect()
}

fn age(age: SignedDuration) -> String {
    match age.as_mins() {
        ..2 => "just now".to_owned(),
        minutes @ 2..120 => format!("{minutes} minutes ago"),
        minutes @ 120..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
