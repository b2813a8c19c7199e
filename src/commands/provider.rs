//! What commands show of the provider: what it read, and what it cost.

use forge_app::Context;
use forge_app::consult::{DAYS_KEPT, Ledger, Occasion, Readings, Settings, Spent};
use forge_base::budget::line;
use forge_base::{Problem, time};
use forge_memory::decisions::{Backlog, MAX_TRIES};
use forge_store::Store;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::effects;
use crate::ui::{FAINT, STRONG, Ui, count, local_time};

/// Works off the queue, if a provider is on, and says what came of it.
pub(super) fn read_queue(context: &Context, store: &Store, occasion: Occasion, ui: &Ui) -> Option<Readings> {
    if !context.provider.is_on() {
        return None;
    }
    let spinner = ui.spinner("Asking the provider");
    let readings = context.provider.read_queue(store, occasion)?;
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

/// The calls of all this user's projects, and this project's queue.
pub(super) struct Spending<'a> {
    settings: Option<&'a Settings>,
    ledger: Ledger,
    backlog: Backlog,
    now: Timestamp,
}

impl<'a> Spending<'a> {
    pub(super) fn read(context: &'a Context, store: &Store, ui: &Ui) -> Result<Self, Problem> {
        let settings = context.provider.settings().and_then(|settings| settings.map_err(|bad| ui.warn(&[bad])).ok());
        let ledger = context.provider.ledger().map_err(|error| ui.warn(&[error.into()])).unwrap_or_default();
        Ok(Self { settings, ledger, backlog: store.read_with(|_, memos| Backlog::read(memos))?.1, now: store.now() })
    }

    fn is_unused(&self) -> bool {
        self.settings.is_none() && self.ledger.lately(self.now).calls == 0 && self.backlog.waiting == 0
    }

    pub(super) fn to_json(&self) -> Value {
        let trouble = self.ledger.trouble.as_ref();
        json!({
            "name": self.settings.map(|settings| settings.provider.name()),
            "fastModel": self.settings.map(|settings| &settings.fast_model),
            "qualityModel": self.settings.map(|settings| &settings.quality_model),
            "dailyCalls": self.settings.map(|settings| settings.daily_calls),
            "today": self.ledger.today(self.now),
            "last30Days": self.ledger.lately(self.now),
            "queued": self.backlog.waiting,
            "givenUp": self.backlog.given_up,
            "lastFailure": trouble.map(|trouble| json!({"time": time::format(trouble.time), "message": trouble.message})),
        })
    }

    pub(super) fn show(&self) -> String {
        if self.is_unused() {
            return String::new();
        }
        let spent = |Spent { calls, failed, input_tokens, output_tokens }, cap: Option<u32>| {
            let calls = cap.map_or_else(|| count(calls as usize, "call"), |cap| format!("{calls} of {cap} calls"));
            format!("{calls}, {failed} failed; {input_tokens} tokens in, {output_tokens} out")
        };
        let Backlog { waiting, given_up } = self.backlog;
        let given_up = (given_up > 0).then(|| format!("; {given_up} given up after {MAX_TRIES} tries"));
        let cap = self.settings.map(|settings| settings.daily_calls);
        let mut rows = vec![
            ("Today (UTC), all projects".to_owned(), spent(self.ledger.today(self.now), cap)),
            (format!("Last {DAYS_KEPT} days"), spent(self.ledger.lately(self.now), None)),
            ("Queued in this project".to_owned(), count(waiting, "turn") + &given_up.unwrap_or_default()),
        ];
        rows.extend(self.ledger.trouble.as_ref().map(|trouble| {
            (
                "The last call failed".to_owned(),
                format!("{}: {}", local_time(trouble.time), line(&trouble.message, 400)),
            )
        }));
        let rows: String = rows.iter().map(|(label, text)| format!("  {label:<28}{text}\n")).collect();
        format!("\n{STRONG}Provider{STRONG:#}: {}\n{rows}", self.settings.map_or_else(|| "off".to_owned(), describe))
    }
}

pub(super) fn describe(settings: &Settings) -> String {
    let Settings { provider, base_url, fast_model, quality_model, .. } = settings;
    format!("{} at {base_url}; {fast_model} classifies, {quality_model} extracts", provider.name())
}
