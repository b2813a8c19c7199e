//! The server's background reading of the turns that hooks queue.

use std::time::Duration;

use forge_memory::decisions::may_have_queue;

use super::turns::{Occasion, read_queue};
use crate::Context;

/// A look costs a few `stat` calls while nothing is queued.
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// After a look at a queue in which nothing could be read, since that takes the project's lock.
const LOOK_AGAIN: Duration = Duration::from_secs(20);

/// Starts a thread that ends with the process, or none if no provider can be called.
///
/// It may be cut off at any point: its writes are atomic, and its lease on a turn runs out.
pub fn watch(mut context: Context) {
    if !matches!(context.provider.settings(), Some(Ok(_))) {
        return;
    }
    // Setting up the merge driver is left to a call that somebody makes.
    context.options.program = None;
    std::thread::spawn(move || {
        loop {
            let store = context.store_if_any().ok().flatten().filter(|store| may_have_queue(store.project()));
            let is_stuck = store.is_some_and(|store| {
                let readings = read_queue(&context, &store, Occasion::Background).unwrap_or_default();
                readings.turns == 0 && may_have_queue(store.project())
            });
            std::thread::sleep(if is_stuck { LOOK_AGAIN } else { LOOK_EVERY });
        }
    });
}
