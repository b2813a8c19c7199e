use std::fmt::Write;
use std::path::PathBuf;

use forge_app::gzoo::{self, Database, Imported, ProviderSettings, Report, Rows, Source};
use forge_app::records::{Commitment, Kind, Record, noun};
use forge_app::{Context, Store};
use forge_base::budget::line;
use forge_base::slug;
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
    let variable = |name: &str| std::env::var(name).ok();
    let Report { database, store, imported, settings } =
        gzoo::import(context, args.project.as_deref(), args.into.as_deref(), &variable)?;
    let source = database.project(args.project.as_deref())?;
    let others: Vec<&Source> = database.projects.iter().filter(|other| other.id != source.id).collect();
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

fn to_json(
    source: &Source,
    store: &Store,
    imported: &Imported,
    others: &[&Source],
    settings: Option<&ProviderSettings>,
) -> Value {
    let project =
        |it: &Source| json!({"id": it.id, "name": it.name, "events": it.events.len(), "turns": it.turns.len()});
    let ids = |records: &[Record]| records.iter().map(|record| record.id.as_str()).collect::<Value>();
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
    let kinds = Kind::ALL.iter().map(|kind| (added(kind), noun(*kind, Commitment::Decided)));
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
