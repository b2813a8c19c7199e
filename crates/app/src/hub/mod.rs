//! The hub: joining it, and the notes and questions between its workspaces.
//!
//! The calls that wait are asynchronous and take a [`Queue`], so that a server's other calls go on meanwhile.

mod membership;
mod memory;
mod messages;

pub use forge_hub::{
    Imported, MAX_DEADLINE, Member, NewNote, NewTask, Origin, Page, Queue, Receipt, Status, Task, texts,
};
pub use membership::{Joined, Left, Listed, import, join, leave, list, member, named_or_own, origin, withdraw};
pub use memory::{Cited, answer_from_memory, citations};
pub use messages::{Asked, MAX_WAIT, ask, close, consult, inbox, post};
