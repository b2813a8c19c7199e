//! Actions on `plan.json`.

use forge_base::{Problem, json};
use serde_json::json;

use crate::shelf::actions::{PlanAction, PlanList};
use crate::shelf::editor::{Change, Editor, unknown};
use crate::shelf::kinds::{ARCHITECTURE, PLAN_LISTS};
use crate::shelf::{PLAN, Result};

pub(crate) fn apply(editor: &mut Editor<'_, '_>, action: &PlanAction) -> Result<Change> {
    match action {
        PlanAction::AddStackItem { value } => add(editor, "stack", value),
        PlanAction::AddDesignStyleItem { value } => add(editor, "designStyle", value),
        PlanAction::AddCoreFeature { value } => add(editor, "coreFeatures", value),
        PlanAction::AddPlannedFeature { value } => add(editor, "plannedFeatures", value),
        PlanAction::AddArchitectureDecision(choice) => editor.add(ARCHITECTURE, json!(choice)),
        PlanAction::UpdatePlanValue { value, new_value, list } => {
            let list = list_of(editor, value, list.as_ref())?;
            let plan = editor.file(PLAN)?;
            if **new_value != **value && plan.get(list, new_value).is_some() {
                plan.remove(list, value);
            } else {
                plan.set(list, value, json::raw(new_value));
            }
            Ok(Change::new(PLAN, format!("Changed the value in {list}.")))
        }
        PlanAction::RemovePlanValue { value, list } => {
            let list = list_of(editor, value, list.as_ref())?;
            editor.file(PLAN)?.remove(list, value);
            Ok(Change::new(PLAN, format!("Removed the value from {list}.")))
        }
    }
}

fn add(editor: &mut Editor<'_, '_>, list: &str, value: &str) -> Result<Change> {
    let plan = editor.file_with_list(PLAN, list)?;
    if plan.get(list, value).is_some() {
        return Ok(Change::new(PLAN, format!("That value is already in {list}.")));
    }
    plan.push(list, json::raw(value));
    Ok(Change::new(PLAN, format!("Added the value to {list}.")))
}

/// The one list that holds `value`, among those that the call allows.
fn list_of(editor: &mut Editor<'_, '_>, value: &str, wanted: Option<&PlanList>) -> Result<&'static str> {
    let plan = editor.file(PLAN)?;
    let allowed = || PLAN_LISTS.into_iter().filter(|list| wanted.is_none_or(|wanted| wanted.0 == *list));
    match allowed().filter(|list| plan.get(list, value).is_some()).collect::<Vec<_>>().as_slice() {
        [list] => Ok(list),
        [] => {
            let known = allowed().flat_map(|list| plan.list(list)).map(|(value, _)| value.to_owned());
            Err(unknown("the plan", "value", value, &known.collect::<Vec<_>>()))
        }
        lists => {
            Err(Problem::new(format!("that value is in several lists, so `list` must be one of {}", lists.join(", "))))
        }
    }
}
