//! Working off the queue: the fast model says whether a turn matters, and the quality model what it says.

use std::path::Path;
use std::time::Duration;

use forge_base::Problem;
use forge_memory::decisions::{self, Backlog, Item, Lease, Outcome, Pick, Setback};
use forge_models::providers::{Blame, CallError, Meter, Patience, Request, Tier, longest_call};
use forge_store::Store;
use serde_json::{Value, json};

use super::prompts;
use crate::{Context, related_code};

/// The answers are far shorter, but a model that thinks first spends tokens on that.
const CLASSIFY_TOKENS: u32 = 2_000;
const EXTRACT_TOKENS: u32 = 6_000;
const LEASE_MARGIN: Duration = Duration::from_secs(120);

/// Why the queue is worked off now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// A turn has just come in, and its caller waits. One older turn goes with it, so that a backlog shrinks.
    Turn,
    /// The user asked: every turn is tried, even one that failed a moment ago.
    Review,
    Background,
}

#[derive(Debug, Default)]
pub struct Readings {
    /// How many turns were read.
    pub turns: usize,
    /// What that added to the built-in extractor's results.
    pub outcome: Outcome,
    pub failures: Vec<Problem>,
    /// How many turns still wait.
    pub waiting: usize,
}

impl Readings {
    pub fn to_json(&self) -> Value {
        let mut json = self.outcome.to_json();
        (json["turns"], json["waiting"]) = (self.turns.into(), self.waiting.into());
        json["failures"] = json!(self.failures);
        json
    }
}

/// `None` if no provider is on. A failure leaves its turn queued and changes no record.
pub fn read_queue(context: &Context, store: &Store, occasion: Occasion) -> Option<Readings> {
    let patience = match occasion {
        Occasion::Turn => Patience::Some,
        Occasion::Review => Patience::None,
        Occasion::Background => Patience::Full,
    };
    let meter = Meter::new(&context.provider, &*context.options.clock, patience)?;
    let mut readings = Readings::default();
    let done = meter.and_then(|meter| work_off(&meter, store, occasion, &mut readings));
    let backlog = store.read_with(|_, memos| Backlog::read(memos));
    readings.waiting = backlog.map_or(0, |(_, backlog)| backlog.waiting);
    // With nothing to read, nothing has gone wrong.
    if let Err(problem) = done
        && readings.waiting > 0
    {
        readings.failures.push(told(problem, false));
    }
    Some(readings)
}

fn work_off(meter: &Meter<'_>, store: &Store, occasion: Occasion, readings: &mut Readings) -> Result<(), Problem> {
    let most = if occasion == Occasion::Turn { 2 } else { usize::MAX };
    let duration = longest_call(meter.settings) * 2 + LEASE_MARGIN;
    let mut tried = Vec::new();
    while tried.len() < most {
        meter.check()?;
        let is_impatient = occasion == Occasion::Review;
        let pick = Pick { among_newest: most - tried.len(), is_impatient, except: &tried, duration };
        let Some(mut lease) = decisions::lease_turn(store, pick)? else { break };
        tried.push(lease.turn.key.clone());
        match read(meter, store, &mut lease) {
            Ok(Outcome { effects, operation, warnings, .. }) => {
                readings.turns += 1;
                readings.outcome.effects.extend(effects);
                readings.outcome.operation = operation.or(readings.outcome.operation);
                readings.outcome.warnings = warnings;
            }
            Err(CallError { problem, blame }) => {
                let setback = if blame == Blame::Provider { Setback::AnyTurn } else { Setback::ThisTurn };
                decisions::put_back(store, &lease, setback)?;
                let problem = told(problem, setback == Setback::ThisTurn && lease.is_last_try());
                if !readings.failures.contains(&problem) {
                    readings.failures.push(problem);
                }
                if blame != Blame::Request {
                    break;
                }
            }
        }
    }
    Ok(())
}

/// A record that cannot be written may be this turn's doing.
fn unwritten(error: impl Into<Problem>) -> CallError {
    CallError { problem: error.into(), blame: Blame::Unclear }
}

fn told(problem: Problem, is_given_up: bool) -> Problem {
    let fate = if is_given_up { "waits for `forge review`" } else { "stays queued" };
    Problem { message: format!("{}; the built-in result stands, and the turn {fate}", problem.message), ..problem }
}

fn read(meter: &Meter<'_>, store: &Store, lease: &mut Lease) -> Result<Outcome, CallError> {
    if !lease.matters {
        let answer = meter.ask(Request {
            tier: Tier::Fast,
            system: prompts::CLASSIFY,
            user: &prompts::input(&lease.turn.body, None),
            schema_name: "class",
            schema: &prompts::class_schema(),
            max_tokens: CLASSIFY_TOKENS,
        })?;
        if answer["class"] == prompts::NOISE {
            return decisions::apply_reading(store, lease, &[], &[], &Default::default()).map_err(unwritten);
        }
        lease.matters = true;
    }
    let related = decisions::related_records(store, &lease.turn).map_err(unwritten)?;
    let mut answer = meter.ask(Request {
        tier: Tier::Quality,
        system: prompts::EXTRACT,
        user: &prompts::input(&lease.turn.body, Some(&related)),
        schema_name: "records",
        schema: &prompts::records_schema(),
        max_tokens: EXTRACT_TOKENS,
    })?;
    let items = answer["records"].as_array_mut().into_iter().flatten().take(prompts::MOST_RECORDS);
    let items: Vec<Item> = items.map(|given| item(given, store.project().root())).collect();
    // One bad item does not sink the others, but an answer with no good one is worth another try.
    if let Some(fault) = items.first().and_then(Item::fault).filter(|_| items.iter().all(|item| item.fault().is_some()))
    {
        return Err(CallError::unusable(fault));
    }
    let code = related_code::of_items(store.project(), &items);
    decisions::apply_reading(store, lease, &items, &related, &code).map_err(unwritten)
}

fn item(given: &mut Value, root: &Path) -> Item {
    if let Some(fields) = given.as_object_mut() {
        fields.retain(|name, _| !prompts::WITHHELD_FIELDS.contains(&name.as_str()));
        // Small models fill a list that they have nothing for with an empty text.
        for list in fields.values_mut().filter_map(Value::as_array_mut) {
            list.retain(|text| text.as_str().is_some_and(|text| !text.trim().is_empty()));
        }
        // An empty list would clear that of a record which the item corrects.
        fields.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty()));
        // From the agent, silence means a commitment. From a model that was told to say so, it does not.
        fields.entry("commitment").or_insert_with(|| "leaning".into());
    }
    Item::read(given, root).with_clash(given[prompts::CLASH].as_str().unwrap_or_default())
}
