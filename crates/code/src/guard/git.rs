//! What has changed, according to Git. Nothing here writes to the repository, not even to its index.

use std::path::Path;

use forge_base::budget::line;
use forge_base::{Problem, git, text};
use forge_store::{Blobs, Project, Repository};

use crate::guard::check::{Change, Check, Report};
use crate::guard::rule::Rule;
use crate::skip::{MAX_FILE_BYTES, Skip, read_text};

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

pub fn check_changes(project: &Project, rules: &[Rule], changes: Changes<'_>) -> Result<Report, Problem> {
    let repository = project.repository().ok_or_else(|| {
        Problem::new("the project is not in a Git repository, so nothing tells what has changed")
            .with_hint("run `git init`")
    })?;
    let base = base(repository, changes)?;
    let is_staged = matches!(changes, Changes::Staged);
    let folder = if repository.folder().is_empty() { String::new() } else { format!("{}/", repository.folder()) };
    let within = format!(":(literal){folder}");
    let cached = if is_staged { "--cached" } else { "--ignore-submodules" };
    let listed =
        run(repository, &["diff-index", "--raw", "-z", "--no-abbrev", "--find-renames", cached, &base, "--", &within])?;
    let untracked = match is_staged {
        true => String::new(),
        false => run(repository, &["ls-files", "-z", "--others", "--exclude-standard", "--", &within])?,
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

    let mut check = Check::new(rules, project.root());
    let mut blobs = repository.blobs()?;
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

fn read(side: &Side<'_>, file: &Path, blobs: &mut Blobs) -> Result<Option<String>, Skip> {
    match side {
        Side::Absent => Ok(None),
        Side::Disk => read_text(file),
        // The file on disk tells, without unpacking it, that the blob is most likely huge too.
        Side::Blob(_) if file.metadata().is_ok_and(|found| found.len() > MAX_FILE_BYTES) => Err(Skip::Huge),
        Side::Blob(id) => Ok(Some(text::decode_lossy(&blobs.read(id).ok_or(Skip::Unreadable)?))),
    }
}

/// Runs at the top of the worktree: in a commit hook, Git may take any other directory for the top.
fn run(repository: &Repository, args: &[&str]) -> Result<String, Problem> {
    match git::output(git::command(repository.top()).args(args)) {
        Ok(output) => Ok(String::from_utf8_lossy(&output).into_owned()),
        Err(reason) => Err(Problem::new(format!("`git {}` failed: {reason}", args[0]))),
    }
}

/// The commit or tree that the changes are compared with.
fn base(repository: &Repository, changes: Changes<'_>) -> Result<String, Problem> {
    let commit = |name: &str| {
        run(repository, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
    };
    let id = match changes {
        Changes::Since(revision) => {
            let problem = |cause: &str| {
                Problem::new(format!("`{}` {cause}", line(revision, 200))).with_hint(
                    "check the name; in a shallow clone, fetch its history first (`fetch-depth: 0` in GitHub Actions)",
                )
            };
            let id = commit(revision).map_err(|_| problem("is not a commit of this repository"))?;
            run(repository, &["merge-base", id.trim(), "HEAD"])
                .map_err(|_| problem("and HEAD have no commit in common"))?
        }
        // Before the first commit, everything is new.
        _ => commit("HEAD").or_else(|_| run(repository, &["hash-object", "-t", "tree", "--stdin"]))?,
    };
    Ok(id.trim().to_owned())
}
