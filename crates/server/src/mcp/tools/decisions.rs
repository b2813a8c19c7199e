//! GZOO Forge's tools. Their results are text, in that tool's form, with a sentence for each change.

use std::sync::Arc;

use forge_app::consult::{Occasion, Readings};
use forge_app::projects::{Precedent, Projects};
use forge_app::turn::{FrontEnd, Report, Request};
use forge_app::verdicts;
use forge_base::Problem;
use forge_base::arguments::{AnyText, List, Text};
use forge_base::budget::{self, line};

use forge_memory::decisions::{
    Closing, EffectKind, ItemFields, Kind, MAX_ITEMS, Outcome, Severity, Speaker, Topic, noun,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Effect::{Reads, Resets, Writes};
use super::{Call, Reply, Tool, in_project, remember};

forge_base::choices! {
    enum Resolution { Resolve, Dismiss }
    enum Filter { All, Informational, Significant, Blocking }
    enum EndReason { ExplicitClose, TimeGap }
}

#[derive(Deserialize, JsonSchema)]
struct Turn {
    /// The user's message, word for word
    text: Text,
    /// system for your own observations
    #[schemars(with = "Option<String>", extend("enum" = ["user", "system"]))]
    speaker: Option<Speaker>,
    /// Your message that it answers
    previous: Option<AnyText>,
    /// As in forge_remember
    #[serde(default)]
    #[schemars(with = "List<ItemFields, MAX_ITEMS>", extend("failsAlone" = true))]
    records: Vec<Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Approve {
    /// Its id, or words from it
    decision_hint: Text,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Resolve {
    /// Its id, or words from it
    tension_hint: Text,
    resolution: Text,
    /// dismiss if there was no conflict
    action: Option<Resolution>,
}

#[derive(Deserialize, JsonSchema)]
struct BulkResolve {
    filter: Filter,
    resolution: Text,
}

#[derive(Deserialize, JsonSchema)]
struct QueryMemory {
    query: Text,
}

#[derive(Deserialize, JsonSchema)]
struct EndSession {
    reason: Option<EndReason>,
}

pub(super) fn tools() -> Vec<Tool> {
    vec![
        remember::tool(),
        turn_tool(),
        Tool::new("forge_approve", "Commit to a leaning", Writes, in_project(approve))
            .describe("Makes a leaning decided, or confirms a candidate. Only after the user has plainly said so."),
        Tool::new("forge_resolve_tension", "Close a tension", Writes, in_project(resolve_tension)).describe(
            "Only as the user says; both records stay. If they gave one up, call forge_remember with \
             `supersedes` instead.",
        ),
        Tool::new("forge_bulk_resolve_tensions", "Close many tensions", Resets, in_project(bulk_resolve))
            .describe("Closes every open tension, or those of one severity. Only if the user asks for that."),
        Tool::new("forge_query_memory", "Search all projects", Reads, in_project(query_memory))
            .describe("What the user decided, ruled out or weighed in any project. It is history, not advice."),
        Tool::new("forge_end_session", "End the conversation", Writes, in_project(end_session))
            .describe("Counts its decisions. Optional: nothing is lost without it."),
    ]
}

/// The items' fields are spelt out once, in forge_remember.
fn shorten_items(tool: &mut rmcp::model::Tool) {
    Arc::make_mut(&mut tool.input_schema)["properties"]["records"]["items"] = json!({"type": "object"});
}

fn turn_tool() -> Tool {
    let tool = Tool::new("forge_process_turn", "Pass on a whole turn", Writes, in_project(process_turn));
    tool.finish_with(shorten_items).describe(
        "For GZOO Forge's workflows; otherwise use forge_remember. Without `records`, a simple reader keeps what it is \
         sure of, for this user only.",
    )
}

fn process_turn(&Call { context, connection, .. }: &Call<'_>, given: Turn) -> Result<Reply, Problem> {
    let store = context.store()?;
    let request = Request {
        text: &given.text,
        previous: given.previous.as_deref(),
        from: FrontEnd::Tool { connection, speaker: given.speaker.unwrap_or(Speaker::User), items: &given.records },
    };
    let failed =
        |problem: Problem| Problem { message: format!("Error processing turn: {}", problem.message), ..problem };
    let report = forge_app::turn::take(context, &store, request).map_err(failed)?;
    let readings = forge_app::consult::read_queue(context, &store, Occasion::Turn);
    let mut lines = turn_lines(&report);
    lines.extend(report.precedents.into_iter().chain(readings.iter().flat_map(provider_lines)));
    Ok(Reply::lines(lines, "The whole picture is in forge://brief."))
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
            EffectKind::Recorded | EffectKind::Raised if effect.record.kind != Kind::Goal => "insert",
            EffectKind::Committed | EffectKind::Locked => "promote",
            _ => "update",
        };
        lines.push(format!("  {verb} → {}", effect.record.kind.plural()));
    }
    let earlier = taken.captured_earlier.iter().flatten();
    lines.extend(earlier.map(|sentence| format!("When this prompt came in: {sentence}")));
    // Tensions and locks are told only if the conversation has room for them.
    let told = updates.iter().filter(|effect| !matches!(effect.what, EffectKind::Raised | EffectKind::Locked));
    lines.extend(told.chain(&others).map(|effect| effect.sentence()));
    let explained = taken.remembered.iter().enumerate().filter(|(_, result)| !result.why.is_empty());
    lines.extend(explained.map(|(at, result)| format!("`records[{at}]`: {}", result.why)));
    lines.extend(
        taken.outcome.of(EffectKind::Locked).map(|effect| format!("Auto-promoted: {} → locked", effect.record.id)),
    );
    for notice in &taken.notices {
        if notice.topic == Topic::Promotion {
            lines.push(format!(
                "Promotion available: {} could move leaning → decided (requires explicit approval)",
                notice.id
            ));
        }
        lines.push(format!("[{}] {}", notice.priority.as_str().to_uppercase(), notice.message));
    }
    let mut escalations = taken.outcome.of(EffectKind::Raised).filter(|effect| {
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

/// A first line in GZOO Forge's words, and then whatever else happened.
fn reply(first: Option<String>, outcome: &Outcome) -> Reply {
    let rest = outcome.effects.iter().skip(usize::from(first.is_some())).map(|effect| effect.sentence());
    Reply::lines(first.into_iter().chain(rest).chain(warnings(outcome)).collect(), "")
}

fn approve(&Call { context, connection, .. }: &Call<'_>, given: Approve) -> Result<Reply, Problem> {
    let outcome = verdicts::approve(context, connection, &given.decision_hint)?;
    let committed = outcome.effects.first().filter(|effect| effect.changes_model() && effect.record.is_firm());
    let first =
        committed.map(|effect| format!("Decision approved: {} — now committed as decided.", effect.record.cited()));
    Ok(reply(first, &outcome))
}

fn resolve_tension(&Call { context, connection, .. }: &Call<'_>, given: Resolve) -> Result<Reply, Problem> {
    let (closing, how) = match given.action {
        Some(Resolution::Dismiss) => (Closing::Dismiss, "dismissed as false positive"),
        _ => (Closing::Resolve, "conflict addressed"),
    };
    let outcome = verdicts::resolve(context, connection, &given.tension_hint, closing, &given.resolution)?;
    let first = (outcome.effects.first())
        .map(|effect| format!("Tension resolved: \"{}\" ({}) — {how}.", line(&effect.note, 500), effect.record.id));
    Ok(reply(first, &outcome))
}

fn bulk_resolve(&Call { context, connection, .. }: &Call<'_>, given: BulkResolve) -> Result<Reply, Problem> {
    let filter: &str = given.filter.into();
    let outcome = verdicts::resolve_all(context, connection, Severity::parse(filter), &given.resolution)?;
    let count = outcome.effects.len();
    let resolution = line(&given.resolution, 500);
    let first = format!("Bulk resolved {count} tension(s) matching filter \"{filter}\". Resolution: \"{resolution}\".");
    Ok(Reply::lines([first].into_iter().chain(warnings(&outcome)).collect(), ""))
}

fn query_memory(&Call { context, .. }: &Call<'_>, given: QueryMemory) -> Result<Reply, Problem> {
    context.store()?;
    let projects = Projects::read(context)?;
    let matches = projects.search(&given.query, 5);
    let first = match matches.len() {
        0 => "No relevant matches in the user's projects.".to_owned(),
        count => format!("Found {count} relevant match(es):"),
    };
    Ok(Reply::lines([first].into_iter().chain(matches.iter().flat_map(Precedent::lines)).collect(), ""))
}

fn end_session(&Call { context, connection, .. }: &Call<'_>, given: EndSession) -> Result<Reply, Problem> {
    let reason: &str = given.reason.unwrap_or(EndReason::ExplicitClose).into();
    let Some((id, tally)) = verdicts::end_conversation(context, connection, reason)? else {
        return Ok("No active session to end.".to_owned().into());
    };
    let counts = format!("Locked: {}, Decided: {}, Pending: {}", tally.locked, tally.decided, tally.pending);
    Ok(format!("Session {} ended ({reason}).\nOutcome: {tally}\n{counts}", line(&id, 200)).into())
}
