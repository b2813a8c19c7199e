//! What a client's files say of Forge.

use std::path::PathBuf;

use forge_base::Problem;

use crate::Client;
use crate::config::{Part, Presence, Target};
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
