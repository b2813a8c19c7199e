use std::fmt::Write;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use forge_agents::Client;
use forge_agents::setup::{Action, Part, Report, Scope};
use forge_app::Context;
use forge_app::init::Share;
use forge_app::setup::{self, Done, Prepared, Request};
use serde_json::json;

use super::{Outcome, hub, init, machine};
use crate::ui::{FAINT, STRONG, Ui};

/// Connect your coding agents to this project
///
/// Each installed client gets the MCP server, a short block of instructions and, where it has them, hooks.
/// The project is created if there is none. All else in the files stays, and running it again changes nothing.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this client, installed or not; can be repeated
    #[arg(long = "client", value_name = "NAME", value_parser = client(), value_delimiter = ',')]
    clients: Vec<Client>,

    /// What goes into Git [default: decisions for a new project with a remote, else all]
    #[arg(long, value_name = "WHAT", value_parser = init::share(), conflicts_with = "remove")]
    share: Option<Share>,

    /// Use your own files, which serve every project, instead of the project's
    #[arg(long)]
    user: bool,

    /// List the changes and make none
    #[arg(long)]
    dry_run: bool,

    /// Take Forge out of the clients' files, and the project off the hub; the memory and what is committed stay
    #[arg(long)]
    remove: bool,

    /// With `--remove`, also take out what is committed, so that you can remove Forge for everyone
    #[arg(long, requires = "remove", conflicts_with = "user")]
    committed: bool,
}

fn client() -> impl TypedValueParser<Value = Client> {
    PossibleValuesParser::new(Client::ALL.map(Client::name)).try_map(|name| name.parse::<Client>())
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let scope = if args.user { Scope::User } else { Scope::Project };
    let request = Request { clients: &args.clients, scope, dry_run: args.dry_run };
    let Done { clients, report, project, server_starts, left_hub, warnings } = match args.remove {
        true => setup::remove(context, machine(context), &request, args.committed)?,
        false => setup::connect(context, machine(context), &request, args.share)?,
    };
    ui.report(
        || {
            json!({
                "projectRoot": project.as_ref().map(|project| project.root.to_string_lossy()),
                "created": project.as_ref().is_some_and(|project| project.is_new),
                "share": project.as_ref().map(|project| project.share.as_str()),
                "found": project.as_ref().and_then(|project| project.found.as_ref()),
"scope": scope,
                "dryRun": args.dry_run,
                "clients": clients,
                "changes": report.changes,
                "kept": report.kept,
                "leftHub": left_hub,
                "steps": report.steps,
                "problems": report.problems,
                "serverStarts": server_starts,
            })
        },
        || {
let found = project.as_ref().and_then(|project| project.found.as_ref());
let found = found.map(|found| format!("\nFound {found}, which Forge reads in place.\nTell your agent to run `forge adopt`, and it gives them checks.\n"));
describe_project(project.as_ref(), &args) + &describe(&report, left_hub.as_deref(), &clients, &args) + &found.unwrap_or_default()
},
    );
    ui.warn(&warnings);
    if !report.kept.is_empty() {
        ui.hint("to remove Forge for everyone, run `forge setup --remove --committed` and commit the result");
    }
    let is_smooth = warnings.is_empty() && report.problems.is_empty();
    if args.remove && !report.changes.is_empty() && context.store_if_any()?.is_some() {
        ui.hint("the project's memory stays in `.forge/`");
    } else if !args.remove && !args.dry_run && !report.changes.is_empty() && is_smooth {
        let user = if args.user { " --user" } else { "" };
        ui.hint(&format!("`forge setup --remove{user}` disconnects the agents; `forge undo` does not"));
    }
    if !report.problems.is_empty() {
        report.problems.iter().for_each(|problem| ui.complain(problem));
        ui.fail();
    }
    Ok(())
}

fn describe_project(project: Option<&Prepared>, args: &Args) -> String {
    let Some(project) = project.filter(|project| project.is_new || args.share.is_some()) else { return String::new() };
    let mut text = String::new();
    if project.is_new {
        let verb = if args.dry_run { "Would create" } else { "Created" };
        let _ = writeln!(text, "{verb} `{}`", project.root.join(".forge").display());
    }
    for (_, what) in init::SHARES.iter().filter(|(share, _)| *share == project.share) {
        if project.share == Share::Decisions && args.share.is_none() {
            let _ = writeln!(text, "{what}, which would conflict in pull requests; `--share all` changes that");
        } else if project.is_in_git {
            let _ = writeln!(text, "{what}");
        }
    }
    if text.is_empty() { text } else { text + "\n" }
}

fn describe(report: &Report, left_hub: Option<&str>, clients: &[Client], args: &Args) -> String {
    let names = |clients: &[Client]| clients.iter().map(Client::to_string).collect::<Vec<_>>().join(", ");
    let mut text = String::new();
    let paths = report.changes.iter().map(|change| &change.path).chain(report.kept.iter().map(|kept| &kept.path));
    let width = paths.map(|path| path.chars().count()).max().unwrap_or(0);
    for change in &report.changes {
        let verb = match (change.action, args.dry_run) {
            (Action::Create, false) => "Created",
            (Action::Edit, false) => "Edited ",
            (Action::Delete, false) => "Deleted",
            (Action::Create, true) => "Would create",
            (Action::Edit, true) => "Would edit  ",
            (Action::Delete, true) => "Would delete",
        };
        let parts = change.also.map_or(change.part.to_string(), |also| format!("{also} and {}", change.part));
        let what = match change.part {
            _ if args.remove => format!("Forge's {parts}"),
            Part::Exclusions => "hides your new personal files from Git".to_owned(),
            _ => format!("{parts} for {}", names(&change.clients)),
        };
        let _ = writeln!(text, "{verb} {:width$}  {FAINT}{what}{FAINT:#}", change.path);
    }
    for kept in &report.kept {
        let verb = if args.dry_run { "Would keep  " } else { "Kept   " };
        let _ = writeln!(text, "{verb} {:width$}  {FAINT}Forge's {}, as committed{FAINT:#}", kept.path, kept.part);
    }
    if let Some(name) = left_hub {
        let _ =
            writeln!(text, "{} `{}` off the hub", if args.dry_run { "Would take" } else { "Took" }, hub::plain(name));
    }
    if text.is_empty() && report.problems.is_empty() {
        let _ = match args.remove {
            true => writeln!(text, "Nothing to remove"),
            false => writeln!(text, "Nothing to change for {}", names(clients)),
        };
    }
    if !report.steps.is_empty() {
        let _ = writeln!(text, "\n{STRONG}Left to you:{STRONG:#}");
        text.extend(report.steps.iter().map(|step| format!("  {}: {}\n", step.client, step.text)));
    }
    text
}
