//! The docs that the project has attached.

use forge_base::Problem;
use forge_store::Config;

use super::{Diagnosis, Subject};
use crate::docs::{self, Serving};

const CHECK: &str = "docs";

pub(super) fn check(subject: &Subject<'_>) -> Vec<Diagnosis> {
    let Ok(store) = &subject.store else { return Vec::new() };
    // The check of the project reports a configuration that cannot be read.
    let config = Config::read(store.project());
    let (workspace, warnings) = docs::attached(store.project(), &config, &subject.context.home, &Serving::default());
    let usable = workspace.sources().iter().map(|source| match source.folder.is_dir() {
        true => Diagnosis::ok(CHECK, format!("`{}` is attached, from `{}`", source.name, source.folder.display())),
        false => {
            let problem = Problem::new(format!("`{}` is attached, but has no pages", source.name));
            Diagnosis::warning(CHECK, problem.with_hint(format!("run `forge docs update {}`", source.name)))
        }
    });
    usable.chain(warnings.into_iter().map(|problem| Diagnosis::warning(CHECK, problem))).collect()
}
