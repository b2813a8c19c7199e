use std::fmt::Write;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use forge_agents::hook::HookLog;
use forge_agents::setup::{Action, Part, Report, Scope, Setup, Site};
use forge_agents::{Client, Machine};
use forge_app::Context;
use forge_base::Problem;
use forge_memory::shelf::Init;
use forge_store::{Error, Project, Repository, Share};
use serde_json::json;

use super::{Outcome, doctor, hub, init};
use crate::ui::{FAINT, STRONG, Ui};

/// Connect your coding agents to this project
///
/// Each installed client gets the MCP server and a short block of instructions; Claude Code, Codex and Cursor also get
/// hooks. The project is created if there is none. All else in the files stays, and running it again changes nothing.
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
    PossibleValuesParser::new(Client::ALL.map(Client::name))
        .map(|word| Client::ALL.into_iter().find(|client| client.name() == word).expect("a listed value"))
}

pub(super) fn machine(context: &Context) -> Machine {
    Machine::new(context.home.user.as_deref(), |name| std::env::var_os(name))
}

/// The project as setup leaves it.
struct Prepared {
    root: PathBuf,
    is_new: bool,
    share: Share,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let root = match root(context) {
        Err(Error::HomeIsNoProject(_)) if args.user => None,
        Err(error @ Error::HomeIsNoProject(_)) => {
            return Err(Problem::from(error).with_hint("change to a project's directory, or add `--user`"));
        }
        root => Some(root?),
    };
    let site = Site::new(machine(context), &context.home, root.as_deref());
    let clients = clients(&args, &site.machine)?;
    let setup =
        Setup { site: &site, scope: if args.user { Scope::User } else { Scope::Project }, dry_run: args.dry_run };

    let (mut warnings, mut left_hub) = (Vec::new(), None);
    let (project, report) = if args.remove {
        let mut report = setup.remove(&clients, args.committed)?;
        let stays = |client: &Client| !clients.contains(client) && site.has_server(*client, Scope::Project);
        if !args.user && !Client::ALL.iter().any(stays) {
            left_hub = forge_app::hub::withdraw(context, args.dry_run)
                .map_err(|problem| report.problems.push(problem))
                .ok()
                .flatten();
        }
        if !args.dry_run {
            forget_hooks(context, &clients)?;
        }
        (None, report)
    } else {
        let project = root.map(|root| prepare(root, &args, context, &site, &mut warnings)).transpose()?;
        let report = setup.connect(&clients, project.as_ref().is_some_and(|project| project.share == Share::None))?;
        (project, report)
    };
    let server = (!args.remove).then(|| doctor::probe_server(&site.machine, &context.directory));
    warnings.extend(server.clone().and_then(Result::err));

    ui.report(
        || {
            json!({
                "projectRoot": project.as_ref().map(|project| project.root.to_string_lossy()),
                "created": project.as_ref().is_some_and(|project| project.is_new),
                "share": project.as_ref().map(|project| project.share.as_str()),
                "scope": setup.scope,
                "dryRun": args.dry_run,
                "clients": clients,
                "changes": report.changes,
                "kept": report.kept,
                "leftHub": left_hub,
                "steps": report.steps,
                "problems": report.problems,
                "serverStarts": server.as_ref().map(Result::is_ok),
            })
        },
        || describe_project(project.as_ref(), &args) + &describe(&report, left_hub.as_deref(), &clients, &args),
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

/// From now on these clients' agents are taken at their word, unless a hook of theirs fires again.
fn forget_hooks(context: &Context, clients: &[Client]) -> Result<(), Error> {
    let Some(store) = context.store_if_any()? else { return Ok(()) };
    clients.iter().try_for_each(|client| HookLog::of(store.project()).forget(*client))
}

/// The project's root or, if there is none, the repository's top: clients look for their files there.
fn root(context: &Context) -> Result<PathBuf, Error> {
    match Project::require(&context.directory, &context.home) {
        Err(Error::NoProject(directory)) => {
            let top = Repository::containing(&directory).map(|git| git.top().to_owned());
            // A repository of dotfiles spans the whole home directory.
            let home = context.home.user.as_ref().and_then(|home| home.canonicalize().ok());
            Ok(top.filter(|top| !home.is_some_and(|home| home.starts_with(top))).unwrap_or(directory))
        }
        found => found.map(|project| project.root().to_owned()),
    }
}

fn clients(args: &Args, machine: &Machine) -> Result<Vec<Client>, Problem> {
    let is_meant = |client: &Client| match args.clients.is_empty() {
        true => args.remove || client.is_installed(machine),
        false => args.clients.contains(client),
    };
    let clients: Vec<Client> = Client::ALL.into_iter().filter(is_meant).collect();
    if clients.is_empty() {
        return Err(Problem::new("found no coding agent on this machine")
            .with_hint(format!("name one with `--client`: {}", Client::ALL.map(Client::name).join(", "))));
    }
    Ok(clients)
}

fn prepare(
    root: PathBuf,
    args: &Args,
    context: &Context,
    site: &Site,
    warnings: &mut Vec<Problem>,
) -> Result<Prepared, Problem> {
    let context = context.enter(Some(&root))?;
    let existing = context.store_if_any()?;
    let is_new = existing.is_none();
    // Git hosts run no merge driver, so two pull requests that both checkpoint would conflict there.
    let share = args.share.or((is_new && site.has_remote()).then_some(Share::Decisions));
    if args.dry_run {
        let chosen = existing.and_then(|store| store.share());
        return Ok(Prepared { root, is_new, share: share.or(chosen).unwrap_or(Share::All) });
    }
    let (_, done) = forge_app::init::init(&context, Init { share, ..Init::default() })?;
    warnings.extend(done.warnings);
    Ok(Prepared { root, is_new, share: done.share })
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
        } else if Repository::containing(&project.root).is_some() {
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
        let what = match change.part {
            part if args.remove => format!("Forge's {}", part),
            Part::Exclusions => "hides your new personal files from Git".to_owned(),
            part => format!("{} for {}", part, names(&change.clients)),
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
