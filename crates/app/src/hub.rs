//! Answering a question from the memory of the project that was asked.

use std::path::Path;
use std::time::Duration;

use forge_base::Problem;
use forge_base::budget::{clip, line};
use forge_base::secrets::redacted;
use forge_hub::{Cited, Members};

use crate::recall::{Found, Query};
use crate::{Context, Memory};

/// The shelf, the decisions and the docs. A kind that is not named here is never shared.
#[rustfmt::skip]
const SHARED: &[&str] = &[
    "note", "architecture", "abandoned", "issue", "interpretation", "conclusion", "suggestion", "phase", "step",
    "surface", "capability", "part", "plan", "handoff", "goal", "decision", "constraint", "rejection", "exploration",
    "doc",
];
/// The asker cannot see what took such a record's place, and would take it for the present.
const OUTDATED: &[&str] = &["superseded", "retired", "dismissed"];
const RECORDS: usize = 5;
const RECORD_BYTES: usize = 600;
const QUESTION_BYTES: usize = 2_000;
const LOCK_WAIT: Duration = Duration::from_secs(2);

/// The records that bear on `question`, or `None` unless `target` is a joined project that shares its memory.
pub fn consult(context: &Context, target: &str, question: &str) -> Result<Option<Vec<Cited>>, Problem> {
    let members = Members::read(&context.home)?;
    // Without its `.forge/`, the search for a project would go on in the folders above.
    let Some(member) = members.named(target).filter(|member| member.shares_memory && member.exists()) else {
        return Ok(None);
    };
    let mut context = context.enter(Some(&member.root))?;
    (context.options.lock_wait, context.options.program) = (LOCK_WAIT, None);
    let mut memory = Memory::read_shared(&context.store()?, &context.home)?;
    let words = clip(question, QUESTION_BYTES);
    let query = Query { words: Some(&words), kinds: SHARED.to_vec(), limit: Some(RECORDS * 3), ..Query::default() };
    let found = crate::recall::recall(&mut memory, &context, &query, None)?.results;
    let is_shared = |cited: &Cited| {
        SHARED.contains(&cited.kind) && cited.status.as_deref().is_none_or(|status| !OUTDATED.contains(&status))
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
