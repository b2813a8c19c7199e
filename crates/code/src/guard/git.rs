//! What has changed, according to Git. Nothing here writes to the repository, not even to its index.

use std::collections::HashSet;
use std::path::Path;

use forge_base::budget::line;
use forge_base::{Problem, git, text};
use forge_store::{Blobs, Project, Repository};

use crate::guard::baseline::Baseline;
use crate::guard::comparison::{Change, Comparison, Fate, Report};
use crate::guard::finding::Finding;
use crate::guard::rule::Rule;
use crate::skip::{MAX_FILE_BYTES, Skip, read_text};

#[derive(Clone, Copy, Debug)]
pub enum Changes<'a> {
    /// The files on disk, new ones too, against `HEAD`.
    WorkingTree,
    /// The index against `HEAD`.
    Staged,
    /// The files on disk against the commit at which the branch left another.
    Since(&'a Fork),
}

/// Two commits of the branch that a change is for.
#[derive(Debug)]
pub struct Fork {
    pub tip: String,
    /// Where the change left it.
    pub point: String,
}

/// Where one side of a file is.
#[derive(PartialEq)]
enum Side {
    Absent,
    Blob(String),
    Disk,
}

/// A file that may differ. Each name of a renamed one has an entry, since each may have other rules.
struct Entry {
    path: String,
    before: Side,
    after: Side,
    other_name: Option<String>,
}

fn repository(project: &Project) -> Result<&Repository, Problem> {
    project.repository().ok_or_else(|| {
        Problem::new("the project is not in a Git repository, so nothing tells what has changed")
            .with_hint("run `git init`, or check every file with `--all`")
    })
}

impl Fork {
    pub fn from(project: &Project, revision: &str) -> Result<Self, Problem> {
        let repository = repository(project)?;
        let problem = |cause: &str| {
            Problem::new(format!("`{}` {cause}", line(revision, 200))).with_hint(
                "check the name; in a shallow clone, fetch its history first (`fetch-depth: 0` in GitHub Actions)",
            )
        };
        let tip = commit(repository, revision).map_err(|_| {
            // Git may refuse the repository itself, as it does another user's.
            run(repository, &["rev-parse", "--git-dir"])
                .err()
                .unwrap_or_else(|| problem("is not a commit of this repository"))
        })?;
        let heads: &[&str] = if repository.is_merging() { &["HEAD", "MERGE_HEAD"] } else { &["HEAD"] };
        let point = run(repository, &[&["merge-base", &tip], heads].concat())
            .map_err(|_| problem("and HEAD have no commit in common"))?;
        Ok(Self { tip, point: point.trim().to_owned() })
    }
}

pub fn check_changes(project: &Project, rules: &[Rule], changes: Changes<'_>) -> Result<Report, Problem> {
    let subject = Subject {
        project,
        repository: repository(project)?,
        rules,
        is_staged: matches!(changes, Changes::Staged),
        baseline: None,
    };
    match changes {
        Changes::Since(fork) => Ok(subject.compare(&fork.point)?.0),
        Changes::WorkingTree | Changes::Staged => Ok(subject.compare_with_parents(&head(subject.repository)?)?.0),
    }
}

/// What has changed since `baseline`, with the files that did.
pub fn check_turn(project: &Project, rules: &[Rule], baseline: &Baseline) -> Result<(Report, Vec<String>), Problem> {
    let repository = repository(project)?;
    let subject = Subject { project, repository, rules, is_staged: false, baseline: Some(baseline) };
    subject.compare_with_parents(&baseline.base(repository, &head(repository)?))
}

#[derive(Clone, Copy)]
struct Subject<'a> {
    project: &'a Project,
    repository: &'a Repository,
    rules: &'a [Rule],
    is_staged: bool,
    baseline: Option<&'a Baseline>,
}

impl Subject<'_> {
    /// A merge adds only what neither of its parents had.
    fn compare_with_parents(self, base: &str) -> Result<(Report, Vec<String>), Problem> {
        let (mut report, changed) = self.compare(base)?;
        if self.repository.is_merging() {
            let (other, _) = Self { baseline: None, ..self }.compare("MERGE_HEAD")?;
            let key =
                |finding: &Finding| (finding.record.record_id.clone(), finding.file.clone(), finding.evidence.clone());
            let also_new: HashSet<_> = other.findings.iter().chain(&other.disputed).map(key).collect();
            report.findings.retain(|finding| also_new.contains(&key(finding)));
            report.disputed.retain(|finding| also_new.contains(&key(finding)));
        }
        Ok((report, changed))
    }

    fn compare(self, base: &str) -> Result<(Report, Vec<String>), Problem> {
        let root = self.project.root();
        let mut comparison = Comparison::new(self.rules, root);
        let mut entries = self.entries(base)?;
        self.drop_unchanged(&mut entries, &comparison)?;
        let mut changed = Vec::new();
        let mut blobs = self.repository.blobs()?;
        for Entry { path, before, after, other_name } in entries {
            if self.baseline.is_some_and(|baseline| baseline.is_untouched(root, &path)) {
                comparison.differs(&path);
                continue;
            }
            let uncommitted = self.baseline.and_then(|baseline| baseline.uncommitted(&path));
            match (&before, &after) {
                (Side::Absent, _) if uncommitted.is_some() => comparison.differs(&path),
                (Side::Absent, _) => comparison.fate(&path, Fate::Created { renamed_from: other_name.as_deref() }),
                (_, Side::Absent) => comparison.fate(&path, Fate::Removed),
                _ => comparison.fate(&path, Fate::Changed),
            }
            changed.push(path.clone());
            if !comparison.reads(&path) {
                continue;
            }
            let file = root.join(&path);
            let renamed_to = other_name.filter(|_| after == Side::Absent);
            let texts =
                read(&after, &file, &mut blobs).and_then(|after| match uncommitted.and_then(|it| it.text.clone()) {
                    Some(text) => Ok((Some(text), after)),
                    None => Ok((read(&before, &file, &mut blobs)?, after)),
                });
            match texts {
                Ok((before, after)) if before == after => {}
                Ok((before, after)) => comparison.file(Change { path, before, after, renamed_to }),
                Err(cause) => comparison.skip(&path, cause),
            }
        }
        Ok((comparison.finish(), changed))
    }

    fn entries(self, base: &str) -> Result<Vec<Entry>, Problem> {
        let folder =
            if self.repository.folder().is_empty() { String::new() } else { format!("{}/", self.repository.folder()) };
        let within = format!(":(literal){folder}");
        let cached = if self.is_staged { "--cached" } else { "--ignore-submodules" };
        let listed = run(
            self.repository,
            &["diff-index", "--raw", "-z", "--no-abbrev", "--find-renames", cached, base, "--", &within],
        )?;
        let untracked = match self.is_staged {
            true => String::new(),
            false => run(self.repository, &["ls-files", "-z", "--others", "--exclude-standard", "--", &within])?,
        };
        let own = |path: &str| path.strip_prefix(&folder).unwrap_or(path).to_owned();
        let entry = |path, before, after, other: Option<&str>| Entry {
            path: own(path),
            before,
            after,
            other_name: other.map(own),
        };
        let mut entries = Vec::new();
        let mut fields = listed.split('\0');
        while let Some((header, path)) = fields.next().zip(fields.next()) {
            let [old_mode, new_mode, old, new, status] = header[1..].split(' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            // Links and submodules have other modes.
            let side = |mode: &str, side| if mode.starts_with("100") { side } else { Side::Absent };
            let before = side(old_mode, Side::Blob(old.to_owned()));
            let after = side(new_mode, if self.is_staged { Side::Blob(new.to_owned()) } else { Side::Disk });
            match status.starts_with('R').then(|| fields.next()).flatten() {
                Some(to) => entries
                    .extend([entry(path, before, Side::Absent, Some(to)), entry(to, Side::Absent, after, Some(path))]),
                None => entries.push(entry(path, before, after, None)),
            }
        }
        // Another repository is listed as a folder.
        let files = untracked.split_terminator('\0').filter(|path| !path.ends_with('/'));
        entries.extend(files.map(|path| entry(path, Side::Absent, Side::Disk, None)));
        entries.retain(|entry| entry.before != entry.after);
        Ok(entries)
    }

    /// Git lists a file whose time has changed without reading it.
    fn drop_unchanged(self, entries: &mut Vec<Entry>, comparison: &Comparison<'_>) -> Result<(), Problem> {
        let is_in_doubt = |entry: &&Entry| {
            entry.after == Side::Disk && entry.before != Side::Absent && comparison.watches(&entry.path)
        };
        let mut unchanged = HashSet::new();
        for chunk in entries.iter().filter(is_in_doubt).collect::<Vec<_>>().chunks(100) {
            let files: Vec<String> =
                chunk.iter().map(|entry| self.project.root().join(&entry.path).display().to_string()).collect();
            let arguments: Vec<&str> =
                ["hash-object", "--"].into_iter().chain(files.iter().map(String::as_str)).collect();
            let ids = run(self.repository, &arguments)?;
            let same = chunk.iter().zip(ids.lines()).filter(|(entry, id)| entry.before == Side::Blob((*id).to_owned()));
            unchanged.extend(same.map(|(entry, _)| entry.path.clone()));
        }
        entries.retain(|entry| !unchanged.contains(&entry.path));
        Ok(())
    }
}

fn read(side: &Side, file: &Path, blobs: &mut Blobs) -> Result<Option<String>, Skip> {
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

fn commit(repository: &Repository, name: &str) -> Result<String, Problem> {
    Ok(run(repository, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])?
        .trim()
        .to_owned())
}

/// Before the first commit it is the empty tree, so that everything is new.
fn head(repository: &Repository) -> Result<String, Problem> {
    commit(repository, "HEAD")
        .or_else(|_| Ok(run(repository, &["hash-object", "-t", "tree", "--stdin"])?.trim().to_owned()))
}
