//! The model provider, if one is on. The check spends no tokens.

use forge_base::Problem;
use forge_models::providers::{Client, check_cap};

use super::{Diagnosis, Subject};
use crate::Context;

const CHECK: &str = "provider";

pub(super) fn check(subject: &Subject<'_>) -> Vec<Diagnosis> {
    let mut diagnoses = Vec::new();
    if let Err(problem) = reach(subject.context, &mut diagnoses) {
        diagnoses.push(Diagnosis::failure(CHECK, problem));
    }
    diagnoses
        .extend(subject.context.provider.warnings().iter().map(|problem| Diagnosis::warning(CHECK, problem.clone())));
    diagnoses
}

fn reach(context: &Context, diagnoses: &mut Vec<Diagnosis>) -> Result<(), Problem> {
    let Some(settings) = context.provider.settings().transpose()? else { return Ok(()) };
    let doubts = Client::new(settings.clone())?.check()?;
    diagnoses.push(Diagnosis::ok(CHECK, settings.to_string()));
    let mut warn = |problem| diagnoses.push(Diagnosis::warning(CHECK, problem));
    for doubt in doubts {
        warn(Problem::new(doubt).with_hint("set FORGE_FAST_MODEL and FORGE_QUALITY_MODEL to models that it has"));
    }
    let ledger = context.provider.ledger()?;
    if let Err(problem) = check_cap(&ledger, settings, (context.options.clock)()) {
        warn(problem);
    }
    if let Some(trouble) = ledger.trouble.filter(|trouble| trouble.address == settings.base_url) {
        let problem = Problem::new(format!("the last call failed: {}", trouble.message));
        warn(problem.with_hint("`forge review` tries the queued turns again"));
    }
    Ok(())
}
