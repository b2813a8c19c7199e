//! Resolving conflicts that Git left in the shelf's files, where no merge driver ran.

use forge_base::files::Fault;
use forge_base::text;
use forge_store::merge::{LostEdit, sides_of_conflict};
use forge_store::{Document, Error, Format, JsonFile, Kind, Project, Snapshot, Store, Written};

use crate::shelf::{FILES, merge};

/// Each merged file with the edits that lost in it.
pub type Resolved = Written<Vec<(&'static str, Vec<LostEdit>)>>;

/// Merges each file that is in conflict, and marks it as resolved in Git's index.
pub fn resolve_conflicts(store: &Store) -> Result<Resolved, Error> {
    let project = store.project();
    let stages =
        |file: &JsonFile| project.repository().map_or(Ok(None), |git| git.stages(&Project::display(file.name)));
    let staged: Vec<_> = FILES.iter().map(stages).collect::<Result<_, _>>()?;

    let written = store.write(Kind::Write, "merge", |draft| {
        let mut merged = Vec::new();
        for (file, stages) in FILES.iter().zip(&staged) {
            let unreadable = |fault| Error::Unreadable { path: Project::display(file.name), fault };
            if let Some([base, ours, theirs]) =
                sides(project, draft.snapshot(), file, stages.clone()).map_err(unreadable)?
            {
                let result = merge(file.name, &base, &ours, &theirs, draft.time());
                draft.overwrite(file.name, result.document);
                merged.push((file.name, result.lost));
            }
        }
        Ok::<_, Error>(merged)
    })?;
    for (file, _) in FILES.iter().zip(&staged).filter(|(_, stages)| stages.is_some()) {
        project
            .repository()
            .map(|git| git.run(&["add", "--all", "--force", "--", &Project::display(file.name)]))
            .transpose()?;
    }
    Ok(written)
}

fn sides(
    project: &Project,
    snapshot: &Snapshot,
    file: &'static JsonFile,
    stages: Option<forge_store::Stages>,
) -> Result<Option<[Document; 3]>, Fault> {
    let parse = |bytes: Option<Vec<u8>>| {
        Format::Json(file).decode(file.name, bytes.unwrap_or_default()).map(|(document, _)| document)
    };
    let [base, ours, theirs] = match (stages, snapshot.fault(file.name)) {
        // The file was mended by hand, or written to since, and so is newer than our side in the index.
        (Some([base, _, theirs]), None) if snapshot.exists(file.name) => {
            return Ok(Some([parse(base)?, snapshot.document(file.name).clone(), parse(theirs)?]));
        }
        (Some(stages), _) => stages,
        // The markers were committed, or came from elsewhere. They hold both sides, and sometimes the base.
        (None, Some(Fault::Conflict { .. })) => {
            let bytes = project.read_file(file.name)?.unwrap_or_default();
            let (base, ours, theirs) = sides_of_conflict(&text::decode_lossy(&bytes));
            [base, Some(ours), Some(theirs)].map(|side| side.map(String::into_bytes))
        }
        (None, _) => return Ok(None),
    };
    Ok(Some([parse(base)?, parse(ours)?, parse(theirs)?]))
}
