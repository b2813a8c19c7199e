//! What a hook is told, whichever client tells it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::dialect::Moment;
use crate::{Client, Pick, transcript};

#[derive(Clone, Debug)]
pub struct Event {
    pub client: Client,
    /// The client's session id; empty if it sent none.
    pub conversation: String,
    /// Where the agent works. The hook's own directory may be elsewhere.
    pub cwd: Option<PathBuf>,
    /// The folders that an editor has open.
    pub(super) roots: Vec<PathBuf>,
    /// Equal for two deliveries of one event, as when Cursor also runs Claude Code's hooks. Not every client numbers
    /// its turns and compactions, so it tells events apart only within a few seconds.
    pub key: String,
    /// The subagent that the event comes from, if any.
    pub subagent: Option<String>,
    pub transcript: Option<PathBuf>,
    pub kind: Kind,
    /// What the user chose or approved, by a prompt or in answer to a tool.
    pub picks: Vec<Pick>,
    /// The prompts that the agent has set to come back to it later.
    pub scheduled: Vec<String>,
    /// The turn was cut short, or a hook has sent its agent back already.
    pub must_end: bool,
    /// The client's own name for the event.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Start(Source),
    SubagentStart,
    /// The user's words, cleaned; `None` if nobody typed the prompt.
    Prompt(Option<String>),
    BeforeTool(ToolCall),
    AfterTool(ToolCall),
    /// The assistant's last message, if the payload has it; see [`Event::last_assistant_message`].
    TurnEnd(Option<String>),
    /// About to compact. Clients that can take context afterwards send [`Source::Compact`].
    Compaction,
    SessionEnd,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// Also stands for a source that Forge does not know.
    Startup,
    Resume,
    Fork,
    Clear,
    Compact,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    /// The client's name for the tool, such as `Bash`, `Shell` or `apply_patch`.
    pub name: String,
    pub input: Value,
}

impl Event {
    /// Where to look for the project, the likeliest first: an editor may have several folders open.
    pub fn directories(&self) -> Vec<&Path> {
        let input = match &self.kind {
            Kind::BeforeTool(call) | Kind::AfterTool(call) => Some(&call.input),
            _ => None,
        };
        let named = ["file_path", "path", "working_directory"].iter().filter_map(|key| input?[key].as_str());
        let holder = named.filter_map(|path| self.roots.iter().find(|root| Path::new(path).starts_with(root))).next();
        match holder.filter(|root| self.cwd.as_ref().is_none_or(|cwd| !cwd.starts_with(root))) {
            Some(root) => vec![root],
            None if holder.is_some() => Vec::from_iter(self.cwd.as_deref()),
            None => self.cwd.iter().chain(&self.roots).map(PathBuf::as_path).collect(),
        }
    }

    pub fn moment(&self) -> Moment {
        match self.kind {
            Kind::Start(_) => Moment::Start,
            Kind::SubagentStart => Moment::SubagentStart,
            Kind::Prompt(_) => Moment::Prompt,
            Kind::BeforeTool(_) => Moment::BeforeTool,
            Kind::AfterTool(_) => Moment::AfterTool,
            Kind::TurnEnd(_) => Moment::TurnEnd,
            Kind::Compaction => Moment::Compaction,
            Kind::SessionEnd => Moment::SessionEnd,
            Kind::Other => Moment::Other,
        }
    }

    /// The message that ended the turn: the payload's, or else the one at the end of the transcript.
    pub fn last_assistant_message(&self) -> Option<String> {
        match &self.kind {
            Kind::TurnEnd(Some(message)) => Some(message.clone()),
            _ => transcript::closing_message(self.client, self.transcript.as_ref()?),
        }
    }
}
