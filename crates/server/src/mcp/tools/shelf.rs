//! forge-mcp's six tools.

use forge_app::Memory;
use forge_base::Problem;
use forge_base::budget::line;
use forge_base::schema::{Arguments, Field, Shape, json_schema};
use forge_memory::decisions::{Edit, Key};
use forge_memory::shelf::{Action, CHECKPOINT_FIELDS, FILES, Init, SHAPE_ACTIONS, UPDATE_ACTIONS, domain};
use serde_json::{Map, Value, json};

use super::{Call, Effect, Reply, Tool};

const MODE: Field = Field::optional("mode", Shape::choice(&["compact", "full"])).help("full has no size limit");
const INIT: &[Field] = &[
    Field::optional("projectName", Shape::Text).help("With a name, an existing project is no error"),
    Field::optional("force", Shape::Flag).help("Empty an existing project"),
];
const SHAPE: &[Field] = &[
    Field::optional(
        "domains",
        Shape::List { item: &Shape::choice(&["surfaces", "capabilities", "parts"]), min: 1, max: 3 },
    ),
    MODE,
];

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        name: "forge_load",
        title: "Load the project's memory",
        effect: Effect::Reads,
        is_structured: true,
        describe: || {
            "Call this first, unless Forge's brief is already in the conversation. Returns the last handoff, phases, open issues, decisions, abandoned attempts, \
             plan and recent notes within 10 kB, and counts what it left out."
                .to_owned()
        },
        input: || json_schema(&[MODE]),
        run: |&Call { context, given, .. }| {
            let load = forge_app::load(context, is_full(&Arguments::check(&[MODE], given)?))?;
            Ok(Reply { structured: Some(load.structured), text: load.text.to_string() })
        },
    },
    Tool {
        name: "forge_checkpoint",
        title: "Save progress and the handoff",
        effect: Effect::Writes,
        is_structured: true,
        describe: || {
            "The usual write: call it at a milestone and before stopping. Give one or more parts; all are saved or none."
                .to_owned()
        },
        input: || json_schema(CHECKPOINT_FIELDS),
        run: |&Call { context, given, .. }| Ok(forge_memory::shelf::checkpoint(&context.store()?, given)?.into()),
    },
    Tool {
        name: "forge_update",
        title: "Make one exact change",
        effect: Effect::Writes,
        is_structured: true,
        describe: || {
            let domains =
                UPDATE_ACTIONS.map(|actions| format!("{}: {}", domain(actions[0].files[0]), signatures(actions)));
            format!(
                "One exact change to your own notes, which bind nobody. What the user decided goes to forge_remember, and \
                 progress to forge_checkpoint. Fields left out stay as they are. Actions by \
                 domain (most also take relatedFiles):\n{}",
                domains.join("\n")
            )
        },
        input: || {
            let mut schema = flat_schema(&UPDATE_ACTIONS);
            schema["properties"]["domain"] = json!({"type": "string", "enum": ["memory", "plan", "phases"]});
            schema
        },
        run: update,
    },
    Tool {
        name: "forge_shape",
        title: "Read the structural map",
        effect: Effect::Reads,
        is_structured: true,
        describe: || {
            "The project's lasting structure: surfaces (where the work is met), capabilities (what it can do) and parts \
             (what supports them)."
                .to_owned()
        },
        input: || json_schema(SHAPE),
        run: shape,
    },
    Tool {
        name: "forge_update_shape",
        title: "Change the structural map",
        effect: Effect::Writes,
        is_structured: true,
        describe: || {
            format!(
                "Only for lasting structure, never for progress. An upsert matches by id or name, and adds to lists unless \
                 replaceLists is true. Actions: {}",
                signatures(SHAPE_ACTIONS)
            )
        },
        input: || flat_schema(&[SHAPE_ACTIONS]),
        run: |&Call { context, given, .. }| Ok(forge_memory::shelf::update_shape(&context.store()?, given)?.into()),
    },
    Tool {
        name: "forge_init",
        title: "Start a project",
        effect: Effect::Resets,
        is_structured: true,
        describe: || "Creates .forge/ in cwd, which should be the project's root. Needed once.".to_owned(),
        input: || json_schema(INIT),
        run: init,
    },
];

fn is_full(given: &Arguments) -> bool {
    given.text("mode") == Some("full")
}

fn update(&Call { context, given, connection }: &Call<'_>) -> Result<Reply, Problem> {
    let store = context.store()?;
    let mut result = match forge_memory::shelf::update(&store, given) {
        Err(error) if given.get("action").is_some_and(|action| action == "update_record") => {
            return update_decided(&Call { context, given, connection })?.ok_or_else(|| error.into());
        }
        result => result?,
    };
    let is_a_choice = ["add_decision", "add_architecture_decision", "add_tried_and_abandoned"]
        .iter()
        .any(|action| given.get("action").is_some_and(|given| given == action));
    // The shelf's change is safe by now, so trouble with this check must not make the call look failed.
    if let Some(Ok(outcome)) =
        result["entityId"].as_str().filter(|_| is_a_choice).map(|id| forge_memory::decisions::scan(&store, Some(id)))
        && !outcome.effects.is_empty()
    {
        result["tensions"] = outcome.tensions_json();
    }
    Ok(result.into())
}

/// `update_record` for a decision, constraint, rejection, open question or goal. `None` if the id names no such record.
fn update_decided(call: &Call<'_>) -> Result<Option<Reply>, Problem> {
    const FIELDS: &[Field] = &[
        Field::required("id", Shape::Key),
        Field::optional("title", Shape::Text),
        Field::optional("detail", Shape::AnyText),
        Field::optional("relatedFiles", Shape::TEXTS),
    ];
    let Ok(given) = Arguments::check(FIELDS, call.given) else { return Ok(None) };
    let mut edit = Edit::default();
    given.text("title").map(|title| edit.set_statement(title)).transpose()?;
    given.text("detail").map(|detail| edit.set_reason(detail)).transpose()?;
    if given.has("relatedFiles") {
        edit.set(Key::RelatedFiles, given.texts("relatedFiles"), call.context.store()?.project().root())?;
    }
    let id = given.required("id");
    let reply = |outcome: forge_memory::decisions::Outcome| {
        let message = outcome.effects.iter().map(|effect| effect.sentence()).collect::<Vec<_>>().join("\n");
        json!({"status": "ok", "tool": "forge_update", "updatedFile": "model", "message": message, "entityId": id, "operation": outcome.operation})
    };
    Ok(forge_app::remember::update(call.context, call.connection, id, &edit)?.map(reply).map(Reply::from))
}

/// The properties that one action takes, of a tool that lists every action's together.
pub(super) fn action_schema(tool: &str, given: &Map<String, Value>) -> Option<Value> {
    let groups: &[&[Action]] = match tool {
        "forge_update" => &UPDATE_ACTIONS,
        "forge_update_shape" => &[SHAPE_ACTIONS],
        _ => return None,
    };
    let action =
        groups.iter().copied().flatten().find(|action| given.get("action").is_some_and(|it| it == action.name))?;
    let mut properties = json_schema(action.fields).remove("properties")?;
    ["action", "domain", "cwd"].into_iter().for_each(|name| properties[name] = json!({}));
    Some(properties)
}

fn shape(&Call { context, given, .. }: &Call<'_>) -> Result<Reply, Problem> {
    let given = Arguments::check(SHAPE, given)?;
    let structured =
        forge_app::shape(&Memory::read(&context.store()?, &context.home)?, &given.texts("domains"), is_full(&given));
    let fields =
        structured.as_object().into_iter().flatten().filter(|(key, _)| !["status", "tool"].contains(&key.as_str()));
    let text = Value::from_iter(fields.map(|(key, value)| (key.clone(), value.clone()))).to_string();
    Ok(Reply { structured: Some(structured), text })
}

fn init(&Call { context, given, .. }: &Call<'_>) -> Result<Reply, Problem> {
    let given = Arguments::check(INIT, given)?;
    let name = given.text("projectName");
    let force = given.flag("force");
    let (store, done) = forge_app::init::init(context, Init { name, force, must_be_new: name.is_none(), share: None })?;
    let project = store.project();
    let message = match (done.is_new, done.operation) {
        (true, _) => "Created the project.".to_owned(),
        (false, Some(number)) if force => format!("Reset the project; `forge undo {number}` brings back what it held."),
        (false, None) if force => "Reset the project.".to_owned(),
        (false, _) => "The project was already initialised.".to_owned(),
    };
    let mut result = json!({
        "status": "ok",
        "tool": "forge_init",
        "projectRoot": project.root().to_string_lossy(),
        "forgeDirectory": project.forge_directory().to_string_lossy(),
        "forced": force,
        "files": Value::from_iter(FILES.iter().map(|file| (domain(file.name), project.file(file.name).to_string_lossy().into_owned()))),
        "message": message,
    });
    if !done.warnings.is_empty() {
        result["warnings"] = forge_base::budget::warnings(&done.warnings).into();
    }
    if name.is_none() {
        return Ok(result.into());
    }
    // A name is GZOO Forge's form of the call, which has an answer of its own.
    let memory = Memory::read(&store, &context.home)?;
    let (name, session, brief) =
        (memory.name(), super::decisions::conversation(), forge_app::brief(&memory, None).text);
    let id = forge_memory::decisions::project_id(&name);
    let text = match done.is_new || force {
        true => format!(
            "Project \"{}\" initialized.\nProject ID: {id}\nSession ID: {session}\n{message}\n\n{brief}",
            line(&name, 200)
        ),
        false => format!("Project already initialized (session {session}).\n\n{brief}"),
    };
    (result["projectId"], result["sessionId"], result["brief"]) = (id.into(), session.into(), brief.into());
    Ok(Reply { structured: Some(result), text })
}

/// `add_decision(title, detail)` for each action.
fn signatures(actions: &[Action]) -> String {
    let signature = |action: &Action| {
        let shown = action.fields.iter().filter(|field| !["relatedFiles", "replaceLists"].contains(&field.name));
        let names: Vec<String> =
            shown.map(|field| format!("{}{}", field.name, if field.required { "" } else { "?" })).collect();
        // An action that takes every field of every record is clearer without the list.
        let names =
            if names.len() > 8 { format!("{} of any record, fields to change", names[0]) } else { names.join(", ") };
        format!("{}({names})", action.name)
    };
    actions.iter().map(signature).collect::<Vec<_>>().join(", ")
}

/// One object with every action's fields: several clients refuse a union of objects, or hide it from the model.
fn flat_schema(groups: &[&[Action]]) -> Map<String, Value> {
    let actions = || groups.iter().copied().flatten();
    let mut properties =
        json!({"action": {"type": "string", "enum": actions().map(|action| action.name).collect::<Vec<_>>()}});
    for action in actions() {
        for (name, schema) in json_schema(action.fields)["properties"].as_object().into_iter().flatten() {
            match &mut properties[name] {
                known @ Value::Null => *known = schema.clone(),
                known => widen(known, schema),
            }
        }
    }
    Map::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties),
        ("required".into(), json!(["action"])),
    ])
}

/// Adds the words that another action allows for the same field.
fn widen(known: &mut Value, other: &Value) {
    if let (Some(Value::Array(words)), Some(more)) = (known.get_mut("enum"), other["enum"].as_array()) {
        let new: Vec<Value> = more.iter().filter(|word| !words.contains(word)).cloned().collect();
        words.extend(new);
    }
}
