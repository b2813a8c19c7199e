//! The bridge to Cortex, which is optional.

use super::{Subject, Verdict};

pub(super) fn check(subject: &Subject<'_>) -> Vec<Verdict> {
    const CHECK: &str = "cortex";
    let Ok(store) = &subject.store else { return Vec::new() };
    vec![match subject.context.code.cortex.check(store.project().root()) {
        None => Verdict::ok(CHECK, "not on PATH, so code context comes from the built-in index alone"),
        Some(Ok(project)) => {
            Verdict::ok(CHECK, format!("connected to its project `{}` (entities: {})", project.name, project.entities))
        }
        Some(Err(mut problem)) => {
            problem.message.insert_str(0, "not connected: ");
            Verdict::warning(CHECK, problem)
        }
    }]
}
