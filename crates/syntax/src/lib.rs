//! What one file declares, imports and defines. A path and its text give facts with line numbers; nothing else is read.
//!
//! Of a dependency only the name is kept, and of an environment variable too, since versions and values hold secrets.

mod dotenv;
mod facts;
mod format;
mod lines;
mod manifest;
pub mod pattern;
mod prisma;
pub mod shell;
mod source;
mod sql;
mod tools;
mod tree;

pub use facts::{Dependency, Facts, Import, Named, Symbol, SymbolKind, Unparsable};
pub use forge_language::packages::Ecosystem;
pub use format::{Format, Language, Manifest, is_generated, is_migration};
pub use manifest::{conda_requirement, image_name, requirement, swift_package};

/// Changes whenever the same file would give other facts.
pub const VERSION: u32 = forge_language::hash(3, tools::SOURCE) as u32;

/// The facts of a file, or none if it has no known [`Format`]. `path` uses `/`, and `text` has LF line endings.
///
/// Source code with syntax errors gives what can be made out, so a fragment of a file can be read too.
pub fn read(path: &str, text: &str) -> Result<Facts, Unparsable> {
    let text = text.trim_start_matches('\u{feff}');
    let mut facts = Facts::default();
    if let Some(tool) = tools::of_path(path) {
        facts.set_up(tool, 1);
    }
    match Format::of(path) {
        Some(Format::Manifest(kind)) => manifest::read(kind, text, &mut facts)?,
        Some(Format::Source(language)) => source::read(language, path, text, &mut facts)?,
        Some(Format::Sql) => sql::read(text, 1, &mut facts),
        Some(Format::Prisma) => prisma::read(text, &mut facts),
        Some(Format::Dotenv) => dotenv::read(text, &mut facts),
        Some(Format::Settings) => tools::settings(text, &mut facts),
        None => {}
    }
    facts.drop_repeats();
    Ok(facts)
}

#[cfg(test)]
mod tests;
