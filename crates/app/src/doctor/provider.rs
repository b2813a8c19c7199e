//! The model provider, if one is on. The check spends no tokens.

use forge_base::Problem;
use forge_models::providers::{Client, check_cap};

use super::{Subject, Verdict};
use crate::Context;

const CHECK: &str = "provider";

pub(super) fn check(subject: &Subject<'_>) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    if let Err(problem) = reach(subject.context, &mut verdicts) {
        verdicts.push(Verdict::failure(CHECK, problem));
    }
    verdicts.extend(subject.context.provider.warnings().iter().map(|problem| Verdict::warning(CHECK, problem.clone())));
    verdicts
}

fn reach(context: &Context, verdicts: &mut Vec<Verdict>) -> Result<(), Problem> {
    let Some(settings) = context.provider.settings().transpose()? else { return Ok(()) };
    let unlisted = Client::new(settings.clone())?.check()?;
    verdicts.push(Verdict::ok(CHECK, settings.to_string()));
    let mut warn = |problem| verdicts.push(Verdict::warning(CHECK, problem));
    for model in unlisted {
        let problem = Problem::new(format!("the server does not list the model `{model}`"));
        warn(problem.with_hint("set FORGE_FAST_MODEL and FORGE_QUALITY_MODEL to models that it has"));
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
