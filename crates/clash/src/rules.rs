//! The ways in which two claims can clash. Each rule gives the same verdict in either order.

mod amounts;
mod bans;
mod exclusives;
mod opposites;
mod regions;
mod rivals;
mod senses;
mod unknown_rivals;

use crate::claim::Claim;
use crate::{Clash, Statement};

pub(crate) fn clash(later: &Statement, earlier: &Statement) -> Option<Clash> {
    let mut pairs = later.claims.iter().flat_map(|new| earlier.claims.iter().map(move |old| (new, old)));
    pairs.find_map(|(new, old): (&Claim, &Claim)| match (new.denied, old.denied) {
        (true, true) => None,
        _ if new.is_about_absence() || old.is_about_absence() => {
            amounts::incompatible(new, old).filter(|_| new.denied == old.denied)
        }
        (true, false) => bans::broken(new, old, later),
        (false, true) => bans::broken(old, new, earlier),
        (false, false) => (amounts::incompatible(new, old))
            .or_else(|| rivals::rivals([new, old], [later, earlier]))
            .or_else(|| opposites::opposed([new, old], [later, earlier]))
            .or_else(|| exclusives::exceeded(old, new, later))
            .or_else(|| exclusives::exceeded(new, old, earlier))
            .or_else(|| unknown_rivals::rivals([new, old])),
    })
}
