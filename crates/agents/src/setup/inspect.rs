//! What a client's files say of Forge.

use std::path::{Path, PathBuf};

use forge_base::Problem;
use forge_base::files::Fault;

use super::entry::{Presence, Syntax};
use super::file::{File, plain, real_path};
use super::site::{Scope, Site};
use super::targets::{CLAUDE_LOCAL_SETTINGS, Part, Target};
use crate::Client;

/// The plugin, and the marketplace that lists it.
const PLUGIN: &str = "forge@forge";

#[derive(Debug)]
pub struct Finding {
    pub part: Part,
    pub scope: Scope,
    /// Relative to the project, or to `~`.
    pub path: String,
    pub presence: Result<Presence, Problem>,
}

pub(super) fn text(path: &Path) -> Option<String> {
    Some(plain(File::read(path).ok()?.text()))
}

impl Target {
    fn presence(&self, path: &Path) -> Result<Presence, Fault> {
        File::read(path)?.presence(&*self.entry)
    }

    /// The file that has the entry, or else the one that should get it.
    pub(super) fn file(&self) -> &Path {
        let holds = |path: &&PathBuf| self.presence(path).is_ok_and(|presence| presence != Presence::Absent);
        self.files.iter().find(holds).unwrap_or(&self.files[0])
    }
}

impl Site {
    /// Each file that the client reads Forge's entries from: the project's, then the user's.
    pub fn inspect(&self, client: Client) -> Vec<Finding> {
        let find = |scope, target: Target| {
            let path = target.file();
            let presence = target.presence(path).map_err(|fault| self.unreadable(path, fault).into());
            Finding { part: target.part, scope, path: self.display(path), presence }
        };
        let in_scope = |scope| self.read_by(client, scope).into_iter().map(move |target| find(scope, target));
        in_scope(Scope::Project).chain(in_scope(Scope::User)).collect()
    }

    /// The targets, with the files that the client reads but setup does not write from here.
    fn read_by(&self, client: Client, scope: Scope) -> Vec<Target> {
        let mut targets = self.targets(client, scope);
        if let Some(hooks) = targets.iter_mut().find(|target| target.part == Part::Hooks && scope == Scope::Project) {
            // It ranks with the worktree's own local file, above the one that Git carries.
            hooks.files.splice(1..1, self.inherited_hooks(client));
        }
        targets
    }

    /// In a worktree, Claude Code also reads the main checkout's local settings.
    pub(super) fn inherited_hooks(&self, client: Client) -> Option<PathBuf> {
        let git = self.repository.as_ref().filter(|git| client == Client::ClaudeCode && !git.worktree().is_empty())?;
        Some(git.main_checkout()?.join(git.folder()).join(CLAUDE_LOCAL_SETTINGS))
    }

    /// Whether the client gets the server and the hooks from Forge's plugin.
    pub fn has_plugin(&self, client: Client) -> bool {
        let is_enabled = |(_, settings): (PathBuf, serde_json::Value)| {
            settings["enabledPlugins"].as_object()?.iter().find(|(name, _)| *name == PLUGIN)?.1.as_bool()
        };
        client == Client::ClaudeCode && self.claude_settings().find_map(is_enabled) == Some(true)
    }

    /// Claude Code's settings files that can be read, the one that wins first.
    fn claude_settings(&self) -> impl Iterator<Item = (PathBuf, serde_json::Value)> {
        let targets = [Scope::Project, Scope::User].map(|scope| self.read_by(Client::ClaudeCode, scope));
        let files = targets.into_iter().flatten().filter(|it| it.part == Part::Hooks).flat_map(|it| it.files);
        files
            .filter_map(|file| Syntax::of(Client::ClaudeCode).read(&text(&file)?).ok().map(|settings| (file, settings)))
    }

    /// A setting of the user's that keeps the client from running what the project's files name.
    pub fn obstacle(&self, client: Client) -> Option<Problem> {
        match client {
            Client::ClaudeCode => {
                let (file, is_off) =
                    self.claude_settings().find_map(|(file, all)| Some((file, all["disableAllHooks"].as_bool()?)))?;
                let problem = Problem::new(format!("`{}` switches off all hooks", self.display(&file)));
                is_off.then(|| problem.with_hint("remove `disableAllHooks` from it"))
            }
            Client::Codex if self.has_server(client, Scope::Project) => {
                let config: toml_edit::DocumentMut =
                    text(&self.machine.directory(client)?.join("config.toml"))?.parse().ok()?;
                let projects = config.get("projects").and_then(|projects| projects.as_table_like());
                let is_trusted = |(_, entry): &(&str, &toml_edit::Item)| {
                    entry.get("trust_level").and_then(|level| level.as_str()) == Some("trusted")
                };
                let mut trusted = projects.into_iter().flat_map(|projects| projects.iter()).filter(is_trusted);
                let root = real_path(self.root.as_ref()?);
                let main = self.repository.as_ref().and_then(|git| git.common_directory().parent());
                let covers = |path: PathBuf| root.starts_with(&path) || main == Some(&path);
                let problem = Problem::new("it does not trust this project, and so ignores `.codex/`");
                (!trusted.any(|(path, _)| covers(real_path(Path::new(path)))))
                    .then(|| problem.with_hint("start `codex` here, and trust the project when asked"))
            }
            _ => None,
        }
    }

    pub fn has_server(&self, client: Client, scope: Scope) -> bool {
        self.server_file(client, scope).is_some()
    }

    /// The file in which the client finds Forge's server.
    pub(super) fn server_file(&self, client: Client, scope: Scope) -> Option<PathBuf> {
        let target = self.targets(client, scope).into_iter().find(|target| target.part == Part::Server)?;
        let presence = target.presence(target.file()).ok()?;
        (!matches!(presence, Presence::Absent | Presence::NameTaken)).then(|| target.file().to_owned())
    }
}
