//! Forge's use cases. A front end parses its input, calls one function here, and prints the typed result.

pub mod actions;
pub mod adopt;
mod at_file;
mod brief;
pub mod code_index;
mod code_session;
pub mod consult;
mod context;
pub mod demo;
mod diagnosis;
pub mod docs;
pub mod doctor;
pub mod embeddings;
mod fit;
pub mod guard;
pub mod gzoo;
pub mod history;
pub mod hook;
mod hook_cache;
pub mod hub;
pub mod init;
mod launcher;
mod load;
mod memory;
pub mod merge;
pub mod presence;
pub mod projects;
pub mod purge;
pub mod recall;
pub mod records;
mod related_code;
pub mod remember;
pub mod setup;
mod shape;
pub mod shelf;
pub mod spec;
pub mod stats;
pub mod status;
pub mod transcripts;
pub mod trust;
pub mod turn;
pub mod verdicts;
mod work;

pub use brief::{
    Brief, DEFAULT_BRIEF_BYTES, MAX_BRIEF_BYTES, MIN_BRIEF_BYTES, brief, brief_for_hook, session_brief, subagent_brief,
};
pub use code_session::CodeSession;
pub use context::{Connection, Context, LAYOUT, is_no_project, note_client};
pub use diagnosis::{Diagnosis, Health};
pub use forge_store::{Home, Options, Project, Store};
pub use launcher::Launcher;
pub use load::{LOAD_BYTES, Load, load};
pub use memory::Memory;
pub use shape::{SHAPE_BYTES, shape};
pub use work::{WorkStatus, name_branch};
