//! One form for the events that clients send to a hook, and one for the answers.

mod answer;
mod dialect;
mod event;
mod log;
mod picks;

pub use answer::{Answer, Gate, MAX_CONTEXT_BYTES};
pub use dialect::MAX_PAYLOAD_BYTES;
pub use event::{Event, Kind, Moment, Source, ToolCall};
pub use log::{Activity, Failure, HookLog};
