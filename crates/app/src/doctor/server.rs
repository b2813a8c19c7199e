//! The program that clients start.

use forge_agents::PROGRAM;
use forge_base::Problem;
use forge_base::text::count;

use super::{Diagnosis, Subject};
use crate::Launcher;

const CHECK: &str = "server";
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) fn check(subject: &Subject<'_>) -> Vec<Diagnosis> {
    let launcher = Launcher::find(subject.context, &subject.site.machine);
    vec![match launcher.probe(&subject.context.directory) {
        Ok(probe) if probe.version == VERSION => {
            Diagnosis::ok(CHECK, format!("`{PROGRAM}` answers, with {}", count(probe.tools.len(), "tool")))
        }
        Ok(probe) => {
            let problem = Problem::new(format!("`{PROGRAM}` is version {}, and this is {VERSION}", probe.version));
            Diagnosis::warning(CHECK, problem.with_hint(launcher.fix))
        }
        Err(problem) => Diagnosis::failure(CHECK, problem),
    }]
}
