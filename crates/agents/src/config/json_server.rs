//! The MCP server in a JSON file.

use forge_base::files::Fault;
use serde_json::{Value, json};

use super::json::{Syntax, input, prune, table};
use super::{Fragment, NAME, Presence, other_server};
use crate::PROGRAM;

pub(crate) struct JsonServer {
    pub(crate) syntax: Syntax,
    pub(crate) table: &'static str,
    pub(crate) entry: Value,
    /// The entry names one project, and follows the last one that was set up.
    pub(crate) is_pinned: bool,
}

impl JsonServer {
    pub(crate) fn new(syntax: Syntax, entry: Value) -> Self {
        Self { syntax, table: "mcpServers", entry, is_pinned: false }
    }

    /// For an editor, which may start a server in any directory.
    pub(crate) fn in_workspace(syntax: Syntax) -> Self {
        Self::new(syntax, json!({"type": "stdio", "command": PROGRAM, "args": ["-C", "${workspaceFolder}", "serve"]}))
    }

    fn fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.entry.as_object().into_iter().flatten()
    }
}

impl Fragment for JsonServer {
    fn presence(&self, text: &str) -> Result<Presence, Fault> {
        let document = self.syntax.read(text)?;
        let Some(found) = document[self.table].get(NAME) else { return Ok(Presence::Absent) };
        if *found == self.entry {
            return Ok(Presence::Present);
        }
        let is_given = |(key, value): (&String, &Value)| key == "env" || found[key] == *value;
        if self.entry.get("env").is_some()
            && found.as_object().is_some_and(|keys| keys.len() + 1 == self.fields().count())
            && self.fields().all(is_given)
        {
            return Ok(Presence::Outdated);
        }
        // opencode's `command` is a list, with the arguments.
        let serves =
            ["args", "command"].iter().filter_map(|key| found[key].as_array()).any(|all| all.contains(&"serve".into()));
        Ok(match other_server(found["command"].as_str().or(found["command"][0].as_str()), serves) {
            Presence::Customised(_) if self.is_pinned && self.fields().any(|(key, value)| found[key] != *value) => {
                Presence::Outdated
            }
            presence => presence,
        })
    }

    fn add(&self, text: &str) -> Result<String, Fault> {
        self.syntax.edit(text, |root| {
            let server = table(&table(root, self.table)?, NAME)?;
            for (key, value) in self.fields() {
                match server.get(key) {
                    Some(property) => property.set_value(input(value)),
                    None => drop(server.append(key, input(value))),
                }
            }
            Ok(())
        })
    }

    fn strip(&self, text: &str) -> Result<String, Fault> {
        self.syntax.edit(text, |root| {
            if let Some(server) = root.object_value(self.table).and_then(|servers| servers.get(NAME)) {
                server.remove();
                prune(root, self.table);
            }
            Ok(())
        })
    }
}
