//! Forge's MCP server: one table of tools, served over stdio in both protocol eras.

mod hub;
mod reply;
mod resources;
mod server;
mod stdio;
mod tools;

pub use server::{HubServers, Server, serve_stdio};
pub use tools::{Config, Toolset};

/// Refuses a message of too many values: each takes hundreds of bytes once it is parsed, however short its text.
pub fn check_values(message: &str) -> Result<(), &'static str> {
    match forge_base::json::has_more_items_than(message, 100_000) {
        true => Err("the message has more than the limit of 100,000 values"),
        false => Ok(()),
    }
}
