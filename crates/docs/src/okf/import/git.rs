//! A Git repository as a source, fetched by the `git` program so that the user's credentials and settings apply.

use std::path::Path;

use forge_base::{Problem, git};
use jiff::Timestamp;
use tempfile::TempDir;

use crate::Result;
use crate::okf::paths;

const SCHEMES: &[&str] = &["https", "http", "ssh", "git", "file"];
/// Set inside a Git hook, these would turn our commands on the user's own repository.
const REPOSITORY_VARIABLES: &[&str] =
    &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"];

pub(super) struct Remote {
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
    pub(super) fn new(url: &str, revision: Option<String>) -> Option<Self> {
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
        if let Some(subfolder) = subfolder.and_then(|path| paths::join("", path)).filter(|path| !path.is_empty()) {
            git(&["sparse-checkout", "set", "--cone", "--", &subfolder])?;
            fetch.push("--filter=blob:none");
        }
        git(&[&fetch[..], &["--", "origin", self.revision.as_deref().unwrap_or("HEAD")]].concat())?;
        git(&["checkout", "--quiet", "--detach", "FETCH_HEAD"])?;
        let committed = git(&["log", "-1", "--no-show-signature", "--format=%cI"])?.trim().parse().ok();
        Ok(Checkout { folder, committed })
    }

    fn git(&self, folder: &Path, args: &[&str]) -> Result<String> {
        let mut command = git::command(folder);
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        // A relative `core.hooksPath` in the user's settings would run the repository's own scripts.
        command.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "maintenance.auto=false"]);
        let output = git::output(command.args(args).env("GIT_LFS_SKIP_SMUDGE", "1"));
        Ok(String::from_utf8_lossy(&output.map_err(|reason| self.failure(&reason))?).into_owned())
    }

    fn failure(&self, reason: &str) -> Problem {
        let address = self.address();
        let reason = reason.trim_start_matches("fatal: ").replace(&self.url, &address);
        let mut hint = "check that `git clone` works on this address, and that `--ref` exists".to_owned();
        // A web address is taken for a Git repository, though it may be a page.
        if address.starts_with("http") && !address.ends_with(".git") {
            hint.insert_str(0, "for a website, use `forge docs add NAME URL`; for a repository, ");
        }
        Problem::new(format!("cannot fetch `{address}`: {reason}")).with_hint(hint)
    }
}
