//! The MCP server in Codex's `config.toml`.

use forge_base::files::Fault;
use forge_base::toml::parse;
use toml_edit::{Array, Item, Table, value};

use super::{Fragment, NAME, Presence, SERVER_VARIABLES, other_server};
use crate::PROGRAM;

const TABLE: &str = "mcp_servers";

/// Without this, Codex shows its model neither the tools nor the server's instructions until it searches for them.
const NOT_DEFERRED: (&str, [&str; 1]) = ("omit_tools_from", ["deferred"]);

pub(crate) struct TomlServer;

impl Fragment for TomlServer {
    fn presence(&self, text: &str) -> Result<Presence, Fault> {
        let document = parse(text)?;
        let Some(found) = document.get(TABLE).and_then(|servers| servers.get(NAME)) else {
            return Ok(Presence::Absent);
        };
        let list = |key| found.get(key).and_then(Item::as_array).into_iter().flatten().filter_map(|item| item.as_str());
        let command = found.get("command").and_then(Item::as_str);
        let variables: Vec<&str> = list("env_vars").collect();
        let own_keys = 2 + usize::from(list(NOT_DEFERRED.0).eq(NOT_DEFERRED.1));
        let has_own_keys = found.as_table_like().is_some_and(|keys| keys.len() == own_keys);
        if command == Some(PROGRAM) && has_own_keys && !variables.is_empty() && SERVER_VARIABLES.starts_with(&variables)
        {
            let is_whole = own_keys == 3 && variables.len() == SERVER_VARIABLES.len();
            return Ok(if is_whole { Presence::Present } else { Presence::Outdated });
        }
        Ok(other_server(command, list("args").any(|argument| argument == "serve")))
    }

    fn add(&self, text: &str) -> Result<String, Fault> {
        let mut document = parse(text)?;
        let earlier = document.get(TABLE).and_then(|servers| servers.get(NAME)?.as_table());
        let mut server = earlier.cloned().unwrap_or_else(Table::new);
        server["command"] = value(PROGRAM);
        // Codex hands a server only the variables that are named.
        server["env_vars"] = value(Array::from_iter(SERVER_VARIABLES));
        server[NOT_DEFERRED.0] = value(Array::from_iter(NOT_DEFERRED.1));
        let mut headless = Table::new();
        headless.set_implicit(true);
        let servers = document.entry(TABLE).or_insert(headless.into()).as_table_like_mut();
        servers.ok_or_else(|| Fault::Other(format!("`{TABLE}` is not a table")))?.insert(NAME, server.into());
        Ok(document.to_string())
    }

    fn strip(&self, text: &str) -> Result<String, Fault> {
        let mut document = parse(text)?;
        let removed =
            document.get_mut(TABLE).and_then(Item::as_table_like_mut).and_then(|servers| servers.remove(NAME));
        // What stands above the table goes with it, but a comment there is the user's.
        let above = removed.as_ref().and_then(Item::as_table).and_then(|table| table.decor().prefix()?.as_str());
        Ok(document.to_string() + above.filter(|above| above.contains('#')).unwrap_or_default())
    }
}
