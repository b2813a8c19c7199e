//! The server's background reading of the turns that hooks queue.

use std::time::Duration;

use forge_store::Store;

use crate::consult::{Occasion, Provider};

/// A look costs a few `stat` calls while nothing is queued.
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// After a look at a queue in which nothing could be read, since that takes the project's lock.
const LOOK_AGAIN: Duration = Duration::from_secs(20);

impl Provider {
    /// Starts a thread that ends with the process, or none if no provider can be called.
    ///
    /// It may be cut off at any point: its writes are atomic, and its lease on a turn runs out.
    pub fn watch(&self, store: impl Fn() -> Option<Store> + Send + 'static) {
        if !matches!(self.settings(), Some(Ok(_))) {
            return;
        }
        let provider = self.clone();
        std::thread::spawn(move || {
            loop {
                let is_stuck = store().filter(has_queue).is_some_and(|store| {
                    let readings = provider.read_queue(&store, Occasion::Background).unwrap_or_default();
                    readings.turns == 0 && has_queue(&store)
                });
                std::thread::sleep(if is_stuck { LOOK_AGAIN } else { LOOK_EVERY });
            }
        });
    }
}

fn has_queue(store: &Store) -> bool {
    forge_memory::decisions::may_have_queue(store.project())
}
