//! Sharing a few milliseconds of work with a second core. A pool would take longer to start than it saves.

use std::panic::resume_unwind;
use std::thread;

/// About what a thread allocates for one call.
pub const USUAL_HEAP_BYTES: usize = 3 << 20;

/// Runs both at once or, where no thread can be had, in turn.
pub fn both<A, B: Send>(here: impl FnOnce() -> A, aside: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| {
        let spawned = thread::Builder::new().spawn_scoped(scope, &aside);
        let first = here();
        (first, spawned.map_or_else(|_| aside(), |thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic))))
    })
}

/// Frees a large value on another thread, so that an answer need not wait for that.
pub fn drop_aside(value: impl Send + 'static) {
    let _ = thread::Builder::new().spawn(move || drop(value));
}

/// For a new thread that will allocate much. glibc grows its heap by a system call for each page, unless asked for more.
pub fn reserve_heap(bytes: usize) {
    // A larger block would be mapped apart from the heap.
    const BLOCK_BYTES: usize = 120 << 10;
    let blocks = Vec::from_iter((0..bytes / BLOCK_BYTES).map(|_| Vec::<u8>::with_capacity(BLOCK_BYTES)));
    drop(std::hint::black_box(blocks));
}

/// `work` of each item, in order. From `worth_a_thread` items on, another thread takes half.
pub fn map<T: Sync, U: Send>(
    items: &[T],
    worth_a_thread: usize,
    work: impl Fn(&T) -> U + Sync,
) -> impl Iterator<Item = U> {
    let all = |items: &[T]| items.iter().map(&work).collect::<Vec<U>>();
    let (first, second) = items.split_at(items.len() / 2);
    let aside = || {
        reserve_heap(USUAL_HEAP_BYTES);
        all(second)
    };
    let (first, second) =
        if items.len() < worth_a_thread { (all(items), Vec::new()) } else { both(|| all(first), aside) };
    first.into_iter().chain(second)
}

#[test]
fn the_order_is_kept_with_and_without_a_thread() {
    for worth_a_thread in [0, 9] {
        assert_eq!(Vec::from_iter(map(&[1, 2, 3, 4, 5], worth_a_thread, |n| n * 2)), [2, 4, 6, 8, 10]);
    }
}
