//! Finds the phrases of a table that `build.rs` compiled.

use forge_language::{Match, Token, hash};

/// The most tokens in one phrase.
const LONGEST: usize = 9;

/// Open-addressed slots with a phrase's hash and its groups. Their number is a power of two, and some are empty.
pub(crate) struct Table(pub(crate) &'static [(u64, u64)]);

impl Table {
    /// Every phrase in `tokens`, overlapping ones too, by start and then by length.
    pub(crate) fn all(&self, tokens: &[Token<'_>]) -> Vec<Match<u64>> {
        let mut found = Vec::new();
        for start in 0..tokens.len() {
            let mut key = 0;
            for (at, token) in tokens.iter().enumerate().skip(start).take(LONGEST) {
                if !matches!(&*token.text, "-" | "." | "/" | "_") {
                    key = hash(key, &token.text);
                    found.extend(self.get(key).map(|value| Match { tokens: start..at + 1, value }));
                } else if at == start || tokens.get(at + 1).is_none_or(|next| next.span.start > token.span.end) {
                    // A dot joins `Next.js`, but not the end of one sentence to the start of the next.
                    break;
                }
            }
        }
        found
    }

    fn get(&self, key: u64) -> Option<u64> {
        let slots = ((key >> 20) as usize..).map(|at| self.0[at & (self.0.len() - 1)]);
        slots.take_while(|slot| slot.0 != 0).find(|slot| slot.0 == key).map(|slot| slot.1)
    }
}
