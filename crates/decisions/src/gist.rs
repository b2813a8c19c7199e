//! What a short text is about, for telling whether another text speaks of the same thing.

use forge_language::technology::{self, Technology};
use forge_language::tokenize;
use forge_search::terms;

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
    /// Every term, names included: `stripe` names Stripe where the other text spells it with a capital.
    terms: Vec<String>,
}

impl Gist {
    pub(crate) fn of(text: &str) -> Self {
        let tokens = tokenize(text);
        let (mut rest, mut technologies) = (text.to_owned(), Vec::new());
        for mention in technology::mentions(&tokens).into_iter().rev() {
            rest.replace_range(tokens[mention.tokens.start].span.start..tokens[mention.tokens.end - 1].span.end, " ");
            technologies.insert(0, mention.value);
        }
        let carries_meaning = |term: &String| {
            let is_fragment = term.chars().count() < 2 || ["ll", "re", "ve"].contains(&term.as_str());
            !is_fragment && !terms::is_stop_word(term) && FILLER.split(' ').all(|word| word != term)
        };
        let (numbers, mut words): (Vec<_>, Vec<_>) = (terms::of_text(&without_digit_groups(&rest)).into_iter())
            .partition(|term| term.bytes().all(|byte| byte.is_ascii_digit()));
        words.retain(carries_meaning);
        Self { technologies, numbers, words, terms: terms::of_text(text) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.technologies.is_empty() && self.numbers.is_empty() && self.words.is_empty()
    }

    /// Whether the two have a technology or a word in common.
    pub(crate) fn touches(&self, other: &Self) -> bool {
        self.technologies.iter().any(|name| other.has_technology(*name))
            || self.words.iter().any(|word| other.has_word(word))
    }

    pub(crate) fn has_technology(&self, technology: Technology) -> bool {
        let name = || terms::of_text(technology.name());
        self.technologies.contains(&technology)
            || name().first().is_some_and(|_| name().iter().all(|term| self.terms.contains(term)))
    }

    fn has_word(&self, word: &str) -> bool {
        self.terms.iter().any(|term| same_stem(term, word))
    }

    /// The share of this text that `other` holds too. It is 0 if `other` lacks one of its technologies or numbers.
    pub(crate) fn share_in(&self, other: &Self) -> f32 {
        let has_number = |number: &String| other.numbers.contains(number) || other.terms.contains(number);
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

/// `cache` and `caching`, `payment` and `payments`.
fn same_stem(a: &str, b: &str) -> bool {
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    a == b
        || a.is_ascii()
            && shared >= 3
            && shared + 1 >= a.len().min(b.len()).max(4)
            && shared + 4 >= a.len().max(b.len())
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
        ] {
            assert_eq!(Gist::of(part).is_within(&Gist::of(whole)), expected, "{part} in {whole}");
        }
    }
}
