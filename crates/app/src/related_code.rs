//! Finding the code that new records will bear on. The index is taken as it stands: whoever can wait updates it first.

use forge_code::Index;
use forge_memory::decisions::{Item, RelatedCode};
use forge_reading::classifier;
use forge_store::Project;

pub(crate) fn of_items(project: &Project, items: &[Item]) -> RelatedCode {
    search(project, || items.iter().filter_map(Item::choice).map(str::to_owned).collect())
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
    RelatedCode(statements().into_iter().map(related).collect())
}
