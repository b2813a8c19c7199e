//! A claim does what another rules out.

use crate::claim::Claim;
use crate::concepts::Role;
use crate::grammar::{ABSENCE, CHANGE, FROM, LEAVING, TOWARD};
use crate::id::id;
use crate::rules::senses::has_other_sense;
use crate::term::Term;
use crate::{Clash, ClashKind, Statement};

/// `source` is the statement that holds `ban`.
pub(super) fn broken(ban: &Claim, deed: &Claim, source: &Statement) -> Option<Clash> {
    let (banned, culprit) = (banned_terms(ban).filter(|banned| banned.is_telling()))
        .filter_map(|banned| Some((banned, deed.terms.iter().find(|term| term.is_a(banned))?)))
        .max_by_key(|(banned, term)| (banned.technology.is_some(), term.technology.is_some(), term.id != banned.id))?;
    let names_technology = culprit.technology.is_some();
    let is_made_safe = banned.technology.is_none() && deed.terms.iter().any(|term| term.role == Role::Safeguard);
    // `Postgres and no other database` does not ban Postgres.
    let is_chosen_too =
        names_technology && ban.quantities.is_empty() && source.affirms(culprit) && banned.technology.is_none();
    // `The free plan of Heroku` overrules what the table says of Heroku.
    let is_overruled = deed
        .terms
        .iter()
        .filter(|term| term.technology.is_none())
        .flat_map(|term| &term.values)
        .any(|value| names_technology && value.role == banned.role && value.id != banned.id);
    let is_switched_off = deed.names("disable") || deed.quantities.iter().any(|quantity| quantity.high == 0.0);
    // `Don't upgrade React` takes React for granted.
    let only_bans_change = names_technology
        && !ban.aside
        && ban.telling().count() == 1
        && ban.has(CHANGE)
        && !ban.has(FROM | TOWARD | LEAVING);
    let is_excused = is_made_safe
        || only_bans_change && !deed.has(CHANGE)
        || ban.has(ABSENCE)
        || is_switched_off && !ban.names("disable")
        || is_overruled
        || is_chosen_too
        || ban.excepts(deed)
        || deed.excepts(ban);
    if is_excused || !covers(ban, deed, culprit) || has_other_sense(ban, deed, banned, culprit) {
        return None;
    }
    let kind = if names_technology { ClashKind::RejectedReturns } else { ClashKind::BrokenConstraint };
    Some(Clash { kind, explanation: explain(ban, deed, banned, culprit) })
}

fn explain(ban: &Claim, deed: &Claim, banned: &Term, culprit: &Term) -> String {
    let met = banned_terms(ban).filter(|term| term.is_telling() && is_met(term, ban, deed));
    let mut labels: Vec<String> = met.map(|term| format!("\"{}\"", term.label)).take(4).collect();
    labels.dedup();
    match (&culprit.technology, &banned.technology) {
        (Some(_), Some(_)) if culprit.id == banned.id => format!("{} is ruled out", banned.label),
        (Some(_), Some(_)) => format!("{} falls under {}, which is ruled out", culprit.label, banned.label),
        _ if ban.aside => format!("one statement needs \"{}\" and the other does without", banned.label),
        (None, _) if labels.len() > 1 => format!("the combination of {} is ruled out", labels.join(" and ")),
        _ if culprit.id == banned.id => format!("\"{}\" is ruled out", banned.label),
        _ => format!("{} falls under \"{}\", which is ruled out", culprit.label, banned.label),
    }
}

fn banned_terms(ban: &Claim) -> impl Iterator<Item = &Term> {
    // What follows in `we dropped Heroku after the outage` is a reason.
    let names_technology = ban.options().count() > 0;
    ban.terms
        .iter()
        .take_while(move |term| !(names_technology && term.falls_under("after")))
        .filter(|term| !term.setting)
}

fn is_met(banned: &Term, ban: &Claim, deed: &Claim) -> bool {
    let is_slot = ban.options().count() > 0 || matches!(banned.role, Role::Scope(_));
    deed.terms.iter().any(|term| term.is_a(banned) || is_slot && banned.is_noun_for(term))
}

/// Whether the deed has everything that the ban names: one item of each list, its setting and its numbers.
fn covers(ban: &Claim, deed: &Claim, culprit: &Term) -> bool {
    // `No large images` needs its `large`, or it would forbid images.
    let is_thin = ban.telling().count() <= 2 && culprit.technology.is_none();
    let is_given = |term: &Term| term.id == id("data") && ban.terms.iter().all(|banned| banned.id != culprit.id);
    let counts = |term: &&Term| match term.role {
        Role::Frame => false,
        // Whatever goes to a narrower case of the banned place is data.
        Role::Light => is_thin && !is_given(term),
        // Whatever is done with data, it has been collected.
        Role::Action if term.falls_under("collect") => false,
        Role::Scope(_) if is_assumed(term, deed) && !culprit.is_a(term) => false,
        // Using a technology is storing in it, calling it and so on.
        Role::Action => {
            culprit.technology.is_none() || ["record", "share", "edit"].iter().any(|it| term.falls_under(it))
        }
        // Any technology is a dependency.
        _ => culprit.technology.is_none() || culprit.is_a(term) || !term.falls_under("dependency"),
    };
    let list_is_met = |banned: &Term| banned_terms(ban).any(|item| item.list == banned.list && is_met(item, ban, deed));
    let settings = || ban.terms.iter().filter(|term| term.setting && !term.is_noun_for(culprit));
    let fitting = settings().filter(|setting| deed.terms.iter().any(|term| term.is_related(setting))).count();
    // An ordinary word is weaker evidence than a name, so it needs more of its setting.
    let needed = settings().count().min(if culprit.technology.is_some() || ban.aside { 1 } else { 3 });
    let setting_fits = fitting >= needed;
    let numbers_fit = (ban.quantities.iter())
        .all(|banned| deed.quantities.iter().any(|it| it.is_comparable(banned) && !it.excludes(banned)));
    banned_terms(ban).filter(counts).all(list_is_met) && setting_fits && numbers_fit
}

/// A claim that names no other place is about production and about the site.
fn is_assumed(scope: &Term, deed: &Claim) -> bool {
    let is_default = scope.falls_under("production") || scope.falls_under("web") && scope.is_topic;
    is_default && deed.terms.iter().all(|term| term.role != scope.role && term.role != Role::Side)
}
