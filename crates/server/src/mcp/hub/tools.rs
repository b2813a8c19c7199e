//! The hub's tools as a client lists them, and the checking of their arguments.

use forge_app::hub::{MAX_DEADLINE, MAX_WAIT, Status};
use forge_base::schema::{Arguments, Field, Invalid, MAX_ITEMS, Shape, json_schema};
use rmcp::model::ToolAnnotations;
use serde_json::{Map, Value, json};
use strum::VariantNames;

use super::Session;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Register,
    List,
    Show,
    Post,
    Notes,
    Broadcast,
    Clear,
    Ask,
    Pending,
    Respond,
    Responses,
    Inbox,
}

pub(crate) struct Tool {
    pub(super) verb: Verb,
    name: &'static str,
    title: &'static str,
    description: &'static str,
    fields: &'static [Field],
    /// The argument that names the caller, which a joined project need not give.
    own: Option<&'static str>,
}

const fn text(name: &'static str) -> Field {
    Field::required(name, Shape::Verbatim)
}

const fn optional(name: &'static str) -> Field {
    Field::optional(name, Shape::Verbatim)
}

const DEFAULT_LIMIT: u8 = 20;
const TEXTS: Shape = Shape::list(&Shape::Verbatim, MAX_ITEMS);
const FROM: Field = optional("from").help("Your workspace");
const TAG: Field = optional("tag").help("Such as api-change, decision, todo, bug, breaking-change or info");
const OFFSET: Field = Field::optional("offset", Shape::Integer { min: 0, max: u32::MAX as u64 });
const FORMAT: Field = Field::optional("format", Shape::choice(&["text", "json"]));

const TOOLS: &[Tool] = &[
    Tool {
        verb: Verb::Register,
        name: "register_workspace",
        title: "Register a workspace",
        description: "Makes a workspace known, or replaces what it says of itself. Its notes and tasks stay.",
        fields: &[
            text("name"),
            text("description"),
            Field::optional("tech_stack", TEXTS),
            Field::optional("leave", Shape::Flag).help("Leave the hub instead, closing the workspace's open tasks"),
        ],
        own: Some("name"),
    },
    Tool {
        verb: Verb::List,
        name: "list_workspaces",
        title: "List the workspaces",
        description: "Lists the workspaces that can be told or asked something.",
        fields: &[OFFSET, FORMAT],
        own: None,
    },
    Tool {
        verb: Verb::Show,
        name: "get_workspace",
        title: "Show a workspace",
        description: "Gives a workspace's description, stack, metadata and recent notes.",
        fields: &[text("name"), FORMAT],
        own: Some("name"),
    },
    Tool {
        verb: Verb::Post,
        name: "post_note",
        title: "Tell a workspace something",
        description: "Leaves a note for another workspace's agent, such as a change that affects it.",
        fields: &[text("workspace").help("The recipient"), text("content"), TAG, FROM],
        own: Some("from"),
    },
    Tool {
        verb: Verb::Notes,
        name: "get_notes",
        title: "Read a workspace's notes",
        description: "Gives the notes that were posted to a workspace, read or not, newest first.",
        fields: &[
            text("workspace"),
            optional("tag"),
            optional("from"),
            OFFSET,
            Field::optional("include_cleared", Shape::Flag),
            FORMAT,
        ],
        own: Some("workspace"),
    },
    Tool {
        verb: Verb::Broadcast,
        name: "broadcast_note",
        title: "Tell every workspace something",
        description: "Posts one note to every workspace that is not excluded.",
        fields: &[text("content"), TAG, FROM, Field::optional("exclude", TEXTS)],
        own: Some("from"),
    },
    Tool {
        verb: Verb::Clear,
        name: "clear_notes",
        title: "Clear a workspace's notes",
        description: "Empties a workspace's feed of notes. get_notes still finds them with include_cleared.",
        fields: &[text("workspace")],
        own: None,
    },
    Tool {
        verb: Verb::Ask,
        name: "post_task",
        title: "Ask a workspace a question",
        description: "Asks another workspace's agent. A project that shares its memory replies at once with its \
                      records on the subject. The agent's own answer comes later, to get_inbox.",
        fields: &[
            text("target"),
            text("question"),
            text("from").help("Your workspace"),
            Field::optional("deadline_seconds", Shape::Integer { min: 1, max: MAX_DEADLINE.as_secs() })
                .help("The task expires if it is still open after this long"),
        ],
        own: Some("from"),
    },
    Tool {
        verb: Verb::Pending,
        name: "get_pending_tasks",
        title: "List a workspace's open questions",
        description: "Gives the questions that wait for a workspace's answer, oldest first. If your client offers \
                      sampling, it is asked to answer them, unless `sample` is false.",
        fields: &[text("workspace"), Field::optional("sample", Shape::Flag), OFFSET, FORMAT],
        own: Some("workspace"),
    },
    Tool {
        verb: Verb::Respond,
        name: "respond_to_task",
        title: "Answer, decline or cancel a question",
        description: "Answers a pending task. It can instead decline one, or cancel one that you asked; `response` is \
                      then the reason.",
        fields: &[
            text("task_id"),
            text("response"),
            Field::optional("action", Shape::choice(&["answer", "decline", "cancel"])),
        ],
        own: None,
    },
    Tool {
        verb: Verb::Responses,
        name: "get_task_responses",
        title: "List the questions that a workspace asked",
        description: "Gives the tasks that a workspace posted, with their status and answers.",
        fields: &[text("from"), Field::optional("status", Shape::choice(Status::VARIANTS)), OFFSET, FORMAT],
        own: Some("from"),
    },
    Tool {
        verb: Verb::Inbox,
        name: "get_inbox",
        title: "Read what is new",
        description: "Gives a workspace's unread questions, answers and notes, once, each with its real origin.",
        fields: &[
            optional("workspace").help("By default, your own"),
            Field::optional("peek", Shape::Flag).help("Leave them unread"),
            Field::optional("wait_seconds", Shape::Integer { min: 0, max: MAX_WAIT.as_secs() })
                .help("How long to wait if nothing is unread"),
            FORMAT,
        ],
        own: Some("workspace"),
    },
];

impl Session {
    pub(crate) fn tool_names() -> impl Iterator<Item = &'static str> {
        TOOLS.iter().map(|tool| tool.name)
    }

    pub(crate) fn tool(name: &str) -> Option<&'static Tool> {
        TOOLS.iter().find(|tool| tool.name == name)
    }

    pub(crate) fn definitions(&self) -> impl Iterator<Item = rmcp::model::Tool> {
        TOOLS.iter().map(|tool| tool.definition(self.hub.origin.project.as_deref()))
    }
}

impl Tool {
    fn definition(&self, project: Option<&str>) -> rmcp::model::Tool {
        let is_implied = |field: &Field| project.is_some() && self.own == Some(field.name);
        let as_listed = |field: &Field| match is_implied(field) {
            true => Field::optional(field.name, field.shape).help("By default, this project"),
            false => *field,
        };
        let mut schema = json_schema(&self.fields.iter().map(as_listed).collect::<Vec<_>>());
        // Field tables have no shape for these two.
        match self.verb {
            Verb::Register => {
                schema["properties"]["metadata"] =
                    json!({"type": "object", "additionalProperties": {"type": "string"}});
            }
            Verb::Notes => schema["properties"]["limit"] = json!({"type": "number", "default": DEFAULT_LIMIT}),
            _ => {}
        }
        let reads = matches!(self.verb, Verb::List | Verb::Show | Verb::Notes | Verb::Responses);
        let annotations = ToolAnnotations::new()
            .read_only(reads)
            .idempotent(reads || matches!(self.verb, Verb::Register | Verb::Clear | Verb::Respond))
            .destructive(matches!(self.verb, Verb::Register | Verb::Clear))
            .open_world(false);
        rmcp::model::Tool::new(self.name, self.description, schema).with_title(self.title).with_annotations(annotations)
    }

    pub(super) fn check(&self, mut given: Map<String, Value>, project: Option<&str>) -> Result<Arguments, Invalid> {
        given.retain(|_, value| !value.is_null());
        if let Some((own, project)) = self.own.zip(project) {
            given.entry(own).or_insert_with(|| project.into());
        }
        let checked = Arguments::check(self.fields, &given)?;
        // Some clients send a value as a string of JSON.
        let unwrapped = |value: &Value| value.as_str().and_then(|text| serde_json::from_str(text).ok());
        let taken = |name: &str| given.get(name).map(|value| unwrapped(value).unwrap_or_else(|| value.clone()));
        match (self.verb, taken("metadata"), taken("limit")) {
            (Verb::Register, Some(Value::Object(pairs)), _) if pairs.values().all(Value::is_string) => {
                Ok(checked.with("metadata", pairs))
            }
            (Verb::Register, Some(_), _) => Err(Invalid("`metadata` must be an object of strings".to_owned())),
            (Verb::Notes, _, limit) => match limit.map_or(Some(DEFAULT_LIMIT.into()), |limit| limit.as_f64()) {
                Some(limit) => Ok(checked.with("limit", limit as i64)),
                None => Err(Invalid("`limit` must be a number".to_owned())),
            },
            _ => Ok(checked),
        }
    }
}
