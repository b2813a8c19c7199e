//! A technology that one statement rules out is chosen by the other.

use crate::clash::Choice;
use crate::clash::{Clash, ClashKind, Statement};
use crate::sentence::term::Term;

pub(crate) fn clash(banning: &Statement, choosing: &Statement) -> Option<Clash> {
    let mut pairs = banning.choices(true).flat_map(|ban| choosing.choices(false).map(move |choice| (ban, choice)));
    // `Use Next.js, not React` cannot be a ban of all that is built on React.
    let (ban, choice) = pairs.find(|(ban, choice)| covers(ban, choice) && !banning.uses(ban.technology))?;
    let (banned, chosen) = (ban.technology.name(), choice.technology.name());
    let explanation = if banned == chosen {
        format!("{banned} is ruled out")
    } else {
        format!("{chosen} falls under {banned}, which is ruled out")
    };
    Some(Clash { kind: ClashKind::RejectedReturns, explanation })
}

/// A ban for one job holds only against a choice for that job.
fn covers(ban: &Choice, choice: &Choice) -> bool {
    let is_met = |word: &Term| {
        word.is_one_of(&["store", "service"])
            || choice.job.iter().any(|term| term.id == word.id)
            || choice.technology.kinds().count() == 1 && choice.technology.kinds().all(|kind| word.is_noun_for(kind))
    };
    choice.technology.with_wholes().contains(&ban.technology) && ban.job.iter().all(is_met)
}
