//! forge-mcp's six tools.

use forge_app::Memory;
use forge_app::shelf::{self, Checkpoint, ShapeAction, Update, Updated, Written};
use forge_base::Problem;
use forge_base::arguments::{Schema, Text};
use forge_base::budget::{self, line};
use forge_memory::shelf::actions::{MemoryAction, PhaseAction, PlanAction};
use forge_memory::shelf::{FILES, Init, domain};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Effect::{Reads, Resets, Writes};
use super::{Call, Reply, Tool, in_project};

forge_base::choices! {
    enum Mode { Compact, Full }
    enum ShapeList { Surfaces, Capabilities, Parts }
}

#[derive(Deserialize, JsonSchema)]
struct Load {
    /// full has no size limit
    mode: Option<Mode>,
}

#[derive(Deserialize, JsonSchema)]
struct ReadShape {
    #[serde(default)]
    #[schemars(length(min = 1, max = 3))]
    domains: Vec<ShapeList>,
    /// full has no size limit
    mode: Option<Mode>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Start {
    /// With a name, an existing project is no error
    project_name: Option<Text>,
    /// Empty an existing project
    #[serde(default)]
    force: bool,
}

pub(super) fn tools() -> Vec<Tool> {
    let tools = [
        Tool::new("forge_load", "Load the project's memory", Reads, in_project(load)).describe(
            "Call this first, unless Forge's brief is already in the conversation. Returns the handoff, rules, decisions, plan and notes within 10 kB.",
        ),
        Tool::new("forge_checkpoint", "Save progress and the handoff", Writes, in_project(checkpoint)).describe(
            "The usual write: call it at a milestone and before stopping. Give one or more parts; all are saved or none.",
        ),
        Tool::new("forge_update", "Make one exact change", Writes, in_project(update)).finish_with(describe_update),
        Tool::new("forge_shape", "Read the structural map", Reads, in_project(shape)).describe(
            "The project's lasting structure: surfaces (where the work is met), capabilities (what it can do) and parts \
             (what supports them).",
        ),
        Tool::new("forge_update_shape", "Change the structural map", Writes, in_project(update_shape))
.finish_with(describe_update_shape),
        Tool::new("forge_init", "Start a project", Resets, in_project(init))
            .describe("Creates .forge/ in cwd, which should be the project's root. Needed once."),
    ];
    tools.map(Tool::structured).into()
}

fn describe_update(tool: &mut rmcp::model::Tool) {
    let description = format!(
        "One exact change to your own notes, which bind nobody. What the user decided goes to forge_remember, and \
         progress to forge_checkpoint. Fields left out stay as they are. Actions by domain (most also take \
         relatedFiles):\nmemory: {}\nplan: {}\nphases: {}",
        signatures::<MemoryAction>(),
        signatures::<PlanAction>(),
        signatures::<PhaseAction>(),
    );
    tool.description = Some(description.into());
}

fn describe_update_shape(tool: &mut rmcp::model::Tool) {
    let description = format!(
        "Only for lasting structure, never for progress. An upsert matches by id or name, and adds to lists unless \
         replaceLists is true. Actions: {}",
        signatures::<ShapeAction>()
    );
    tool.description = Some(description.into());
}

/// `add_decision(title, detail)` for each action.
fn signatures<Actions: JsonSchema>() -> String {
    let signature = |(action, mut fields): (&str, Vec<String>)| {
        fields.retain(|field| !["relatedFiles?", "replaceLists?"].contains(&field.as_str()));
        // An action that takes every field of every record is clearer without the list.
        let fields = if fields.len() > 8 { "id of any record, fields to change".to_owned() } else { fields.join(", ") };
        format!("{action}({fields})")
    };
    Schema::of::<Actions>().signatures().map(signature).collect::<Vec<_>>().join(", ")
}

fn load(call: &Call<'_>, given: Load) -> Result<Reply, Problem> {
    let load = forge_app::load(call.context, given.mode == Some(Mode::Full))?;
    Ok(Reply::new(load.structured, load.text.to_string()))
}

fn checkpoint(call: &Call<'_>, given: Checkpoint) -> Result<Reply, Problem> {
    let misplaced = ["shape.surfaces", "shape.capabilities", "shape.parts", "shape.remove"];
    if let Some(name) = call.unknown.iter().find(|name| misplaced.contains(&name.as_str())) {
        return Err(Problem::new(format!("`{name}` does not belong in a checkpoint; use forge_update_shape")));
    }
    Ok(write_result("forge_checkpoint", shelf::checkpoint(call.context, &given)?).into())
}

fn update(call: &Call<'_>, given: Update) -> Result<Reply, Problem> {
    let Updated { written, clashes } = shelf::update(call.context, call.connection, &given)?;
    let mut result = write_result("forge_update", written);
    if let Some(clashes) = clashes {
        result["tensions"] = clashes.tensions_json();
    }
    Ok(result.into())
}

fn update_shape(call: &Call<'_>, given: ShapeAction) -> Result<Reply, Problem> {
    Ok(write_result("forge_update_shape", shelf::update_shape(call.context, &given)?).into())
}

/// The fields of what was written that are set, then the operation's number and any warnings.
fn write_result(tool: &str, written: Written<impl Serialize>) -> Value {
    let mut result = json!({"status": "ok", "tool": tool});
    for (name, value) in json!(written.value).as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        result[name] = value.clone();
    }
    if let Some(operation) = written.operation {
        result["operation"] = operation.into();
    }
    if !written.warnings.is_empty() {
        result["warnings"] = budget::warnings(&written.warnings).into();
    }
    result
}

fn shape(&Call { context, .. }: &Call<'_>, given: ReadShape) -> Result<Reply, Problem> {
    let domains: Vec<&str> = given.domains.iter().map(Into::into).collect();
    let memory = Memory::read(&context.store()?, &context.home)?;
    let structured = forge_app::shape(&memory, &domains, given.mode == Some(Mode::Full));
    let fields =
        structured.as_object().into_iter().flatten().filter(|(key, _)| !["status", "tool"].contains(&key.as_str()));
    let text = Value::from_iter(fields.map(|(key, value)| (key.clone(), value.clone()))).to_string();
    Ok(Reply::new(structured, text))
}

fn init(&Call { context, connection, .. }: &Call<'_>, Start { project_name, force }: Start) -> Result<Reply, Problem> {
    let name = project_name.as_deref();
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
        result["warnings"] = budget::warnings(&done.warnings).into();
    }
    if name.is_none() {
        return Ok(result.into());
    }
    // A name is GZOO Forge's form of the call, which has an answer of its own.
    let memory = Memory::read(&store, &context.home)?;
    let name = memory.name();
    let session = connection.conversation;
    let brief = forge_app::brief(&memory, None).text;
    let id = forge_app::gzoo::project_id(&name);
    let text = match done.is_new || force {
        true => format!(
            "Project \"{}\" initialized.\nProject ID: {id}\nSession ID: {session}\n{message}\n\n{brief}",
            line(&name, 200)
        ),
        false => format!("Project already initialized (session {session}).\n\n{brief}"),
    };
    result["projectId"] = id.into();
    result["sessionId"] = session.into();
    result["brief"] = brief.into();
    Ok(Reply::new(result, text))
}
