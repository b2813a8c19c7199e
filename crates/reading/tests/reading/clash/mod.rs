//! Tests of the public interface.

mod properties;
mod reading;
mod tables;

use forge_reading::clash::{Stance, Statement};

const CLASHING: &str = include_str!("statements/clashing.txt");
const COMPATIBLE: &str = include_str!("statements/compatible.txt");
const REPEATING: &str = include_str!("statements/repeating.txt");
const DISTINCT: &str = include_str!("statements/distinct.txt");
const ONE_PROJECT: &str = include_str!("statements/one-project.txt");

/// A leading `!` marks a statement that the classifier took for a rejection.
fn read(text: &str) -> Statement {
    match text.strip_prefix('!') {
        Some(text) => Statement::read(text, Stance::RuledOut),
        None => Statement::read(text, Stance::Chosen),
    }
}

fn lines(table: &str) -> impl Iterator<Item = &str> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn pairs(table: &str) -> impl Iterator<Item = (&str, &str)> {
    lines(table).map(|line| line.split_once(" | ").expect("a line holds two statements"))
}
