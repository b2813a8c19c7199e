//! Actions on `plan.json`.

use forge_base::json;
use forge_base::schema::Shape::{self, Key, Text};
use forge_base::schema::{Arguments, Field};

use crate::shelf::editor::Editor;
use crate::shelf::error::{Error, Result};
use crate::shelf::kinds::{ARCHITECTURE, texts};
use crate::shelf::update::{Action, Done};
use crate::shelf::{PLAN, records};

pub const PLAN_LISTS: [&str; 4] = ["stack", "designStyle", "coreFeatures", "plannedFeatures"];
pub(crate) const PLAN_FIELDS: &[Field] =
    &[texts("stack"), texts("designStyle"), texts("coreFeatures"), texts("plannedFeatures")];

const NEW: &[Field] = &[Field::required("value", Text)];
const OLD: Field = Field::required("value", Key);
const LIST: Field = Field::optional("list", Shape::choice(&PLAN_LISTS));

const fn action(
    name: &'static str,
    fields: &'static [Field],
    run: fn(&mut Editor<'_, '_>, &Arguments) -> Result<Done>,
) -> Action {
    Action { name, files: &[PLAN], fields, run }
}

pub(crate) const ACTIONS: &[Action] = &[
    action("add_stack_item", NEW, |editor, given| add(editor, "stack", given)),
    action("add_design_style_item", NEW, |editor, given| add(editor, "designStyle", given)),
    action("add_core_feature", NEW, |editor, given| add(editor, "coreFeatures", given)),
    action("add_planned_feature", NEW, |editor, given| add(editor, "plannedFeatures", given)),
    action("add_architecture_decision", records::ITEM, |editor, given| records::add(editor, ARCHITECTURE, given)),
    action("update_plan_value", &[OLD, Field::required("newValue", Text), LIST], |editor, given| {
        let (list, old, new) = (list_of(editor, given)?, given.required("value"), given.required("newValue"));
        let plan = editor.file(PLAN)?;
        match plan.get(list, new) {
            Some(_) if new != old => drop(plan.remove(list, old)),
            _ => plan.set(list, old, json::raw(new)),
        }
        Ok(Done::new(format!("Changed the value in {list}.")))
    }),
    action("remove_plan_value", &[OLD, LIST], |editor, given| {
        let list = list_of(editor, given)?;
        editor.file(PLAN)?.remove(list, given.required("value"));
        Ok(Done::new(format!("Removed the value from {list}.")))
    }),
];

fn add(editor: &mut Editor<'_, '_>, list: &str, given: &Arguments) -> Result<Done> {
    let (plan, value) = (editor.file_with_list(PLAN, list)?, given.required("value"));
    if plan.get(list, value).is_some() {
        return Ok(Done::new(format!("That value is already in {list}.")));
    }
    plan.push(list, json::raw(value));
    Ok(Done::new(format!("Added the value to {list}.")))
}

/// The one list that holds `value`, among those that the call allows.
fn list_of(editor: &mut Editor<'_, '_>, given: &Arguments) -> Result<&'static str> {
    let (plan, value) = (editor.file(PLAN)?, given.required("value"));
    let allowed = || PLAN_LISTS.into_iter().filter(|list| given.text("list").is_none_or(|wanted| wanted == *list));
    match allowed().filter(|list| plan.get(list, value).is_some()).collect::<Vec<_>>().as_slice() {
        [list] => Ok(list),
        [] => {
            let known = allowed().flat_map(|list| plan.list(list)).map(|(value, _)| value.to_owned()).collect();
            Err(Error::Unknown { owner: "the plan".to_owned(), noun: "value", id: value.to_owned(), known })
        }
        lists => Err(Error::invalid(format!(
            "that value is in several lists, so `list` must be one of {}",
            lists.join(", ")
        ))),
    }
}
