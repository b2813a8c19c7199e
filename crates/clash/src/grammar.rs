//! The groups of words in `data/grammar.txt`, as bits.

use std::sync::LazyLock;

use forge_language::Lexicon;

pub(crate) type Cues = u64;

macro_rules! groups {
    ($($constant:ident = $heading:literal,)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "it only numbers the constants")]
        enum Position { $($constant),* }
        $(pub(crate) const $constant: Cues = 1 << Position::$constant as u32;)*
        pub(crate) static GRAMMAR: LazyLock<Lexicon> =
            LazyLock::new(|| Lexicon::parse(include_str!("../data/grammar.txt"), &[$($heading,)* "filler"]));
    };
}

groups! {
    NEGATION = "negation",
    DISMISSAL = "dismissal",
    VERDICT = "verdict",
    INSTEAD = "instead",
    WITHOUT = "without",
    LEAVING = "leaving",
    CHANGE = "change",
    FROM = "from",
    TOWARD = "toward",
    REASON = "reason",
    EXCEPTION = "exception",
    STOP = "stop",
    AND = "and",
    OR = "or",
    ONLY = "only",
    ALL = "all",
    ALSO = "also",
    MAY = "may",
    COMMITMENT = "commitment",
    VERB = "verb",
    AT_MOST = "at most",
    CEILING = "ceiling",
    AT_LEAST = "at least",
    FLOOR = "floor",
    DEADLINE = "deadline",
    REQUIREMENT = "requirement",
    PURPOSE = "purpose",
    OUTSIDE = "outside",
    ABSENCE = "absence",
    CAPACITY = "capacity",
    CONDITION = "condition",
    NUANCE = "nuance",
    // A lexicon cannot spell these marks.
    COMMA = "comma",
    COLON = "colon",
    FULL_STOP = "full stop",
}
