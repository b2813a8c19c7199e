//! Importing GZOO Forge's database, and the JSON in which its users read a project.

mod artifact;
mod model;

use std::path::Path;

use forge_base::Problem;
use forge_memory::{decisions, gzoo};
use forge_store::{Config, Project, Share, Store};

use crate::Context;
use crate::init::{Init, init};

pub use self::artifact::artifact_json;
pub use self::model::{Origins, model_json, project_id, record_json};
pub use forge_memory::decisions::{Imported, Rows};
pub use forge_memory::gzoo::{Database, Project as Source, ProviderSettings};

pub struct Report {
    pub database: Database,
    /// The project that it went into.
    pub store: Store,
    pub imported: Imported,
    /// GZOO Forge's provider, if Forge has none.
    pub settings: Option<ProviderSettings>,
}

/// `project` is one of the database's, by default the one in use. `variable` looks into the environment.
pub fn import(
    context: &Context,
    project: Option<&str>,
    into: Option<&Path>,
    variable: &dyn Fn(&str) -> Option<String>,
) -> Result<Report, Problem> {
    let missing = || gzoo::Error::Missing(context.directory.join(Project::display(gzoo::FILE)));
    let here = context.store_if_any()?.ok_or_else(missing)?;
    for path in gzoo::FILES {
        let unreadable = |fault| forge_store::Error::Unreadable { path: Project::display(path), fault };
        here.project().safe_file(path).map_err(unreadable)?;
    }
    let database = Database::read(&here.project().forge_directory(), &here.project().prepare_local_directory()?)?;
    let source = database.project(project)?;
    if let Some(directory) = into {
        std::fs::create_dir_all(context.directory.join(directory))
            .map_err(|error| Problem::new(format!("cannot create `{}`: {error}", directory.display())))?;
    }
    let target = context.enter(Some(into.unwrap_or(here.project().root())))?;

    decisions::hide_gzoo_store(&here)?;
    let has_name = Config::read(target.create_store()?.project()).name.is_some();
    let name = if has_name { None } else { Some(source.name.as_str()) };
    let (store, mut done) = init(&target, Init { name, ..Init::default() })?;
    let offer = decisions::gzoo_offer(store.project());
    done.warnings.retain(|warning| Some(warning) != offer.as_ref());

    let mut imported = decisions::import_gzoo(&store, source)?;
    if database.current().is_none_or(|current| current.id == source.id) {
        decisions::mark_gzoo_imported(here.project())?;
    }
    done.warnings.retain(|warning| !imported.warnings.contains(warning));
    imported.warnings.extend(done.warnings);
    if done.share != Share::None {
        imported.warnings.extend(ignored_by_git(&store));
    }
    imported.warnings.extend(tracked_by_git(&here));
    let settings = ProviderSettings::find(here.project().root(), variable);
    let settings = settings.filter(|_| !context.provider.is_on() && imported.rows.events > 0);
    Ok(Report { database, store, imported, settings })
}

/// GZOO Forge's own setup had Git ignore all of `.forge/`.
fn ignored_by_git(store: &Store) -> Option<Problem> {
    let git = store.project().repository()?;
    let probe = Project::display("model/goal.md");
    git.run(&["check-ignore", "--quiet", "--no-index", &probe]).ok()?;
    let verdict = git.run(&["check-ignore", "--verbose", "--no-index", &probe]).ok()?;
    let verdict = String::from_utf8_lossy(&verdict);
    let mut parts = verdict.split('\t').next()?.rsplitn(3, ':');
    let _pattern = parts.next()?;
    let number = parts.next()?;
    let file = parts.next()?;
    let problem = Problem::new("Git ignores `.forge/`, so the records will not reach your team");
    Some(problem.with_hint(format!("to share them, remove line {number} of `{file}`; the old database stays ignored")))
}

fn tracked_by_git(store: &Store) -> Option<Problem> {
    let file = Project::display(gzoo::FILE);
    store.project().repository()?.run(&["ls-files", "--error-unmatch", &file]).ok()?;
    let problem = Problem::new(format!("Git tracks `{file}`, which holds every prompt that GZOO Forge saw"));
    Some(problem.with_hint(format!("`git rm --cached {file}` stops that; earlier commits keep their copies")))
}
