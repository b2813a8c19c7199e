//! A claim does what another rules out.

use crate::claim::Claim;
use crate::concepts::Role;
use crate::scope::Overlap;
use crate::term::Term;
use crate::{Clash, ClashKind, Statement};

/// `source` is the statement that holds `ban`.
pub(super) fn broken(ban: &Claim, deed: &Claim, source: &Statement) -> Option<Clash> {
    let is_met = |banned: &Term| {
        deed.terms.iter().any(|term| term.is_a(banned) || banned.is_noun_for(term) && ban.options().count() > 0)
    };
    let list_is_met =
        |banned: &Term| ban.terms.iter().any(|item| !item.setting && item.list == banned.list && is_met(item));
    let own = || ban.terms.iter().filter(|term| !term.setting);
    let (banned, culprit) = own()
        .filter(|banned| banned.is_telling())
        .filter_map(|banned| Some((banned, deed.terms.iter().find(|term| term.is_a(banned))?)))
        .max_by_key(|(banned, term)| (banned.technology.is_some(), term.technology.is_some()))?;

    let names_technology = culprit.technology.is_some();
    let counts = |term: &&Term| term.is_telling() || term.role == Role::Action && !names_technology;
    let (met, unmet): (Vec<&Term>, Vec<&Term>) = own().filter(counts).partition(|term| list_is_met(term));
    let is_covered = unmet.is_empty()
        || met.len() >= 3 * unmet.len() && unmet.iter().all(|term| !term.known || term.role == Role::Action);

    let mut settings = ban.terms.iter().filter(|term| term.setting && !term.is_noun_for(culprit)).peekable();
    let setting_fits =
        settings.peek().is_none() || settings.any(|setting| deed.terms.iter().any(|term| term.is_related(setting)));
    let numbers_fit = ban
        .quantities
        .iter()
        .all(|banned| deed.quantities.iter().any(|it| it.is_comparable(banned) && !it.excludes(banned)));
    let is_made_safe = !names_technology && deed.terms.iter().any(|term| term.role == Role::Safeguard);
    // `Postgres and no other database` does not ban Postgres.
    let is_chosen_too =
        names_technology && ban.quantities.is_empty() && source.affirms(culprit) && banned.technology.is_none();
    if !is_covered
        || !setting_fits
        || !numbers_fit
        || is_made_safe
        || is_chosen_too
        || ban.excepts(deed)
        || deed.excepts(ban)
    {
        return None;
    }
    let _ = Overlap::of([ban, deed], |_| true);
    let kind = if names_technology { ClashKind::RejectedReturns } else { ClashKind::BrokenConstraint };
    let explanation = match (names_technology, culprit.id == banned.id) {
        (true, true) => format!("{} is ruled out", banned.label),
        (true, false) => format!("{} falls under {}, which is ruled out", culprit.label, banned.label),
        (false, _) => format!(
            "\"{}\" is ruled out",
            met.iter().filter(|term| is_met(term)).map(|term| &*term.label).take(5).collect::<Vec<_>>().join(" ")
        ),
    };
    Some(Clash { kind, explanation })
}
