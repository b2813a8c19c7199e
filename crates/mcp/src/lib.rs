//! Forge's MCP server: one table of tools, served over stdio in both protocol eras.

mod client;
mod code;
mod docs;
mod hub;
mod probe;
mod resources;
mod server;
mod stdio;
mod tools;

pub use client::Client;
pub use code::{take_wish_for_code, use_cortex};
pub use probe::{Probe, probe};
pub use server::{Config, HubServers, Server, serve_stdio};
pub use tools::Toolset;
