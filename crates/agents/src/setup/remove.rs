//! Taking Forge out of clients' files. The memory stays.

use std::path::PathBuf;

use super::change::Run;
use super::file::real_path;
use super::report::{Report, Step};
use super::site::{Scope, Setup};
use crate::Client;
use crate::error::Result;

impl Setup<'_> {
    /// Gives each file the bytes that it had before setup. Of one that has changed since, only Forge's entry goes.
    pub fn remove(&self, clients: &[Client]) -> Result<Report> {
        let mut run = Run::start(self)?;
        let staying =
            Client::ALL.into_iter().filter(|it| !clients.contains(it) && self.site.has_server(*it, self.scope));
        let still_needed: Vec<PathBuf> =
            staying.flat_map(|client| self.site.targets(client, self.scope)).map(|it| real_path(it.file())).collect();
        let mut shown = Vec::new();
        for &client in clients {
            for target in self.site.targets(client, self.scope) {
                for path in target.files.iter().filter(|path| !still_needed.contains(&real_path(path))) {
                    let action = run.on(path, target.part, Some(client), |run| run.strip(path, &*target.entry));
                    if action.is_some() || !path.exists() {
                        shown.push(path.clone());
                    }
                }
            }
            run.report.steps.extend(self.leftover(&run, client).map(|text| Step { client, text }));
        }
        if self.scope == Scope::Project {
            run.exclude(&[], &shown);
        }
        Ok(run.report)
    }

    /// A server that the client will still start.
    fn leftover(&self, run: &Run<'_>, client: Client) -> Option<String> {
        let file = self.site.server_file(client, self.scope).map(|file| self.site.display(&file));
        if let Some(file) = file.filter(|file| run.report.changes.iter().all(|change| change.path != *file)) {
            return Some(format!("the `forge` server is still in `{file}`; delete it there by hand"));
        }
        (self.scope == Scope::Project && self.site.has_server(client, Scope::User))
            .then(|| "your user files connect it too; `forge setup --remove --user` takes Forge out of them".to_owned())
    }
}
