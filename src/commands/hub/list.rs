use forge_app::Context;
use forge_hub::{Access, Hub, Members, Note, Page, Task, Transaction, Workspace};
use serde_json::{Value, json};

use super::plain;
use crate::commands::Outcome;
use crate::ui::{FAINT, STRONG, Ui};

const SHORT_ID_BYTES: usize = 8;

/// List the workspaces and the questions that wait for them
#[derive(clap::Args)]
pub(super) struct Args {
    /// Only this workspace, with its recent notes and the questions that it asked
    name: Option<String>,
}

struct Listed {
    workspace: Workspace,
    pending: Page<Task>,
    history: Option<(Page<Note>, Page<Task>)>,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let members = Members::read(&context.home)?;
    let listed = Hub::open(&context.home)?.transact(Access::Read, |store| read(store, args.name.as_deref()))?;
    let shares = |listed: &Listed| members.named(&listed.workspace.name).map(|member| member.shares_memory);
    let json = |listed: &Listed| {
        let mut json = json!(listed.workspace);
        (json["joined"], json["shares_memory"]) =
            (shares(listed).is_some().into(), (shares(listed) == Some(true)).into());
        json["pending"] = json!(listed.pending);
        if let Some((notes, asked)) = &listed.history {
            (json["notes"], json["asked"]) = (json!(notes), json!(asked));
        }
        json
    };
    ui.report(
        || json!({"workspaces": listed.iter().map(json).collect::<Value>()}),
        || listed.iter().map(|listed| show(listed, shares(listed))).collect(),
    );
    if listed.is_empty() {
        ui.hint("there is no workspace yet; run `forge hub join` in a project");
    }
    Ok(())
}

fn read(store: &Transaction<'_>, name: Option<&str>) -> forge_hub::Result<Vec<Listed>> {
    let workspaces = name.map_or_else(|| store.all_workspaces(), |name| Ok(vec![store.workspace(name)?]))?;
    let list = |workspace: Workspace| {
        let history = match name {
            Some(name) => Some((store.recent_notes(&workspace)?, store.asked(name, None, 0)?)),
            None => None,
        };
        Ok(Listed { pending: store.pending(&workspace, 0)?, history, workspace })
    };
    workspaces.into_iter().map(list).collect()
}

fn show(Listed { workspace, pending, history }: &Listed, shares_memory: Option<bool>) -> String {
    let standing = match shares_memory {
        Some(true) => "joined, shares its memory",
        Some(false) => "joined",
        None => "registered",
    };
    let (name, description) = (plain(&workspace.name), plain(&workspace.profile.description));
    let mut text = format!("{STRONG}{name}{STRONG:#}  {description}  {FAINT}({standing}){FAINT:#}\n");
    text += &lines(pending, |task| {
        format!("open {} from {}: {}", short_id(task), plain(&task.from), plain(&task.question))
    });
    if let Some((notes, asked)) = history {
        text += &lines(notes, |note| {
            format!(
                "note {} [{}] from {}: {}",
                &note.timestamp[..10],
                plain(&note.tag),
                plain(&note.from),
                plain(&note.content)
            )
        });
        text += &lines(asked, |task| {
            let response =
                task.response.as_deref().map(|response| format!(" → {}", plain(response))).unwrap_or_default();
            format!(
                "{} {} to {}: {}{response}",
                task.status.name(),
                short_id(task),
                plain(&task.target),
                plain(&task.question)
            )
        });
    }
    text
}

fn lines<T>(page: &Page<T>, show: fn(&T) -> String) -> String {
    let more = (page.left_out > 0).then(|| format!("({} more)", page.left_out));
    page.items.iter().map(show).chain(more).map(|line| format!("  {line}\n")).collect()
}

/// Only a random id is told from the others by its start.
pub(super) fn short_id(task: &Task) -> String {
    let is_random = task.origin.via != forge_hub::Via::Import;
    plain(task.id.get(..SHORT_ID_BYTES).filter(|_| is_random).unwrap_or(&task.id))
}
