//! `forge_remember`: the one way in which what a user says reaches later conversations and the team.

use forge_base::Problem;
use forge_base::budget::{self, line};
use forge_base::schema::json_schema;
use forge_memory::decisions::{ITEM_FIELDS, MAX_ITEMS};
use serde_json::{Map, Value, json};

use super::{Call, Effect, Reply, Tool};

const RELATED_BYTES: usize = 200;

pub(super) const TOOL: Tool = Tool {
    name: "forge_remember",
    title: "Remember what the user said",
    effect: Effect::Writes,
    is_structured: true,
    describe: || {
        "Call it in the turn where the user states or accepts something that should still hold next month: a rule, a \
         correction of how you work, a choice with its reason, something ruled out, the product's goal. A complaint or \
         an order often carries one. Leave out the task in hand, one-off orders and what the code will show; most turns \
         have nothing. This is the one way to record such things, and by default they reach the team through Git.\n\
         A new record needs kind, statement and quote. To reword, rescope or retire one, give its id and a quote from \
         the user's latest message. Forge checks each quote against what the user wrote; `why` in the result says what \
         fell short. If the new record replaces or clashes with one in `related`, call again with its id, the same \
         quote, and supersedes or conflictsWith. Tell the user of any tension."
            .to_owned()
    },
    input: || {
        let records = json!({"type": "array", "items": json_schema(ITEM_FIELDS), "maxItems": MAX_ITEMS});
        let schema = json!({"type": "object", "properties": {"records": records}, "required": ["records"]});
        schema.as_object().cloned().unwrap_or_default()
    },
    run: remember,
};

fn remember(call: &Call<'_>) -> Result<Reply, Problem> {
    let items = items(call.given)?;
    if items.is_empty() {
        return Err(
            Problem::new("`records` needs at least one item").with_hint("give each a kind, statement and quote")
        );
    }
    let report = forge_app::remember::remember(call.context, call.connection, &items)?;
    let related = report
        .related
        .iter()
        .map(|record| json!({"id": record.id, "statement": line(record.statement(), RELATED_BYTES)}));
    let mut result = json!({"records": report.records, "related": related.collect::<Value>(), "tensions": report.outcome.tensions_json()});
    let warnings = budget::warnings(&report.outcome.warnings);
    if !warnings.is_empty() {
        result["warnings"] = warnings.into();
    }
    Ok(result.into())
}

/// The items of `records`, unchecked, since each fails alone.
pub(super) fn items(given: &Map<String, Value>) -> Result<Vec<Value>, Problem> {
    // Some clients send a nested value as a string of JSON.
    let parsed = |value: &Value| {
        value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone())
    };
    match given.get("records").map_or(Value::Null, parsed) {
        Value::Null => Ok(Vec::new()),
        Value::Array(items) if items.len() <= MAX_ITEMS => Ok(items.iter().map(parsed).collect()),
        _ => Err(Problem::new(format!("`records` must be a list of at most {MAX_ITEMS} objects"))),
    }
}
