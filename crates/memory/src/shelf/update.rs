//! One exact change to the shelf.

use forge_base::Problem;
use forge_store::{Store, Written};

use crate::shelf::actions::{Action, MemoryAction, ShapeAction, Update};
use crate::shelf::editor::{self, Change};
use crate::shelf::kinds::Domain;
use crate::shelf::{Result, phases, plan, records, shape};

pub fn update(store: &Store, Update { action, domain }: &Update) -> Result<Written<Change>> {
    let (name, domains): (&str, &[Domain]) = match action {
        Action::Memory(action @ (MemoryAction::UpdateRecord(_) | MemoryAction::RemoveRecord { .. })) => {
            (action.into(), &[Domain::Memory, Domain::Plan])
        }
        Action::Memory(action) => (action.into(), &[Domain::Memory]),
        Action::Plan(action) => (action.into(), &[Domain::Plan]),
        Action::Phases(action) => (action.into(), &[Domain::Phases]),
    };
    if domain.is_some_and(|domain| !domains.contains(&domain)) {
        let domains: Vec<&str> = domains.iter().map(Into::into).collect();
        return Err(Problem::new(format!("`domain` must be {} for the action {name}", domains.join(" or "))));
    }
    editor::write(store, name, |editor| match action {
        Action::Memory(action) => records::apply(editor, action),
        Action::Plan(action) => plan::apply(editor, action),
        Action::Phases(action) => phases::apply(editor, action),
    })
}

pub fn update_shape(store: &Store, action: &ShapeAction) -> Result<Written<Change>> {
    editor::write(store, action.into(), |editor| shape::apply(editor, action))
}
