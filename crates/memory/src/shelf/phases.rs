//! Actions on `phases.json`: phases, their steps, and how a phase's status follows them.

use std::collections::HashMap;

use forge_base::json::{self, Object, Raw};
use forge_base::schema::Shape::{self, AnyText, Key, NewId, Text};
use forge_base::schema::{Arguments, Field, MAX_ITEMS, Stored};
use forge_base::slug;

use crate::shelf::PHASES;
use crate::shelf::editor::{Editor, new_record, set_field, set_fields};
use crate::shelf::error::{Error, Result};
use crate::shelf::kinds::{FILES, PHASE, PROGRESS, STEP_FIELDS, TITLE};
use crate::shelf::update::{Action, Done};

const PHASE_ID: Field = Field::required("phaseId", Key);
const STEP_ID: Field = Field::required("stepId", Key);
const NEW_TITLE: Field = Field::optional("title", Text);
const STATUS: Field = Field::optional("status", PROGRESS);
const NOTES: Field = Field::optional("notes", AnyText);
const POSITION: Field = Field::optional("position", Shape::Integer { min: 1, max: u32::MAX as u64 }).help("1 is first");
const NEW_STEP: Shape = Shape::Object(&[Field::optional("id", NewId), TITLE, STATUS]);
/// Ids of phases and steps are typed into every checkpoint, so they are words and not UUIDs.
pub(crate) const LONGEST_SLUG: usize = 40;

const fn action(
    name: &'static str,
    fields: &'static [Field],
    run: fn(&mut Editor<'_, '_>, &Arguments) -> Result<Done>,
) -> Action {
    Action { name, files: &[PHASES], fields, run }
}

pub(crate) const ACTIONS: &[Action] = &[
    action(
        "add_phase",
        &[
            TITLE,
            Field::optional("phaseId", NewId),
            Field::optional("steps", Shape::list(&NEW_STEP, MAX_ITEMS)),
            STATUS,
            POSITION,
            FILES,
        ],
        add_phase,
    ),
    action("update_phase", &[PHASE_ID, NEW_TITLE, STATUS, POSITION, FILES], |editor, given| {
        given.require_any("update_phase", &["title", "status", "position", "relatedFiles"])?;
        update_phase(editor, given)
    }),
    action("set_phase_status", &[PHASE_ID, Field::required("status", PROGRESS)], update_phase),
    action("remove_phase", &[PHASE_ID], |editor, given| {
        editor.remove(PHASE, given.required("phaseId"))?;
        Ok(done(given.required("phaseId"), Vec::new(), "Removed the phase and its steps."))
    }),
    action(
        "add_step",
        &[PHASE_ID, TITLE, Field::optional("stepId", NewId), STATUS, NOTES, POSITION, FILES],
        |editor, given| {
            let phase = given.required("phaseId");
            let (id, is_new) = edit_steps(editor, phase, |steps| steps.add(given.text("stepId"), given))?;
            Ok(done(phase, vec![id], if is_new { "Added the step." } else { "The phase has that step already." }))
        },
    ),
    action("update_step", &[PHASE_ID, STEP_ID, NEW_TITLE, STATUS, NOTES, POSITION, FILES], |editor, given| {
        given.require_any("update_step", &["title", "status", "notes", "position", "relatedFiles"])?;
        update_step(editor, given)
    }),
    action("remove_step", &[PHASE_ID, STEP_ID], |editor, given| {
        let (phase, step) = (given.required("phaseId"), given.required("stepId"));
        edit_steps(editor, phase, |steps| steps.take(step))?;
        Ok(done(phase, vec![step.to_owned()], "Removed the step."))
    }),
];

fn done(phase: &str, step_ids: Vec<String>, message: &str) -> Done {
    Done { phase_id: Some(phase.to_owned()), step_ids, ..Done::new(message) }
}

fn add_phase(editor: &mut Editor<'_, '_>, given: &Arguments) -> Result<Done> {
    let document = editor.file_with_list(PHASES, PHASE.list)?;
    let siblings = Names::of(document.list(PHASE.list).map(|(_, raw)| raw));
    let (id, is_new) = siblings.choose_id("phase", given.text("phaseId"), given.required("title"))?;
    if is_new {
        let phase = new_record(PHASE.fields, &given.clone().without("steps").with("id", &*id));
        document.set_at(PHASE.list, &id, index(given).unwrap_or(usize::MAX), phase.to_raw());
    }
    let new_steps = given.objects("steps");
    let step_ids = edit_steps(editor, &id, |steps| {
        // A status given for the phase stands, whatever its steps say.
        steps.decide_status = !given.has("status") && !new_steps.is_empty();
        new_steps.iter().map(|step| Ok(steps.add(step.text("id"), step)?.0)).collect()
    })?;
    Ok(done(
        &id,
        step_ids,
        if is_new { "Added the phase." } else { "That phase exists already; any new steps were added." },
    ))
}

fn update_phase(editor: &mut Editor<'_, '_>, given: &Arguments) -> Result<Done> {
    let id = given.required("phaseId");
    let phase = editor.edit(PHASE, id, |phase| {
        set_fields(phase, PHASE.fields, given);
        Ok(phase.to_raw())
    })?;
    if let Some(index) = index(given) {
        editor.file(PHASES)?.set_at(PHASE.list, id, index, phase);
    }
    Ok(done(id, Vec::new(), "Updated the phase."))
}

pub(crate) fn update_step(editor: &mut Editor<'_, '_>, given: &Arguments) -> Result<Done> {
    let (phase, id) = (given.required("phaseId"), given.required("stepId"));
    edit_steps(editor, phase, |steps| {
        let (old_index, mut step) = steps.take(id)?;
        set_fields(&mut step, STEP_FIELDS, given);
        steps.insert(index(given).unwrap_or(old_index), &step);
        steps.decide_status = given.has("status");
        Ok(())
    })?;
    Ok(done(phase, vec![id.to_owned()], "Updated the step."))
}

fn index(given: &Arguments) -> Option<usize> {
    given.number("position").map(|position| position - 1)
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
    fn add(&mut self, id: Option<&str>, given: &Arguments) -> Result<(String, bool)> {
        let names = self.names.get_or_insert_with(|| Names::of(self.items.iter().map(|raw| &**raw)));
        let (id, is_new) = names.choose_id("step", id, given.required("title"))?;
        if is_new {
            names.add(&id, given.required("title"));
            self.insert(index(given).unwrap_or(usize::MAX), &new_record(STEP_FIELDS, &given.clone().with("id", &*id)));
        }
        Ok((id, is_new))
    }

    fn insert(&mut self, index: usize, step: &Object) {
        self.items.insert(index.min(self.items.len()), step.to_raw());
    }

    fn take(&mut self, id: &str) -> Result<(usize, Object)> {
        let Some(index) = self.items.iter().position(|step| text_of(step, "id") == id) else {
            let known = self.items.iter().map(|step| text_of(step, "id")).collect();
            return Err(Error::Unknown {
                owner: format!("phase `{}`", self.phase),
                noun: "step",
                id: id.to_owned(),
                known,
            });
        };
        Ok((index, Object::parse(&self.items.remove(index)).unwrap_or_default()))
    }
}

fn edit_steps<T>(editor: &mut Editor<'_, '_>, id: &str, change: impl FnOnce(&mut Steps<'_>) -> Result<T>) -> Result<T> {
    editor.edit(PHASE, id, |phase| {
        let items = json::items(phase.raw("steps").filter(|raw| *raw != "null").unwrap_or("[]"));
        let items =
            items.ok_or_else(|| Error::WrongType { file: PHASES, key: format!("{id}.steps"), expected: "a list" })?;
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
                Some(existing) if existing != title => Err(Error::Taken { noun, id: id.to_owned() }),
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

pub(crate) fn text_of(raw: &str, key: &str) -> String {
    Object::parse(raw).and_then(|object| object.get(key)).unwrap_or_default()
}
