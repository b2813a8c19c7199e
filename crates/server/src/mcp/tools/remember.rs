//! `forge_remember`: the one way in which what a user says reaches later conversations and the team.

use forge_base::Problem;
use forge_base::arguments::List;
use forge_base::budget::{self, line};
use forge_memory::decisions::{ItemFields, MAX_ITEMS};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Call, Effect, Reply, Tool, in_project};

const RELATED_BYTES: usize = 200;

#[derive(Deserialize, JsonSchema)]
struct Remember {
    #[schemars(with = "List<ItemFields, MAX_ITEMS>", extend("failsAlone" = true))]
    records: Vec<Value>,
}

pub(super) fn tool() -> Tool {
    let mut tool = Tool::new("forge_remember", "Remember what the user said", Effect::Writes, in_project(remember));
    // Clients are asked to load it without a search: an agent does not look for what it has no cause to.
    tool.definition.meta = Some(Map::from_iter([("anthropic/alwaysLoad".to_owned(), true.into())]).into());
    tool.structured().describe(
        "Call it in the turn where the user states or accepts something that should still hold next month: a rule, a \
         correction of how you work, a choice with its reason, something ruled out, the product's goal. A complaint or \
         an order often carries one. Leave out the task in hand and one-off orders; most turns have nothing. This is the \
         one way to record such things, and by default they reach the team through Git.\n\
         A new record needs kind, statement and quote. To change, retire or waive one, give its id and a quote from the \
         user's latest message. `why` in the result says what fell short. If it replaces or clashes with one in \
         `related`, call again with its id, the same quote, and supersedes or conflictsWith. Tell the user of any \
         tension.\n\
         If a program could catch a breach, add narrow `checks` with `breaks` and `keeps`; Forge then refuses such calls. \
         Each has one of these keys, with a text or a list:\n\
         command: its first words, found also in pipelines and behind sudo, npx, uv run; options stand anywhere; * is a \
         wildcard. with, without: only if it has one, or none, of these arguments\n\
         edit, create, change: globs of files not to write by hand, add, or alter once committed. change takes needs: \
         allowed if such a file changes too\n\
         dependency: a package, * for any new one\n\
         import: a whole specifier or project path, with *\n\
         code: an ast-grep pattern (JS, TS, Python, Go, Rust)\n\
         text: words or /regex/ in a new line\n\
         run: a command that must follow edits\n\
         All but command take globs in `in` and `except`. Examples: {command: \"git push\", with: [\"--force\", \"-f\"]}, \
         {code: \"print($$$A)\", in: \"*.py\", except: \"tests\"}",
    )
}

fn remember(call: &Call<'_>, Remember { records: items }: Remember) -> Result<Reply, Problem> {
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
