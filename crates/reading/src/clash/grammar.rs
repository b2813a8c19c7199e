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
            LazyLock::new(|| Lexicon::parse(include_str!("../../data/grammar.txt"), &[$($heading),*]));
    };
}

groups! {
    NEGATION = "negation",
    DISMISSAL = "dismissal",
    VERDICT = "verdict",
    ABSENCE = "absence",
    INSTEAD = "instead",
    LEAVING = "leaving",
    REPLACED = "replaced",
    CHANGE = "change",
    FROM = "from",
    USE = "use",
    MEANS = "means",
    PLACE = "place",
    PURPOSE = "purpose",
    AUXILIARY = "auxiliary",
    VERB = "verb",
    MUST = "must",
    MAY = "may",
    ONLY = "only",
    ALL = "all",
    AND = "and",
    OR = "or",
    STOP = "stop",
    REASON = "reason",
    CONDITION = "condition",
    AT_MOST = "at most",
    CEILING = "ceiling",
    AT_LEAST = "at least",
    FLOOR = "floor",
    FILLER = "filler",
    VAGUE = "vague",
    SMALL = "small",
    PLAIN = "plain",
    // A lexicon cannot spell these marks.
    COMMA = "comma",
    COLON = "colon",
    FULL_STOP = "full stop",
}

pub(crate) const DENIAL: Cues = NEGATION | DISMISSAL | VERDICT;
