//! Numbers that stand for words. The build script shares this file.

use forge_language::hash;

/// Stands for a concept, an unknown word's stem or a technology.
pub(crate) type Id = u32;

pub(crate) fn id(name: &str) -> Id {
    let hash = hash(0, name);
    (hash ^ (hash >> 32)) as Id
}

/// The same for every inflection of a phrase, and the same as hashing its stemmed tokens in turn.
pub(crate) fn phrase_hash(phrase: &str) -> u64 {
    let words = phrase.split([' ', '-', '/', '.']);
    words.fold(0, |state, word| hash(state, crate::clash::stem::stem(&word.to_lowercase().replace('\'', ""))))
}
