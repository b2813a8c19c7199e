//! MCP over stdio and HTTP, and the page.

pub mod http;
pub mod mcp;
pub mod page;
