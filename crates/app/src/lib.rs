//! Forge's use cases. A front end parses its input, calls one function here, and prints the typed result.

pub mod actions;
mod brief;
pub mod code_index;
pub mod consult;
mod context;
pub mod docs;
mod fit;
pub mod guard;
pub mod gzoo;
pub mod history;
pub mod hook;
pub mod hub;
pub mod init;
mod load;
mod memory;
pub mod merge;
pub mod projects;
pub mod purge;
pub mod recall;
pub mod records;
mod related_code;
pub mod remember;
mod shape;
pub mod shelf;
pub mod spec;
pub mod trust;
pub mod turn;
mod work;

pub use brief::{Brief, DEFAULT_BRIEF_BYTES, MAX_BRIEF_BYTES, MIN_BRIEF_BYTES, brief, session_brief, subagent_brief};
pub use context::{Connection, Context, LAYOUT, is_no_project};
pub use forge_store::{Home, Options, Project, Store};
pub use load::{LOAD_BYTES, Load, load};
pub use memory::Memory;
pub use shape::{SHAPE_BYTES, shape};
pub use work::{WorkStatus, name_branch};
