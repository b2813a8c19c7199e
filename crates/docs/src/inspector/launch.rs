//! The command that serves some docs, and how each client is told of it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use serde_json::json;
use toml_edit::{Array, DocumentMut, InlineTable, Table, value};

use crate::okf::Source;

/// The forms that a configuration comes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    ClaudeCode,
    Codex,
    /// Claude Desktop and Cursor.
    McpJson,
    Generic,
}

/// A source or a folder, as the server's command line names it.
pub struct Served {
    pub name: String,
    /// None for a registered source, which goes by its name.
    pub folder: Option<String>,
}

impl From<&Source> for Served {
    fn from(source: &Source) -> Self {
        let folder = source.origin.is_none().then(|| source.folder.to_string_lossy().into_owned());
        Self { name: source.name.clone(), folder }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Launch {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<&'static str, String>,
    /// The command and its arguments, quoted for a POSIX shell.
    pub display: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Artifact {
    pub client: Client,
    pub label: &'static str,
    /// `shell`, `toml` or `json`.
    pub format: &'static str,
    pub body: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    pub client: Client,
    pub server_name: String,
    pub codex_server_name: String,
    pub command: Launch,
    pub artifacts: Vec<Artifact>,
    pub first_prompt: String,
}

impl Setup {
    /// Without `targets`, every source is served. `okfy_home` is given only if it is not the default.
    pub fn new(client: Client, program: &str, targets: Option<&[Served]>, okfy_home: Option<&Path>) -> Self {
        let names = targets.map_or(vec!["all"], |targets| targets.iter().map(|target| target.name.as_str()).collect());
        // Clients take only these characters in a name, and would read a leading hyphen as a flag.
        let words = names.iter().flat_map(|name| name.split(|c: char| !c.is_ascii_alphanumeric()));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).chain(["okf"]).collect();
        let (server_name, codex_server_name) = (words.join("-"), words.join("_"));
        let command = Launch::new(program, targets, okfy_home);
        let artifact = |label, format, body| Artifact { client, label, format, body };
        let artifacts = match client {
            Client::ClaudeCode => vec![artifact("For Claude Code, run", "shell", command.for_claude(&server_name))],
            Client::Codex => vec![
                artifact("For Codex, add this to ~/.codex/config.toml", "toml", command.as_toml(&codex_server_name)),
                artifact("Or run", "shell", command.for_codex(&codex_server_name)),
            ],
            Client::McpJson => {
                let label = "Add this to Claude Desktop's claude_desktop_config.json, or to Cursor's .cursor/mcp.json";
                vec![artifact(label, "json", command.as_json(&server_name))]
            }
            Client::Generic => {
                vec![artifact("Add this to the client's MCP configuration", "json", command.as_json(&server_name))]
            }
        };
        let first_prompt = format!(
            "Answer from the docs on the {} MCP server. Call bundle_summary to see what they cover, then \
             search_concepts. Read only the pages or sections that you need with read_concept, follow links with \
             get_neighbors, and cite the source_resource of each page that you use.",
            if client == Client::Codex { &codex_server_name } else { &server_name },
        );
        Self { client, server_name, codex_server_name, command, artifacts, first_prompt }
    }
}

impl Launch {
    fn new(program: &str, targets: Option<&[Served]>, okfy_home: Option<&Path>) -> Self {
        let has_sources = targets.is_none_or(|targets| targets.iter().any(|target| target.folder.is_none()));
        let words = targets.into_iter().flatten().map(|target| target.folder.as_deref().unwrap_or(&target.name));
        let (flag_like, words): (Vec<&str>, Vec<&str>) = words.partition(|word| word.starts_with('-'));
        let args: Vec<&str> = (["docs", "serve"].into_iter().chain(words))
            .chain(targets.is_none().then_some("--all"))
            .chain(["--mcp"])
            .chain(has_sources.then_some("--auto-refresh"))
            .chain((!flag_like.is_empty()).then_some("--"))
            .chain(flag_like)
            .collect();
        let home = okfy_home.filter(|_| has_sources).map(|home| ("OKFY_HOME", home.to_string_lossy().into_owned()));
        Self {
            command: program.to_owned(),
            display: [program].iter().chain(&args).map(|word| quoted(word)).collect::<Vec<_>>().join(" "),
            args: args.into_iter().map(str::to_owned).collect(),
            env: home.into_iter().collect(),
        }
    }

    /// Each variable as `NAME=value` after `flag`, and followed by a space.
    pub(crate) fn assignments(&self, flag: &str) -> String {
        self.env.iter().map(|(name, value)| format!("{flag}{name}={} ", quoted(value))).collect()
    }

    fn for_claude(&self, name: &str) -> String {
        // `-e` takes every word up to the next flag, so it must not come last.
        format!("claude mcp add {}--transport stdio {name} -- {}", self.assignments("-e "), self.display)
    }

    fn for_codex(&self, name: &str) -> String {
        format!("codex mcp add {}{name} -- {}", self.assignments("--env "), self.display)
    }

    fn as_toml(&self, name: &str) -> String {
        let mut server = Table::new();
        server["command"] = value(&self.command);
        server["args"] = value(Array::from_iter(&self.args));
        if !self.env.is_empty() {
            server["env"] = value(InlineTable::from_iter(self.env.iter().map(|(name, value)| (*name, value))));
        }
        server["startup_timeout_sec"] = value(20);
        server["tool_timeout_sec"] = value(60);
        server["enabled"] = value(true);
        format!("[mcp_servers.{name}]\n{}", DocumentMut::from(server).to_string().trim_end())
    }

    fn as_json(&self, name: &str) -> String {
        let env = Some(&self.env).filter(|env| !env.is_empty());
        let server = crate::inspector::without_nulls(json!({"command": self.command, "args": self.args, "env": env}));
        format!("{:#}", json!({"mcpServers": {name: server}}))
    }
}

fn quoted(word: &str) -> String {
    // Neither a path nor an argument can hold a NUL.
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(name: &str) -> Served {
        Served { name: name.to_owned(), folder: None }
    }

    #[test]
    fn names_and_commands_follow_the_targets() {
        let folder = || Served { name: "手册".to_owned(), folder: Some("/my docs".to_owned()) };
        for (targets, name, arguments, has_home) in [
            (Some(vec![source("a.b_c"), source("d")]), "a-b-c-d-okf", "a.b_c d --mcp --auto-refresh", true),
            (Some(vec![source("-x"), folder()]), "x-okf", "'/my docs' --mcp --auto-refresh -- -x", true),
            (Some(vec![folder()]), "okf", "'/my docs' --mcp", false),
            (None, "all-okf", "--all --mcp --auto-refresh", true),
        ] {
            let setup = Setup::new(Client::Generic, "forge-mcp", targets.as_deref(), Some(Path::new("/home")));
            assert_eq!((setup.server_name.as_str(), setup.codex_server_name), (name, name.replace('-', "_")));
            assert_eq!(setup.command.display, format!("forge-mcp docs serve {arguments}"));
            assert_eq!(!setup.command.env.is_empty(), has_home);
        }
    }

    #[test]
    fn every_form_reads_back_to_the_same_odd_path() {
        let home = r#"C:\it's "$(here)" `x`"#;
        let bodies = |client| -> Vec<String> {
            let setup = Setup::new(client, "forge-mcp", Some(&[source("a")]), Some(Path::new(home)));
            setup.artifacts.into_iter().map(|artifact| artifact.body).collect()
        };
        let json: serde_json::Value = serde_json::from_str(&bodies(Client::McpJson)[0]).unwrap();
        assert_eq!(json["mcpServers"]["a-okf"]["env"]["OKFY_HOME"], home);
        let toml: DocumentMut = bodies(Client::Codex)[0].parse().unwrap();
        assert_eq!(toml["mcp_servers"]["a_okf"]["env"]["OKFY_HOME"].as_str(), Some(home));
        for line in [&bodies(Client::Codex)[1], &bodies(Client::ClaudeCode)[0]] {
            assert_eq!(shlex::split(line).unwrap()[4], format!("OKFY_HOME={home}"));
        }
    }
}
