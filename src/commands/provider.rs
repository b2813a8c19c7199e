//! What commands show of the provider: what it read, and what it cost.

use forge_app::consult::{self, Backlog, DAYS_KEPT, MAX_TRIES, Occasion, Readings, Settings, Spending, Spent};
use forge_app::{Context, Store};
use forge_base::budget::line;
use forge_base::time;
use serde_json::{Value, json};

use super::effects;
use crate::ui::{FAINT, STRONG, Ui, count, local_time};

/// Works off the queue, if a provider is on, and says what came of it.
pub(super) fn read_queue(context: &Context, store: &Store, occasion: Occasion, ui: &Ui) -> Option<Readings> {
    if !context.provider.is_on() {
        return None;
    }
    let spinner = ui.spinner("Asking the provider");
    let readings = consult::read_queue(context, store, occasion)?;
    spinner.finish_and_clear();
    if readings.turns > 0 {
        let sentences: String = readings.outcome.effects.iter().map(effects::sentence).collect();
        let news = if sentences.is_empty() { ", and added nothing" } else { ":" };
        ui.say(
            format!("{FAINT}The provider read {}{news}{FAINT:#}\n{sentences}", count(readings.turns, "turn"))
                .trim_end(),
        );
    }
    ui.warn(&readings.failures);
    if readings.waiting > 0 && readings.failures.is_empty() && occasion == Occasion::Turn {
        ui.hint(&format!("`forge review` has it read {} more", count(readings.waiting, "queued turn")));
    }
    Some(readings)
}

/// A command's report, with the provider's part if there is one.
pub(super) fn with_readings(mut report: Value, readings: Option<&Readings>) -> Value {
    let Some(readings) = readings.map(Readings::to_json) else { return report };
    for list in ["records", "tensions"] {
        let Some(known) = report.get_mut(list).and_then(Value::as_array_mut) else { continue };
        for item in readings[list].as_array().into_iter().flatten() {
            known.retain(|earlier| earlier["id"] != item["id"]);
            known.push(item.clone());
        }
    }
    report["provider"] = readings;
    report
}

pub(super) fn spending_json(spending: &Spending) -> Value {
    let settings = spending.settings.as_ref();
    let failure = spending.last_failure.as_ref();
    json!({
        "name": settings.map(|settings| settings.service.name()),
        "fastModel": settings.map(|settings| &settings.fast_model),
        "qualityModel": settings.map(|settings| &settings.quality_model),
        "dailyCalls": settings.map(|settings| settings.daily_calls),
        "today": spending.today,
        "last30Days": spending.lately,
        "queued": spending.backlog.waiting,
        "givenUp": spending.backlog.given_up,
        "lastFailure": failure.map(|failure| json!({"time": time::format(failure.time), "message": failure.message})),
    })
}

pub(super) fn show_spending(spending: &Spending) -> String {
    let settings = spending.settings.as_ref();
    let Backlog { waiting, given_up } = spending.backlog;
    if settings.is_none() && spending.lately.calls == 0 && waiting == 0 {
        return String::new();
    }
    let row = |label: &str, text: String| format!("  {label:<28}{text}\n");
    let spent = |Spent { calls, failed, input_tokens, output_tokens }, cap: Option<u32>| {
        let calls = cap.map_or_else(|| count(calls as usize, "call"), |cap| format!("{calls} of {cap} calls"));
        format!("{calls}, {failed} failed; {input_tokens} tokens in, {output_tokens} out")
    };
    let mut queued = count(waiting, "turn");
    if given_up > 0 {
        queued += &format!("; {given_up} left for `forge review` after {MAX_TRIES} tries");
    }
    let mut text =
        format!("\n{STRONG}Provider{STRONG:#}: {}\n", settings.map_or("off".to_owned(), Settings::to_string));
    text += &row("Today (UTC), all projects", spent(spending.today, settings.map(|settings| settings.daily_calls)));
    text += &row(&format!("Last {DAYS_KEPT} days"), spent(spending.lately, None));
    text += &row("Queued in this project", queued);
    if let Some(failure) = &spending.last_failure {
        text += &row("The last call failed", format!("{}: {}", local_time(failure.time), line(&failure.message, 400)));
    }
    text
}
