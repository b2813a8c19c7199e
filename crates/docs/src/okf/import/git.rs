//! A Git repository as a source, fetched by the `git` program so that the user's credentials and settings apply.

use std::path::Path;
use std::process::{Command, Stdio};

use jiff::Timestamp;
use tempfile::TempDir;

use crate::okf::error::{Error, Result};

const SCHEMES: &[&str] = &["https", "http", "ssh", "git", "file"];
/// Set inside a Git hook, these would turn our commands on the user's own repository.
const REPOSITORY_VARIABLES: &[&str] =
    &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"];

pub struct Remote {
    url: String,
    /// A branch, a tag or a full commit id. Without one, the default branch.
    revision: Option<String>,
}

pub(super) struct Checkout {
    pub(super) folder: TempDir,
    pub(super) committed: Option<Timestamp>,
}

impl Remote {
    /// `None` unless `url` is an address, with a scheme or in the form `user@host:path`.
    pub fn new(url: &str, revision: Option<String>) -> Option<Self> {
        let is_address = match url.split_once("://") {
            Some((scheme, _)) => SCHEMES.contains(&scheme),
            None => url.split_once(':').is_some_and(|(host, _)| host.contains('@') && !host.contains('/')),
        };
        is_address.then(|| Self { url: url.to_owned(), revision })
    }

    /// The address without a password or token, fit to show and to store.
    pub(super) fn address(&self) -> String {
        let Some((scheme, rest)) = self.url.split_once("://") else { return self.url.clone() };
        let login = rest.split('/').next().and_then(|authority| authority.rfind('@'));
        format!("{scheme}://{}", &rest[login.map_or(0, |at| at + 1)..])
    }

    /// Fetches one commit and, where the server allows it, only the files below `subfolder`.
    pub(super) fn fetch(&self, subfolder: Option<&str>) -> Result<Checkout> {
        let folder = tempfile::Builder::new().prefix("forge-docs-").tempdir()?;
        let git = |args: &[&str]| self.git(folder.path(), args);
        git(&["init", "--quiet", "--template="])?;
        git(&["remote", "add", "--", "origin", &self.url])?;
        let mut fetch = vec!["fetch", "--quiet", "--depth=1", "--no-tags"];
        if let Some(subfolder) =
            subfolder.and_then(|path| crate::okf::paths::join("", path)).filter(|path| !path.is_empty())
        {
            git(&["sparse-checkout", "set", "--cone", "--", &subfolder])?;
            fetch.push("--filter=blob:none");
        }
        git(&[&fetch[..], &["--", "origin", self.revision.as_deref().unwrap_or("HEAD")]].concat())?;
        git(&["checkout", "--quiet", "--detach", "FETCH_HEAD"])?;
        let committed = git(&["log", "-1", "--no-show-signature", "--format=%cI"])?.trim().parse().ok();
        Ok(Checkout { folder, committed })
    }

    fn git(&self, folder: &Path, args: &[&str]) -> Result<String> {
        let failed =
            |reason: &str| Error::Git { url: self.address(), reason: reason.replace(&self.url, &self.address()) };
        let mut command = Command::new("git");
        REPOSITORY_VARIABLES.iter().fold(&mut command, |command, name| command.env_remove(name));
        // A relative `core.hooksPath` in the user's settings would run the repository's own scripts.
        command.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "maintenance.auto=false"]);
        command.args(args).current_dir(folder).env("GIT_LFS_SKIP_SMUDGE", "1").stdin(Stdio::null());
        let output = command.output().map_err(|error| failed(&format!("cannot run `git`: {error}")))?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let stderr = String::from_utf8_lossy(&output.stderr);
        let reason = stderr.lines().find(|line| !line.starts_with("warning:") && !line.trim().is_empty());
        Err(failed(reason.map_or("Git gave no reason", |line| line.trim_start_matches("fatal: "))))
    }
}
