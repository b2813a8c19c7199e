//! Workspaces, and the notes and questions between them, in one SQLite store that any number of processes share.

mod cited;
mod delivery;
mod error;
mod import;
mod inbox;
mod members;
mod notes;
mod origin;
mod page;
mod purge;
mod queue;
mod store;
mod tasks;
#[cfg(test)]
mod tests;
pub mod texts;
mod workspaces;

pub use cited::Cited;
pub use delivery::{deliver, is_hearsay};
pub use error::{Error, Result};
pub use import::{Imported, OldStore};
pub use inbox::{MAX_WAIT, Message, POLL, Subject};
pub use members::{Member, Members};
pub use notes::{NewNote, Note, NoteFilter};
pub use origin::{Origin, Via};
pub use page::Page;
pub use queue::Queue;
pub use store::{Access, Hub, Transaction};
pub use tasks::{Closing, MAX_DEADLINE, Method, NewTask, Status, Task};
pub use workspaces::{Profile, Workspace};
