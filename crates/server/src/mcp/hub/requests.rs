//! The arguments of the hub's tools. Their texts are taken as they come: the store checks and redacts them.

use forge_app::hub::{MAX_DEADLINE, MAX_WAIT, Status};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use strum::VariantNames;

pub(super) const DEFAULT_LIMIT: u8 = 20;

pub(crate) enum Request {
    Register(Register),
    List(List),
    Show(Show),
    Post(Post),
    Notes(Notes),
    Broadcast(Broadcast),
    Clear(Clear),
    Ask(Ask),
    Pending(Pending),
    Respond(Respond),
    Responses(Responses),
    Inbox(Inbox),
}

forge_base::choices! {
    pub(super) enum Format { Text, Json }
    pub(super) enum Response { Answer, Decline, Cancel }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Register {
    pub(super) name: String,
    pub(super) description: String,
    #[serde(default)]
    pub(super) tech_stack: Vec<String>,
    /// Leave the hub instead, closing the workspace's open tasks
    #[serde(default)]
    pub(super) leave: bool,
    #[serde(default)]
    #[schemars(with = "std::collections::BTreeMap<String, String>")]
    pub(super) metadata: IndexMap<String, String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct List {
    #[serde(default)]
    pub(super) offset: usize,
    pub(super) format: Option<Format>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Show {
    pub(super) name: String,
    pub(super) format: Option<Format>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Post {
    /// The recipient
    pub(super) workspace: String,
    #[serde(flatten)]
    pub(super) note: Note,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Broadcast {
    #[serde(flatten)]
    pub(super) note: Note,
    #[serde(default)]
    pub(super) exclude: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Note {
    pub(super) content: String,
    /// Such as api-change, decision, todo, bug, breaking-change or info
    pub(super) tag: Option<String>,
    /// Your workspace
    pub(super) from: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Notes {
    pub(super) workspace: String,
    pub(super) tag: Option<String>,
    pub(super) from: Option<String>,
    #[serde(default)]
    pub(super) offset: usize,
    #[serde(default)]
    pub(super) include_cleared: bool,
    pub(super) format: Option<Format>,
    #[schemars(extend("default" = DEFAULT_LIMIT))]
    pub(super) limit: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Clear {
    pub(super) workspace: String,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Ask {
    pub(super) target: String,
    pub(super) question: String,
    /// Your workspace
    pub(super) from: String,
    /// The task expires if it is still open after this long
    #[schemars(range(min = 1, max = MAX_DEADLINE.as_secs()))]
    pub(super) deadline_seconds: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Pending {
    pub(super) workspace: String,
    pub(super) sample: Option<bool>,
    #[serde(default)]
    pub(super) offset: usize,
    pub(super) format: Option<Format>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Respond {
    pub(super) task_id: String,
    pub(super) response: String,
    pub(super) action: Option<Response>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Responses {
    pub(super) from: String,
    #[schemars(with = "Option<String>", extend("enum" = Status::VARIANTS))]
    pub(super) status: Option<Status>,
    #[serde(default)]
    pub(super) offset: usize,
    pub(super) format: Option<Format>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Inbox {
    /// By default, your own
    pub(super) workspace: Option<String>,
    /// Leave them unread
    #[serde(default)]
    pub(super) peek: bool,
    /// How long to wait if nothing is unread
    #[serde(default)]
    #[schemars(range(max = MAX_WAIT.as_secs()))]
    pub(super) wait_seconds: u64,
    pub(super) format: Option<Format>,
}
