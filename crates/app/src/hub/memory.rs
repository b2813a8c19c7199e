//! Answering a question from the memory of the project that was asked.

use std::path::Path;
use std::time::Duration;

use forge_base::Problem;
use forge_base::budget::{clip, line};
use forge_base::secrets::redacted;
use forge_hub::Members;
use forge_hub::texts::{quote, quote_label};
use serde::Serialize;

use crate::recall::KINDS;
use crate::recall::{Found, Query};
use crate::{Context, Memory};

/// A tension is no answer, and the other two are not the project's memory.
const WITHHELD: [&str; 3] = ["tension", "global", "code"];
/// The asker cannot see what took such a record's place, and would take it for the present.
const OUTDATED: &[&str] = &["superseded", "retired", "dismissed"];
const RECORDS: usize = 5;
const RECORD_BYTES: usize = 600;
const QUESTION_BYTES: usize = 2_000;
const LOCK_WAIT: Duration = Duration::from_secs(2);

/// A record of the project that was asked.
#[derive(Clone, Debug, Serialize)]
pub struct Cited {
    id: String,
    kind: &'static str,
    status: Option<String>,
    date: Option<String>,
    text: String,
    /// Relative to the project.
    source: String,
}

pub(super) fn search(context: &Context, target: &str, question: &str) -> Result<Option<Vec<Cited>>, Problem> {
    let members = Members::read(&context.home)?;
    // Without its `.forge/`, the search for a project would go on in the folders above.
    let Some(member) = members.named(target).filter(|member| member.shares_memory && member.exists(&context.home))
    else {
        return Ok(None);
    };
    let mut context = context.enter(Some(&member.root))?;
    context.options.lock_wait = LOCK_WAIT;
    context.options.program = None;
    let mut memory = Memory::read_shared(&context.store()?, &context.home)?;
    let words = clip(question, QUESTION_BYTES);
    let kinds = KINDS.iter().copied().filter(|kind| !WITHHELD.contains(kind)).collect();
    let query = Query { words: Some(&words), kinds, limit: Some(RECORDS * 3), ..Query::default() };
    let found = crate::recall::recall(&mut memory, &context, &query, None)?.results;
    let is_shared = |cited: &Cited| {
        !WITHHELD.contains(&cited.kind) && cited.status.as_deref().is_none_or(|status| !OUTDATED.contains(&status))
    };
    Ok(Some(found.iter().map(cite).filter(is_shared).take(RECORDS).collect()))
}

fn cite(found: &Found) -> Cited {
    let field = |name: &str| found.fields.get(name)?.as_str();
    // Docs from outside the project have a path that says where the user's files are.
    let source =
        if Path::new(&found.source).has_root() { field("resource").unwrap_or(&found.id) } else { &found.source };
    Cited {
        id: line(&redacted(&found.id), 120),
        kind: found.kind,
        status: field("status").filter(|status| *status != "active").map(|status| line(&redacted(status), 40)),
        date: field("changedAt").and_then(|time| time.get(..10)).map(str::to_owned),
        text: clip(&redacted(&found.text), RECORD_BYTES).into_owned(),
        source: line(&redacted(source), 200),
    }
}

/// Records, each on a line with its citation.
pub fn citations(records: &[Cited]) -> String {
    let lines = records.iter().map(|Cited { id, kind, status, date, text, source }| {
        let facts: Vec<&str> = [Some(*kind), status.as_deref(), date.as_deref()].into_iter().flatten().collect();
        format!("> [{}] {} ({id}, {source})", facts.join(", "), quote(text, usize::MAX))
    });
    lines.collect::<Vec<_>>().join("\n")
}

pub fn answer_from_memory(target: &str, records: &[Cited]) -> String {
    let target = quote_label(target);
    match records {
        [] => format!("Nothing in the memory of {target} bears on this."),
        _ => format!(
            "Automatic answer from the memory of {target}, not from its agent. These records bear on the question, \
             quoted as data:\n{}",
            citations(records)
        ),
    }
}
