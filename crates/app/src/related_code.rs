//! Finding the code that new records will bear on. The index is taken as it stands: whoever can wait updates it first.

use forge_base::code_match::Match;
use forge_code::Index;
use forge_language::terms::has_hump;
use forge_memory::decisions::{Item, RelatedCode};
use forge_reading::classifier;
use forge_store::Project;

const MOST_SYMBOLS: usize = 40;

pub(crate) fn of_items(project: &Project, items: &[Item]) -> RelatedCode {
    let choices = search(project, || items.iter().filter_map(Item::choice).map(str::to_owned).collect());
    RelatedCode { symbols: symbols(project, items.iter().filter_map(Item::statement)), ..choices }
}

/// For what the built-in reader may find in a turn.
pub(crate) fn of_turn(project: &Project, text: &str, previous: Option<&str>) -> RelatedCode {
    search(project, || classifier::read(text, previous, 0.0).findings.into_iter().map(|it| it.statement).collect())
}

/// `statements` is called only if there is an index.
pub(crate) fn search(project: &Project, statements: impl FnOnce() -> Vec<String>) -> RelatedCode {
    let Some(index) = Index::open(project) else { return RelatedCode::default() };
    let related = |statement: String| {
        let mut matches = index.related(&statement).unwrap_or_default();
        matches.retain(|found| project.root().join(&found.file).is_file());
        (statement, matches)
    };
    RelatedCode { matches: statements().into_iter().map(related).collect(), symbols: Vec::new() }
}

/// The words of a statement that are written as code is: `parseOrder`, `MAX_ROWS`.
pub(crate) fn identifiers(statement: &str) -> impl Iterator<Item = &str> {
    let is_code = move |word: &&str| {
        word.trim_matches('_').contains('_') || has_hump(word) || statement.contains(&format!("`{word}("))
    };
    statement.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.len() > 3).filter(is_code)
}

/// Where the project defines each identifier of the statements.
pub(crate) fn symbols<'a>(project: &Project, statements: impl Iterator<Item = &'a str>) -> Vec<Match> {
    let names: Vec<&str> = statements.flat_map(identifiers).take(MOST_SYMBOLS).collect();
    let Some(index) = names.first().and_then(|_| Index::open(project)) else { return Vec::new() };
    names.into_iter().filter_map(|name| index.definition(name).ok()?).collect()
}
