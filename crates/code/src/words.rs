//! The words that say little about which code a statement concerns.

use std::collections::HashMap;
use std::sync::LazyLock;

use forge_language::terms::stem;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Wording = 1,
    Plumbing = 2,
    Common = 4,
}

static CLASSES: LazyLock<HashMap<String, u8>> = LazyLock::new(|| {
    let mut classes = HashMap::new();
    let mut class = Class::Wording;
    for line in include_str!("../data/words.txt").lines().filter(|line| !line.starts_with('#')) {
        match line {
            "[wording]" => class = Class::Wording,
            "[plumbing]" => class = Class::Plumbing,
            "[common]" => class = Class::Common,
            words => words.split_whitespace().for_each(|word| *classes.entry(stem(word)).or_default() |= class as u8),
        }
    }
    classes
});

pub(crate) fn is(class: Class, stem: &str) -> bool {
    CLASSES.get(stem).is_some_and(|classes| classes & class as u8 != 0)
}
