//! Connecting the user's agents to a project, and disconnecting them.

use std::path::PathBuf;

use forge_agents::hook::HookLog;
use forge_agents::setup::{Report, Scope, Setup, Site};
use forge_agents::{Client, Machine};
use forge_base::Problem;
use forge_memory::decisions::documents::Documents;
use forge_store::{Error, Project, Repository, Share};

use crate::init::{Init, init};
use crate::{Context, Launcher, hub};

pub struct Request<'a> {
    /// Without any, those that are installed; for a removal, all.
    pub clients: &'a [Client],
    pub scope: Scope,
    pub dry_run: bool,
}

#[derive(Default)]
pub struct Done {
    pub clients: Vec<Client>,
    pub report: Report,
    pub project: Option<Prepared>,
    pub server_starts: Option<bool>,
    /// The name that the project had on the hub.
    pub left_hub: Option<String>,
    pub warnings: Vec<Problem>,
}

/// The project as setup leaves it.
pub struct Prepared {
    pub root: PathBuf,
    pub is_new: bool,
    pub is_in_git: bool,
    pub share: Share,
    /// Its ADRs and rule files, in a few words.
    pub found: Option<String>,
}

/// Creates the project if there is none.
pub fn connect(
    context: &Context,
    machine: Machine,
    request: &Request<'_>,
    share: Option<Share>,
) -> Result<Done, Problem> {
    let root = root(context, request.scope)?;
    let clients = request.named_or(|client| client.is_installed(&machine));
    if clients.is_empty() {
        return Err(Problem::new("found no coding agent on this machine")
            .with_hint(format!("name one with `--client`: {}", Client::ALL.map(Client::name).join(", "))));
    }
    let site = Site::new(machine, &context.home, root.as_deref());
    let mut done = Done { clients, ..Done::default() };
    if let Some(root) = root {
        let context = context.enter(Some(&root))?;
        let existing = context.store_if_any()?;
        let is_new = existing.is_none();
        // Git hosts run no merge driver, so two pull requests that both checkpoint would conflict there.
        let share = share.or((is_new && site.has_remote()).then_some(Share::Decisions));
        let mut found = None;
        let share = if request.dry_run {
            share.or(existing.and_then(|store| store.share())).unwrap_or(Share::All)
        } else {
            let (store, initialised) = init(&context, Init { share, ..Init::default() })?;
            found = Documents::read(&store).summary();
            done.warnings = initialised.warnings;
            initialised.share
        };
        done.project =
            Some(Prepared { is_in_git: Repository::containing(&root).is_some(), root, is_new, share, found });
    }
    let hides_all = done.project.as_ref().is_some_and(|project| project.share == Share::None);
    done.report = request.setup(&site).connect(&done.clients, hides_all)?;
    let server = Launcher::find(context, &site.machine).probe(&context.directory);
    done.server_starts = Some(server.is_ok());
    done.warnings.extend(server.err());
    Ok(done)
}

/// The memory stays, and so does what is committed, unless `committed_too`.
pub fn remove(
    context: &Context,
    machine: Machine,
    request: &Request<'_>,
    committed_too: bool,
) -> Result<Done, Problem> {
    let site = Site::new(machine, &context.home, root(context, request.scope)?.as_deref());
    let mut done = Done { clients: request.named_or(|_| true), ..Done::default() };
    done.report = request.setup(&site).remove(&done.clients, committed_too)?;
    let stays = |client: &Client| !done.clients.contains(client) && site.has_server(*client, Scope::Project);
    if request.scope == Scope::Project && !Client::ALL.iter().any(stays) {
        match hub::withdraw(context, request.dry_run) {
            Ok(name) => done.left_hub = name,
            Err(problem) => done.report.problems.push(problem),
        }
    }
    if !request.dry_run
        && let Some(store) = context.store_if_any()?
    {
        // From now on these clients' agents are taken at their word, unless a hook of theirs fires again.
        done.clients.iter().try_for_each(|client| HookLog::of(store.project()).forget(*client))?;
    }
    Ok(done)
}

impl Request<'_> {
    fn named_or(&self, is_meant: impl Fn(&Client) -> bool) -> Vec<Client> {
        let is_meant =
            |client: &Client| if self.clients.is_empty() { is_meant(client) } else { self.clients.contains(client) };
        Client::ALL.into_iter().filter(is_meant).collect()
    }

    fn setup<'a>(&self, site: &'a Site) -> Setup<'a> {
        Setup { site, scope: self.scope, dry_run: self.dry_run }
    }
}

/// The project's root or, if there is none, the repository's top: clients look for their files there.
fn root(context: &Context, scope: Scope) -> Result<Option<PathBuf>, Problem> {
    match Project::require(&context.directory, &context.home) {
        Err(Error::NoProject(directory)) => {
            let top = Repository::containing(&directory).map(|git| git.top().to_owned());
            // A repository of dotfiles spans the whole home directory.
            let home = context.home.user.as_ref().and_then(|home| home.canonicalize().ok());
            Ok(top.filter(|top| !home.is_some_and(|home| home.starts_with(top))).or(Some(directory)))
        }
        Err(Error::HomeIsNoProject(_)) if scope == Scope::User => Ok(None),
        Err(error @ Error::HomeIsNoProject(_)) => {
            Err(Problem::from(error).with_hint("change to a project's directory, or add `--user`"))
        }
        found => Ok(Some(found?.root().to_owned())),
    }
}
