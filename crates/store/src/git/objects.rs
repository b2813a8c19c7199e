//! Reading versions of files out of commits and the index.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use jiff::Timestamp;

use super::Repository;
use crate::error::{Error, Result};

/// The base, ours and theirs of a file in conflict; `None` for a side that lacks it.
pub type Stages = [Option<Vec<u8>>; 3];

/// Where `HEAD` has been from some time on, by its reflog.
pub(crate) struct Visits {
    /// Newest first.
    pub(crate) commits: Vec<String>,
    /// `HEAD` has stood still, or its last move was a reset, which a stash also makes. So what it holds is no new work.
    pub(crate) head_is_old: bool,
}

/// A running `git cat-file --batch`.
pub struct Blobs {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Repository {
    pub fn blobs(&self) -> Result<Blobs> {
        let mut command = self.command(&["cat-file", "--batch"]);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child =
            spawned.map_err(|error| Error::Git { command: "cat-file".to_owned(), reason: error.to_string() })?;
        let output = BufReader::new(child.stdout.take().expect("piped"));
        Ok(Blobs { child, output })
    }

    /// The three sides of a file, relative to the project's root, if the index has it in conflict.
    pub fn stages(&self, path: &str) -> Result<Option<Stages>> {
        if self.run(&["ls-files", "--unmerged", "--", path])?.is_empty() {
            return Ok(None);
        }
        let mut blobs = self.blobs()?;
        Ok(Some([1, 2, 3].map(|stage| blobs.read(&format!(":{stage}:./{path}")))))
    }

    /// The files below `folder` that Git's index has in conflict, each once for every side.
    pub fn unmerged(&self, folder: &str) -> Result<Vec<String>> {
        let listed = self.run(&["ls-files", "--unmerged", "-z", "--", folder])?;
        let entries = String::from_utf8_lossy(&listed);
        Ok(entries.split('\0').filter_map(|entry| Some(entry.split_once('\t')?.1.to_owned())).collect())
    }

    pub(crate) fn visits_since(&self, since: Timestamp) -> Visits {
        let args = [
            "log",
            "--walk-reflogs",
            "--no-show-signature",
            "--max-count=200",
            "--date=unix",
            "--format=%H %gd %gs",
            "HEAD",
            "--",
        ];
        let log = String::from_utf8_lossy(&self.run(&args).unwrap_or_default()).into_owned();
        let mut commits = Vec::<String>::new();
        let mut head_is_old = None;
        for (commit, entry) in log.lines().filter_map(|line| line.split_once(' ')) {
            if commits.iter().all(|known| known != commit) {
                commits.push(commit.to_owned());
            }
            let (time, cause) = entry.trim_start_matches("HEAD@{").split_once('}').unwrap_or_default();
            let is_earlier = time.parse::<i64>().is_ok_and(|time| time < since.as_second());
            head_is_old.get_or_insert(is_earlier || cause.starts_with(" reset:"));
            if is_earlier {
                break;
            }
        }
        if commits.is_empty() {
            commits = vec!["HEAD".to_owned(), "ORIG_HEAD".to_owned()];
        }
        Visits { commits, head_is_old: head_is_old == Some(true) }
    }
}

impl Blobs {
    pub fn read(&mut self, name: &str) -> Option<Vec<u8>> {
        if name.contains('\n') {
            return None;
        }
        self.child.stdin.as_mut()?.write_all(format!("{name}\n").as_bytes()).ok()?;
        let mut header = String::new();
        self.output.read_line(&mut header).ok()?;
        let size: u64 = header.trim_end().rsplit(' ').next()?.parse().ok()?;
        let mut bytes = Vec::new();
        self.output.by_ref().take(size + 1).read_to_end(&mut bytes).ok()?;
        bytes.pop();
        Some(bytes)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // Waiting closes its input first, which ends it.
        let _ = self.child.wait();
    }
}
