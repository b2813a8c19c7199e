//! A claim gives to others what another keeps for one, as `only admins may delete projects` does.

use crate::claim::Claim;
use crate::concepts::Role;
use crate::term::Term;
use crate::{Clash, ClashKind, Statement};

/// `source` is the statement that holds `deed`.
pub(super) fn exceeded(rule: &Claim, deed: &Claim, source: &Statement) -> Option<Clash> {
    let focus = || rule.terms.iter().filter(|term| rule.focus.contains(&term.id));
    if focus().any(|kept| source.affirmed().any(|term| term.is_related(kept))) || rule.excepts(deed) {
        return None;
    }
    let is_outside_rule = |term: &&Term| rule.terms.iter().all(|own| !own.is_related(term));
    let (kept, intruder) = focus()
        .find_map(|kept| Some((kept, deed.telling().filter(is_outside_rule).find(|it| are_peers(kept, it))?)))?;
    let mut matter = (rule.terms.iter())
        .filter(|term| !rule.focus.contains(&term.id) && (term.is_telling() || term.role == Role::Action))
        .peekable();
    // A bare `web only` is about the whole product, where a bare `admins only` is about nothing.
    let has_matter = matter.peek().is_some() || kept.falls_under("web");
    (has_matter && matter.all(|term| deed.terms.iter().any(|theirs| theirs.is_a(term)))).then(|| Clash {
        kind: ClashKind::BrokenConstraint,
        explanation: format!("\"{}\" goes beyond \"only {}\"", intruder.label, kept.label),
    })
}

fn are_peers(one: &Term, other: &Term) -> bool {
    ["person", "surface", "channel", "payment method"].iter().any(|set| one.falls_under(set) && other.falls_under(set))
}
