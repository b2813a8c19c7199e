//! The docs of an installed dependency among the results of a recall, and as a pointer at a prompt.

use std::path::Path;

use forge_base::Problem;
use forge_base::budget::line;
use forge_docs::packages::{Packages, Section};
use forge_memory::decisions::Reminder;
use forge_store::Project;
use serde_json::Map;

use super::{Found, Query, Recalled, pages};
use crate::Context;

fn packages<'a>(context: &'a Context, root: &'a Path) -> Packages<'a> {
    let directory = if context.directory.starts_with(root) { &context.directory } else { root };
    Packages { directory, root, environment: &context.packages, forge_home: context.home.forge.as_deref() }
}

/// Searches `package`, or reads the section that the query's id names. `None` if the query is about neither.
///
/// It needs no project.
pub fn in_package(
    context: &Context,
    package: Option<&str>,
    query: &Query<'_>,
) -> Option<Result<(Recalled, Vec<Problem>), Problem>> {
    package.or(query.id.filter(|id| id.contains('@')))?;
    let store = context.store_for_hook().ok().flatten();
    let packages = packages(context, store.as_ref().map_or(&context.directory, |store| store.project().root()));
    if let Some(section) = query.id.and_then(|id| packages.read(id)) {
        return Some(section.map(|section| (Recalled::whole(vec![found(section)], 1, query.offset), Vec::new())));
    }
    if query.id.is_some() || query.file.is_some() {
        let problem = Problem::new("a package is searched by words, and read by the id of a result");
        return package
            .map(|_| Err(problem.with_hint("such an id is `NAME@VERSION:FILE`, with or without `#SECTION`")));
    }
    let end = query.end();
    Some(packages.search(package?, query.words.unwrap_or_default(), end).map(|all| {
        let results = all.sections.into_iter().skip(query.offset).map(found).collect();
        (Recalled { results, total: all.total, offset: query.offset, by_id: false }, all.warnings)
    }))
}

fn found(Section { id, source, text, is_cut, .. }: Section) -> Found {
    let fields = Map::from_iter(is_cut.then(|| ("truncated".to_owned(), true.into())));
    Found { id, kind: pages::KIND, text, source, fields }
}

pub(crate) fn pointer(context: &Context, project: &Project, prompt: &str) -> Option<Reminder> {
    let Section { id, title, .. } = packages(context, project.root()).pointer(prompt)?;
    let line = format!(
        "[docs of the installed version] {}; forge_recall reads it by its id ({})",
        line(&title, 100),
        line(&id, 200)
    );
    Some(Reminder { id, line })
}
