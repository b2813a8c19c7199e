//! What has changed, according to Git. Nothing here writes to the repository, not even to its index.

use std::path::Path;

use forge_base::budget::line;
use forge_base::text;
use forge_store::{Blobs, Project, Repository};

use crate::guard::check::{Change, Check, MAX_FILE_BYTES, Report};
use crate::guard::error::{Error, Result};
use crate::guard::rules::Rules;

#[derive(Clone, Copy, Debug)]
pub enum Changes<'a> {
    /// The files on disk, new ones too, against `HEAD`.
    WorkingTree,
    /// The index against `HEAD`.
    Staged,
    /// The files on disk against the commit at which the branch left this revision.
    Since(&'a str),
}

/// Where one side of a file is.
enum Side<'a> {
    Absent,
    Blob(&'a str),
    Disk,
}

pub fn check_changes(project: &Project, rules: &Rules, changes: Changes<'_>) -> Result<Report> {
    let git = Git(project.repository().ok_or(Error::NoRepository)?);
    let (base, is_staged) = (git.base(changes)?, matches!(changes, Changes::Staged));
    let folder = if git.0.folder().is_empty() { String::new() } else { format!("{}/", git.0.folder()) };
    let within = format!(":(literal){folder}");
    let cached = if is_staged { "--cached" } else { "--ignore-submodules" };
    let listed =
        git.run(&["diff-index", "--raw", "-z", "--no-abbrev", "--find-renames", cached, &base, "--", &within])?;
    let untracked = match is_staged {
        true => String::new(),
        false => git.run(&["ls-files", "-z", "--others", "--exclude-standard", "--", &within])?,
    };

    let mut files: Vec<(&str, Side<'_>, Side<'_>, Option<&str>)> = Vec::new();
    let mut fields = listed.split('\0');
    while let Some((header, path)) = fields.next().zip(fields.next()) {
        let [old_mode, new_mode, old, new, status] = header[1..].split(' ').collect::<Vec<_>>()[..] else { continue };
        // Links and submodules have other modes.
        let side = |mode: &str, side| if mode.starts_with("100") { side } else { Side::Absent };
        let before = side(old_mode, Side::Blob(old));
        let after = side(new_mode, if is_staged { Side::Blob(new) } else { Side::Disk });
        match status.starts_with('R').then(|| fields.next()).flatten() {
            // Each name may have other rules.
            Some(to) => files.extend([(path, before, Side::Absent, Some(to)), (to, Side::Absent, after, None)]),
            None => files.push((path, before, after, None)),
        }
    }
    files.extend(untracked.split_terminator('\0').map(|path| (path, Side::Absent, Side::Disk, None)));

    let (mut check, mut blobs) = (Check::new(rules, project.root()), git.0.blobs()?);
    for (path, before, after, renamed_to) in files {
        let renamed_to = renamed_to.and_then(|to| to.strip_prefix(&folder)).map(str::to_owned);
        let Some(path) = path.strip_prefix(&folder).filter(|path| check.concerns(path)) else { continue };
        let file = project.root().join(path);
        let sides = read(&after, &file, &mut blobs).and_then(|after| Ok((read(&before, &file, &mut blobs)?, after)));
        match sides {
            Ok((before, after)) if before == after => {}
            Ok((before, after)) => check.file(&Change { path: path.to_owned(), before, after, renamed_to }),
            Err(cause) => check.skip(cause),
        }
    }
    Ok(check.finish())
}

fn read(side: &Side<'_>, file: &Path, blobs: &mut Blobs) -> Result<Option<String>, &'static str> {
    match side {
        Side::Absent => Ok(None),
        Side::Disk => read_text(file),
        // The file on disk tells, without unpacking it, that the blob is most likely huge too.
        Side::Blob(_) if file.metadata().is_ok_and(|found| found.len() > MAX_FILE_BYTES as u64) => Err("huge"),
        Side::Blob(id) => Ok(Some(text::decode_lossy(&blobs.read(id).ok_or("unreadable")?))),
    }
}

/// The text of a regular file, `None` if there is none, or the cause for skipping it.
pub(crate) fn read_text(file: &Path) -> Result<Option<String>, &'static str> {
    match file.symlink_metadata().ok().filter(|found| found.is_file()) {
        None => Ok(None),
        Some(found) if found.len() > MAX_FILE_BYTES as u64 => Err("huge"),
        Some(_) => std::fs::read(file).map(|bytes| Some(text::decode_lossy(&bytes))).map_err(|_| "unreadable"),
    }
}

struct Git<'a>(&'a Repository);

impl Git<'_> {
    /// Runs at the top of the worktree: in a commit hook, Git may take any other directory for the top.
    fn run(&self, args: &[&str]) -> Result<String> {
        let top = format!("./{}", "../".repeat(self.0.folder().split_terminator('/').count()));
        match self.0.run(&[&["-C", &top], args].concat()) {
            Ok(output) => Ok(String::from_utf8_lossy(&output).into_owned()),
            Err(forge_store::Error::Git { reason, .. }) => {
                Err(forge_store::Error::Git { command: args[0].to_owned(), reason }.into())
            }
            Err(other) => Err(other.into()),
        }
    }

    fn base(&self, changes: Changes<'_>) -> Result<String> {
        let commit = |name: &str| {
            self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
        };
        let id = match changes {
            Changes::Since(revision) => {
                let id = commit(revision).map_err(|_| Error::UnknownRevision(line(revision, 200)))?;
                self.run(&["merge-base", id.trim(), "HEAD"]).map_err(|_| Error::Unrelated(line(revision, 200)))?
            }
            // Before the first commit, everything is new.
            _ => commit("HEAD").or_else(|_| self.run(&["hash-object", "-t", "tree", "--stdin"]))?,
        };
        Ok(id.trim().to_owned())
    }
}
