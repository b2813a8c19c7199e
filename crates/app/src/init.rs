//! Making a directory a project.

use forge_base::Problem;
use forge_memory::{decisions, shelf};
use forge_store::{Project, Registry, Store};

use crate::Context;

pub use forge_memory::shelf::{Init, Initialised};
pub use forge_store::Share;

/// Run again, it keeps every record, unless `init` says to reset them.
pub fn init(context: &Context, init: Init<'_>) -> Result<(Store, Initialised), Problem> {
    let store = context.create_store()?;
    let project = store.project();
    let mut done = shelf::init(&store, init)?;
    if done.is_new {
        done.warnings.extend(enclosing(project, context));
    }
    // Either lets hooks act, so a failure is only a warning.
    let _ = project.allow_hooks();
    if let Err(error) = Registry::add(&context.home, project, &context.options) {
        done.warnings.push(error.into());
    }
    if let Err(error) = decisions::hide_gzoo_store(&store) {
        done.warnings.push(error.into());
    }
    done.warnings.extend(decisions::gzoo_offer(project));
    Ok((store, done))
}

/// A project inside another may be meant, as in a monorepo, so it is only a warning.
fn enclosing(project: &Project, context: &Context) -> Option<Problem> {
    let outer = Project::discover(project.root().parent()?, &context.home).ok()??;
    let what = if project.above().is_some() { "rules apply here too" } else { "memory no longer applies here" };
    let problem = Problem::new(format!("this is inside the project `{}`, whose {what}", outer.root().display()));
    Some(problem.with_hint("if you did not mean to make a second project, delete the new `.forge/`"))
}
