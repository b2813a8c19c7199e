//! The words of names and of statements, in one form.

use std::collections::HashMap;
use std::sync::LazyLock;

use forge_language::terms;
use rust_stemmers::{Algorithm, Stemmer};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Wording = 1,
    Plumbing = 2,
    Common = 4,
}

static CLASSES: LazyLock<HashMap<String, u8>> = LazyLock::new(|| {
    let (mut classes, mut class) = (HashMap::new(), Class::Wording);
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

pub(crate) fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// The stems of `invoiceTotals` or `invoice_totals`, in order.
pub(crate) fn stems(name: &str) -> Vec<String> {
    let mut stems = Vec::new();
    for run in name.split(|c: char| !c.is_alphanumeric()) {
        let mut parts = terms::of_text(run);
        // A word of several parts comes whole first.
        if parts.len() > 1 && run.is_ascii() {
            parts.remove(0);
        }
        stems
            .extend(parts.iter().filter(|part| !part.starts_with(|c: char| c.is_ascii_digit())).map(|part| stem(part)));
    }
    stems
}
