//! Workspaces, and the notes and questions between them, in one SQLite store that any number of processes share.

mod columns;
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
mod status;
mod store;
mod tasks;
#[cfg(test)]
mod tests;
pub mod texts;
mod transaction;
mod workspaces;

pub use delivery::{Receipt, deliver, is_hearsay};
pub use error::{Error, Result};
pub use import::{Imported, OldStore};
pub use inbox::Message;
pub use members::{Member, Members};
pub use notes::{NewNote, Note, NoteFilter};
pub use origin::{Origin, Via};
pub use page::Page;
pub use queue::Queue;
pub use status::Status;
pub use store::Hub;
pub use tasks::{Closing, MAX_DEADLINE, Method, NewTask, Task};
pub use transaction::{Access, Transaction};
pub use workspaces::{Profile, Workspace};
