//! A provider's second reading of a turn: the queue, what the provider is shown, and what becomes of its items.
//!
//! The calls themselves are made elsewhere, between [`lease_turn`] and [`apply_reading`], with no lock held.

mod lease;
mod reading;

pub(crate) use self::lease::enqueue;
pub use self::lease::{Backlog, Lease, MAX_TRIES, Pick, Setback, lease_turn, may_have_queue, put_back};
pub use self::reading::{apply_reading, related_records};
