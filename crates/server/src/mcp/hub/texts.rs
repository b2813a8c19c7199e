//! The texts of the tools' results. Those of workspace-hub's tools are its own, to the character.

use forge_base::Problem;
use forge_hub::texts::{self, QUOTED};
use forge_hub::{Error, Message, Method, Note, Page, Status, Task, Workspace};

/// What stands between the items of a list, and before anything that is added to a result.
const ITEM_RULE: &str = "\n\n---\n\n";
pub(super) const RULE: &str = "\n\n---\n";
const WORKSPACES_IN_NOTICE: usize = 20;

fn joined<T>(items: impl IntoIterator<Item = T>, separator: &str, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(separator)
}

fn or(text: String, otherwise: &str) -> String {
    if text.is_empty() { otherwise.to_owned() } else { text }
}

fn remainder<T>(page: &Page<T>, offset: usize) -> String {
    match page.left_out {
        0 => String::new(),
        count => format!("\n\n({count} more did not fit; call again with `offset` {}.)", offset + page.items.len()),
    }
}

fn stack(workspace: &Workspace) -> String {
    or(workspace.profile.tech_stack.join(", "), "unspecified")
}

pub(super) fn workspaces(page: &Page<Workspace>, offset: usize) -> String {
    let list = joined(&page.items, "\n\n", |workspace| {
        let Workspace { name, profile, updated_at, .. } = workspace;
        format!("• **{name}** — {}\n  Stack: {}\n  Last updated: {updated_at}", profile.description, stack(workspace))
    });
    or(list, "No workspaces registered yet.") + &remainder(page, offset)
}

pub(super) fn workspace(workspace: &Workspace, notes: &Page<Note>) -> String {
    let Workspace { name, profile, registered_at, updated_at, .. } = workspace;
    let pairs = or(joined(&profile.metadata, "\n", |(key, value)| format!("  {key}: {value}")), "  (none)");
    let older = match notes.left_out {
        0 => String::new(),
        count => format!("  ({count} older; `get_notes` with `offset` {} gives them.)\n", notes.items.len()),
    };
    let numbered = notes.items.iter().zip(notes.left_out + 1..);
    let notes = joined(numbered, "\n", |(note, number)| format!("  [{number}] ({}) {}", note.timestamp, note.content));
    format!(
        "# Workspace: {name}\nDescription: {}\nTech stack: {}\nRegistered: {registered_at}\nUpdated: {updated_at}\n\n\
         Metadata:\n{pairs}\n\nNotes:\n{older}{}",
        profile.description,
        stack(workspace),
        or(notes, "  (none)")
    )
}

pub(super) fn notes(workspace: &str, page: &Page<Note>, offset: usize) -> String {
    let list = joined(&page.items, ITEM_RULE, |Note { tag, timestamp, from, content, .. }| {
        format!("[{tag}] {timestamp} (from: {from})\n{content}")
    });
    or(list, &format!("No notes found for \"{workspace}\" with the given filters.")) + &remainder(page, offset)
}

pub(super) fn pending(workspace: &str, page: &Page<Task>, offset: usize) -> String {
    if page.items.is_empty() {
        return format!("No pending tasks for \"{workspace}\".");
    }
    let list = joined(&page.items, "\n\n", |Task { id, from, question, created_at, deadline, .. }| {
        let deadline = deadline.as_ref().map(|time| format!("\n  Deadline: {time}")).unwrap_or_default();
        format!("**Task {id}**\n  From: {from}\n  Question: {question}\n  Posted: {created_at}{deadline}")
    });
    format!(
        "📋 {} pending task(s) for \"{workspace}\":\n\n{list}{}\n\nUse `respond_to_task` to answer each one.",
        offset + page.items.len() + page.left_out,
        remainder(page, offset)
    )
}

pub(super) fn responses(from: &str, status: Option<Status>, page: &Page<Task>, offset: usize) -> String {
    let list = joined(&page.items, ITEM_RULE, |Task { status, id, target, question, response, created_at, .. }| {
        let is_withdrawn = matches!(status, Status::Declined | Status::Cancelled | Status::Expired);
        let response = or(response.clone().unwrap_or_default(), if is_withdrawn { "(none)" } else { "(awaiting)" });
        format!(
            "**[{status}] Task {id}** → {target}\n  Question: {question}\n  Response: {response}\n  \
             Posted: {created_at}"
        )
    });
    let filter = status.map(|status| format!(" with status \"{status}\"")).unwrap_or_default();
    or(list, &format!("No tasks found from \"{from}\"{filter}.")) + &remainder(page, offset)
}

/// What the asker is told. `reason` says why sampling gave no answer.
pub(super) fn posted(task: &Task, reason: &str) -> String {
    let posted = format!("✅ Task {} posted to \"{}\"", task.id, task.target);
    let response = task.response.as_deref().unwrap_or("(none)");
    match (task.status, task.method) {
        (Status::Pending, _) => format!("{posted}. {reason} Task remains pending."),
        (_, Some(Method::Sampled)) => format!("{posted} and auto-answered via sampling.\n\n**Response:** {response}"),
        (status, _) => format!("{posted} and {status} meanwhile.\n\n**Response:** {response}"),
    }
}

pub(super) fn closed(Task { id, from, status, .. }: &Task) -> String {
    match status {
        Status::Completed => format!("✅ Response posted to task {id} (from \"{from}\")."),
        status => format!("✅ Task {id} {status} (from \"{from}\")."),
    }
}

pub(super) fn refusal(error: &Error) -> String {
    match error {
        Error::NoWorkspace(name) => format!("❌ Workspace \"{name}\" not found."),
        Error::NoRecipient(name) => format!("❌ Workspace \"{name}\" not found. Register it first."),
        Error::NoTask(id) => format!("❌ Task \"{id}\" not found."),
        Error::Closed { id, status } => format!("⚠️ Task {id} is already {status}."),
        other => format!("❌ {}", Problem::from(other.clone())),
    }
}

/// What is waiting, by workspace: its pending tasks, and its unread messages.
pub(super) fn notice(pending: &[(String, u32)], unread: &[(String, usize)]) -> Option<String> {
    let mut parts = Vec::new();
    if !pending.is_empty() {
        let (shown, rest) = pending.split_at(pending.len().min(WORKSPACES_IN_NOTICE));
        let list = joined(shown, ", ", |(name, count)| format!("{count} for \"{name}\""));
        let more = if rest.is_empty() { String::new() } else { format!(", and some for {} more", rest.len()) };
        parts.push(format!(
            "Pending tasks: {list}{more}. Use `get_pending_tasks` to see them and `respond_to_task` to answer."
        ));
    }
    if !unread.is_empty() {
        let list = joined(unread.iter().take(WORKSPACES_IN_NOTICE), ", ", |(name, count)| {
            format!("{} for \"{name}\"", texts::unread(*count))
        });
        parts.push(format!("Unread: {list}. Use `get_inbox` to read them."));
    }
    (!parts.is_empty()).then(|| format!("📬 {}", parts.join(" ")))
}

pub(super) fn inbox(recipient: &str, page: &Page<Message>) -> String {
    if page.items.is_empty() {
        return format!("Nothing unread for \"{recipient}\".");
    }
    let more = match page.left_out {
        0 => String::new(),
        count => format!("\n({} more; they follow once these are read.)", texts::unread(count)),
    };
    format!("{QUOTED}\n{}{more}", joined(&page.items, "\n", |item| texts::message(item, usize::MAX)))
}

#[cfg(test)]
mod tests {
    use forge_hub::{Access, Hub, NewNote, Origin, Profile, Via};
    use forge_store::Home;

    #[test]
    fn a_workspace_says_how_to_get_the_notes_that_do_not_fit() {
        let directory = tempfile::tempdir().unwrap();
        let hub = Hub::open(&Home::new(Some(directory.path().to_owned()), None)).unwrap();
        let text = hub.transact(Access::Write, |store| {
            store.register("api", &Profile::default())?;
            let origin = &Origin { via: Via::Http, project: None };
            for bytes in [15_000, 15_000, 100_000, 15_000] {
                store.post("api", &NewNote { content: &"a".repeat(bytes), tag: None, from: "web", origin })?;
            }
            let workspace = store.workspace("api")?;
            Ok(super::workspace(&workspace, &store.recent_notes(&workspace)?))
        });
        assert!(text.unwrap().contains("Notes:\n  (3 older; `get_notes` with `offset` 1 gives them.)\n  [4] ("));
    }
}
