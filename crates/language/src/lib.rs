//! What Forge needs to read a developer's sentence: tokens, tables of phrases, and knowledge of technologies.

pub mod inflection;
pub mod packages;
mod phrases;
pub mod technology;
pub mod terms;
mod tokens;

pub use phrases::{Match, PhraseTable};
pub use tokens::{Form, Token, hash, tokenize};
