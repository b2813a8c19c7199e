use std::fmt::Write;
use std::path::PathBuf;

use forge_app::Context;
use forge_base::budget::line;
use forge_base::{Problem, slug};
use forge_memory::decisions::{Imported, Kind, Rows, noun};
use forge_memory::gzoo::{Database, Project as Source, ProviderSettings};
use forge_memory::shelf::Init;
use forge_store::{Config, Project, Share, Store};
use serde_json::{Value, json};

use crate::commands::{Outcome, not_blank};
use crate::ui::{STRONG, Ui, count};

/// Bring in the records, turns and history of GZOO Forge's `.forge/forge.db`
///
/// Ids and levels are kept, and the database is left as it is. Running it again adds only what is new there, and
/// undoes nothing that you changed here.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Another of the database's projects, by name or id [default: the one in use]
    #[arg(long, value_name = "NAME", value_parser = not_blank)]
    project: Option<String>,

    /// Import into DIR, which is made a project if it is none [default: this project]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    into: Option<PathBuf>,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let missing =
        || forge_memory::gzoo::Error::Missing(context.directory.join(Project::display(forge_memory::gzoo::FILE)));
    let here = context.store_if_any()?.ok_or_else(missing)?;
    for path in forge_memory::gzoo::FILES {
        here.project()
            .safe_file(path)
            .map_err(|fault| forge_store::Error::Unreadable { path: Project::display(path), fault })?;
    }
    let database = Database::read(&here.project().forge_directory(), &here.project().prepare_local_directory()?)?;
    let source = database.project(args.project.as_deref())?;
    let store = match args.into {
        Some(directory) => {
            std::fs::create_dir_all(context.directory.join(&directory))
                .map_err(|error| Problem::new(format!("cannot create `{}`: {error}", directory.display())))?;
            context.enter(Some(&directory))?.create_store()?
        }
        None => here.clone(),
    };

    forge_memory::decisions::hide_gzoo_store(&here)?;
    let name = Some(source.name.as_str()).filter(|_| Config::read(store.project()).name.is_none());
    let share = forge_memory::shelf::init(&store, Init { name, ..Init::default() })?.share;
    let mut imported = forge_memory::decisions::import_gzoo(&store, source)?;
    if database.current().is_none_or(|current| current.id == source.id) {
        forge_memory::decisions::mark_gzoo_imported(here.project())?;
    }
    imported.warnings.extend(context.register(&store));
    imported.warnings.extend(ignored_by_git(&store).filter(|_| share != Share::None));
    imported.warnings.extend(tracked_by_git(&here));

    let others: Vec<&Source> = database.projects.iter().filter(|other| other.id != source.id).collect();
    let settings = ProviderSettings::find(here.project().root(), &|name| std::env::var(name).ok());
    let settings = settings.filter(|_| !context.provider.is_on() && imported.rows.events > 0);
    ui.report(
        || to_json(source, &store, &imported, &others, settings.as_ref()),
        || {
            let others = show_others(if args.project.is_none() { &others } else { &[] }, &database);
            show(source, &store, &imported)
                + &others
                + &settings.iter().map(|it| show_settings(it, context)).collect::<String>()
        },
    );
    ui.warn(&imported.warnings);
    if !imported.added.is_empty() {
        ui.hint("`forge brief` shows what an agent now gets, and `forge setup` connects your agents");
    }
    Ok(())
}

/// GZOO Forge's own setup had Git ignore all of `.forge/`.
fn ignored_by_git(store: &Store) -> Option<Problem> {
    let git = store.project().repository()?;
    let probe = Project::display("model/goal.md");
    git.run(&["check-ignore", "--quiet", "--no-index", &probe]).ok()?;
    let verdict = git.run(&["check-ignore", "--verbose", "--no-index", &probe]).ok()?;
    let verdict = String::from_utf8_lossy(&verdict);
    let mut parts = verdict.split('\t').next()?.rsplitn(3, ':');
    let (_pattern, number, file) = (parts.next()?, parts.next()?, parts.next()?);
    let problem = Problem::new("Git ignores `.forge/`, so the records will not reach your team");
    Some(problem.with_hint(format!("to share them, remove line {number} of `{file}`; the old database stays ignored")))
}

fn tracked_by_git(store: &Store) -> Option<Problem> {
    let file = Project::display(forge_memory::gzoo::FILE);
    store.project().repository()?.run(&["ls-files", "--error-unmatch", &file]).ok()?;
    let problem = Problem::new(format!("Git tracks `{file}`, which holds every prompt that GZOO Forge saw"));
    Some(problem.with_hint(format!("`git rm --cached {file}` stops that; earlier commits keep their copies")))
}

fn to_json(
    source: &Source,
    store: &Store,
    imported: &Imported,
    others: &[&Source],
    settings: Option<&ProviderSettings>,
) -> Value {
    let project =
        |it: &Source| json!({"id": it.id, "name": it.name, "events": it.events.len(), "turns": it.turns.len()});
    let ids = |records: &[forge_memory::decisions::Record]| {
        records.iter().map(|record| record.id.as_str()).collect::<Value>()
    };
    json!({
        "project": project(source),
        "projectRoot": store.project().root().to_string_lossy(),
        "added": ids(&imported.added),
        "updated": ids(&imported.updated),
        "specification": imported.has_specification,
        "rows": imported.rows,
        "otherProjects": others.iter().copied().map(project).collect::<Value>(),
        "provider": settings.map(|settings| json!({
            "found": settings.found.iter().map(|(variable, _)| *variable).collect::<Value>(),
            "config": settings.config.iter().cloned().collect::<Value>(),
            "keyVariable": settings.key_variable,
        })),
        "operation": imported.operation,
        "warnings": imported.warnings,
    })
}

fn show(source: &Source, store: &Store, imported: &Imported) -> String {
    let name = line(&source.name, 200);
    let counts = |pairs: Vec<(usize, String)>| -> Vec<String> {
        pairs.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, &noun)).collect()
    };
    let added = |kind: &Kind| imported.added.iter().filter(|record| record.kind == *kind).count();
    let kinds = Kind::ALL.iter().map(|kind| (added(kind), noun(*kind, forge_memory::decisions::Commitment::Decided)));
    let files = counts(kinds.chain([(imported.has_specification.into(), "specification".to_owned())]).collect());
    let Rows { events, turns, sessions, notices } = imported.rows;
    let rows = [(events, "event"), (turns, "turn"), (sessions, "session"), (notices, "notice")];
    let rows = counts(rows.map(|(number, noun)| (number, noun.to_owned())).to_vec());
    let updated = counts(vec![(imported.updated.len(), "record".to_owned())]);
    let parts = [("Added to `.forge/model/`", files), ("Updated", updated), ("Kept in the private journal", rows)];
    let lines = parts
        .iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(label, list)| format!("  {label}: {}\n", list.join(", ")));
    match lines.collect::<String>() {
        lines if lines.is_empty() => format!("\"{name}\" is imported already, and has nothing new\n"),
        lines => format!("Imported \"{name}\" into `{}`\n{lines}", store.project().root().display()),
    }
}

fn show_others(others: &[&Source], database: &Database) -> String {
    let mut text = String::new();
    if !others.is_empty() {
        let heading = format!("The database also holds {}.", count(others.len(), "other project"));
        let _ = writeln!(text, "\n{STRONG}{heading}{STRONG:#} Keep it until each has a folder of its own:");
    }
    for other in others {
        let is_plain =
            other.name.chars().all(|c| c.is_alphanumeric() || " -_.".contains(c)) && !other.name.starts_with('-');
        let is_unique = database.project(Some(&other.name)).is_ok();
        let name = line(if is_plain && is_unique { &other.name } else { &other.id }, 200);
        let folder =
            Some(slug::of(&other.name, 40)).filter(|folder| !folder.is_empty()).unwrap_or_else(|| "other".to_owned());
        let _ = writeln!(text, "  forge import gzoo --project \"{name}\" --into ../{folder}");
    }
    text
}

fn show_settings(settings: &ProviderSettings, context: &Context) -> String {
    let found: Vec<String> = settings.found.iter().map(|(variable, place)| format!("{variable} in {place}")).collect();
    let file = context.home.forge.clone().unwrap_or_else(|| "~/.forge".into()).join("config.toml");
    let config: String = settings.config.iter().map(|(key, value)| format!("  {key} = {}\n", json!(value))).collect();
    format!(
        "\n{STRONG}GZOO Forge had a provider{STRONG:#}: {}.\n\
         Forge works without one, and has turned none on. To use it, put this in `{}`:\n  [provider]\n{config}\
         and set {} where your agent starts; `.env` is not read.\n",
        found.join(", "),
        file.display(),
        settings.key_variable,
    )
}
