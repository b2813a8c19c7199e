//! What a reader is told about a project: the brief, the load, the shape and search, each within its budget.

mod brief;
pub mod changes;
mod code;
pub mod docs;
mod entries;
mod fit;
mod load;
mod meaning;
mod nearest;
mod rank;
mod recall;
mod remind;
mod shape;
mod why;
mod work;
mod workspace;

use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_consult::Provider;
use forge_decisions::{Model, Origins, Spec};
use forge_shelf::{Checkout, Global, Shelf};
use forge_store::{Arrived, Config, Home, Layout, Memos, Moment, Options, Problem, Project, Result, Snapshot, Store};

use crate::work::Recent;

pub use brief::{Brief, DEFAULT_BRIEF_BYTES, MAX_BRIEF_BYTES, MIN_BRIEF_BYTES, brief, session_brief, subagent_brief};
pub use code::recall_with_code;
pub use entries::KINDS;
pub use load::{LOAD_BYTES, Load, load};
pub use meaning::embed_records;
pub use nearest::nearest;
pub use recall::{Found, Query, RECALL_BYTES, Recalled, recall, recall_with_docs};
pub use remind::reminders;
pub use shape::{SHAPE_BYTES, shape};
pub use why::{Why, quotes, relations, why};
pub use work::{Work, name_branch};
pub use workspace::{Precedent, Preference, Workspace, precedents_of_turn};

/// Every file that Forge tracks.
pub static LAYOUT: Layout = Layout { files: forge_shelf::FILES, folders: forge_decisions::FOLDERS };

/// The call itself may have to wait for the same lock again.
const CATCH_UP_WAIT: Duration = Duration::from_secs(2);

/// Where a call is made, and by whom. The binary fills it in; no library looks at the environment itself.
#[derive(Clone)]
pub struct Place {
    /// Absolute, and known to exist.
    pub directory: PathBuf,
    pub home: Home,
    pub options: Options,
    pub provider: Provider,
}

impl Place {
    /// The same place, moved to `path` if one is given.
    pub fn enter(&self, path: Option<&Path>) -> Result<Self> {
        let directory = forge_store::resolve_directory(&self.directory, path.unwrap_or(Path::new("")))?;
        Ok(Self { directory, ..self.clone() })
    }

    /// The store of the project that this place is in, with all that hooks have left to do.
    pub fn store(&self) -> Result<Store> {
        Project::require(&self.directory, &self.home).map(|project| self.caught_up(self.open(project)))
    }

    pub fn store_if_any(&self) -> Result<Option<Store>> {
        Ok(self.store_for_hook()?.map(|store| self.caught_up(store)))
    }

    /// For a caller that has no time for earlier work.
    pub fn store_for_hook(&self) -> Result<Option<Store>> {
        Ok(Project::discover(&self.directory, &self.home)?.map(|project| self.open(project)))
    }

    /// What cannot be taken now stays in the spool, of which `forge doctor` tells.
    fn caught_up(&self, store: Store) -> Store {
        let _ = forge_decisions::catch_up(&store.waiting_at_most(CATCH_UP_WAIT), self.provider.is_on(), Duration::MAX);
        store
    }

    /// Makes this very directory a project.
    pub fn create_store(&self) -> Result<Store> {
        Project::create(&self.directory, &self.home).map(|project| self.open(project))
    }

    /// Lets hooks act in a project, and adds it to the user's list. Either is enough, so a failure is only a warning.
    pub fn register(&self, store: &Store) -> Option<Problem> {
        let _ = store.project().allow_hooks();
        forge_store::Registry::add(&self.home, store.project(), &self.options).err().map(Problem::from)
    }

    /// For a project that was just set up: hides a GZOO Forge store from Git, and offers to import it.
    pub fn greet_gzoo(&self, store: &Store) -> Vec<Problem> {
        let unhidden = forge_decisions::hide_gzoo_store(store).err().map(Problem::from);
        unhidden.into_iter().chain(forge_decisions::gzoo_offer(store.project())).collect()
    }

    fn open(&self, project: Project) -> Store {
        Store::new(project, &LAYOUT, self.options.clone())
    }
}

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
    models: Option<PathBuf>,
    /// Known only where the memos were read.
    pub work: Work,
    /// The user's own records are left out.
    is_shared: bool,
}

fn arrivals(memos: Memos<'_>, project: &Project) -> Vec<String> {
    let any = memos.are_kept() && Arrived::any(memos, project).unwrap_or(false);
    if any { Arrived::unsettled(memos, project).unwrap_or_default() } else { Vec::new() }
}

/// The parts of a memory that a search needs.
#[derive(Clone, Copy)]
struct Searched<'a> {
    project: &'a Project,
    snapshot: &'a Snapshot,
    shelf: &'a Shelf,
    model: &'a Model,
    global: &'a Global,
    is_shared: bool,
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
        let model = Model::prepare(store.project());
        let memory = Self::of(store, home, store.read()?, |snapshot| model(snapshot).into_shared());
        Ok(Self { is_shared: true, global: Global::default(), ..memory })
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
            let model = Model::prepare(store.project());
            let (snapshot, (arrived, (recent, value))) = read(checkout.as_ref())?;
            let mut memory = Self::of(store, home, snapshot, model);
            memory.work = Work::of(recent, checkout.as_ref(), &mut memory.shelf, store.now());
            Ok((memory, value, arrived))
        };
        let (memory, value, arrived) = once()?;
        // If this fails, the next read tries again.
        if !arrived.is_empty() && forge_decisions::compare_arrivals(store, &memory.model, &arrived).unwrap_or(false) {
            return once().map(|(memory, value, _)| (memory, value));
        }
        Ok((memory, value))
    }

    pub fn read_at(store: &Store, home: &Home, moment: Moment) -> Result<Self> {
        Ok(Self::of(store, home, store.read_at(moment)?, |snapshot| Model::read(snapshot, store.project())))
    }

    fn of(store: &Store, home: &Home, snapshot: Snapshot, model: impl FnOnce(&Snapshot) -> Model) -> Self {
        let (mut shelf, mut global) = (Shelf::read(&snapshot), Global::read(home));
        let config = Config::read(store.project());
        let mut warnings = [config.problems.clone(), snapshot.warnings()].concat();
        warnings.extend(forge_decisions::gzoo_offer(store.project()));
        warnings.append(&mut global.warnings);
        warnings.append(&mut shelf.warnings);
        let mut model = model(&snapshot);
        warnings.append(&mut model.warnings);
        let models = home.forge.as_deref().map(forge_embedder::models_directory);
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

    fn searched(&self) -> Searched<'_> {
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
