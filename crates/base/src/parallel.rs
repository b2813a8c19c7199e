//! Sharing a few milliseconds of work with a second core. A pool would take longer to start than it saves.

use std::panic::resume_unwind;
use std::thread;

/// Runs both at once or, where no thread can be had, in turn.
pub fn both<A, B: Send>(here: impl FnOnce() -> A, aside: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| {
        let spawned = thread::Builder::new().spawn_scoped(scope, &aside);
        let first = here();
        (first, spawned.map_or_else(|_| aside(), |thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic))))
    })
}

/// `work` of each item, in order. From `worth_a_thread` items on, another thread takes half.
pub fn map<T: Sync, U: Send>(
    items: &[T],
    worth_a_thread: usize,
    work: impl Fn(&T) -> U + Sync,
) -> impl Iterator<Item = U> {
    let all = |items: &[T]| items.iter().map(&work).collect::<Vec<U>>();
    let (first, second) = items.split_at(items.len() / 2);
    let (first, second) =
        if items.len() < worth_a_thread { (all(items), Vec::new()) } else { both(|| all(first), || all(second)) };
    first.into_iter().chain(second)
}

#[test]
fn the_order_is_kept_with_and_without_a_thread() {
    for worth_a_thread in [0, 9] {
        assert_eq!(Vec::from_iter(map(&[1, 2, 3, 4, 5], worth_a_thread, |n| n * 2)), [2, 4, 6, 8, 10]);
    }
}
