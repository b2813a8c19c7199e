//! Actions on `phases.json`: phases, their steps, and how a phase's status follows them.

use std::collections::HashMap;

use forge_base::json::{self, Object, Raw};
use forge_base::{Problem, slug};
use serde_json::{Value, json};

use crate::shelf::actions::{NewPhase, PhaseAction, Position};
use crate::shelf::editor::{Change, Editor, unknown, wrong_type};
use crate::shelf::fields::{new_record, set_field, set_fields, text_of};
use crate::shelf::kinds::{PHASE, STEP_FIELDS};
use crate::shelf::stored::Stored;
use crate::shelf::{PHASES, Result};

/// Ids of phases and steps are typed into every checkpoint, so they are words and not UUIDs.
pub(crate) const LONGEST_SLUG: usize = 40;

pub(crate) fn apply(editor: &mut Editor<'_, '_>, action: &PhaseAction) -> Result<Change> {
    match action {
        PhaseAction::AddPhase(phase) => add_phase(editor, phase),
        PhaseAction::UpdatePhase(edit) => update_phase(editor, &edit.phase_id, &json!(edit), edit.position),
        PhaseAction::SetPhaseStatus { phase_id, status } => {
            update_phase(editor, phase_id, &json!({"status": status}), None)
        }
        PhaseAction::RemovePhase { phase_id } => {
            editor.remove(PHASE, phase_id)?;
            Ok(change(phase_id, Vec::new(), "Removed the phase and its steps."))
        }
        PhaseAction::AddStep(step) => {
            let (id, is_new) = edit_steps(editor, &step.phase_id, |steps| {
                steps.add(step.step_id.as_deref(), &step.title, json!(step), step.position)
            })?;
            let message = if is_new { "Added the step." } else { "The phase has that step already." };
            Ok(change(&step.phase_id, vec![id], message))
        }
        PhaseAction::UpdateStep(edit) => {
            update_step(editor, &edit.phase_id, &edit.step_id, &json!(edit), edit.position)
        }
        PhaseAction::RemoveStep { phase_id, step_id } => {
            edit_steps(editor, phase_id, |steps| steps.take(step_id))?;
            Ok(change(phase_id, vec![step_id.to_string()], "Removed the step."))
        }
    }
}

fn change(phase: &str, step_ids: Vec<String>, message: &str) -> Change {
    Change { phase_id: Some(phase.to_owned()), step_ids, ..Change::new(PHASES, message) }
}

fn add_phase(editor: &mut Editor<'_, '_>, phase: &NewPhase) -> Result<Change> {
    let document = editor.file_with_list(PHASES, PHASE.list)?;
    let siblings = Names::of(document.list(PHASE.list).map(|(_, raw)| raw));
    let (id, is_new) = siblings.choose_id("phase", phase.phase_id.as_deref(), &phase.title)?;
    if is_new {
        let values =
            json!({"id": id, "title": phase.title, "status": phase.status, "relatedFiles": phase.related_files});
        let index = phase.position.map_or(usize::MAX, Position::index);
        document.set_at(PHASE.list, &id, index, new_record(PHASE.fields, &values).to_raw());
    }
    let step_ids = edit_steps(editor, &id, |steps| {
        // A status given for the phase stands, whatever its steps say.
        steps.decide_status = phase.status.is_none() && !phase.steps.is_empty();
        phase.steps.iter().map(|step| Ok(steps.add(step.id.as_deref(), &step.title, json!(step), None)?.0)).collect()
    })?;
    let message = if is_new { "Added the phase." } else { "That phase exists already; any new steps were added." };
    Ok(change(&id, step_ids, message))
}

fn update_phase(editor: &mut Editor<'_, '_>, id: &str, values: &Value, position: Option<Position>) -> Result<Change> {
    let phase = editor.edit(PHASE, id, |phase| {
        set_fields(phase, PHASE.fields, values);
        Ok(phase.to_raw())
    })?;
    if let Some(position) = position {
        editor.file(PHASES)?.set_at(PHASE.list, id, position.index(), phase);
    }
    Ok(change(id, Vec::new(), "Updated the phase."))
}

pub(crate) fn update_step(
    editor: &mut Editor<'_, '_>,
    phase: &str,
    id: &str,
    values: &Value,
    position: Option<Position>,
) -> Result<Change> {
    edit_steps(editor, phase, |steps| {
        let (old_index, mut step) = steps.take(id)?;
        set_fields(&mut step, STEP_FIELDS, values);
        steps.insert(position.map_or(old_index, Position::index), &step);
        steps.decide_status = !values["status"].is_null();
        Ok(change(phase, vec![id.to_owned()], "Updated the step."))
    })
}

struct Steps<'a> {
    phase: &'a str,
    items: Vec<Raw>,
    /// Read at the first addition, and kept for the others of the same call.
    names: Option<Names>,
    /// Whether the phase's status should follow the steps afterwards.
    decide_status: bool,
}

impl Steps<'_> {
    fn add(
        &mut self,
        id: Option<&str>,
        title: &str,
        mut values: Value,
        at: Option<Position>,
    ) -> Result<(String, bool)> {
        let names = self.names.get_or_insert_with(|| Names::of(self.items.iter().map(|raw| &**raw)));
        let (id, is_new) = names.choose_id("step", id, title)?;
        if is_new {
            names.add(&id, title);
            values["id"] = id.as_str().into();
            self.insert(at.map_or(usize::MAX, Position::index), &new_record(STEP_FIELDS, &values));
        }
        Ok((id, is_new))
    }

    fn insert(&mut self, index: usize, step: &Object) {
        self.items.insert(index.min(self.items.len()), step.to_raw());
    }

    fn take(&mut self, id: &str) -> Result<(usize, Object)> {
        let Some(index) = self.items.iter().position(|step| text_of(step, "id") == id) else {
            let known: Vec<String> = self.items.iter().map(|step| text_of(step, "id")).collect();
            return Err(unknown(&format!("phase `{}`", self.phase), "step", id, &known));
        };
        Ok((index, Object::parse(&self.items.remove(index)).unwrap_or_default()))
    }
}

fn edit_steps<T>(editor: &mut Editor<'_, '_>, id: &str, change: impl FnOnce(&mut Steps<'_>) -> Result<T>) -> Result<T> {
    editor.edit(PHASE, id, |phase| {
        let items = json::items(phase.raw("steps").filter(|raw| *raw != "null").unwrap_or("[]"));
        let items = items.ok_or_else(|| wrong_type(PHASES, &format!("{id}.steps"), "a list"))?;
        let mut steps = Steps { phase: id, items, names: None, decide_status: true };
        let value = change(&mut steps)?;
        set_field(phase, PHASE.fields, "steps", json::array(&steps.items));
        if steps.decide_status {
            follow_steps(phase);
        }
        Ok(value)
    })
}

/// A phase is done when all its steps are, and in progress once any has begun.
pub(crate) fn follow_steps(phase: &mut Object) {
    let Ok(read) = Stored::parse(PHASE.fields, &phase.to_raw(), &mut Vec::new()) else { return };
    let all = |status: &str| read.items("steps").iter().all(|step| step["status"] == status);
    let status = match (all("done"), all("todo")) {
        (true, true) => return,
        (true, false) => "done",
        (false, true) if read.text("status") != "done" => return,
        (false, _) => "in_progress",
    };
    set_field(phase, PHASE.fields, "status", json::raw(status));
}

/// The ids and titles among the phases, or among one phase's steps.
#[derive(Default)]
struct Names {
    title_by_id: HashMap<String, String>,
    id_by_title: HashMap<String, String>,
}

impl Names {
    fn of<'a>(siblings: impl Iterator<Item = &'a str>) -> Self {
        let mut names = Self::default();
        siblings.for_each(|raw| names.add(&text_of(raw, "id"), &text_of(raw, "title")));
        names
    }

    fn add(&mut self, id: &str, title: &str) {
        self.title_by_id.entry(id.to_owned()).or_insert_with(|| title.to_owned());
        self.id_by_title.entry(title.to_owned()).or_insert_with(|| id.to_owned());
    }

    /// The id for a new phase or step, and whether it is new: one with the same title is the same one sent again.
    fn choose_id(&self, noun: &'static str, id: Option<&str>, title: &str) -> Result<(String, bool)> {
        if let Some(id) = id {
            return match self.title_by_id.get(id) {
                Some(existing) if existing != title => {
                    let problem = Problem::new(format!("{noun} `{id}` exists already, with another title"));
                    Err(problem.with_hint(format!("choose another id, or change it with update_{noun}")))
                }
                existing => Ok((id.to_owned(), existing.is_none())),
            };
        }
        if let Some(id) = self.id_by_title.get(title) {
            return Ok((id.clone(), false));
        }
        let slug =
            Some(slug::of(title, LONGEST_SLUG)).filter(|slug| !slug.is_empty()).unwrap_or_else(|| noun.to_owned());
        let mut candidates =
            (1..=self.title_by_id.len() + 1).map(|n| if n == 1 { slug.clone() } else { format!("{slug}-{n}") });
        Ok((candidates.find(|id| !self.title_by_id.contains_key(id)).expect("more candidates than siblings"), true))
    }
}
