//! The code that a new decision or open question bears on. The caller searches for it, before the lock is taken.

use forge_base::code_match::Match;
use forge_store::Scope;

use crate::decisions::letters::letters;
use crate::decisions::{Key, Kind, Record};

#[derive(Clone, Debug, Default)]
pub struct RelatedCode {
    /// For each statement that may become a record.
    pub matches: Vec<(String, Vec<Match>)>,
    /// The definitions whose names stand in those statements.
    pub symbols: Vec<Match>,
}

impl RelatedCode {
    pub const NONE: &Self = &Self { matches: Vec::new(), symbols: Vec::new() };

    /// Notes the files in the record, and returns the matches.
    ///
    /// The files are a guess, so they go under `relatedCode`. `relatedFiles` is the user's, and sets what a rule covers.
    pub(crate) fn attach(&self, record: &mut Record) -> &[Match] {
        let is_named = |symbol: &&Match| record.scope != Scope::Everywhere && record.statement().contains(&symbol.name);
        let symbols: Vec<String> =
            self.symbols.iter().filter(is_named).map(|it| format!("{}#{}", it.file, it.name)).collect();
        record.add(Key::Symbols, symbols);
        if !matches!(record.kind, Kind::Decision | Kind::Exploration) || record.scope == Scope::Everywhere {
            return &[];
        }
        let words = letters(record.statement());
        let Some((_, matches)) = self.matches.iter().find(|(statement, _)| letters(statement) == words) else {
            return &[];
        };
        let files = matches.iter().map(|found| found.file.as_str());
        let new: Vec<&str> = files.filter(|file| record.texts(Key::RelatedFiles).all(|given| given != *file)).collect();
        record.add(Key::RelatedCode, new);
        matches
    }
}
