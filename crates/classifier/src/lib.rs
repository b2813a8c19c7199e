//! Finds what lasts in a turn.
