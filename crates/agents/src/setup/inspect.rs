//! What a client's files say of Forge.

use std::cmp::Reverse;
use std::path::PathBuf;

use forge_base::Problem;

use crate::Client;
use crate::config::file::read_plain;
use crate::config::{Part, Presence, SERVER_VARIABLES, Target};
use crate::site::{Scope, Site};

#[derive(Debug)]
pub struct Finding {
    pub part: Part,
    pub scope: Scope,
    /// Relative to the project, or to `~`.
    pub path: String,
    pub presence: Result<Presence, Problem>,
}

impl Finding {
    pub fn is_there(&self) -> bool {
        self.presence.as_ref().is_ok_and(Presence::is_there)
    }
}

impl Site {
    pub(super) fn targets(&self, client: Client, scope: Scope) -> Vec<Target> {
        let profile = client.profile();
        let targets = match scope {
            Scope::Project => self.root.as_ref().map(|root| (profile.project_targets)(self, root)),
            Scope::User => (profile.directory)(&self.machine).map(|directory| (profile.user_targets)(self, &directory)),
        };
        targets.unwrap_or_default()
    }

    /// Each file that the client reads Forge's entries from: the project's, then the user's.
    pub fn inspect(&self, client: Client) -> Vec<Finding> {
        let mut findings = Vec::new();
        for scope in [Scope::Project, Scope::User] {
            for mut target in self.targets(client, scope) {
                // It ranks with the worktree's own local file, above the one that Git carries.
                target.files.splice(1..1, target.inherited.take());
                let path = target.file();
                let presence = target.presence(path).map_err(|fault| self.unreadable(path, fault));
                findings.push(Finding { part: target.part, scope, path: self.display(path), presence });
            }
        }
        findings
    }

    /// Whether it was set up, wholly or in part. Instructions do not tell, nor does a file that is there for another.
    pub fn is_connected(&self, client: Client) -> bool {
        [Scope::Project, Scope::User].into_iter().any(|scope| self.is_connected_in(client, scope))
    }

    pub(super) fn is_connected_in(&self, client: Client, scope: Scope) -> bool {
        let parts = |client| self.targets(client, scope).into_iter().filter(|target| target.part != Part::Instructions);
        let is_whole = |client| parts(client).all(|target| target.is_there());
        // A file that two read counts for the one that has all its parts, and else for the first.
        let claim = |client: Client| (is_whole(client), Reverse(client));
        let is_own = |target: &Target| {
            let readers = Client::ALL.into_iter().filter(|it| parts(*it).any(|other| other.file() == target.file()));
            readers.max_by_key(|it| claim(*it)) == Some(client)
                || is_whole(client) && client.is_installed(&self.machine)
        };
        parts(client).any(|target| target.is_there() && is_own(&target))
    }

    /// The variables that are set here, that the server reads, and that the client will not hand it.
    pub fn withheld_variables(&self, client: Client) -> Vec<&'static str> {
        let file = [Scope::Project, Scope::User].into_iter().find_map(|scope| self.server_file(client, scope));
        let entry = file.and_then(|file| read_plain(&file)).unwrap_or_default();
        let is_withheld =
            |name: &&str| (client.profile().withholds)(name) && self.machine.has(name) && !entry.contains(name);
        SERVER_VARIABLES.into_iter().filter(is_withheld).collect()
    }

    /// Whether the client gets the server and the hooks from Forge's plugin.
    pub fn has_plugin(&self, client: Client) -> bool {
        (client.profile().has_plugin)(self)
    }

    /// A setting of the user's that keeps the client from running what the project's files name.
    pub fn obstacle(&self, client: Client) -> Option<Problem> {
        (client.profile().obstacle)(self)
    }

    pub fn has_server(&self, client: Client, scope: Scope) -> bool {
        self.server_file(client, scope).is_some()
    }

    /// The file in which the client finds Forge's server.
    pub(super) fn server_file(&self, client: Client, scope: Scope) -> Option<PathBuf> {
        let target = self.targets(client, scope).into_iter().find(|target| target.part == Part::Server)?;
        target.is_there().then(|| target.file().to_owned())
    }
}
