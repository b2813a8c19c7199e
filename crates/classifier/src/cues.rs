//! The groups of phrases in `words/cues.txt`, as bits.

use std::sync::LazyLock;

use forge_language::Lexicon;

/// A set of groups.
pub(crate) type Cues = u64;

/// Declares a bit for each group of a word file, and the lexicon that finds them.
macro_rules! groups {
    ($lexicon:ident from $source:expr; $($constant:ident $name:literal)*) => {
        pub(crate) static $lexicon: LazyLock<Lexicon> = LazyLock::new(|| Lexicon::parse($source, &[$($name),*]));
        groups!(@bits 0; $($constant)*);
    };
    (@bits $bit:expr; $first:ident $($rest:ident)*) => {
        #[allow(dead_code, reason = "some groups are only ever seen by the model")]
        pub(crate) const $first: u64 = 1 << $bit;
        groups!(@bits $bit + 1; $($rest)*);
    };
    (@bits $bit:expr;) => {};
}
pub(crate) use groups;

pub(crate) const SOURCE: &str = include_str!("../words/cues.txt");

// A word in several groups stands for the first of them in a sentence's outline.
groups! {
    LEXICON from SOURCE;
    UNSETTLED "unsettled" HEDGE "hedge" CONDITION "condition" DOUBT "doubt" REPORTED "reported" OPEN "open"
    DISMISS "dismiss" CHOOSE "choose" FIRM "firm" RULE "rule" ALWAYS "always" LIMIT "limit" GOAL "goal"
    CHANGE "change" PROJECT "project" LOCAL "local" SLOT "slot" MARKET "market" TROUBLE "trouble" REQUEST "request"
    ORDER "order" DETAIL "detail" EVERY "every" NEGATION "negation" YES "yes" ORDINAL "ordinal" CHATTER "chatter"
    ASKING "asking" WE "we" ME "me" YOU "you" FUTURE "future" CONTRAST "contrast" REASON "reason" OR "or" NO "no"
    ANAPHOR "anaphor" LINK "link" DEPENDENT "dependent" FUNCTION "function" LITERAL "literal"
}

/// Groups that a `[literal]` phrase cancels.
pub(crate) const VETOING: Cues = UNSETTLED | HEDGE | CONDITION | DOUBT | REPORTED;

/// Groups whose words can be what a statement is about.
pub(crate) const TOPICAL: Cues = SLOT | MARKET | DETAIL | TROUBLE | ORDER | LIMIT;

/// Groups of small words, which mean more as themselves than as a group.
pub(crate) const GRAMMAR: Cues = NO | ANAPHOR | LINK | DEPENDENT | FUNCTION | LITERAL;

/// The index of each bit that is set.
pub(crate) fn each(mut cues: Cues) -> impl Iterator<Item = u64> + Clone {
    std::iter::from_fn(move || {
        let bit = (cues != 0).then(|| cues.trailing_zeros())?;
        cues &= cues - 1;
        Some(u64::from(bit))
    })
}
