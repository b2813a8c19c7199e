//! The pipeline on a real store, with a clock that the test moves.

mod conversations;
mod ladder;

use std::sync::{Arc, Mutex};

use forge_memory::decisions::{Agent, FOLDERS, Item, Model};
use forge_store::{Home, Layout, Options, Project, Store};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

static LAYOUT: Layout = Layout { files: forge_memory::shelf::FILES, folders: FOLDERS };

const BEHIND_HOOKS: Agent<'_> = Agent { conversation: "server", hooks_run: true };

struct Scratch {
    store: Store,
    now: Arc<Mutex<Timestamp>>,
    _directory: tempfile::TempDir,
}

impl Scratch {
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let project = Project::create(&directory.path().canonicalize().unwrap(), &Home::new(None, None)).unwrap();
        let now = Arc::new(Mutex::new("2031-05-01T09:00:00Z".parse::<Timestamp>().unwrap()));
        let clock = Arc::clone(&now);
        let tick = move || {
            let mut now = clock.lock().unwrap();
            *now += SignedDuration::from_millis(10);
            *now
        };
        let options = Options { clock: Arc::new(tick), ..Options::default() };
        Self { store: Store::new(project, &LAYOUT, options), now, _directory: directory }
    }

    fn wait(&self, minutes: i64) {
        *self.now.lock().unwrap() += SignedDuration::from_mins(minutes);
    }

    fn model(&self) -> Model {
        Model::read(&self.store.read().unwrap(), self.store.project())
    }

    fn item(&self, fields: &Value) -> Item {
        Item::read(fields, self.store.project().root())
    }
}
