//! What a sentence says: what lasts, what it chooses or bans, and what it clashes with.

pub mod clash;
pub mod classifier;
