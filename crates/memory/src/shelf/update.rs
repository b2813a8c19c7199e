//! `forge_update` and `forge_update_shape`: one exact change, chosen from a table of actions.

use forge_base::schema::{Arguments, Field, Invalid, Shape};
use forge_store::{Kind, Store};
use serde_json::{Map, Value, json};

use crate::shelf::checkout::Checkout;
use crate::shelf::editor::{Added, Editor};
use crate::shelf::error::{Error, Result};
use crate::shelf::{domain, phases, plan, records, shape, tool_result};

pub struct Action {
    pub name: &'static str,
    /// The files that it may change.
    pub files: &'static [&'static str],
    pub fields: &'static [Field],
    pub(crate) run: fn(&mut Editor<'_, '_>, &Arguments) -> Result<Done>,
}

/// What an action did.
#[derive(Default)]
pub(crate) struct Done {
    pub(crate) message: String,
    pub(crate) entity_id: Option<String>,
    pub(crate) phase_id: Option<String>,
    pub(crate) step_ids: Vec<String>,
    /// Where an action has more than one file to choose from.
    pub(crate) file: Option<&'static str>,
}

impl Done {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub(crate) fn of(id: &str, message: impl Into<String>) -> Self {
        Self { entity_id: Some(id.to_owned()), ..Self::new(message) }
    }

    pub(crate) fn added(noun: &str, added: Added) -> Self {
        let message =
            if added.is_new { format!("Added the {noun}.") } else { format!("An identical {noun} is already stored.") };
        Self::of(&added.id, message)
    }
}

/// The actions of `forge_update`, by domain.
pub const UPDATE_ACTIONS: [&[Action]; 3] = [records::ACTIONS, plan::ACTIONS, phases::ACTIONS];

const DOMAIN: Field = Field::optional("domain", Shape::choice(&["memory", "plan", "phases"]));

pub fn update(store: &Store, given: &Map<String, Value>) -> Result<Value> {
    let action = choose(UPDATE_ACTIONS.into_iter().flatten(), given)?;
    let domains: Vec<&str> = action.files.iter().map(|file| domain(file)).collect();
    if Arguments::check(&[DOMAIN], given)?.text("domain").is_some_and(|domain| !domains.contains(&domain)) {
        return Err(Error::invalid(format!(
            "`domain` must be {} for the action {}",
            domains.join(" or "),
            action.name
        )));
    }
    run(store, "forge_update", action, given)
}

pub fn update_shape(store: &Store, given: &Map<String, Value>) -> Result<Value> {
    run(store, "forge_update_shape", choose(shape::SHAPE_ACTIONS.iter(), given)?, given)
}

fn choose(
    actions: impl Iterator<Item = &'static Action> + Clone,
    given: &Map<String, Value>,
) -> Result<&'static Action> {
    let name = given.get("action").and_then(Value::as_str);
    actions.clone().find(|action| Some(action.name) == name).ok_or_else(|| {
        Error::invalid(format!(
            "`action` must be one of {}",
            actions.map(|action| action.name).collect::<Vec<_>>().join(", ")
        ))
    })
}

fn run(store: &Store, tool: &str, action: &Action, given: &Map<String, Value>) -> Result<Value> {
    let arguments =
        Arguments::check(action.fields, given).map_err(|error| Invalid(format!("{}: {error}", action.name)))?;
    let checkout = Checkout::of(store);
    let written = store.write(Kind::Write, action.name, |draft| -> Result<Value> {
        let mut editor = Editor::new(draft, checkout.as_ref());
        let whole_id = arguments.text("id").and_then(|id| editor.expand_short_id(id));
        let arguments = whole_id.into_iter().fold(arguments.clone(), |arguments, id| arguments.with("id", id));
        let done = (action.run)(&mut editor, &arguments)?;
        Ok(json!({
            "updatedFile": domain(done.file.unwrap_or(action.files[0])),
            "message": done.message,
            "entityId": done.entity_id,
            "phaseId": done.phase_id,
            "stepIds": (!done.step_ids.is_empty()).then_some(done.step_ids),
        }))
    })?;
    Ok(tool_result(tool, written, arguments.redacted()))
}
