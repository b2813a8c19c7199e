//! What a person sees of the docs that an agent gets: the Inspector, client configurations and the activation packet.
//!
//! It also holds the styles and the graph that the local web page shares.

mod assets;
mod document;
mod inspection;
mod launch;
mod packet;
mod preview;
mod proof;
mod tree;

pub use assets::{BASE_CSS, SHARED_MODULES};
pub use inspection::Inspection;
pub use launch::{Artifact, Client, Launch, Served, Setup};
pub use packet::{INSPECTOR_FILE, Packet};

use serde_json::Value;

/// Drops an object's null fields, which OKFy leaves out.
fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}
