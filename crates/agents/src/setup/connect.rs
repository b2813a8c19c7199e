//! Connecting clients.

use std::path::PathBuf;

use forge_base::Problem;

use super::Setup;
use super::change::Run;
use super::report::{Action, Report, Step};
use crate::Client;
use crate::config::Part;
use crate::site::Scope;

impl Setup<'_> {
    /// Adds what is missing. New hook files are hidden from Git, and with `hide_all` every new file is.
    ///
    /// A file that cannot be edited is in the report's problems, and the others are still done.
    pub fn connect(&self, clients: &[Client], hide_all: bool) -> Result<Report, Problem> {
        let mut run = Run::start(self)?;
        let mut hidden = Vec::new();
        for client in clients {
            let steps = self.connect_one(&mut run, *client, hide_all, &mut hidden);
            run.report.steps.extend(steps.into_iter().map(|text| Step { client: *client, text }));
        }
        if self.scope == Scope::Project {
            run.exclude(&hidden, &[]);
        }
        Ok(run.report)
    }

    /// Returns the steps that are left to the user.
    fn connect_one(&self, run: &mut Run<'_>, client: Client, hide_all: bool, hidden: &mut Vec<PathBuf>) -> Vec<String> {
        let targets = self.site.targets(client, self.scope);
        if targets.is_empty() && self.scope == Scope::User {
            let problem = Problem::new(format!("there is no home directory, where {client} keeps its configuration"));
            run.fail(problem.with_hint("set HOME"));
            return Vec::new();
        }
        let mut steps = Vec::new();
        let mut needs_restart = false;
        for target in &targets {
            let path = target.file();
            let Some(action) = run.on(path, target.part, Some(client), |run| run.add(path, &*target.entry)) else {
                continue;
            };
            needs_restart |= target.part != Part::Instructions;
            if action == Action::Create && (hide_all || target.part == Part::Hooks) {
                hidden.push(path.to_owned());
            } else if target.part == Part::Hooks && self.site.is_tracked(path) {
                steps.push(format!(
                    "keep Forge's hooks in `{}` out of your commits: they would fail for a teammate without Forge",
                    self.site.display(path)
                ));
            }
        }
        if needs_restart {
            steps.push((client.profile().last_step)(self.scope).to_owned());
        }
        if !targets.iter().any(|target| target.part == Part::Server) && !self.site.has_server(client, Scope::User) {
            steps.push(format!(
                "run `forge setup --user --client {}`: it takes servers from a user file only",
                client.name()
            ));
        }
        steps
    }
}
