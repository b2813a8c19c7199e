//! What a short text is about, for telling whether another text speaks of the same thing.

use forge_language::technology::{self, Technology};
use forge_language::{terms, tokenize};

/// Words of choosing, which say nothing of what is chosen.
const FILLER: &str = "actually adopt again agreed always approve approved back based commit confirm confirmed correction lock locked mark official record shall yep zurück change choose chose chosen decide decided decision \
    definitely drop dropping final go goes going instead keep leaning lets longer maybe move moving must never now ok \
    okay over perhaps pick probably project rather replace settled stay stick sure switch switching think toward \
    towards use used uses using want whether yeah yes doch ja nehmen nutzen statt verwenden wechseln 使用 我们 决定 改用";

#[derive(Debug)]
pub(crate) struct Gist {
    pub(crate) technologies: Vec<Technology>,
    pub(crate) numbers: Vec<String>,
    /// The other words that carry meaning.
    pub(crate) words: Vec<String>,
    /// The stem of every term, names included: `stripe` names Stripe where the other text spells it with a capital.
    stems: Vec<String>,
}

impl Gist {
    pub(crate) fn of(text: &str) -> Self {
        let tokens = tokenize(text);
        let mut rest = text.to_owned();
        let mut technologies = Vec::new();
        for mention in technology::mentions(&tokens).into_iter().rev() {
            rest.replace_range(tokens[mention.tokens.start].span.start..tokens[mention.tokens.end - 1].span.end, " ");
            technologies.insert(0, mention.value);
        }
        let (numbers, mut words): (Vec<_>, Vec<_>) = (terms::of_text(&without_digit_groups(&rest)).into_iter())
            .partition(|term| term.bytes().all(|byte| byte.is_ascii_digit()));
        words.retain(|word| carries_meaning(word));
        Self { technologies, numbers, words, stems: stems(text).collect() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.technologies.is_empty() && self.numbers.is_empty() && self.words.is_empty()
    }

    /// Whether the two have a technology or a word in common.
    pub(crate) fn touches(&self, other: &Self) -> bool {
        self.technologies.iter().any(|name| other.has_technology(*name))
            || self.words.iter().any(|word| other.has_word(word))
    }

    /// Whether `other` has one of its technologies, or two of its words if it has as many.
    pub(crate) fn is_named_in(&self, other: &Self) -> bool {
        let shared = self.words.iter().filter(|word| other.has_word(word)).count();
        self.technologies.iter().any(|name| other.has_technology(*name)) || shared >= self.words.len().clamp(1, 2)
    }

    pub(crate) fn has_technology(&self, technology: Technology) -> bool {
        let name: Vec<String> = stems(technology.name()).collect();
        self.technologies.contains(&technology) || !name.is_empty() && name.iter().all(|stem| self.stems.contains(stem))
    }

    fn has_word(&self, word: &str) -> bool {
        let stem = terms::stem(word);
        self.stems.iter().any(|own| is_same_word(own, &stem))
    }

    /// The share of this text that `other` holds too. It is 0 if `other` lacks one of its technologies or numbers.
    pub(crate) fn share_in(&self, other: &Self) -> f32 {
        let has_number = |number: &String| other.numbers.contains(number) || other.stems.contains(number);
        let names = self.technologies.len() + self.numbers.len();
        if !self.technologies.iter().all(|name| other.has_technology(*name)) || !self.numbers.iter().all(has_number) {
            return 0.0;
        }
        let found = self.words.iter().filter(|word| other.has_word(word)).count();
        (names + found) as f32 / (names + self.words.len()).max(1) as f32
    }

    pub(crate) fn is_within(&self, other: &Self) -> bool {
        self.share_in(other) >= 1.0
    }

    /// Whether this text concerns the same job as `other`, or names none. The words of `apart` do not count.
    pub(crate) fn fits_scope_of(&self, other: &Self, apart: &Self) -> bool {
        let mut scope = self.words.iter().filter(|word| !apart.has_word(word)).peekable();
        scope.peek().is_none() || scope.any(|word| other.has_word(word))
    }
}

pub(crate) fn stems(text: &str) -> impl Iterator<Item = String> {
    terms::of_text(text).into_iter().map(|term| terms::stem(&term))
}

pub(crate) fn carries_meaning(term: &str) -> bool {
    let is_fragment = term.chars().count() < 2 || ["ll", "re", "ve"].contains(&term);
    // Japanese writes its endings and particles in hiragana.
    let is_ending = term.chars().any(|c| ('\u{3041}'..='\u{309f}').contains(&c));
    !is_fragment && !is_ending && !terms::is_stop_word(term) && FILLER.split_whitespace().all(|word| word != term)
}

/// For two stems. Only a long word may differ in its ending, as `catalog` and `catalogue` do.
fn is_same_word(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    a == b || short.len() >= 7 && long.len() <= short.len() + 2 && long.starts_with(short)
}

/// `10,000` as `10000`.
fn without_digit_groups(text: &str) -> String {
    let is_group_mark = |at: usize| {
        let digits = text[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
        digits == 3 && text[..at].ends_with(|c: char| c.is_ascii_digit())
    };
    text.char_indices().filter(|(at, c)| !(",._".contains(*c) && is_group_mark(*at))).map(|(_, c)| c).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_within_another_whatever_the_spelling() {
        for (part, whole, expected) in [
            ("mongo catalog", "Use MongoDB for the catalogue", true),
            ("we will use Stripe", "We will use Vue", false),
            ("Stripe", "payments go through stripe checkout", true),
            ("Go", "Django for the admin", false),
            ("10000 rows", "At most 10,000 rows a page", true),
            ("100 rows", "At most 10,000 rows a page", false),
            ("缓存", "我们用 Redis 做缓存", true),
            ("the", "the end", false),
            ("cached payment", "Payments need caching", true),
            ("cart", "Card numbers are never stored", false),
            ("logs", "Login goes through magic links", false),
            ("port", "The portal is public", false),
        ] {
            assert_eq!(Gist::of(part).is_within(&Gist::of(whole)), expected, "{part} in {whole}");
        }
    }
}
