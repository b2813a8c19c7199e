//! Starting a project, or starting it over.

use forge_base::Problem;
use forge_store::{Config, Document, Kind, Share, Store};

use crate::shelf::editor::fill_defaults;
use crate::shelf::handoffs::Reset;
use crate::shelf::{FILES, Result};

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
    let names = || FILES.iter().map(|file| file.name);
    let existing = |store: &Store, has: &dyn Fn(&str) -> bool| {
        let files: Vec<&str> = names().filter(|name| has(name)).collect();
        if init.must_be_new && !init.force && !files.is_empty() {
            let directory = store.project().forge_directory();
            let problem = Problem::new(format!("{} already in `{}`", files.join(", "), directory.display()));
            return Err(problem.with_hint("use the project as it is, or pass `force` to reset all four files"));
        }
        Ok(files)
    };
    existing(store, &|name| store.project().file(name).exists())?;
    // This comes first, since it decides where the files go.
    let store = &store.sharing(init.share)?;
    let (kind, action) = if init.force { (Kind::Reset, "init (force)") } else { (Kind::Write, "init") };
    let written = store.write(kind, action, |draft| -> Result<bool> {
        let existing = existing(store, &|name| draft.snapshot().exists(name))?;
        for name in names().filter(|name| init.force || !existing.contains(name)) {
            let mut document = Document::default();
            fill_defaults(&mut document, name);
            draft.overwrite(name, document);
        }
        if init.force {
            draft.remember(Reset::memo());
        }
        Ok(existing.is_empty())
    })?;

    let share = store.share().unwrap_or(Share::All);
    if let Some(name) = init.name
        && Config::read(store.project()).name.as_deref() != Some(name)
    {
        Config::set_name(store.project(), name)?;
    }
    Ok(Initialised { is_new: written.value, share, operation: written.operation, warnings: written.warnings })
}
