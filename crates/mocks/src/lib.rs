//! Stand-ins for what tests cannot have: servers on loopback, and a model of a few kilobytes.

pub mod github;
pub mod http;
pub mod llm;
pub mod tiny_bert;
