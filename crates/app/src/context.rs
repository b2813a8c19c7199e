//! Where a call is made, and the store that it finds there.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use forge_agents::Client;
use forge_agents::hook::HookLog;
use forge_base::{Hint, Problem};
use forge_docs::packages::Environment as PackageEnvironment;
use forge_memory::decisions::Agent;
use forge_models::providers::Provider;
use forge_store::{Home, Layout, Options, Project, Result, Store};

use crate::code_session::CodeSession;

/// Every file that Forge tracks.
pub static LAYOUT: Layout = Layout { files: forge_memory::shelf::FILES, folders: forge_memory::decisions::FOLDERS };

/// The call itself may have to wait for the same lock again.
const CATCH_UP_WAIT: Duration = Duration::from_secs(2);

/// Where a call is made, and by whom. The binary fills it in; no library looks at the environment itself.
#[derive(Clone)]
pub struct Context {
    /// Absolute, and known to exist.
    pub directory: PathBuf,
    pub home: Home,
    pub options: Options,
    pub provider: Provider,
    pub code: CodeSession,
    pub packages: PackageEnvironment,
}

impl Context {
    /// The same place, moved to `path` if one is given.
    pub fn enter(&self, path: Option<&Path>) -> Result<Self> {
        let directory = forge_store::resolve_directory(&self.directory, path.unwrap_or(Path::new("")))?;
        Ok(Self { directory, ..self.clone() })
    }

    /// The store of the project that this place is in, with all that hooks have left to do.
    pub fn store(&self) -> Result<Store> {
        Project::require(&self.directory, &self.home).map(|project| self.caught_up(self.open(project)))
    }

    pub fn store_if_any(&self) -> Result<Option<Store>> {
        Ok(self.store_for_hook()?.map(|store| self.caught_up(store)))
    }

    /// For a caller that has no time for earlier work.
    pub fn store_for_hook(&self) -> Result<Option<Store>> {
        Ok(Project::discover(&self.directory, &self.home)?.map(|project| self.open(project)))
    }

    /// What cannot be taken now stays in the spool, of which `forge doctor` tells.
    fn caught_up(&self, store: Store) -> Store {
        let _ = forge_memory::decisions::catch_up(
            &store.waiting_at_most(CATCH_UP_WAIT),
            self.provider.is_on(),
            Duration::MAX,
        );
        store
    }

    /// Makes this very directory a project.
    pub fn create_store(&self) -> Result<Store> {
        Project::create(&self.directory, &self.home).map(|project| self.open(project))
    }

    /// For a server: it keeps what it has read from one call to the next, and watches the files.
    pub fn resident(&self) -> Self {
        Self { options: Options { resident: Some(Arc::default()), ..self.options.clone() }, ..self.clone() }
    }

    /// Where the embedding model would be.
    pub(crate) fn models(&self) -> Option<PathBuf> {
        self.home.forge.as_deref().map(forge_models::embedder::models_directory)
    }

    pub(crate) fn open(&self, project: Project) -> Store {
        Store::new(project, &LAYOUT, self.options.clone()).joining_by(forge_memory::shelf::join)
    }
}

/// The agent at the other end of an MCP connection.
#[derive(Clone, Copy, Debug)]
pub struct Connection<'a> {
    /// The server's own conversation.
    pub conversation: &'a str,
    /// What the client calls itself.
    pub client: Option<&'a str>,
}

impl<'a> Connection<'a> {
    pub fn agent(self, store: &Store) -> Agent<'a> {
        let hooks_run = HookLog::of(store.project()).has_fired(self.client.and_then(Client::of_mcp_name));
        Agent { conversation: self.conversation, hooks_run }
    }
}

/// For `forge doctor`, which calls no client ok that it has not seen at work.
pub fn note_client(context: &Context, name: &str) {
    if let Some((client, Ok(Some(project)))) =
        Client::of_mcp_name(name).map(|it| (it, Project::discover(&context.directory, &context.home)))
    {
        HookLog::of(&project).served(client);
    }
}

/// Whether a call failed for want of a project.
pub fn is_no_project(problem: &Problem) -> bool {
    problem.hint == forge_store::Error::NoProject(PathBuf::new()).hint()
}
