//! Forge's MCP tools over Streamable HTTP.
