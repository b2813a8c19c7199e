//! The model provider, if one is on. The check spends no tokens.

use forge_app::consult::Error;
use forge_base::Problem;

use super::{Subject, Verdict};
use crate::commands::provider::describe;

const CHECK: &str = "provider";

pub(super) fn check(subject: &Subject<'_>) -> Vec<Verdict> {
    let warnings = subject.context.provider.warnings().iter().map(|problem| Verdict::warning(CHECK, problem.clone()));
    reach(subject).into_iter().chain(warnings).collect()
}

fn reach(subject: &Subject<'_>) -> Vec<Verdict> {
    let provider = &subject.context.provider;
    let Some((settings, unlisted)) = provider.settings().zip(provider.check()) else { return Vec::new() };
    let (settings, unlisted) = match settings.and_then(|settings| Ok((settings, unlisted?))) {
        Ok(checked) => checked,
        Err(problem) => return vec![Verdict::failure(CHECK, problem)],
    };
    let mut verdicts = vec![Verdict::ok(CHECK, describe(settings))];
    verdicts.extend(unlisted.iter().map(|model| {
        let problem = Problem::new(format!("the server does not list the model `{model}`"));
        Verdict::warning(CHECK, problem.with_hint("set FORGE_FAST_MODEL and FORGE_QUALITY_MODEL to models that it has"))
    }));
    let ledger = match provider.ledger() {
        Ok(ledger) => ledger,
        Err(error) => return verdicts.into_iter().chain([Verdict::failure(CHECK, error.into())]).collect(),
    };
    if ledger.today((subject.context.options.clock)()).calls >= settings.daily_calls.into() {
        verdicts.push(Verdict::warning(CHECK, Error::Capped(settings.daily_calls).into()));
    }
    verdicts.extend(ledger.trouble.filter(|trouble| trouble.address == settings.base_url).map(|trouble| {
        let problem = Problem::new(format!("the last call failed: {}", trouble.message));
        Verdict::warning(CHECK, problem.with_hint("`forge review` tries the queued turns again"))
    }));
    verdicts
}
