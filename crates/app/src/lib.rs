//! Forge's use cases. A front end parses its input, calls one function here, and prints the typed result.

pub mod remember;
pub mod turn;

use forge_agents::Client;
use forge_agents::hook::HookLog;
use forge_decisions::Agent;
use forge_store::Store;

/// The agent at the other end of an MCP connection.
#[derive(Clone, Copy, Debug)]
pub struct Connection<'a> {
    /// The server's own conversation.
    pub conversation: &'a str,
    /// What the client calls itself.
    pub client: Option<&'a str>,
}

impl<'a> Connection<'a> {
    pub fn agent(self, store: &Store) -> Agent<'a> {
        let hooks_run = HookLog::of(store.project()).has_fired(self.client.and_then(Client::of_mcp_name));
        Agent { conversation: self.conversation, hooks_run }
    }
}
