//! The code that a new decision or open question bears on. The caller searches for it, before the lock is taken.

use forge_base::code_match::Match;
use forge_store::Scope;

use crate::decisions::texts::letters;
use crate::decisions::{Key, Kind, Record};

/// Matches for each statement that may become a record.
#[derive(Clone, Debug, Default)]
pub struct RelatedCode(pub Vec<(String, Vec<Match>)>);

impl RelatedCode {
    pub const NONE: &Self = &Self(Vec::new());

    /// Notes the files in the record, and returns the matches.
    ///
    /// The files are a guess, so they go under `relatedCode`. `relatedFiles` is the user's, and sets what a rule covers.
    pub(crate) fn attach(&self, record: &mut Record) -> &[Match] {
        if !matches!(record.kind, Kind::Decision | Kind::Exploration) || record.scope == Scope::Everywhere {
            return &[];
        }
        let words = letters(record.statement());
        let Some((_, matches)) = self.0.iter().find(|(statement, _)| letters(statement) == words) else { return &[] };
        let files = matches.iter().map(|found| found.file.as_str());
        let new: Vec<&str> = files.filter(|file| record.texts(Key::RelatedFiles).all(|given| given != *file)).collect();
        record.add(Key::RelatedCode, new);
        matches
    }
}
