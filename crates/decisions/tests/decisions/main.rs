//! The pipeline on a real store, with a clock that the test moves.

mod conversations;
mod ladder;

use std::cell::Cell;
use std::rc::Rc;

use forge_decisions::{Agent, FOLDERS, Item, Model};
use forge_store::{Home, Layout, Options, Project, Store};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

static LAYOUT: Layout = Layout { files: forge_shelf::FILES, folders: FOLDERS };

const BEHIND_HOOKS: Agent<'_> = Agent { conversation: "server", hooks_run: true };

struct Scratch {
    store: Store,
    now: Rc<Cell<Timestamp>>,
    _directory: tempfile::TempDir,
}

impl Scratch {
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let project = Project::create(&directory.path().canonicalize().unwrap(), &Home::new(None, None)).unwrap();
        let now = Rc::new(Cell::new("2031-05-01T09:00:00Z".parse::<Timestamp>().unwrap()));
        let clock = Rc::clone(&now);
        let tick = move || clock.replace(clock.get() + SignedDuration::from_millis(10));
        let options = Options { clock: Rc::new(tick), ..Options::default() };
        Self { store: Store::new(project, &LAYOUT, options), now, _directory: directory }
    }

    fn wait(&self, minutes: i64) {
        self.now.set(self.now.get() + SignedDuration::from_mins(minutes));
    }

    fn model(&self) -> Model {
        Model::read(&self.store.read().unwrap(), self.store.project())
    }

    fn item(&self, fields: &Value) -> Item {
        Item::read(fields, self.store.project().root())
    }
}
