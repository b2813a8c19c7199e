//! One thing to do on GitHub, and how it stands.

use forge_base::{Problem, time};
use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::ledger::{Attempt, Stage};
use super::remote::{Remote, Repo};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Pending,
    /// A request is under way, or its process died.
    Executing,
    Completed,
    /// It can run again.
    Failed,
}

#[derive(Clone, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Task {
    /// Without an owner, the token's own account gets it.
    CreateRepo {
        owner: Option<String>,
        name: String,
        description: String,
        auto_init: bool,
    },
    /// No issue for it can be older than `since`.
    CreateIssue {
        title: String,
        body: String,
        labels: Vec<String>,
        since: Option<Timestamp>,
    },
    CommitFile {
        path: String,
        message: String,
        content: String,
    },
}

impl Task {
    /// The request's body, before any encoding.
    pub(crate) fn fields(&self) -> Value {
        match self {
            Self::CreateRepo { name, description, auto_init, .. } => {
                json!({"name": name, "description": description, "private": true, "auto_init": auto_init})
            }
            Self::CreateIssue { title, body, labels, .. } => json!({"title": title, "labels": labels, "body": body}),
            Self::CommitFile { message, content, .. } => json!({"message": message, "content": content}),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Action {
    pub id: String,
    pub action_type: String,
    pub description: String,
    /// Why it is proposed. Empty for one that was done and is proposed no more.
    pub reason: String,
    /// The records that it tells of, its own source first.
    pub(crate) sources: Vec<String>,
    /// Tells this content from an earlier one under the same id.
    pub(crate) edition: String,
    pub(crate) task: Option<Task>,
    pub(crate) remote: Remote,
    pub(crate) last: Option<Attempt>,
}

impl Action {
    pub fn status(&self) -> Status {
        match self.last.as_ref().map(|last| &last.stage) {
            None => Status::Pending,
            Some(Stage::Sent) => Status::Executing,
            Some(Stage::Completed { .. }) => Status::Completed,
            Some(Stage::Failed { .. }) => Status::Failed,
        }
    }

    /// Takes its state from the ledger's attempts, which come newest first.
    pub(crate) fn catch_up(&mut self, attempts: &[Attempt]) {
        let last = attempts.iter().find(|attempt| attempt.id == self.id);
        self.last = last.filter(|last| last.edition == self.edition).cloned();
    }

    pub(crate) fn attempt(&self, time: Timestamp, stage: Stage) -> Attempt {
        let Self { id, action_type, description, sources, edition, .. } = self.clone();
        Attempt { id, time, action_type, description, sources, edition, stage }
    }

    pub fn result(&self) -> Option<&Value> {
        if let Stage::Completed { result } = &self.last.as_ref()?.stage { Some(result) } else { None }
    }

    /// The page of what it made.
    pub fn url(&self) -> Option<&str> {
        ["issueUrl", "contentUrl", "repoUrl"].iter().find_map(|key| self.result()?[key].as_str())
    }

    pub fn error(&self) -> Option<&str> {
        if let Stage::Failed { error, .. } = &self.last.as_ref()?.stage { Some(error) } else { None }
    }

    /// The method and path of its write, or why it has nowhere to go.
    pub fn request(&self) -> Result<String, Problem> {
        Ok(match &self.task {
            None => String::new(),
            Some(Task::CreateRepo { owner: None, .. }) => "POST /user/repos".to_owned(),
            Some(Task::CreateRepo { owner: Some(owner), .. }) => {
                format!("POST /orgs/{owner}/repos, or /user/repos if the token is {owner}'s")
            }
            Some(Task::CreateIssue { .. }) => format!("POST {}", issues_path(self.remote.repo()?)),
            Some(Task::CommitFile { path, .. }) => format!("PUT {}", contents_path(self.remote.repo()?, path)),
        })
    }

    /// What its write holds.
    pub fn fields(&self) -> Value {
        self.task.as_ref().map_or_else(|| json!({}), Task::fields)
    }

    /// In GZOO Forge's form.
    pub fn to_json(&self) -> Value {
        let mut parameters = self.fields();
        if let (Some(Task::CreateIssue { .. } | Task::CommitFile { .. }), Ok(repo)) = (&self.task, self.remote.repo()) {
            (parameters["owner"], parameters["repo"]) = (repo.owner.as_str().into(), repo.name.as_str().into());
        }
        if let Some(Task::CommitFile { path, .. }) = &self.task {
            parameters["path"] = path.as_str().into();
        }
        let completed = self.last.as_ref().filter(|_| self.status() == Status::Completed);
        let mut object = json!({
            "id": self.id,
            "actionType": self.action_type,
            "description": self.description,
            "status": self.status().to_string(),
            "service": "github",
            "reason": self.reason,
            "requiresApproval": true,
            "isReversible": self.action_type != "create_repo",
            "parameters": parameters,
            "sourceIds": self.sources,
            "sourceArtifactId": self.sources.first().filter(|_| self.action_type == "commit_file"),
            "result": self.result(),
            "error": self.error(),
            "completedAt": completed.map(|last| time::format(last.time)),
        });
        object.as_object_mut().into_iter().for_each(|object| object.retain(|_, value| !value.is_null()));
        object
    }
}

/// The last line of an issue, by which any clone knows that the action was run.
pub(crate) fn marker(id: &str) -> String {
    format!("<!-- forge:action {id} -->")
}

pub(crate) fn issues_path(repo: &Repo) -> String {
    format!("/repos/{repo}/issues")
}

pub(crate) fn contents_path(repo: &Repo, path: &str) -> String {
    format!("/repos/{repo}/contents/{}", encoded(path))
}

pub(crate) fn encoded(path: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    utf8_percent_encode(path, RESERVED).to_string()
}
