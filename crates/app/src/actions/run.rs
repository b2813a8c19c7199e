//! Running an action at most once.

use std::cell::Cell;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use forge_base::budget::line;
use forge_base::lock::Lock;
use forge_base::{Problem, private};
use forge_store::Store;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::action::{Action, Status, Task, contents_path, encoded, issues_path, marker};
use super::client::{Client, Patience, Wait};
use super::error::{Error, Result};
use super::ledger::{self, Attempt, Stage};
use super::remote::is_name;
use super::settings::Settings;

/// GitHub gives a request up after 10 seconds, so by then a write has either happened or never will.
const SETTLING: SignedDuration = SignedDuration::from_secs(15);
const BETWEEN_WRITES: SignedDuration = SignedDuration::from_secs(1);
/// Allows for a wrong clock on the machine that made a record.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_hours(7 * 24);
/// GitHub returns no larger file's content, so it could not be told whether a write had happened.
const MAX_FILE_BYTES: usize = 1_000_000;
const STALE_RETRIES: usize = 2;

/// Runs `action` unless it is completed, and journals the outcome. Returns whether GitHub was changed by this call.
pub fn run(action: &mut Action, store: &Store, settings: &Settings, patience: &Patience<'_>) -> Result<bool, Problem> {
    let Some(task) = action.task.clone().filter(|_| action.status() != Status::Completed) else { return Ok(false) };
    action.request()?;
    let client = Client::new(settings, patience, store)?;
    // One action runs at a time in all of a repository's worktrees, without holding up the store.
    let directory = store.project().private_directory();
    let lock = private::create_directory(&directory).and_then(|()| Lock::wait(&directory.join("execute.lock")));
    let _lock = lock.map_err(forge_store::Error::from)?;
    let entries = ledger::read(store)?;
    action.catch_up(&entries);
    if action.status() == Status::Completed {
        return Ok(false);
    }
    if let Some(until) = entries.iter().filter_map(Attempt::limited_until).max() {
        client.sit_out(until).map_err(|error| error.problem())?;
    }

    let run = Run {
        action,
        store,
        client,
        last_write: Cell::new(entries.first().map(|entry| entry.time)),
        unconfirmed: Cell::new(action.last.as_ref().and_then(Attempt::unconfirmed)),
        has_written: Cell::new(false),
    };
    let done = run.perform(&task);
    let stage = match &done {
        Ok(result) => Stage::Completed { result: result.clone() },
        Err(error) => Stage::Failed {
            error: error.problem().message,
            unconfirmed: run.unconfirmed.get().map(Timestamp::as_millisecond),
            limited_until: if let Error::Limited(until) = error { Some(until.as_millisecond()) } else { None },
        },
    };
    let has_written = run.has_written.get();
    action.last = Some(ledger::add(store, action.attempt(store.now(), stage))?);
    done.map(|_| has_written).map_err(|error| error.problem())
}

struct Run<'a> {
    action: &'a Action,
    store: &'a Store,
    client: Client<'a>,
    last_write: Cell<Option<Timestamp>>,
    /// When a write of this action left whose outcome nobody saw.
    unconfirmed: Cell<Option<Timestamp>>,
    has_written: Cell<bool>,
}

impl Run<'_> {
    fn perform(&self, task: &Task) -> Result<Value> {
        match task {
            Task::CreateRepo { owner, name, .. } => self.create_repo(owner.as_deref(), name),
            Task::CreateIssue { since, .. } => self.create_issue(*since),
            Task::CommitFile { content, .. } if content.len() > MAX_FILE_BYTES => {
                let problem = Problem::new("the specification is larger than the limit of 1 MB");
                Err(problem.with_hint("commit it with Git instead").into())
            }
            Task::CommitFile { path, content, .. } => self.commit_file(path, content),
        }
    }

    /// Returns what `look` finds on GitHub or, if it finds nothing, what `write` makes.
    fn once(&self, look: &dyn Fn() -> Result<Option<Value>>, write: &dyn Fn() -> Result<Value>) -> Result<Value> {
        let started = self.store.now();
        if let Some(found) = look()? {
            return Ok(found);
        }
        if let Some(settled) = self.unconfirmed.get().map(|sent| sent + SETTLING).filter(|settled| *settled > started) {
            self.client.wait_until(settled, Wait::Settling);
            if let Some(found) = look()? {
                return Ok(found);
            }
        }
        self.unconfirmed.set(None);
        let written = match write() {
            Err(error @ Error::Unconfirmed(_)) => {
                self.unconfirmed.set(Some(self.store.now()));
                look().ok().flatten().ok_or(error)
            }
            other => other,
        };
        self.has_written.set(written.is_ok());
        written
    }

    /// Journals a write, sends it, and picks the result out of the answer.
    fn write(&self, method: &str, path: &str, body: &Value, keys: &Keys) -> Result<Value> {
        self.last_write.get().into_iter().for_each(|last| self.client.wait_until(last + BETWEEN_WRITES, Wait::Pace));
        ledger::add(self.store, self.action.attempt(self.store.now(), Stage::Sent))?;
        let answer = self.client.write(method, path, body);
        self.last_write.set(Some(self.store.now()));
        pick(&answer?, keys).map_err(|error| Error::Unconfirmed(error.problem().message))
    }

    fn create_repo(&self, owner: Option<&str>, name: &str) -> Result<Value> {
        const KEYS: &Keys = &[("repoUrl", "/html_url"), ("cloneUrl", "/clone_url"), ("fullName", "/full_name")];
        if let Some(owner) = owner.filter(|owner| !is_name(owner)) {
            let problem = Problem::new(format!("`{owner}` is not the name of a GitHub account"));
            let hint = "mend GITHUB_OWNER or GITHUB_USER, or unset it to use the token's own account";
            return Err(problem.with_hint(hint).into());
        }
        let user = self.client.get("/user")?;
        let login =
            user["login"].as_str().filter(|login| is_name(login)).ok_or_else(|| Error::unexpected("names no user"))?;
        let owner = owner.unwrap_or(login);
        let path =
            if owner.eq_ignore_ascii_case(login) { "/user/repos".to_owned() } else { format!("/orgs/{owner}/repos") };
        let look = || match self.client.get_if_any(&format!("/repos/{owner}/{name}"))? {
            // The name was free just before this action's last write.
            Some(repo) if self.unconfirmed.get().is_some() => pick(&repo, KEYS).map(Some),
            Some(_) => {
                let problem = Problem::new(format!("the repository `{owner}/{name}` exists already"));
                let hint = "make it the remote with `git remote add`, or choose a name with `--repo OWNER/NAME`";
                Err(problem.with_hint(hint).into())
            }
            None => Ok(None),
        };
        self.once(&look, &|| self.write("POST", &path, &self.action.fields(), KEYS))
    }

    fn create_issue(&self, since: Option<Timestamp>) -> Result<Value> {
        const KEYS: &Keys = &[("issueUrl", "/html_url"), ("issueNumber", "/number")];
        let path = issues_path(self.action.remote.repo()?);
        let marker = marker(&self.action.id);
        let since = since.and_then(|since| since.min(self.store.now()).checked_sub(CLOCK_SLACK).ok());
        let since = since.map(|since| format!("&since={}", since.strftime("%Y-%m-%dT%H:%M:%SZ"))).unwrap_or_default();
        // Not by label, which GitHub drops without push access, nor by search, whose index lags.
        let list = format!("{path}?state=all&sort=created&direction=desc&per_page=100{since}");
        let is_marked = |issue: &Value| {
            let lines = || issue["body"].as_str().unwrap_or_default().lines();
            issue.get("pull_request").is_none() && lines().any(|line| line.trim() == marker)
        };
        let look = || self.client.find(&list, &is_marked)?.map(|issue| pick(&issue, KEYS)).transpose();
        self.once(&look, &|| self.write("POST", &path, &self.action.fields(), KEYS))
    }

    fn commit_file(&self, file: &str, content: &str) -> Result<Value> {
        const KEYS: &Keys = &[("commitSha", "/commit/sha"), ("contentUrl", "/content/html_url")];
        let repo = self.action.remote.repo()?;
        let content = STANDARD.encode(content);
        let path = contents_path(repo, file);
        let present_sha = Cell::new(None);
        let look = || {
            let present = self.client.get_if_any(&path)?.unwrap_or_default();
            present_sha.set(present.get("sha").cloned());
            if present["content"].as_str().is_none_or(|present| present.replace('\n', "") != content) {
                return Ok(None);
            }
            let commits = self.client.get(&format!("/repos/{repo}/commits?per_page=1&path={}", encoded(file)))?;
            pick(&json!({"commit": commits[0], "content": present}), KEYS).map(Some)
        };
        let write = || {
            let mut body = self.action.fields();
            body["content"] = content.as_str().into();
            present_sha.take().into_iter().for_each(|sha| body["sha"] = sha);
            self.write("PUT", &path, &body, KEYS)
        };
        for _ in 0..STALE_RETRIES {
            match self.once(&look, &write) {
                // The file changed, or came to be, between the look and the write.
                Err(Error::Refused { status: 409 | 422, message, .. }) if is_stale(&message) => {}
                done => return done,
            }
        }
        self.once(&look, &write)
    }
}

/// A protected branch is refused with the same statuses.
fn is_stale(message: &str) -> bool {
    ["does not match", "but expected", "\"sha\""].iter().any(|words| message.contains(words))
}

/// Each key of a result, and where an answer has its value.
type Keys = [(&'static str, &'static str)];

fn pick(answer: &Value, keys: &Keys) -> Result<Value> {
    let value = |(key, pointer): &(&str, &str)| match answer.pointer(pointer) {
        Some(Value::String(text)) => Ok(((*key).to_owned(), line(text, 500).into())),
        Some(number @ Value::Number(_)) => Ok(((*key).to_owned(), number.clone())),
        _ => Err(Error::unexpected("lacks a documented field")),
    };
    keys.iter().map(value).collect::<Result<_>>().map(Value::Object)
}
