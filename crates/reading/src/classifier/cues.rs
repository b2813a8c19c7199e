//! The groups of phrases in `data/cues.txt`, each a constant with one bit, and the `TABLE` that finds them.

include!(concat!(env!("OUT_DIR"), "/cues.rs"));

/// A set of groups.
pub(crate) type Cues = u64;

pub(crate) const SOURCE: &str = include_str!("../../data/cues.txt");

/// Groups that a `[literal]` phrase cancels.
pub(crate) const VETOING: Cues = UNSETTLED | HEDGE | CONDITION | DOUBT | REPORTED;

/// Groups whose words can be what a statement is about.
pub(crate) const TOPICAL: Cues = SLOT | MARKET | DETAIL | TROUBLE | ORDER | LIMIT | OTHERS;

/// Groups of small words, which mean more as themselves than as a group.
pub(crate) const GRAMMAR: Cues = NO | ANAPHOR | LINK | DEPENDENT | SUBORDINATE | FUNCTION | LITERAL;

/// The index of each bit that is set.
pub(crate) fn each(mut cues: Cues) -> impl Iterator<Item = u64> + Clone {
    std::iter::from_fn(move || {
        let bit = (cues != 0).then(|| cues.trailing_zeros())?;
        cues &= cues - 1;
        Some(u64::from(bit))
    })
}
