use forge_app::Context;
use forge_app::hub::{self, Listed, Page, Task};
use serde_json::json;

use super::plain;
use crate::commands::Outcome;
use crate::ui::{FAINT, STRONG, Ui};

/// List the workspaces and the questions that wait for them
#[derive(clap::Args)]
pub(super) struct Args {
    /// Only this workspace, with its recent notes and the questions that it asked
    name: Option<String>,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let listed = hub::list(context, args.name.as_deref())?;
    ui.report(|| json!({"workspaces": listed}), || listed.iter().map(show).collect());
    if listed.is_empty() {
        ui.hint("there is no workspace yet; run `forge hub join` in a project");
    }
    Ok(())
}

fn show(Listed { workspace, joined, shares_memory, pending, notes, asked }: &Listed) -> String {
    let standing = match (joined, shares_memory) {
        (true, true) => "joined, shares its memory",
        (true, false) => "joined",
        (false, _) => "registered",
    };
    let [name, description] = [&workspace.name, &workspace.profile.description].map(|text| plain(text));
    let mut text = format!("{STRONG}{name}{STRONG:#}  {description}  {FAINT}({standing}){FAINT:#}\n");
    text += &lines(pending, |task| {
        format!("open {} from {}: {}", plain(task.short_id()), plain(&task.from), plain(&task.question))
    });
    if let Some(notes) = notes {
        text += &lines(notes, |note| {
            let day = &note.timestamp[..10];
            format!("note {day} [{}] from {}: {}", plain(&note.tag), plain(&note.from), plain(&note.content))
        });
    }
    if let Some(asked) = asked {
        text += &lines(asked, |task @ Task { status, target, question, response, .. }| {
            let response = response.as_deref().map(|text| format!(" → {}", plain(text))).unwrap_or_default();
            format!("{status} {} to {}: {}{response}", plain(task.short_id()), plain(target), plain(question))
        });
    }
    text
}

fn lines<T>(page: &Page<T>, show: fn(&T) -> String) -> String {
    let mut text: String = page.items.iter().map(|item| format!("  {}\n", show(item))).collect();
    if page.left_out > 0 {
        text += &format!("  ({} more)\n", page.left_out);
    }
    text
}
