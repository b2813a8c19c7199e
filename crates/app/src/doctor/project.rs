//! The project's files and its journal.

use forge_base::Problem;
use forge_base::text::count;
use forge_store::Registry;

use super::{Diagnosis, Subject};
use crate::guard::Rules;
use crate::{Memory, records};

pub(super) fn files(subject: &Subject<'_>) -> Vec<Diagnosis> {
    const CHECK: &str = "project";
    let home = &subject.context.home;
    let read = subject.store.clone().and_then(|store| Ok((Memory::read(&store, home)?, store.check_journal().err())));
    let (memory, journal_error) = match read {
        Ok(read) => read,
        Err(problem) => return vec![Diagnosis::failure(CHECK, problem)],
    };
    let project = &memory.project;
    let failures: Vec<Problem> = memory.snapshot.faults(|_| true).chain(memory.config.problems.clone()).collect();
    let journal_error = journal_error.map(Problem::from);
    let is_news = |problem: &&Problem| !failures.contains(problem) && journal_error.as_ref() != Some(problem);

    let mut diagnoses: Vec<Diagnosis> =
        failures.iter().map(|problem| Diagnosis::failure(CHECK, problem.clone())).collect();
    if failures.is_empty() {
        diagnoses.push(Diagnosis::ok(CHECK, format!("`{}`", project.root().display())));
    }
    diagnoses.extend(memory.warnings.iter().filter(is_news).map(|problem| Diagnosis::warning(CHECK, problem.clone())));
    diagnoses.extend(memory.config.unknown_keys().map(|problem| Diagnosis::warning(CHECK, problem)));
    let problems = Rules::of(&memory.model, project).problems.into_iter().map(Problem::new);
    diagnoses
        .extend(problems.map(|problem| Diagnosis::failure_or(CHECK, problem, "mend it there, or with `forge edit`")));
    diagnoses
        .extend(memory.model.documents_summary().map(|found| Diagnosis::ok(CHECK, format!("read in place: {found}"))));
    diagnoses
        .extend(memory.model.documents_problems().iter().map(|problem| Diagnosis::warning(CHECK, problem.clone())));
    let clashes = records::unseen_clashes(&memory.model);
    diagnoses.extend(clashes.map(|problem| Diagnosis::warning(CHECK, problem)));
    if let Err(error) = Registry::read(home) {
        diagnoses.push(Diagnosis::failure(CHECK, error.into()));
    } else if !project.allows_hooks(home) {
        let problem = Problem::new("you have not set up Forge here, so hooks do nothing");
        diagnoses.push(Diagnosis::warning(CHECK, problem.with_hint("run `forge setup`")));
    }
    diagnoses
}

pub(super) fn journal(subject: &Subject<'_>) -> Vec<Diagnosis> {
    const CHECK: &str = "journal";
    let Ok(store) = &subject.store else { return Vec::new() };
    let mut diagnoses = vec![match store.check_journal() {
        Ok(None) => Diagnosis::ok(CHECK, "sound and empty"),
        Ok(Some(newest)) => {
            let operations = count(newest.number as usize, "operation");
            Diagnosis::ok(CHECK, format!("sound, with {operations}; the last at {}", (subject.show_time)(newest.time)))
        }
        Err(error) => Diagnosis::failure(CHECK, error.into()),
    }];
    let waiting = store.spooled().len();
    if waiting > 0 {
        let problem = Problem::new(format!("not yet in the journal: {} from hooks", count(waiting, "message")))
            .with_hint("each call tries again; see that the disk has space, and that no other Forge hangs");
        diagnoses.push(Diagnosis::warning(CHECK, problem));
    }
    diagnoses
}
