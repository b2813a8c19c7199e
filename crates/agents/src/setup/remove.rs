//! Taking Forge out of clients' files. The memory stays.

use std::path::{Path, PathBuf};

use forge_base::Problem;
use forge_base::paths::real_path;

use super::Setup;
use super::change::Run;
use super::report::{Kept, Report, Step};
use crate::Client;
use crate::config::Fragment;
use crate::config::file::{plain, read_plain};
use crate::site::Scope;

impl Setup<'_> {
    /// Gives each file the bytes that it had before setup. Of one that has changed since, only Forge's entry goes.
    ///
    /// An entry that is committed is the team's, and stays unless `committed_too`.
    pub fn remove(&self, clients: &[Client], committed_too: bool) -> Result<Report, Problem> {
        let mut run = Run::start(self)?;
        let staying =
            Client::ALL.into_iter().filter(|it| !clients.contains(it) && self.site.is_connected_in(*it, self.scope));
        let still_needed: Vec<PathBuf> =
            staying.flat_map(|client| self.site.targets(client, self.scope)).map(|it| real_path(it.file())).collect();
        let mut shown = Vec::new();
        for &client in clients {
            for target in self.site.targets(client, self.scope) {
                for path in target.files.iter().filter(|path| !still_needed.contains(&real_path(path))) {
                    let committed = (!committed_too).then(|| self.committed(path, &*target.entry)).flatten();
                    let action = run.on(path, target.part, Some(client), |run| match &committed {
                        Some(committed) => run.revert(path, &*target.entry, committed),
                        None => run.strip(path, &*target.entry),
                    });
                    let kept = Kept { path: self.site.display(path), part: target.part };
                    if committed.is_some() && run.report.kept.iter().all(|other| other.path != kept.path) {
                        run.report.kept.push(kept);
                    }
                    if action.is_some() || committed.is_some() || !path.exists() {
                        shown.push(path.clone());
                    }
                }
            }
            let leftovers = self.leftover(&run, client).into_iter().chain(self.main_checkouts_hooks(client));
            run.report.steps.extend(leftovers.map(|text| Step { client, text }));
        }
        if self.scope == Scope::Project {
            run.exclude(&[], &shown);
        }
        Ok(run.report)
    }

    /// The file's text in the last commit, if Forge's entry is both there and in the file.
    fn committed(&self, path: &Path, entry: &dyn Fragment) -> Option<String> {
        let git = self.site.repository.as_ref().filter(|_| self.scope == Scope::Project)?;
        let has_entry = |text: &String| entry.presence(text).is_ok_and(|presence| presence.is_there());
        read_plain(path).filter(has_entry)?;
        let real = real_path(path);
        let name: Vec<_> = real.strip_prefix(git.top()).ok()?.iter().map(|part| part.to_string_lossy()).collect();
        let blob = git.run(&["cat-file", "blob", &format!("HEAD:{}", name.join("/"))]).ok()?;
        Some(plain(&String::from_utf8(blob).ok()?)).filter(has_entry)
    }

    fn main_checkouts_hooks(&self, client: Client) -> Option<String> {
        let inherited = self.site.targets(client, self.scope).into_iter().find_map(|target| target.inherited)?;
        let file = self.site.display(&inherited);
        let is_there = self.site.inspect(client).iter().any(|finding| finding.path == file);
        is_there.then(|| format!("it also runs the hooks in `{file}`; run `forge setup --remove` in the main checkout"))
    }

    /// A server that the client will still start.
    fn leftover(&self, run: &Run<'_>, client: Client) -> Option<String> {
        let file = self.site.server_file(client, self.scope).map(|file| self.site.display(&file));
        let Report { changes, kept, .. } = &run.report;
        let is_reported =
            |file: &String| changes.iter().any(|it| it.path == *file) || kept.iter().any(|it| it.path == *file);
        if let Some(file) = file.filter(|file| !is_reported(file)) {
            return Some(format!("the `forge` server is still in `{file}`; delete it there by hand"));
        }
        (self.scope == Scope::Project && self.site.has_server(client, Scope::User))
            .then(|| "your user files connect it too; `forge setup --remove --user` takes Forge out of them".to_owned())
    }
}
