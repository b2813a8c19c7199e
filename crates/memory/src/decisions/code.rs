//! The code that a new decision or open question bears on.

use forge_code::Index;
use forge_store::Scope;

use crate::decisions::work::Work;
use crate::decisions::{Key, Kind, Record};

/// Notes it in the record and in the outcome. The index is taken as it stands: whoever can wait updates it beforehand.
///
/// The files are a guess, so they go under `relatedCode`. `relatedFiles` is the user's, and sets what a rule covers.
pub(crate) fn attach(work: &mut Work<'_>, record: &mut Record) {
    if !matches!(record.kind, Kind::Decision | Kind::Exploration) || record.scope == Scope::Everywhere {
        return;
    }
    let mut matches =
        Index::open(work.project).and_then(|index| index.related(record.statement()).ok()).unwrap_or_default();
    matches.retain(|found| work.root.join(&found.file).is_file());
    let files: Vec<&str> = matches.iter().map(|found| found.file.as_str()).collect();
    let new: Vec<&str> =
        files.into_iter().filter(|file| record.texts(Key::RelatedFiles).all(|given| given != *file)).collect();
    record.add(Key::RelatedCode, new);
    matches.retain(|found| work.code.iter().all(|known| known.place() != found.place()));
    work.code.extend(matches);
}
