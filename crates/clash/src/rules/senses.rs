//! Whether a word of a ban means something else where it turns up again.

use crate::claim::Claim;
use crate::concepts::Role;
use crate::grammar::COMMITMENT;
use crate::term::Term;

/// Whether the deed only has the ban's words, as `beans from Java` has. A narrower term shows the same sense.
pub(super) fn has_other_sense(ban: &Claim, deed: &Claim, banned: &Term, culprit: &Term) -> bool {
    if culprit.id != banned.id || culprit.technology.is_some() && !culprit.is_homonym {
        return false;
    }
    let is_own = |term: &&Term| !ban.terms.iter().any(|theirs| term.is_related(theirs));
    let own = || deed.telling().filter(is_own);
    let unknown = own().filter(|term| !term.known).count();
    let met = || deed.telling().filter(|term| ban.telling().any(|it| it.id == term.id));
    let is_doubtful = met().any(|term| term.is_homonym) && unknown >= own().count().div_ceil(2).max(1)
        || met().any(|term| !term.known) && unknown >= 2;
    let is_foreign = is_doubtful && own().all(|term| term.technology.is_none()) && !deed.has(COMMITMENT);
    // A `password attempt` is no password, and `third-party bakers` make no `third-party cookies`.
    let is_mere_qualifier = |term: &Term| {
        let is_in_compound =
            ban.telling().any(|it| it.id == term.id && ban.telling().any(|head| it.head == Some(head.id)));
        let changes_sense =
            |head: &Term| is_in_compound || term.is_homonym || head.role == Role::Measure && head.head.is_none();
        term.technology.is_none() && own().any(|head| term.head == Some(head.id) && changes_sense(head))
    };
    // `Yoga classes` are not the `classes` of a program.
    let is_qualified_away = |term: &Term| {
        let qualifies = |own: &Term| own.head == Some(term.id) && (!term.known || term.is_homonym && !own.known);
        term.technology.is_none() && own().any(qualifies)
    };
    let is_astray = |term: &Term| is_mere_qualifier(term) || is_qualified_away(term);
    is_foreign || met().any(|term| met().filter(|same| same.id == term.id).all(is_astray))
}
