//! Records that speak of something which the project no longer has.

use std::path::Path;

use forge_base::budget::line;
use forge_base::{files, text};
use forge_store::Scope;

use super::Model;
use crate::decisions::{Key, Record};

impl Model {
    /// What is gone of a live record's source, files and symbols, as a clause.
    pub fn stale(&self, record: &Record) -> Option<String> {
        self.is_live(record).then(|| record.gone(self.project.as_ref()?.root(), self.has_lost_its_words(record)))?
    }
}

impl Record {
    /// See [`Model::stale`]. Only a model knows whether an annotation `has_lost_its_words`.
    pub fn gone(&self, root: &Path, has_lost_its_words: bool) -> Option<String> {
        if self.is_in_place() || self.scope == Scope::Everywhere {
            return None;
        }
        if has_lost_its_words {
            return Some(format!("its words are gone from `{}`", line(self.text(Key::Annotates)?, 80)));
        }
        if let Some(file) = self.texts(Key::RelatedFiles).find(|file| is_missing(root, file)) {
            return Some(format!("`{}` is gone", line(file, 80)));
        }
        let mut symbols = self.texts(Key::Symbols).filter_map(|symbol| symbol.rsplit_once('#'));
        let (file, name) =
            symbols.find(|(file, name)| self.statement().contains(name) && !has_word(root, file, name))?;
        Some(format!("`{}` is gone from `{}`", line(name, 60), line(file, 80)))
    }
}

/// Of a glob, the folder before its first wildcard must be there.
pub fn is_missing(root: &Path, file: &str) -> bool {
    let file = file.replace('\\', "/");
    let fixed =
        file.find(['*', '?', '{']).map_or(&*file, |at| file[..at].rsplit_once('/').map_or("", |(folder, _)| folder));
    !root.join(fixed).exists()
}

fn has_word(root: &Path, file: &str, word: &str) -> bool {
    let bytes = forge_base::paths::relative(file, root).and_then(|file| files::read_file(&root.join(file)).ok()?);
    bytes.is_some_and(|bytes| {
        text::decode_lossy(&bytes).split(|c: char| !c.is_alphanumeric() && c != '_').any(|own| own == word)
    })
}
