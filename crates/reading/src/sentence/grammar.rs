//! The groups of phrases in `data/grammar.txt`, each a constant with one bit, and the `TABLE` that finds them.

include!(concat!(env!("OUT_DIR"), "/grammar.rs"));

/// A set of groups.
pub(crate) type Cues = u64;

/// The groups that only mark the pieces which their phrases cover.
pub(crate) const MARKS: Cues = !(NEUTRAL - 1);
pub(crate) const DENIAL: Cues = NEGATION | DISMISSAL | VERDICT;
/// What may stand between a denial and the name that it bans, as in `not be using any`.
pub(crate) const LINK: Cues = USE | AUXILIARY | MAY | ALL | COLON | NEUTRAL;
/// What opens a scope.
pub(crate) const SCOPE: Cues = PURPOSE | PLACE | FROM;
