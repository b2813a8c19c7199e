//! One subject is given numbers that cannot both hold.

use crate::claim::Claim;
use crate::quantity::{Bound, Quantity, Unit};
use crate::scope::Overlap;
use crate::{Clash, ClashKind};

pub(super) fn incompatible(later: &Claim, earlier: &Claim) -> Option<Clash> {
    let pairs = || {
        later
            .quantities
            .iter()
            .flat_map(|new| earlier.quantities.iter().map(move |old| [new, old]))
            .filter(|[new, old]| measure_alike([later, earlier], [new, old]))
    };
    // A number that both give shows that the others are further details.
    if pairs().any(|[new, old]| new.equals(old)) && pairs().count() > 1 {
        return None;
    }
    let [new, old] = pairs().find(|quantities| disagree([later, earlier], *quantities))?;
    Some(Clash { kind: ClashKind::Number, explanation: format!("{} does not fit {}", new.describe(), old.describe()) })
}

fn measure_alike(claims: [&Claim; 2], quantities: [&Quantity; 2]) -> bool {
    let is_named_by_other = |side: usize| {
        quantities[side].noun.is_none_or(|noun| claims[1 - side].terms.iter().any(|term| term.id == noun))
    };
    let count_alike = match quantities.map(|quantity| quantity.noun) {
        [Some(mine), Some(theirs)] => mine == theirs || is_named_by_other(0) && is_named_by_other(1),
        _ => true,
    };
    quantities[0].is_comparable(quantities[1]) && count_alike
}

fn disagree(claims: [&Claim; 2], quantities: [&Quantity; 2]) -> bool {
    let overlap = Overlap::of(claims, |_| true);
    let [new, old] = quantities;
    // A narrower subject may have a tighter limit of its own.
    let loosens = |side: usize| {
        quantities[side].loosens(quantities[1 - side])
            && (overlap.own[1 - side] == 0 || overlap.own[side] > 0 && overlap.shared > 1)
    };
    let is_limit = new.bound != Bound::Exact || old.bound != Bound::Exact;
    let same_subject = match new.unit {
        Unit::Version(_) => !overlap.apart,
        _ => overlap.is_same_subject() || is_limit && false,
    };
    same_subject && (new.excludes(old) || loosens(0) || loosens(1))
}
