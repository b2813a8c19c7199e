//! How many decisions stand on each step of the ladder.

use std::fmt;

use crate::decisions::{Commitment, Kind, Model};

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub locked: usize,
    pub decided: usize,
    /// Leaning decisions and open questions.
    pub pending: usize,
}

impl Model {
    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        let counted = self.all().filter(|record| matches!(record.kind, Kind::Decision | Kind::Exploration));
        for record in counted.filter(|record| !record.is_noted() && self.is_live(record)) {
            match self.level(record) {
                Commitment::Locked => tally.locked += 1,
                Commitment::Decided => tally.decided += 1,
                Commitment::Leaning | Commitment::Exploring => tally.pending += 1,
            }
        }
        tally
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.decided + self.locked {
            0 => f.write_str("No committed decisions yet"),
            _ => write!(f, "{} decided, {} locked", self.decided, self.locked),
        }
    }
}
