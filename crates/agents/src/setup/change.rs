//! Adding an entry to one file or taking it out, with the receipt and the report kept in step.

use std::path::{Path, PathBuf};

use forge_base::Problem;
use forge_base::files::Fault;
use forge_base::paths::real_path;
use forge_store::Repository;

use super::Setup;
use super::receipt::{Mend, Receipt};
use super::report::{Action, Change, Report, name_taken};
use crate::Client;
use crate::config::file::{self, File};
use crate::config::{Fragment, Part, Presence};
use crate::site::{Scope, Site};

const MAKE_WRITABLE: &str = "it is unchanged; make it writable and run the command again";

pub(super) struct Run<'a> {
    pub(super) site: &'a Site,
    scope: Scope,
    dry_run: bool,
    receipt: Receipt,
    receipt_path: Option<PathBuf>,
    /// The real path of each of the report's changes. Clients can share a file.
    changed: Vec<PathBuf>,
    pub(super) report: Report,
}

impl<'a> Run<'a> {
    pub(super) fn start(setup: &Setup<'a>) -> Result<Self, Problem> {
        let site = setup.site;
        let directory = match setup.scope {
            Scope::Project => site.root.as_ref().map(|root| root.join(".forge/local")),
            Scope::User => site.home.forge.clone(),
        };
        let receipt_path = directory.as_deref().map(Receipt::path);
        let read = |path: &Path| Receipt::read(path).map_err(|fault| site.unreadable(path, fault));
        // One that came with the repository says nothing of what this user's setup did.
        let is_planted = |path: &Path| setup.scope == Scope::Project && path.exists() && Repository::tracks(path);
        let receipt =
            receipt_path.as_deref().filter(|path| !is_planted(path)).map(read).transpose()?.unwrap_or_default();
        Ok(Self {
            site,
            scope: setup.scope,
            dry_run: setup.dry_run,
            receipt,
            receipt_path,
            changed: Vec::new(),
            report: Report::default(),
        })
    }

    /// Runs `change` on a file unless another client's run has, and reports the outcome.
    pub(super) fn on(
        &mut self,
        path: &Path,
        part: Part,
        client: Option<Client>,
        change: impl FnOnce(&mut Self) -> Result<Option<Action>, Problem>,
    ) -> Option<Action> {
        let real = real_path(path);
        if let Some(at) = self.changed.iter().position(|changed| *changed == real) {
            let change = &mut self.report.changes[at];
            change.clients.extend(client.filter(|client| !change.clients.contains(client)));
            change.also = change.also.or((part != change.part).then_some(part));
            return Some(change.action);
        }
        let action = change(self).map_err(|error| self.fail(error)).ok()??;
        self.changed.push(real);
        self.report.changes.push(Change {
            path: self.site.display(path),
            action,
            part,
            also: None,
            clients: Vec::from_iter(client),
        });
        Some(action)
    }

    pub(super) fn fail(&mut self, problem: Problem) {
        if !self.report.problems.contains(&problem) {
            self.report.problems.push(problem);
        }
    }

    pub(super) fn add(&mut self, path: &Path, entry: &dyn Fragment) -> Result<Option<Action>, Problem> {
        let unreadable = |fault| self.site.unreadable(path, fault);
        let file = File::read(path).map_err(unreadable)?;
        let key = self.key(&file.real);
        let original = match file.presence(entry).map_err(unreadable)? {
            Presence::Present | Presence::Customised(_) => return Ok(None),
            Presence::NameTaken => return Err(name_taken(&self.site.display(path))),
            Presence::Outdated => self.without(&file, entry).map_err(unreadable)?,
            Presence::Absent => file.content.clone(),
        };
        let added = file::edit(file.text(), |text| entry.add(text)).map_err(unreadable)?;
        if matches!(entry.presence(&file::plain(&added)).map_err(unreadable)?, Presence::Absent | Presence::Outdated) {
            return Err(unreadable(Fault::Other("a repeated key would hide Forge's entry".to_owned())));
        }
        let stripped = file::edit(&added, |text| entry.strip(text)).map_err(unreadable)?;
        self.check_writable(path, &file)?;

        let new_folders = file.real.ancestors().skip(1).take_while(|folder| !folder.exists());
        let new_folders: Vec<String> = new_folders.map(|folder| self.key(folder)).collect();
        self.receipt.folders.extend(new_folders);
        self.receipt.files.insert(key, original.map(|original| Mend::between(&stripped, &original)));
        // The receipt goes first, so that a crash never leaves a change that it does not know.
        self.save_receipt()?;
        self.write(path, &file, Some(&added))?;
        Ok(Some(if file.content.is_some() { Action::Edit } else { Action::Create }))
    }

    pub(super) fn strip(&mut self, path: &Path, entry: &dyn Fragment) -> Result<Option<Action>, Problem> {
        let unreadable = |fault| self.site.unreadable(path, fault);
        let key = self.key(&real_path(path));
        let is_ours = self.receipt.files.contains_key(&key);
        // A broken file that has nothing to do with Forge is none of its business.
        let file = match File::read(path) {
            Ok(file) if is_ours || file.text().contains("forge") => file,
            Err(fault) if is_ours => return Err(unreadable(fault)),
            _ => return Ok(None),
        };
        let restored = match file.presence(entry).map_err(unreadable)? {
            Presence::Absent | Presence::NameTaken => file.content.clone(),
            Presence::Customised(_) if !is_ours => file.content.clone(),
            _ => self.without(&file, entry).map_err(unreadable)?.or_else(|| path.is_symlink().then(String::new)),
        };
        let action =
            (restored != file.content).then_some(if restored.is_some() { Action::Edit } else { Action::Delete });
        if action.is_some() {
            self.check_writable(path, &file)?;
            self.write(path, &file, restored.as_deref())?;
        }
        if self.receipt.files.remove(&key).is_some() {
            self.remove_empty_folders(&file.real);
            self.save_receipt()?;
        }
        Ok(action)
    }

    /// Takes back what setup changed in an entry that is committed, if nothing else in the file differs from the commit.
    pub(super) fn revert(
        &mut self,
        path: &Path,
        entry: &dyn Fragment,
        committed: &str,
    ) -> Result<Option<Action>, Problem> {
        let unreadable = |fault| self.site.unreadable(path, fault);
        let file = File::read(path).map_err(unreadable)?;
        let is_setups_work = self.receipt.files.contains_key(&self.key(&file.real))
            && entry.presence(committed).is_ok_and(|presence| presence == Presence::Outdated)
            && entry.add(committed).is_ok_and(|updated| updated == file::plain(file.text()));
        if !is_setups_work {
            return Ok(None);
        }
        let restored = file::edit(file.text(), |_| Ok(committed.to_owned())).map_err(unreadable)?;
        self.check_writable(path, &file)?;
        self.write(path, &file, Some(&restored))?;
        Ok(Some(Action::Edit))
    }

    /// The file as it would be had the entry never been added; `None` if it would not exist.
    fn without(&self, file: &File, entry: &dyn Fragment) -> Result<Option<String>, Fault> {
        let stripped = file::edit(file.text(), |text| entry.strip(text))?;
        if let Some(Some(mend)) = self.receipt.files.get(&self.key(&file.real)) {
            return Ok(Some(mend.apply(&stripped).unwrap_or(stripped)));
        }
        let is_blank = matches!(file::plain(&stripped).replace(char::is_whitespace, "").as_str(), "" | "{}");
        Ok((!is_blank).then_some(stripped))
    }

    fn remove_empty_folders(&mut self, file: &Path) {
        for folder in file.ancestors().skip(1) {
            let key = self.key(folder);
            if !self.dry_run && self.receipt.folders.contains(&key) && std::fs::remove_dir(folder).is_ok() {
                self.receipt.folders.remove(&key);
            }
        }
        if self.receipt.files.is_empty() {
            self.receipt.folders.clear();
        }
    }

    /// Relative where it can be, so that the receipt survives a move of the project.
    fn key(&self, real: &Path) -> String {
        self.site.relative(real).filter(|_| self.scope == Scope::Project).unwrap_or_else(|| real.display().to_string())
    }

    fn check_writable(&self, path: &Path, file: &File) -> Result<(), Problem> {
        let shown = self.site.display(path);
        if self.site.leads_out(path, &file.real) {
            return Err(Problem::new(format!("`{shown}` leads out of the repository, through a link that Git tracks"))
                .with_hint("replace the link with a file, or use `forge setup --user`"));
        }
        if file.is_read_only() {
            return Err(Problem::new(format!("`{shown}` is read-only")).with_hint(MAKE_WRITABLE));
        }
        Ok(())
    }

    fn unwritable(&self, path: &Path, error: &std::io::Error) -> Problem {
        Problem::new(format!("cannot write `{}`: {error}", self.site.display(path))).with_hint(MAKE_WRITABLE)
    }

    fn write(&self, path: &Path, file: &File, content: Option<&str>) -> Result<(), Problem> {
        if self.dry_run {
            return Ok(());
        }
        file.write(content).map_err(|error| self.unwritable(path, &error))
    }

    fn save_receipt(&self) -> Result<(), Problem> {
        let Some(path) = self.receipt_path.as_ref().filter(|_| !self.dry_run) else { return Ok(()) };
        let local = path.parent().filter(|_| self.scope == Scope::Project);
        let prepared = local.map_or(Ok(()), forge_store::prepare_local_directory).map_err(std::io::Error::other);
        prepared.and_then(|()| self.receipt.save(path)).map_err(|error| self.unwritable(path, &error))
    }
}
