//! The bridge to Cortex, which is optional.

use super::{Diagnosis, Subject};

pub(super) fn check(subject: &Subject<'_>) -> Vec<Diagnosis> {
    const CHECK: &str = "cortex";
    let Ok(store) = &subject.store else { return Vec::new() };
    vec![match subject.context.code.cortex.check(store.project().root()) {
        None => Diagnosis::ok(CHECK, "not on PATH, so code context comes from the built-in index alone"),
        Some(Ok(project)) => Diagnosis::ok(
            CHECK,
            format!("connected to its project `{}` (entities: {})", project.name, project.entities),
        ),
        Some(Err(mut problem)) => {
            problem.message.insert_str(0, "not connected: ");
            Diagnosis::warning(CHECK, problem)
        }
    }]
}
