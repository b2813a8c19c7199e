//! Starting a project, or starting it over.

use forge_store::{Config, Document, Kind, Problem, Share, Store};

use crate::FILES;
use crate::editor::fill_defaults;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, Default)]
pub struct Init<'a> {
    pub name: Option<&'a str>,
    /// `None` keeps the project's choice, or shares all if there is none.
    pub share: Option<Share>,
    /// Resets the four files, even damaged ones. The journal keeps what they held.
    pub force: bool,
    /// Whether a project that exists already is an error.
    pub must_be_new: bool,
}

#[derive(Debug)]
pub struct Initialised {
    /// None of the files existed.
    pub is_new: bool,
    pub share: Share,
    pub operation: Option<u64>,
    pub warnings: Vec<Problem>,
}

pub fn init(store: &Store, init: Init<'_>) -> Result<Initialised> {
    let (kind, action) = if init.force { (Kind::Reset, "init (force)") } else { (Kind::Write, "init") };
    let written = store.write(kind, action, |draft| {
        let names = || FILES.iter().map(|file| file.name);
        let existing: Vec<&str> = names().filter(|name| draft.snapshot().exists(name)).collect();
        if init.must_be_new && !init.force && !existing.is_empty() {
            return Err(Error::Exists {
                directory: store.project().forge_directory().display().to_string(),
                files: existing,
            });
        }
        for name in names().filter(|name| init.force || !existing.contains(name)) {
            let mut document = Document::default();
            fill_defaults(&mut document, name);
            draft.overwrite(name, document);
        }
        Ok(existing.is_empty())
    })?;

    let chosen = store.share()?;
    let share = init.share.or(chosen).unwrap_or(Share::All);
    if chosen != Some(share) {
        store.set_share(share)?;
    }
    if let Some(name) = init.name
        && Config::read(store.project()).name.as_deref() != Some(name)
    {
        Config::set_name(store.project(), name)?;
    }
    Ok(Initialised { is_new: written.value, share, operation: written.operation, warnings: written.warnings })
}
