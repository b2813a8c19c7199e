//! Merging two branches' versions of Forge's files, record by record.

use std::path::{Path, PathBuf};

use forge_base::budget::line;
use forge_base::files::{read_file, replace_file};
use forge_base::{Problem, text};
use forge_memory::{decisions, shelf};
use forge_store::merge::LostEdit;
use forge_store::{Error, Format, Project};
use serde::Serialize;

use crate::Context;

pub struct Resolved {
    pub merged: Vec<MergedFile>,
    pub warnings: Vec<Problem>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MergedFile {
    pub file: String,
    pub lost_edits: usize,
}

/// For the files that Git left in conflict.
pub fn resolve_conflicts(context: &Context) -> Result<Resolved, Problem> {
    let store = context.store()?;
    let on_shelf = shelf::resolve_conflicts(&store)?;
    let records = decisions::resolve_conflicts(&store)?;
    // A file that the second step mended needs no warning from the first.
    let is_mended = |warning: &Problem| records.value.iter().any(|path| warning.message.contains(path.as_str()));
    let mut warnings = on_shelf.warnings;
    warnings.retain(|warning| !is_mended(warning) && !records.warnings.contains(warning));
    warnings.extend(records.warnings);

    let mut merged = Vec::new();
    for (path, lost) in on_shelf.value {
        let file = Project::display(path);
        warnings.extend(lost_edits(&file, &lost));
        merged.push(MergedFile { file, lost_edits: lost.len() });
    }
    merged.extend(records.value.iter().map(|path| MergedFile { file: Project::display(path), lost_edits: 0 }));
    Ok(Resolved { merged, warnings })
}

/// Git's merge driver: merges the base, ours and theirs into ours. `None` leaves it to Git to merge `path` by lines.
///
/// It touches neither the store nor its lock, since Git is in the middle of changing the worktree.
pub fn drive(context: &Context, sides: [&PathBuf; 3], path: &Path) -> Result<Option<Vec<Problem>>, Problem> {
    let sides = sides.map(|side| context.directory.join(side));
    let shown = path.display().to_string();
    if let Some((_, record)) = shown.rsplit_once(&Project::display("")).filter(|(_, rest)| rest.contains('/')) {
        let Some(merged) = merge_record(&sides, record) else { return Ok(None) };
        replace_file(&sides[1], merged.as_bytes())?;
        return Ok(Some(Vec::new()));
    }
    let file =
        shelf::FILES.iter().find(|file| path.ends_with(file.name)).ok_or_else(|| Error::Untracked(shown.clone()))?;
    let format = Format::Json(file);
    let read = |side: &Path, whose: &str| {
        let decoded = read_file(side).and_then(|bytes| format.decode(file.name, bytes.unwrap_or_default()));
        decoded.map_err(|fault| Problem::new(format!("cannot merge {whose} `{shown}`: {fault}")))
    };
    let (base, _) = read(&sides[0], "the base of")?;
    let (ours, crlf) = read(&sides[1], "our")?;
    let (theirs, _) = read(&sides[2], "their")?;
    let merged = shelf::merge(file.name, &base, &ours, &theirs, (context.options.clock)());
    replace_file(&sides[1], format.render(&merged.document, crlf).as_bytes())?;
    Ok(Some(lost_edits(&shown, &merged.lost)))
}

/// `None` if an edit would be lost, since a record has no place for one.
fn merge_record(sides: &[PathBuf; 3], path: &str) -> Option<String> {
    let files = sides.each_ref().map(|side| read_file(side).ok()?);
    let [base, ours, theirs] = files.each_ref().map(|bytes| text::decode(bytes.as_ref()?).ok());
    let (base, ours, theirs) = (base?.text, ours?, theirs?.text);
    let base = Some(&*base).filter(|base| !base.is_empty());
    let merged = decisions::merge_without_loss(path, base, &ours.text, &theirs)?;
    Some(if ours.crlf { merged.replace('\n', "\r\n") } else { merged })
}

fn lost_edits(file: &str, lost: &[LostEdit]) -> Vec<Problem> {
    let warning = |edit: &LostEdit| {
        let place = line(&edit.place.join(" > "), 200);
        Problem::new(format!("both sides changed {place} in `{file}`; the edit that lost is kept as a note"))
    };
    lost.iter().map(warning).collect()
}
