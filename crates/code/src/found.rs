//! Choosing among matches.

pub use forge_base::code_match::Match;
pub(crate) use forge_base::code_match::SURE;

const MOST_RELATED_FILES: usize = 5;

/// The first sure match in each of the best few files.
pub fn related_files(matches: Vec<Match>) -> Vec<Match> {
    let mut kept: Vec<Match> = Vec::new();
    for found in matches.into_iter().filter(Match::is_sure) {
        if kept.len() < MOST_RELATED_FILES && kept.iter().all(|known| known.file != found.file) {
            kept.push(found);
        }
    }
    kept
}
