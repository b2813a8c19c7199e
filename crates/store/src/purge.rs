//! Deleting a record or a text for good: from every worktree's files, the journal, its log and the caches.
//!
//! All that can fail for want of space comes first: the new files are staged, and the journal is compacted once on
//! trial. The journal's commit is the point of no return, and only renames, removals and the same compaction follow it.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use forge_base::files::{Replacement, read_file};
use forge_base::json::{self, Raw};
use forge_base::{Problem, slug, text};

use crate::Store;
use crate::document::{Change, Document, ROOT, hash, id_of, redacted_diff};
use crate::error::{Error, Result};
use crate::journal::{Erasure, Journal, Verdict};
use crate::layout::Format;
use crate::project::Project;
use crate::scope::Scope;
use crate::session::Session;
use crate::snapshot::Snapshot;
use crate::write::Attempt;

const PLACEHOLDER: &str = "[purged]";
/// Set aside during the trial, for the few pages by which a purge can make the journal grow.
const HEADROOM_BYTES: usize = 64 << 10;
/// Folders of JSON files in the personal directory that hold prompts, or errors that may quote one.
const LOOSE_FOLDERS: [&str; 2] = [crate::spool::FOLDER, "hooks"];

#[derive(Clone, Copy, Debug)]
pub enum Purge<'a> {
    /// Every version of the records with exactly these ids, and the memos behind them.
    Records {
        ids: &'a [String],
        /// Texts that say what they say. `[purged]` replaces them in memos and prompts, but not in other records.
        words: &'a [String],
        /// The one file that is worded from records, and so loses those texts too.
        restated_in: &'a str,
    },
    /// Each occurrence of this text, which `[purged]` replaces.
    Text(&'a str),
}

#[derive(Debug, Default)]
pub struct Purged {
    /// Records changed or removed in the files.
    pub records: usize,
    /// Rows changed or removed in the journal.
    pub journal_entries: usize,
    /// Waiting prompts, entries of the hook log and copies of damaged files.
    pub copies: usize,
    /// Whether a record of the scope `everywhere` was among them, of which other projects keep a history.
    pub reached_everywhere: bool,
    /// What failed after the point of no return. The same purge, run again, makes up for it.
    pub unfinished: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

impl<'a> Purge<'a> {
    fn ids(self) -> &'a [String] {
        if let Self::Records { ids, .. } = self { ids } else { &[] }
    }

    fn names(self, format: Option<Format>, list: &str, key: &str) -> bool {
        // A JSON file's top-level keys are its structure, not records with ids.
        let is_record = list != ROOT || !matches!(format, Some(Format::Json(_)));
        is_record && self.ids().iter().any(|id| id == id_of(key))
    }

    /// `text` without what is purged, or `None` if it holds none of that.
    pub fn scrub(self, text: &str) -> Option<String> {
        match self {
            Self::Text(secret) if text.contains(secret) => Some(text.replace(secret, PLACEHOLDER)),
            Self::Text(secret) => slug::scrub(text, secret),
            Self::Records { words, .. } => {
                let mut found: Vec<&String> = words.iter().filter(|words| text.contains(*words)).collect();
                // A message is no longer found once the statement within it is gone.
                found.sort_by_key(|words| std::cmp::Reverse(words.len()));
                let without = |text: String, words: &&String| text.replace(*words, PLACEHOLDER);
                (!found.is_empty()).then(|| found.iter().fold(text.to_owned(), without))
            }
        }
    }

    /// Scrubs one string of the file at `path`.
    fn scrub_in(self, format: Option<Format>, path: &str, text: &str) -> Option<String> {
        let secrets = match self {
            Self::Text(secret) => vec![secret],
            Self::Records { words, restated_in, .. } if path == restated_in => words.iter().map(|it| &**it).collect(),
            Self::Records { .. } => return None,
        };
        let Some(Format::Record(folder)) = format else { return self.scrub(text) };
        // The string is a whole file: quoted values have escapes, and brackets at the start of one are syntax.
        let with = |placeholder| {
            secrets.iter().fold(text.to_owned(), |text, secret| {
                text.replace(&escaped(secret), secret).replace(secret, placeholder)
            })
        };
        let scrubbed = Some(with(PLACEHOLDER)).filter(|scrubbed| scrubbed != text)?;
        Some(if (folder.identify)(path, &scrubbed).is_ok() { scrubbed } else { with("(purged)") })
    }

    /// A new path for a record file whose name holds the text. A name is a slug, and then perhaps an id.
    fn rename(self, path: &str) -> Option<String> {
        let (folder, name) = path.rsplit_once('/').filter(|_| matches!(self, Self::Text(_)))?;
        let end = name.rfind('_').and_then(|id| name[..id].rfind('-')).or(name.rfind('.'))?;
        Some(format!("{folder}/{}{}", self.scrub(&name[..end])?, &name[end..]))
    }

    /// Whether a file that cannot be parsed holds the target. A link holds nothing, and may lead anywhere.
    fn is_in(self, file: &Path) -> bool {
        let Some(bytes) = read_plain_file(file) else { return false };
        let text = text::decode_lossy(&bytes);
        let holds = |needle: &str| text.contains(needle) || text.contains(&escaped(needle));
        if let Self::Text(secret) = self { holds(secret) } else { self.ids().iter().any(|id| holds(id)) }
    }
}

fn escaped(text: &str) -> String {
    let quoted = json::raw(text);
    quoted[1..quoted.len() - 1].to_owned()
}

fn read_plain_file(file: &Path) -> Option<Vec<u8>> {
    file.symlink_metadata().ok().filter(std::fs::Metadata::is_file).and_then(|_| read_file(file).ok()?)
}

/// What a folder within one of Forge's directories holds, unless either is a link.
fn entries_of(directory: &Path, folder: &str) -> Vec<PathBuf> {
    let folder = directory.join(folder);
    if directory.is_symlink() || folder.is_symlink() {
        return Vec::new();
    }
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// What becomes of each file. Worktrees share some, so the key is where a file really lies.
#[derive(Default)]
struct Plan {
    files: BTreeMap<PathBuf, Edit>,
    scopes: Vec<Scope>,
    records: usize,
    copies: usize,
}

struct Edit {
    /// The hash that it must still have.
    before: Option<String>,
    after: Option<Vec<u8>>,
}

impl Plan {
    /// Returns `false` if another worktree has listed the file already.
    fn add(&mut self, file: &Path, before: Option<String>, after: Option<Vec<u8>>) -> bool {
        // A link stays, and leads to a file with no records.
        let after = after.or_else(|| file.is_symlink().then(Vec::new));
        let real = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        self.files.insert(real, Edit { before, after }).is_none()
    }

    fn add_copies(&mut self, project: &Project, target: Purge<'_>) {
        let locals = BTreeSet::from([project.local_directory(), project.own_local_directory()]);
        for copy in locals.iter().flat_map(|local| entries_of(local, "damaged")).filter(|copy| target.is_in(copy)) {
            self.copies += usize::from(self.add(&copy, read_plain_file(&copy).as_deref().map(hash), None));
        }
        for directory in locals.into_iter().chain([project.personal_directory()]) {
            for file in LOOSE_FOLDERS.iter().flat_map(|folder| entries_of(&directory, folder)) {
                let Some(bytes) = read_plain_file(&file) else { continue };
                let old = String::from_utf8_lossy(&bytes);
                let new = match json::parse::<serde::de::IgnoredAny>(&old) {
                    Some(_) => {
                        json::rewrite_strings(&old, &|_, text| target.scrub(text)).map(|new| Some(new.to_string()))
                    }
                    None => target.is_in(&file).then_some(None),
                };
                let Some(new) = new else { continue };
                self.copies += usize::from(self.add(&file, Some(hash(&bytes)), new.map(String::into_bytes)));
            }
        }
    }

    fn changed_meanwhile(&self) -> Option<&Path> {
        let holds = |file: &Path, edit: &Edit| read_file(file).is_ok_and(|now| now.as_deref().map(hash) == edit.before);
        self.files.iter().find(|(file, edit)| !holds(file, edit)).map(|(file, _)| file.as_path())
    }
}

impl Store {
    /// This store, and then the same project's in each other worktree.
    pub fn in_every_worktree(&self) -> Vec<Self> {
        let others = self
            .project
            .in_other_worktrees()
            .into_iter()
            .filter(|other| other.own_directory().is_dir() && other.check_not_hidden().is_ok());
        [self.clone()].into_iter().chain(others.map(|project| Self { project, open: None, ..self.clone() })).collect()
    }

    /// The texts that a record of a JSON file has had, in any worktree.
    pub fn texts_of(&self, id: &str) -> Result<Vec<String>> {
        let session = Session::open(self, crate::session::Access::Read)?;
        let texts = std::cell::RefCell::new(Vec::new());
        for body in session.require_journal()?.versions_of(id)? {
            json::rewrite_strings(&body, &|_, text| {
                texts.borrow_mut().push(text.to_owned());
                None
            });
        }
        Ok(texts.into_inner())
    }

    /// Purges `target` from every worktree. An error means that nothing was changed.
    ///
    /// `damage` counts what is wrong with a file's records: a purge must not add to it.
    pub fn purge(&self, target: Purge<'_>, damage: impl Fn(&str, &Document) -> usize) -> Result<Purged> {
        let worktrees = self.in_every_worktree();
        // A write that a crash interrupted would bring the words back when it is finished.
        worktrees[1..].iter().try_for_each(|other| other.read().map(drop))?;
        self.with_session(|session| {
            let mut plan = Plan::default();
            self.plan_files(&mut plan, &session.snapshot, target, &damage)?;
            for other in &worktrees[1..] {
                let snapshot = Snapshot::scan(&other.project, self.layout);
                other.plan_files(&mut plan, &snapshot, target, &damage).map_err(|error| other.name_worktree(error))?;
            }
            worktrees.iter().for_each(|store| plan.add_copies(&store.project, target));
            self.carry_out(session, &plan, target, |_| true)
        })
    }

    /// For a project beside the one that purged: its history of the user's `everywhere` records, and its caches.
    pub fn purge_everywhere(&self, target: Purge<'_>) -> Result<Purged> {
        let is_meant = |path: &str| Scope::of(path) == Scope::Everywhere;
        self.with_session(|session| self.carry_out(session, &Plan::default(), target, is_meant))
    }

    fn name_worktree(&self, error: Error) -> Error {
        let whole = |path: String| self.project.root().join(path).display().to_string();
        match error {
            Error::Unreadable { path, fault } => Error::Unreadable { path: whole(path), fault },
            Error::PurgeWouldDamage(path) => Error::PurgeWouldDamage(whole(path)),
            error => error,
        }
    }

    /// `is_meant` says of a path whether its history is to be purged.
    fn carry_out(
        &self,
        session: &Session<'_>,
        plan: &Plan,
        target: Purge<'_>,
        is_meant: impl Fn(&str) -> bool,
    ) -> Result<Attempt<Purged>> {
        let journal = session.require_journal()?;
        session.writable_journal().ok_or_else(|| Error::NoJournal(self.project.private_directory()))?;
        let _lock = plan.scopes.contains(&Scope::Everywhere).then(|| session.lock_everywhere()).transpose()?;

        self.remove_caches()?;
        let new = plan.files.iter().filter_map(|(file, edit)| Some(Replacement::stage(file, edit.after.as_ref()?)));
        let staged: Vec<Replacement> = new.collect::<io::Result<_>>()?;
        let mut removed = plan.files.iter().filter(|(_, edit)| edit.after.is_none()).map(|(file, _)| file);
        // A file can be deleted where another can be made.
        let folders: BTreeMap<_, _> = removed.clone().map(|file| (file.parent(), file)).collect();
        folders.into_values().try_for_each(|file| Replacement::stage(file, b"").map(drop))?;
        self.compact_on_trial(journal)?;
        if let Some(file) = plan.changed_meanwhile() {
            return Ok(Attempt::Raced(file.display().to_string()));
        }

        let mut reached_everywhere = plan.scopes.contains(&Scope::Everywhere);
        let erasure = Erasure {
            ids: target.ids(),
            rewrite: &|_, text| target.scrub(text),
            logged_at: (plan.records > 0).then(|| self.now()),
        };
        let journal_entries = journal.erase(&erasure, |change, ours| {
            let is_everywhere = Scope::of(&change.path) == Scope::Everywhere;
            let verdict =
                if is_meant(&change.path) { self.judge(target, change, ours || is_everywhere) } else { Verdict::Keep };
            reached_everywhere |= is_everywhere && !matches!(verdict, Verdict::Keep);
            verdict
        })?;

        // A renamed record is under its new name before it leaves the old.
        let files = (staged.into_iter().try_for_each(Replacement::commit))
            .and_then(|()| removed.try_for_each(fs_err::remove_file));
        let failed = |what: &str, cause: &dyn std::fmt::Display| Problem::new(format!("{what}: {cause}"));
        let unfinished = [
            files.err().map(|error| failed("some files still hold it", &error)),
            journal.compact().err().map(|error| failed("unused pages of the journal may still hold it", &error)),
            // A search needs no lock to save what it read a moment ago.
            self.remove_caches().err().map(|error| failed("a cache may still hold it", &error)),
        ];
        Ok(Attempt::Done(Purged {
            records: plan.records,
            journal_entries,
            copies: plan.copies,
            reached_everywhere,
            unfinished: unfinished.into_iter().flatten().collect(),
            warnings: session.snapshot.faults(|_| true).chain(session.snapshot.notices.iter().cloned()).collect(),
        }))
    }

    fn compact_on_trial(&self, journal: &Journal) -> Result<()> {
        let _headroom = Replacement::stage(&self.project.private_directory().join("room"), &[0; HEADROOM_BYTES])?;
        journal.compact()
    }

    fn judge(&self, target: Purge<'_>, mut change: Change, ours: bool) -> Verdict {
        let path = change.path.clone();
        let format = self.layout.format_of(&change.path);
        if ours && target.names(format, &change.list, &change.id) {
            return Verdict::Delete;
        }
        change.path = target.rename(&path).unwrap_or(change.path);
        let rewritten = change.rewrite(&|_, text| target.scrub_in(format, &path, text));
        if rewritten || change.path != path { Verdict::Rewrite(change) } else { Verdict::Keep }
    }

    fn remove_caches(&self) -> io::Result<()> {
        forge_base::sqlite::remove(&self.project.cache_file())?;
        let code = self.project.code_directory();
        if code.is_dir() { fs_err::remove_dir_all(code) } else { Ok(()) }
    }

    fn plan_files(
        &self,
        plan: &mut Plan,
        snapshot: &Snapshot,
        target: Purge<'_>,
        damage: impl Fn(&str, &Document) -> usize,
    ) -> Result<()> {
        for (path, before) in snapshot.files() {
            let (Some(format), Some(old)) = (self.layout.format_of(path), snapshot.content(path)) else { continue };
            if let Some(fault) = &old.fault {
                if target.is_in(&self.project.file(path)) {
                    return Err(Error::Unreadable { path: snapshot.location(path), fault: fault.clone() });
                }
                continue;
            }
            let crlf = old.crlf;
            let old = &old.document;
            let records = old.list_names().flat_map(|list| old.list(list).map(move |(key, body)| (list, key, body)));
            let hits: Vec<(&str, &str, Option<Raw>)> = records
                .filter_map(|(list, key, body)| match target.names(Some(format), list, key) {
                    true => Some((list, key, None)),
                    false => json::rewrite_strings(body, &|_, text| target.scrub_in(Some(format), path, text))
                        .map(|body| (list, key, Some(body))),
                })
                .collect();
            let new_path = target.rename(path);
            if hits.is_empty() && new_path.is_none() {
                continue;
            }
            let count = hits.len().max(1);
            let mut new = old.clone();
            for (list, key, body) in hits {
                match body {
                    Some(body) => new.set(list, key, body),
                    None => drop(new.remove(list, key)),
                }
            }
            redacted_diff(old, &mut new, path);
            let text = (!new.is_empty()).then(|| format.render(&new, crlf));
            let is_unreadable = text.as_ref().is_some_and(|text| format.parse(path, text).is_err());
            let is_taken = |new_path: &String| snapshot.exists(new_path);
            if is_unreadable || damage(path, &new) > damage(path, old) || new_path.as_ref().is_some_and(is_taken) {
                return Err(Error::PurgeWouldDamage(self.project.location(path)));
            }
            let mut bytes = text.map(String::into_bytes);
            if let Some(new_path) = new_path {
                plan.add(&self.project.file(&new_path), None, bytes.take());
            }
            if plan.add(&self.project.file(path), Some(before.to_owned()), bytes) {
                plan.records += count;
                plan.scopes.push(Scope::of(path));
            }
        }
        Ok(())
    }
}
