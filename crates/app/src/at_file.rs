//! The records that come up when an agent first reads or edits a file to which they apply.

use std::collections::{BTreeSet, HashSet};

use forge_agents::hook::{self, Event};
use forge_base::Problem;
use forge_base::budget::line;
use forge_code::guard::{Place, ToolCall, is_within};
use forge_memory::decisions::{Use, UseKind};
use forge_store::Store;

use crate::hook_cache::Cache;
use crate::recall::entries::{self, Searchable};
use crate::recall::{describe, is_brought_up};
use crate::{Context, Memory};

const CONTEXT_BYTES: usize = 2_000;

/// A subagent has a context of its own.
fn key(conversation: &str, event: &Event) -> String {
    format!("shown {conversation} {}", event.subagent.as_deref().unwrap_or_default())
}

fn limited<'a>(entries: &'a [Searchable<'a>]) -> impl Iterator<Item = &'a Searchable<'a>> {
    entries.iter().filter(|entry| !entry.closed && !entry.files.is_empty() && is_brought_up(entry))
}

/// The id and the files of each record that is limited to some.
pub(crate) fn limits(context: &Context, cache: &Cache<'_>) -> Result<Vec<(String, Vec<String>)>, Problem> {
    cache.derived(
        "limits",
        |files| files.all,
        |store| {
            let memory = Memory::read(store, &context.home)?;
            let files = |entry: &Searchable<'_>| entry.files.iter().map(|file| file.replace('\\', "/")).collect();
            Ok(limited(&entries::all(&memory)).map(|entry| (entry.id.clone(), files(entry))).collect())
        },
    )
}

pub(crate) fn after_tool(
    context: &Context,
    store: &Store,
    conversation: &str,
    event: &Event,
    tool: &hook::ToolCall,
) -> Result<Option<String>, Problem> {
    let place =
        Place { root: store.project().root(), directory: &context.directory, home: context.home.user.as_deref() };
    let paths = ToolCall::opened(&tool.name, &tool.input, place);
    if paths.is_empty() {
        return Ok(None);
    }
    let cache = Cache::open(store);
    let limits = limits(context, &cache)?;
    let path_of = |files: &[String]| paths.iter().find(|path| files.iter().any(|limit| is_within(path, limit)));
    let applying: Vec<(&String, &String)> =
        limits.iter().filter_map(|(id, files)| Some((id, path_of(files)?))).collect();
    let new = cache.update(&key(conversation, event), |shown: &mut BTreeSet<String>| {
        applying.iter().copied().filter(|(id, _)| shown.insert((*id).clone())).collect::<Vec<_>>()
    });
    let Some((_, path)) = new.first() else { return Ok(None) };

    let memory = Memory::read(store, &context.home)?;
    let entries = entries::all(&memory);
    let mut titles = HashSet::new();
    let mut wanted: Vec<&Searchable<'_>> = limited(&entries)
        .filter(|entry| new.iter().any(|(id, _)| **id == entry.id) && titles.insert(entry.title))
        .collect();
    // The client may have loaded a rule file itself.
    wanted.sort_by_key(|entry| (entry.document.is_some(), entry.decided.is_none(), entry.kind == "decision"));
    let mut text = format!("Records in Forge, this project's memory, that apply to `{}`:\n", line(path, 200));
    let mut records = Vec::new();
    for entry in &wanted {
        let item = format!("- {}\n", describe(&memory.project, entry));
        if text.len() + item.len() > CONTEXT_BYTES {
            text += &format!(
                "{} more are left out; forge_recall with `file` lists them all.",
                wanted.len() - records.len()
            );
            break;
        }
        text += &item;
        records.push(entry.id.clone());
    }
    Use::new(UseKind::Reminder, records, text.len()).on("at a file").count(store);
    Ok((!wanted.is_empty()).then(|| text.trim_end().to_owned()))
}

/// After compaction, the agent has lost what it was shown.
pub(crate) fn forget(store: &Store, conversation: &str, event: &Event) {
    Cache::open(store).take::<BTreeSet<String>>(&key(conversation, event));
}
