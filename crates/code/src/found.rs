//! Choosing among matches.

use std::collections::HashSet;

pub use forge_base::code_match::Match;
pub(crate) use forge_base::code_match::SURE;

const MOST_RELATED_FILES: usize = 5;

/// The first sure match in each of the best few files.
pub fn related_files(matches: impl IntoIterator<Item = Match>) -> Vec<Match> {
    let mut seen = HashSet::new();
    let sure = matches.into_iter().filter(|found| found.is_sure() && seen.insert(found.file.clone()));
    sure.take(MOST_RELATED_FILES).collect()
}
