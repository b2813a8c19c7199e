//! The specification that is made from the team's records.

use forge_base::Problem;
use forge_memory::decisions::{self, Model};
use forge_store::Store;

use crate::{Context, Memory};

pub use forge_memory::decisions::{Drafted, Drift, SECTION_PREFIX, SPEC_PATH, Section, Spec};

/// Writes the sections that are missing or outdated, and those in `again`. Unless `is_plain`, a provider words them.
pub fn draft(context: &Context, again: &[String], is_plain: bool) -> Result<(Drafted, Model), Problem> {
    let store = context.store()?;
    let memory = Memory::read_shared(&store, &context.home)?;
    let due = Spec::due(Spec::read(&memory.snapshot).as_ref(), &memory.model, again)?;
    let can_write = memory.snapshot.fault(SPEC_PATH).is_none();
    let (prose, problems) = crate::consult::word_sections(context, if is_plain || !can_write { &[] } else { &due });
    let mut drafted = decisions::draft_spec(&store, &memory.name(), again, &prose)?;
    drafted.warnings.extend(problems);
    Ok((drafted, shared_model(&store)?))
}

pub fn approve(context: &Context, sections: &[String], as_is: bool) -> Result<(Drafted, Model), Problem> {
    let store = context.store()?;
    Ok((decisions::approve_sections(&store, sections, as_is)?, shared_model(&store)?))
}

fn shared_model(store: &Store) -> Result<Model, Problem> {
    Ok(Model::read(&store.read()?, store.project()).into_shared())
}
