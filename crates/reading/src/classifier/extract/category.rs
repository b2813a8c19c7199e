//! Sorts a statement into a category by its words.

use crate::classifier::finding::Subject;
use crate::classifier::wording::{self, Excerpt};

/// The first category with a word in the statement wins.
const OF_RULES: &[(u64, &str)] = &[
    (wording::LAW, "regulatory"),
    (wording::MONEY | wording::BUSINESS, "financial"),
    (wording::TIME, "timeline"),
    (wording::ETHICS, "ethical"),
    (wording::LOOK, "aesthetic"),
    (wording::MARKET, "market"),
    (wording::STRATEGY, "strategic"),
    (wording::PROCESS, "operational"),
];
const OF_CHOICES: &[(u64, &str)] = &[
    (wording::MARKET, "market"),
    (wording::BUSINESS | wording::MONEY | wording::STRATEGY, "business"),
    (wording::LOOK, "brand"),
    (wording::PROCESS, "operational"),
    (wording::PRODUCT | wording::TIME, "product"),
];

pub(super) fn of(excerpt: &Excerpt<'_>, subject: Subject) -> &'static str {
    let (table, default) = match subject {
        Subject::Rule => (OF_RULES, "technical"),
        Subject::Goal => (OF_CHOICES, "product"),
        // "Stripe for billing" chooses a tool, whatever the tool is for.
        _ if names_tool(excerpt) => (&OF_CHOICES[2..3], "technical"),
        _ => (OF_CHOICES, "technical"),
    };
    table.iter().find(|(groups, _)| excerpt.has(*groups)).map_or(default, |(_, category)| category)
}

/// The table of technologies also holds approaches, such as per-seat pricing.
fn names_tool(excerpt: &Excerpt<'_>) -> bool {
    let is_approach = |at: usize| {
        excerpt.phrases(wording::BUSINESS | wording::MARKET | wording::PROCESS).any(|phrase| phrase.contains(&at))
    };
    excerpt.tokens.clone().any(|at| excerpt.turn.notes[at].is_technology && !is_approach(at))
}
