//! One form for the events that clients send to a hook, and one for the answers.

mod answer;
mod event;
mod log;
mod payload;

pub use answer::{Answer, MAX_CONTEXT_BYTES};
pub use event::{Event, Kind, Source, ToolCall};
pub use log::{Activity, Failure, HookLog};
pub use payload::MAX_PAYLOAD_BYTES;

pub use crate::dialect::{Gate, Moment};
