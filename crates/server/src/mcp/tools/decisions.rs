//! GZOO Forge's tools. Their results are text, in that tool's form, with a sentence for each change.

use std::path::Path;
use std::sync::LazyLock;

use forge_app::Memory;
use forge_app::consult::{Occasion, Readings};
use forge_app::projects::{Precedent, Projects};
use forge_app::turn::{FrontEnd, Report, Request};
use forge_base::Problem;
use forge_base::budget::{self, line};
use forge_base::schema::{Arguments, Field, Shape, json_schema};
use forge_code::{Cortex, Wait};
use forge_memory::decisions::{
    Approver, Closing, ITEM_FIELDS, Kind, MAX_ITEMS, Outcome, REQUIRED_FIELDS, Record, Severity, Speaker, Topic, What,
    noun,
};
use serde_json::{Map, Value, json};

use super::{Call, Effect, Reply, Tool};

/// The most that a result takes.
const RESULT_BYTES: usize = 6_000;
const LINE_BYTES: usize = 700;
const CORTEX_SHOWN: usize = 3;

const TURN: &[Field] = &[
    Field::required("text", Shape::Text).help("The user's message, word for word"),
    Field::optional("speaker", Shape::choice(&["user", "system"])).help("system for your own observations"),
    Field::optional("previous", Shape::AnyText).help("Your message just before, if the user is answering it"),
];
const APPROVE: &[Field] = &[Field::required("decisionHint", Shape::Text).help("Its id, or words from it")];
const QUERY: &[Field] = &[Field::required("query", Shape::Text)];
const END: &[Field] = &[Field::optional("reason", Shape::choice(&["explicit_close", "time_gap"]))];
const RESOLVE: &[Field] = &[
    Field::required("tensionHint", Shape::Text).help("Its id, or words from it"),
    Field::required("resolution", Shape::Text),
    Field::optional("action", Shape::choice(&["resolve", "dismiss"])).help("dismiss if there was no conflict"),
];
const BULK: &[Field] = &[
    Field::required("filter", Shape::choice(&["all", "informational", "significant", "blocking"])),
    Field::required("resolution", Shape::Text),
];

pub(super) const TOOLS: &[Tool] = &[
    super::remember::TOOL,
    Tool {
        name: "forge_process_turn",
        title: "Pass on a whole turn",
        effect: Effect::Writes,
        is_structured: false,
        describe: || {
            "For GZOO Forge's workflows; otherwise use forge_remember. Without `records`, a simple reader keeps what it \
             is sure of, for this user only."
                .to_owned()
        },
        input: turn_schema,
        run: process_turn,
    },
    Tool {
        name: "forge_approve",
        title: "Commit to a leaning",
        effect: Effect::Writes,
        is_structured: false,
        describe: || {
            "Makes a leaning decided, or confirms a candidate. Only after the user has plainly said so.".to_owned()
        },
        input: || json_schema(APPROVE),
        run: approve,
    },
    Tool {
        name: "forge_resolve_tension",
        title: "Close a tension",
        effect: Effect::Writes,
        is_structured: false,
        describe: || {
            "Closes one tension as the user says; both records stay. If they gave one up, call forge_remember with \
             `supersedes` instead."
                .to_owned()
        },
        input: || json_schema(RESOLVE),
        run: resolve_tension,
    },
    Tool {
        name: "forge_bulk_resolve_tensions",
        title: "Close many tensions",
        effect: Effect::Resets,
        is_structured: false,
        describe: || "Closes every open tension, or those of one severity. Only if the user asks for that.".to_owned(),
        input: || json_schema(BULK),
        run: bulk_resolve,
    },
    Tool {
        name: "forge_query_memory",
        title: "Search the user's other projects",
        effect: Effect::Reads,
        is_structured: false,
        describe: || {
            "Finds what the user decided, ruled out or weighed in any of their projects. It is history, not advice."
                .to_owned()
        },
        input: || json_schema(QUERY),
        run: query_memory,
    },
    Tool {
        name: "forge_end_session",
        title: "End the conversation",
        effect: Effect::Writes,
        is_structured: false,
        describe: || "Ends the conversation and counts its decisions. Optional: nothing is lost without it.".to_owned(),
        input: || json_schema(END),
        run: end_session,
    },
];

/// The conversation of this process, for calls that no hook saw.
pub(super) fn conversation() -> &'static str {
    static ID: LazyLock<String> = LazyLock::new(|| forge_memory::decisions::new_id("sess"));
    &ID
}

/// The items' other fields are spelt out once, in forge_remember.
fn turn_schema() -> Map<String, Value> {
    let main: Vec<Field> =
        ITEM_FIELDS.iter().filter(|field| REQUIRED_FIELDS.contains(&field.name)).map(|field| field.help("")).collect();
    let items = json_schema(&main);
    let mut schema = json_schema(TURN);
    schema["properties"]["records"] = json!({"type": "array", "items": items, "maxItems": MAX_ITEMS, "description": "With every field of forge_remember's"});
    schema
}

fn process_turn(&Call { context, given, connection }: &Call<'_>) -> Result<Reply, Problem> {
    let items = super::remember::items(given)?;
    let (given, store) = (Arguments::check(TURN, given)?, context.store()?);
    let speaker = given.text("speaker").and_then(Speaker::parse).unwrap_or(Speaker::User);
    let request = Request {
        text: given.required("text"),
        previous: given.text("previous"),
        from: FrontEnd::Tool { connection, speaker, items: &items },
    };
    let failed =
        |problem: Problem| Problem { message: format!("Error processing turn: {}", problem.message), ..problem };
    let cortex = context.code.cortex();
    let mut report = forge_app::turn::take(context, &store, request).map_err(failed)?;
    let outcome = &mut report.taken.outcome;
    join_code(outcome, cortex, store.project().root(), report.stale_index.take());
    outcome.warnings.extend(given.redacted().then(|| Problem::new("a secret was replaced by [REDACTED]")));
    outcome.warnings.extend_from_slice(context.provider.warnings());
    let readings = context.provider.read_queue(&store, Occasion::Turn);
    let mut lines = turn_lines(&report);
    lines.extend(report.precedents.into_iter().chain(readings.iter().flat_map(provider_lines)));
    Ok(within_budget(lines, "The whole picture is in forge://brief.").into())
}

/// Adds Cortex's matches for the first decision or open question. They are shown, and never stored.
fn join_code(outcome: &mut Outcome, cortex: &Cortex, root: &Path, unfinished: Option<Problem>) {
    let is_asked_about = |record: &&Record| matches!(record.kind, Kind::Decision | Kind::Exploration);
    let captured = outcome.effects.iter().filter(|effect| effect.is_capture() && effect.what != What::Held);
    let Some(record) = captured.map(|effect| &effect.record).find(is_asked_about) else { return };
    match cortex.search(root, record.statement(), Wait::Never) {
        Ok(matches) => outcome.code.extend(matches.into_iter().take(CORTEX_SHOWN)),
        Err(problem) => outcome.warnings.push(problem),
    }
    outcome.warnings.extend(unfinished);
}

fn turn_lines(Report { taken, related, .. }: &Report) -> Vec<String> {
    let mut lines = vec![format!("Classification: {} ({})", taken.class.as_str(), taken.confidence)];
    if !taken.other_classes.is_empty() {
        let classes: Vec<&str> = taken.other_classes.iter().map(|class| class.as_str()).collect();
        lines.push(format!("Additional types: {}", classes.join(", ")));
    }
    let (updates, others): (Vec<_>, Vec<_>) = taken.outcome.effects.iter().partition(|effect| effect.changes_model());
    lines.push(match updates.len() {
        0 => "No model updates (no-op turn)".to_owned(),
        count => format!("Model updates: {count}"),
    });
    for effect in &updates {
        let verb = match effect.what {
            What::Recorded | What::Raised if effect.record.kind != Kind::Goal => "insert",
            What::Committed | What::Locked => "promote",
            _ => "update",
        };
        lines.push(format!("  {verb} → {}", effect.record.kind.plural()));
    }
    let earlier = taken.captured_earlier.iter().flatten();
    lines.extend(earlier.map(|sentence| format!("When this prompt came in: {sentence}")));
    // Tensions and locks are told only if the conversation has room for them.
    let told = updates.iter().filter(|effect| !matches!(effect.what, What::Raised | What::Locked));
    lines.extend(told.chain(&others).map(|effect| effect.sentence()));
    let explained = taken.remembered.iter().enumerate().filter(|(_, result)| !result.why.is_empty());
    lines.extend(explained.map(|(at, result)| format!("`records[{at}]`: {}", result.why)));
    lines.extend(taken.outcome.of(What::Locked).map(|effect| format!("Auto-promoted: {} → locked", effect.record.id)));
    for notice in &taken.notices {
        if notice.topic == Topic::Promotion {
            lines.push(format!(
                "Promotion available: {} could move leaning → decided (requires explicit approval)",
                notice.id
            ));
        }
        lines.push(format!("[{}] {}", notice.priority.as_str().to_uppercase(), notice.message));
    }
    let mut escalations = taken.outcome.of(What::Raised).filter(|effect| {
        taken.notices.iter().any(|notice| notice.topic == Topic::Escalation && notice.id == effect.record.id)
    });
    if let Some(first) = escalations.next() {
        lines.extend(["CONSTRAINT CONFLICT DETECTED".to_owned(), first.record.statement().to_owned()]);
    }
    if !related.is_empty() {
        lines.push("Related records, for `conflictsWith`, `supersedes` or `dependsOn`:".to_owned());
        lines.extend(
            related.iter().map(|record| format!("  {}: {}", noun(record.kind, record.commitment()), record.cited())),
        );
    }
    let code = &taken.outcome.code;
    lines.extend(code.first().map(|_| format!("Codebase context ({} matches):", code.len())));
    lines.extend(
        code.iter()
            .map(|found| format!("  [{}] {} ({})", found.entity_type.to_uppercase(), found.summary(), found.place())),
    );
    lines.extend(warnings(&taken.outcome));
    lines
}

fn provider_lines(readings: &Readings) -> Vec<String> {
    let effects = readings.outcome.effects.iter().map(|effect| format!("Provider: {}", effect.sentence()));
    effects.chain(readings.failures.iter().map(|failure| format!("Warning: {failure}"))).collect()
}

fn warnings(outcome: &Outcome) -> impl Iterator<Item = String> {
    budget::warnings(&outcome.warnings).into_iter().map(|warning| format!("Warning: {warning}"))
}

fn within_budget(lines: Vec<String>, last: &str) -> String {
    let mut text = String::new();
    for (at, full) in lines.iter().enumerate() {
        let indent = if full.starts_with("  ") { "  " } else { "" };
        let next = format!("{indent}{}\n", line(full, LINE_BYTES));
        if text.len() + next.len() + 200 > RESULT_BYTES {
            text += &format!("{} more lines are left out; forge_recall finds each record.\n", lines.len() - at);
            break;
        }
        text += &next;
    }
    (text + last).trim_end().to_owned()
}

/// A first line in GZOO Forge's words, and then whatever else happened.
fn reply(first: Option<String>, outcome: &Outcome) -> Reply {
    let rest = outcome.effects.iter().skip(usize::from(first.is_some())).map(|effect| effect.sentence());
    within_budget(first.into_iter().chain(rest).chain(warnings(outcome)).collect(), "").into()
}

fn approve(&Call { context, given, connection }: &Call<'_>) -> Result<Reply, Problem> {
    let given = Arguments::check(APPROVE, given)?;
    let store = context.store()?;
    let outcome = forge_memory::decisions::approve(
        &store,
        given.required("decisionHint"),
        Approver::Agent(connection.agent(&store)),
    )?;
    let committed = outcome.effects.first().filter(|effect| effect.changes_model() && effect.record.is_firm());
    let first =
        committed.map(|effect| format!("Decision approved: {} — now committed as decided.", effect.record.cited()));
    Ok(reply(first, &outcome))
}

fn resolve_tension(&Call { context, given, connection }: &Call<'_>) -> Result<Reply, Problem> {
    let given = Arguments::check(RESOLVE, given)?;
    let (closing, how) = match given.text("action") {
        Some("dismiss") => (Closing::Dismiss, "dismissed as false positive"),
        _ => (Closing::Resolve, "conflict addressed"),
    };
    let store = context.store()?;
    let outcome = forge_memory::decisions::resolve(
        &store,
        given.required("tensionHint"),
        closing,
        given.required("resolution"),
        Approver::Agent(connection.agent(&store)),
    )?;
    let first = (outcome.effects.first())
        .map(|effect| format!("Tension resolved: \"{}\" ({}) — {how}.", line(&effect.note, 500), effect.record.id));
    Ok(reply(first, &outcome))
}

fn bulk_resolve(&Call { context, given, connection }: &Call<'_>) -> Result<Reply, Problem> {
    let given = Arguments::check(BULK, given)?;
    let (filter, resolution) = (given.required("filter"), given.required("resolution"));
    let store = context.store()?;
    let by = Approver::Agent(connection.agent(&store));
    let outcome =
        forge_memory::decisions::resolve_all(&store, Severity::parse(filter), Closing::Resolve, resolution, by)?;
    let (count, resolution) = (outcome.effects.len(), line(resolution, 500));
    let first = format!("Bulk resolved {count} tension(s) matching filter \"{filter}\". Resolution: \"{resolution}\".");
    Ok(within_budget([first].into_iter().chain(warnings(&outcome)).collect(), "").into())
}

fn query_memory(&Call { context, given, .. }: &Call<'_>) -> Result<Reply, Problem> {
    let given = Arguments::check(QUERY, given)?;
    context.store()?;
    let projects = Projects::read(context)?;
    let matches = projects.search(given.required("query"), 5);
    let first = match matches.len() {
        0 => "No relevant matches in the user's projects.".to_owned(),
        count => format!("Found {count} relevant match(es):"),
    };
    Ok(within_budget([first].into_iter().chain(matches.iter().flat_map(Precedent::lines)).collect(), "").into())
}

fn end_session(&Call { context, given, connection }: &Call<'_>) -> Result<Reply, Problem> {
    let given = Arguments::check(END, given)?;
    let Some(store) = context.store_if_any()? else { return Ok("No active session to end.".to_owned().into()) };
    let reason = given.text("reason").unwrap_or("explicit_close");
    let id = forge_memory::decisions::end_conversation(&store, connection.agent(&store), reason)?;
    let tally = Memory::read(&store, &context.home)?.model.tally();
    let counts = format!("Locked: {}, Decided: {}, Pending: {}", tally.locked, tally.decided, tally.pending);
    Ok(format!("Session {} ended ({reason}).\nOutcome: {tally}\n{counts}", line(&id, 200)).into())
}
