use std::path::{Path, PathBuf};

use forge_app::{Context, LAYOUT};
use forge_base::budget::line;
use forge_base::files::{read_file, replace_file};
use forge_base::{Problem, text};
use forge_memory::shelf::{FILES, resolve_conflicts};
use forge_store::merge::LostEdit;
use forge_store::{Error, Project};
use serde_json::{Value, json};

use super::Outcome;
use crate::ui::Ui;

/// Resolve Git conflicts in Forge's files, record by record
///
/// Git usually does this by itself, through the merge driver that Forge sets up. Run this where it did not, as in a
/// fresh clone, or where both sides changed one value of a decision. An edit beats a delete. An edit that loses to
/// another is kept as a note or, for a decision, shown.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Act as Git's merge driver: merge three files into OURS
    #[arg(long, num_args = 4, value_names = ["BASE", "OURS", "THEIRS", "PATH"])]
    driver: Option<Vec<PathBuf>>,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    if let Some([base, ours, theirs, path]) = args.driver.as_deref() {
        return drive([base, ours, theirs].map(|side| context.directory.join(side)), path, context, ui);
    }
    let store = context.store()?;
    let (merged, records) = (resolve_conflicts(&store)?, forge_memory::decisions::resolve_conflicts(&store)?);
    // A file that the second step mended needs no warning from the first.
    let is_mended = |warning: &Problem| records.value.iter().any(|path| warning.message.contains(path.as_str()));
    let earlier = merged.warnings.iter().filter(|warning| !is_mended(warning) && !records.warnings.contains(warning));
    ui.warn(&earlier.chain(&records.warnings).cloned().collect::<Vec<_>>());
    merged.value.iter().for_each(|(file, lost)| warn_of(ui, &Project::display(file), lost));
    let files = || {
        let shelf = merged.value.iter().map(|(file, lost)| (Project::display(file), lost.len()));
        shelf.chain(records.value.iter().map(|path| (Project::display(path), 0)))
    };
    ui.report(
        || json!({"merged": files().map(|(file, lost)| json!({"file": file, "lostEdits": lost})).collect::<Value>()}),
        || match files().next().is_none() {
            true => "None of Forge's files has a conflict that it can merge\n".to_owned(),
            false => files().map(|(file, _)| format!("Merged `{file}`\n")).collect(),
        },
    );
    Ok(())
}

/// Touches neither the store nor its lock: Git is in the middle of changing the worktree.
fn drive(sides: [PathBuf; 3], path: &Path, context: &Context, ui: &Ui) -> Outcome {
    let shown = path.display().to_string();
    if let Some((_, record)) = shown.rsplit_once(&Project::display("")).filter(|(_, rest)| rest.contains('/')) {
        return drive_record(&sides, record, ui);
    }
    let file = FILES.iter().find(|file| path.ends_with(file.name)).ok_or_else(|| Error::Untracked(shown.clone()))?;
    let format = LAYOUT.format_of(file.name).ok_or_else(|| Error::Untracked(shown.clone()))?;
    let read = |side: usize| {
        let decoded = read_file(&sides[side]).and_then(|bytes| format.decode(file.name, bytes.unwrap_or_default()));
        decoded.map_err(|fault| {
            Problem::new(format!("cannot merge {} `{shown}`: {fault}", ["the base of", "our", "their"][side]))
        })
    };
    let ((base, _), (ours, crlf), (theirs, _)) = (read(0)?, read(1)?, read(2)?);
    let merged = forge_memory::shelf::merge(file.name, &base, &ours, &theirs, (context.options.clock)());
    replace_file(&sides[1], format.render(&merged.document, crlf).as_bytes()).map_err(Error::from)?;
    warn_of(ui, &shown, &merged.lost);
    Ok(())
}

/// A record has no place for an edit that lost. So this fails quietly instead, and Git merges the file by lines.
fn drive_record(sides: &[PathBuf; 3], path: &str, ui: &Ui) -> Outcome {
    let read = |side: usize| text::decode(&read_file(&sides[side]).ok()??).ok();
    let merge = || {
        let (base, ours, theirs) = (read(0)?.text, read(1)?, read(2)?.text);
        let base = Some(base.as_str()).filter(|base| !base.is_empty());
        let merged = forge_memory::decisions::merge_without_loss(path, base, &ours.text, &theirs)?;
        Some(if ours.crlf { merged.replace('\n', "\r\n") } else { merged })
    };
    match merge() {
        Some(merged) => replace_file(&sides[1], merged.as_bytes()).map_err(Error::from)?,
        None => ui.fail(),
    }
    Ok(())
}

fn warn_of(ui: &Ui, file: &str, lost: &[LostEdit]) {
    for edit in lost {
        let place = line(&edit.place.join(" > "), 200);
        ui.warn(&[Problem::new(format!(
            "both sides changed {place} in `{file}`; the edit that lost is kept as a note"
        ))]);
    }
}
