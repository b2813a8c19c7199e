//! Everything that a project remembers, read at one moment.

use std::path::PathBuf;

use forge_base::Problem;
use forge_base::parallel;
use forge_memory::decisions::Upkeep;
use forge_memory::decisions::documents::Documents;
use forge_memory::decisions::{self, Model};
use forge_memory::shelf::{Checkout, Global, Shelf};
use forge_store::{Arrived, Config, Home, Memos, Moment, Project, Result, Snapshot, Store};

use crate::work::{Recent, WorkStatus};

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
    pub work: WorkStatus,
    /// The same.
    pub upkeep: Upkeep,
    /// The user's own records are left out.
    pub(crate) is_shared: bool,
}

/// What a read is for, which decides how much of the journal it needs.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    /// Less the ADRs and rule files, which a prompt searches apart.
    Prompt,
    Records,
    /// Also where the work stands.
    Overview,
    /// The same, and it counts as having told the user of records that vanished.
    Brief {
        resumed: Option<&'a str>,
    },
}

impl Memory {
    pub fn read(store: &Store, home: &Home) -> Result<Self> {
        Ok(Self::read_for(Purpose::Records, store, home, |_| Ok(()))?.0)
    }

    pub(crate) fn read_for_prompt(store: &Store, home: &Home) -> Result<Self> {
        Ok(Self::read_for(Purpose::Prompt, store, home, |_| Ok(()))?.0)
    }

    /// Only what the team has, for the hub, other projects, GitHub and files that Git takes.
    pub fn read_shared(store: &Store, home: &Home) -> Result<Self> {
        let memory = Self::parse(store.project(), home, store.read()?);
        Ok(Self { model: memory.model.into_shared(), is_shared: true, global: Global::default(), ..memory })
    }

    /// `resumed` is the conversation that goes on, as one does after compaction.
    pub fn read_for_brief(store: &Store, home: &Home, resumed: Option<&str>) -> Result<Self> {
        Ok(Self::read_for(Purpose::Brief { resumed }, store, home, |_| Ok(()))?.0)
    }

    /// With what `read` takes from the journal's memos at the same moment. Its brief is the one that an agent would get.
    pub fn read_with<T>(store: &Store, home: &Home, read: impl Fn(Memos<'_>) -> Result<T>) -> Result<(Self, T)> {
        Self::read_for(Purpose::Overview, store, home, read)
    }

    pub fn read_at(store: &Store, home: &Home, moment: Moment) -> Result<Self> {
        Ok(Self::parse(store.project(), home, store.read_at(moment)?))
    }

    /// Reads, and reads again if records that a merge brought turn out to clash.
    fn read_for<T>(
        purpose: Purpose<'_>,
        store: &Store,
        home: &Home,
        read: impl Fn(Memos<'_>) -> Result<T>,
    ) -> Result<(Self, T)> {
        let checkout = Checkout::of(store);
        let tells_of_work = matches!(purpose, Purpose::Overview | Purpose::Brief { .. });
        let from_memos = |memos: Memos<'_>| {
            let recent = match purpose {
                Purpose::Prompt | Purpose::Records => Recent::handoffs(memos, checkout.as_ref()),
                Purpose::Overview => Recent::read(memos, checkout.as_ref(), None),
                Purpose::Brief { resumed } => Recent::read(memos, checkout.as_ref(), resumed),
            };
            let arrived = Arrived::unsettled(memos, store.project()).unwrap_or_default();
            let upkeep = tells_of_work.then(|| Upkeep::read(memos).ok()).flatten().unwrap_or_default();
            (recent, arrived, upkeep, read(memos))
        };
        let once = || -> Result<_> {
            let read_model = Model::prepare(store);
            let read_store = || match purpose {
                Purpose::Brief { .. } => store.read_for_brief(from_memos),
                Purpose::Prompt | Purpose::Records | Purpose::Overview => {
                    store.read_with(|_, memos| Ok(from_memos(memos)))
                }
            };
            let (read, documents) = match purpose {
                Purpose::Prompt => (read_store(), Documents::default()),
                _ => parallel::both(read_store, || Documents::read(store)),
            };
            let (snapshot, (recent, arrived, upkeep, value)) = read?;
            let model = read_model(&snapshot).with_documents(documents);
            let mut memory = Self::of(store.project(), home, snapshot, model);
            memory.work = WorkStatus::of(recent, checkout.as_ref(), &mut memory.shelf, store.now());
            memory.upkeep = upkeep;
            if tells_of_work {
                memory.work.active = crate::presence::active(store);
            }
            Ok((memory, value?, arrived))
        };
        let (memory, value, arrived) = once()?;
        // If this fails, the next read tries again.
        if !matches!(purpose, Purpose::Prompt)
            && !arrived.is_empty()
            && decisions::compare_arrivals(store, &memory.model, &arrived).unwrap_or(false)
        {
            return once().map(|(memory, value, _)| (memory, value));
        }
        Ok((memory, value))
    }

    fn parse(project: &Project, home: &Home, snapshot: Snapshot) -> Self {
        let model = Model::read(&snapshot, project);
        Self::of(project, home, snapshot, model)
    }

    pub(crate) fn of(project: &Project, home: &Home, snapshot: Snapshot, mut model: Model) -> Self {
        let mut shelf = Shelf::read(&snapshot);
        let mut global = Global::read(home);
        let config = Config::read(project);
        let mut warnings = [config.problems.clone(), snapshot.warnings()].concat();
        warnings.extend(decisions::gzoo_offer(project));
        warnings.append(&mut global.warnings);
        warnings.append(&mut shelf.warnings);
        warnings.append(&mut model.warnings);
        let models = home.forge.as_deref().map(forge_models::embedder::models_directory);
        let project = project.clone();
        Self {
            project,
            snapshot,
            shelf,
            model,
            global,
            config,
            warnings,
            models,
            work: WorkStatus::default(),
            upkeep: Upkeep::default(),
            is_shared: false,
        }
    }

    /// The configured name, or else the folder's.
    pub fn name(&self) -> String {
        let folder = || self.project.root().file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.config.name.clone().unwrap_or_else(folder)
    }
}
