//! The docs that a command line names.

use std::path::{Path, PathBuf};

use forge_okf::{Source, Workspace};
use forge_recall::Place;
use forge_store::{Config, Problem};

use crate::ui::Ui;

/// A folder that holds docs.
pub(super) fn source(target: &Path, place: &Place) -> Result<Source, Problem> {
    let folder = forge_store::resolve_directory(&place.directory, target).map_err(|_| {
        let problem = Problem::new(format!("`{}` is not a folder", target.display()));
        problem
            .with_hint("name a bundle or a folder of Markdown; `forge docs import` makes a bundle from other sources")
    })?;
    let source = Source::local(folder);
    source.check()?;
    Ok(source)
}

/// The named folders or, without any, the docs attached to this project.
pub(super) fn workspace(targets: &[PathBuf], place: &Place, ui: &Ui) -> Result<Workspace, Problem> {
    if !targets.is_empty() {
        let sources = targets.iter().map(|target| source(target, place)).collect::<Result<_, _>>()?;
        return Ok(Workspace::new(sources, place.home.forge.as_deref())?);
    }
    let nothing = || {
        Problem::new("no docs are named, and none are attached here")
            .with_hint("name a folder, or attach one to the project with `forge docs attach FOLDER`")
    };
    let store = place.store_if_any()?.ok_or_else(nothing)?;
    let (workspace, warnings) =
        forge_recall::docs::attached(store.project(), &Config::read(store.project())?, &place.home);
    ui.warn(&warnings);
    if workspace.sources().is_empty() { Err(nothing()) } else { Ok(workspace) }
}
