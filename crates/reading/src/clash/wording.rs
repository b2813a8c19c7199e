//! What two statements must have in common to be merged. A false repeat loses a rule, so nearly every word counts.

use crate::sentence::concepts::{Id, id};
use crate::sentence::grammar::*;
use crate::sentence::pieces::Piece;

/// The pieces as they are written, without the `[plain]` words and the final stop.
pub(crate) fn of(pieces: &[Piece<'_>], is_rejected: bool) -> Vec<Id> {
    let denial = id("not");
    let mut wording = if is_rejected { vec![denial] } else { Vec::new() };
    for (at, piece) in pieces.iter().enumerate() {
        let spelling = piece.written;
        let is_last = pieces[at + 1..].iter().all(|piece| piece.has(FULL_STOP));
        let opens = pieces[..at].iter().all(|piece| piece.has(PLAIN));
        match piece.technology() {
            // Aliases can differ, as GPLv2 and GPLv3 do; `Postgres` is only short for the name.
            Some(name) if name.name().to_lowercase().starts_with(&spelling.to_lowercase()) => {
                wording.push(id(name.name()));
            }
            _ if is_last && piece.has(FULL_STOP) => {}
            // `Kafka is ruled out` is `no Kafka`.
            _ if is_last && piece.has(PLAIN) && piece.has(VERDICT) && wording.len() == 1 => wording.insert(0, denial),
            _ if piece.has(PLAIN) && piece.has(NEGATION) => wording.push(denial),
            // `Don't have to` is not `must not`.
            _ if piece.has(MUST) && wording.last() == Some(&denial) => wording.push(id(spelling)),
            _ if piece.has(PLAIN) && !piece.has(VERDICT) => {}
            // Elsewhere case can matter, as between `userId` and `userID`.
            _ if opens || piece.has(!MARKS) => wording.push(id(&spelling.to_lowercase())),
            _ => wording.push(id(spelling)),
        }
    }
    wording
}
