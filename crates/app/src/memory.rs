//! Everything that a project remembers, read at one moment.

use std::path::PathBuf;

use forge_base::Problem;
use forge_memory::decisions::{Model, Origins, Spec};
use forge_memory::shelf::{Checkout, Global, Shelf};
use forge_store::{Arrived, Config, Home, Memos, Moment, Project, Result, Snapshot, Store};

use crate::work::{Recent, Work};

/// Everything that a project remembers, as of one moment.
pub struct Memory {
    pub project: Project,
    pub snapshot: Snapshot,
    pub shelf: Shelf,
    pub model: Model,
    pub global: Global,
    pub config: Config,
    pub warnings: Vec<Problem>,
    /// Where the embedding model would be.
    pub(crate) models: Option<PathBuf>,
    /// Known only where the memos were read.
    pub work: Work,
    /// The user's own records are left out.
    pub(crate) is_shared: bool,
}

fn arrivals(memos: Memos<'_>, project: &Project) -> Vec<String> {
    let any = memos.are_kept() && Arrived::any(memos, project).unwrap_or(false);
    if any { Arrived::unsettled(memos, project).unwrap_or_default() } else { Vec::new() }
}

/// The parts of a memory that a search needs.
#[derive(Clone, Copy)]
pub(crate) struct Searched<'a> {
    pub(crate) project: &'a Project,
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) shelf: &'a Shelf,
    pub(crate) model: &'a Model,
    pub(crate) global: &'a Global,
    pub(crate) is_shared: bool,
}

impl Memory {
    pub fn read(store: &Store, home: &Home) -> Result<Self> {
        let (memory, ()) = Self::settled(store, home, |checkout| {
            store.read_with(|_, memos| Ok((arrivals(memos, store.project()), (Recent::handoffs(memos, checkout), ()))))
        })?;
        Ok(memory)
    }

    /// Only what the team has, for the hub, other projects, GitHub and files that Git takes.
    pub fn read_shared(store: &Store, home: &Home) -> Result<Self> {
        let memory = Self::of(store, home, store.read()?);
        Ok(Self { model: memory.model.into_shared(), is_shared: true, global: Global::default(), ..memory })
    }

    /// For the brief and the load, which count as having told the user of records that vanished.
    pub fn read_for_brief(store: &Store, home: &Home) -> Result<Self> {
        Self::read_for_start(store, home, None)
    }

    /// As [`Self::read_for_brief`]. `resumed` is the conversation that goes on, as one does after compaction.
    pub fn read_for_start(store: &Store, home: &Home, resumed: Option<&str>) -> Result<Self> {
        let (memory, ()) = Self::settled(store, home, |checkout| {
            store.read_for_brief(|memos| {
                (arrivals(memos, store.project()), (Recent::read(memos, checkout, resumed), ()))
            })
        })?;
        Ok(memory)
    }

    /// With what `read` takes from the journal's memos at the same moment. Its brief is the one that an agent would get.
    pub fn read_with<T>(store: &Store, home: &Home, read: impl Fn(Memos<'_>) -> Result<T>) -> Result<(Self, T)> {
        Self::settled(store, home, |checkout| {
            store.read_with(|_, memos| {
                Ok((arrivals(memos, store.project()), (Recent::read(memos, checkout, None), read(memos)?)))
            })
        })
    }

    /// Reads, and reads again if records that a merge brought turn out to clash.
    fn settled<T>(
        store: &Store,
        home: &Home,
        read: impl Fn(Option<&Checkout>) -> Result<(Snapshot, (Vec<String>, (Recent, T)))>,
    ) -> Result<(Self, T)> {
        let checkout = Checkout::of(store);
        let once = || -> Result<_> {
            let (snapshot, (arrived, (recent, value))) = read(checkout.as_ref())?;
            let mut memory = Self::of(store, home, snapshot);
            memory.work = Work::of(recent, checkout.as_ref(), &mut memory.shelf, store.now());
            Ok((memory, value, arrived))
        };
        let (memory, value, arrived) = once()?;
        // If this fails, the next read tries again.
        if !arrived.is_empty()
            && forge_memory::decisions::compare_arrivals(store, &memory.model, &arrived).unwrap_or(false)
        {
            return once().map(|(memory, value, _)| (memory, value));
        }
        Ok((memory, value))
    }

    pub fn read_at(store: &Store, home: &Home, moment: Moment) -> Result<Self> {
        Ok(Self::of(store, home, store.read_at(moment)?))
    }

    fn of(store: &Store, home: &Home, snapshot: Snapshot) -> Self {
        let (mut shelf, mut global) = (Shelf::read(&snapshot), Global::read(home));
        let config = Config::read(store.project());
        let mut warnings = [config.problems.clone(), snapshot.warnings()].concat();
        warnings.extend(forge_memory::decisions::gzoo_offer(store.project()));
        warnings.append(&mut global.warnings);
        warnings.append(&mut shelf.warnings);
        let mut model = Model::read(&snapshot, store.project());
        warnings.append(&mut model.warnings);
        let models = home.forge.as_deref().map(forge_models::embedder::models_directory);
        Self {
            project: store.project().clone(),
            snapshot,
            shelf,
            model,
            global,
            config,
            warnings,
            models,
            work: Work::default(),
            is_shared: false,
        }
    }

    pub(crate) fn searched(&self) -> Searched<'_> {
        let Self { project, snapshot, shelf, model, global, .. } = self;
        Searched { project, snapshot, shelf, model, global, is_shared: self.is_shared }
    }

    /// `forge://model`.
    pub fn model_json(&self, origins: &Origins) -> serde_json::Value {
        self.model.to_json(&self.name(), origins, Spec::read(&self.snapshot).as_ref())
    }

    /// The configured name, or else the folder's.
    pub fn name(&self) -> String {
        let folder = || self.project.root().file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.config.name.clone().unwrap_or_else(folder)
    }
}
