//! A GZOO Forge store in `.forge/`: offering to import it, and keeping it out of Git.

use forge_base::Problem;
use forge_base::files::replace_private_file;
use forge_store::{Project, Result, Store};

/// An empty file in `.forge/local/`. The brief must not have to open a database to know.
const DONE: &str = "gzoo-imported";
/// They hold raw prompts and absolute paths.
const PRIVATE_FILES: [&str; 4] = ["/forge.db*", "/state.json", "/hook-state.json", "/hook.log"];

fn has_store(project: &Project) -> bool {
    project.file(crate::gzoo::FILE).is_file()
}

/// The offer, while there is a store that was not imported.
pub fn gzoo_offer(project: &Project) -> Option<Problem> {
    (has_store(project) && !project.local_directory().join(DONE).exists()).then(|| {
        Problem::new(format!(
            "`{}` holds GZOO Forge's records, which are not imported",
            Project::display(crate::gzoo::FILE)
        ))
        .with_hint("`forge import gzoo` brings them in")
    })
}

/// Ends the offer.
pub fn mark_gzoo_imported(project: &Project) -> Result<()> {
    Ok(replace_private_file(&project.prepare_local_directory()?.join(DONE), b"")?)
}

/// Has Git ignore GZOO Forge's files, if there are any.
pub fn hide_gzoo_store(store: &Store) -> Result<()> {
    if has_store(store.project()) { store.ignore(&PRIVATE_FILES) } else { Ok(()) }
}
