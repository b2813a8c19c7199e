//! The command that serves some docs, and how each client is told of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use forge_agents::{Client, PROGRAM};
use forge_docs::library::Source;
use forge_store::Home;
use serde::Serialize;
use serde_json::json;
use toml_edit::{Array, DocumentMut, InlineTable, Table, value};

use crate::Launcher;

/// A source or a folder, as the server's command line names it.
pub(super) struct Served {
    pub(super) name: String,
    /// None for a registered source, which goes by its name.
    pub(super) folder: Option<String>,
}

impl From<&Source> for Served {
    fn from(source: &Source) -> Self {
        let folder = (!source.is_website()).then(|| source.folder.to_string_lossy().into_owned());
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
    client: &'static str,
    pub label: &'static str,
    /// `shell`, `toml` or `json`.
    pub format: &'static str,
    pub body: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    /// OKFy's name for the form of the configuration.
    pub client: &'static str,
    pub server_name: String,
    pub codex_server_name: String,
    pub command: Launch,
    pub artifacts: Vec<Artifact>,
    pub first_prompt: String,
}

impl Setup {
    /// Without `targets`, every source is served. Without a `client`, the configuration suits most.
    pub(super) fn of(client: Option<Client>, launcher: &Launcher, targets: Option<&[Served]>, home: &Home) -> Self {
        // Claude Desktop does not have the PATH of the user's shell.
        let file = launcher.file.as_ref().filter(|_| !launcher.is_on_path || client == Some(Client::ClaudeDesktop));
        let program = file.map_or(PROGRAM.into(), |file| file.to_string_lossy());
        let okfy_home = home.okfy.as_deref().filter(|_| home.okfy != default_okfy_home(home));
        Self::new(client, &program, targets, okfy_home)
    }

    fn new(client: Option<Client>, program: &str, targets: Option<&[Served]>, okfy_home: Option<&Path>) -> Self {
        let names = targets.map_or(vec!["all"], |targets| targets.iter().map(|target| target.name.as_str()).collect());
        // Clients take only these characters in a name, and would read a leading hyphen as a flag.
        let words = names.iter().flat_map(|name| name.split(|c: char| !c.is_ascii_alphanumeric()));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).chain(["okf"]).collect();
        let server_name = words.join("-");
        let codex_server_name = words.join("_");
        let command = Launch::new(program, targets, okfy_home);
        let form = match client {
            Some(client @ (Client::ClaudeCode | Client::Codex)) => client.name(),
            Some(_) => "mcp-json",
            None => "generic",
        };
        let artifact = |label, format, body| Artifact { client: form, label, format, body };
        let artifacts = match client {
            Some(Client::ClaudeCode) => {
                vec![artifact("For Claude Code, run", "shell", command.for_claude(&server_name))]
            }
            Some(Client::Codex) => vec![
                artifact("For Codex, add this to ~/.codex/config.toml", "toml", command.as_toml(&codex_server_name)),
                artifact("Or run", "shell", command.for_codex(&codex_server_name)),
            ],
            Some(_) => {
                let label = "Add this to Claude Desktop's claude_desktop_config.json, or to Cursor's .cursor/mcp.json";
                vec![artifact(label, "json", command.as_json(&server_name))]
            }
            None => {
                vec![artifact("Add this to the client's MCP configuration", "json", command.as_json(&server_name))]
            }
        };
        let first_prompt = format!(
            "Answer from the docs on the {} MCP server. Call bundle_summary to see what they cover, then \
             search_concepts. Read only the pages or sections that you need with read_concept, follow links with \
             get_neighbors, and cite the source_resource of each page that you use.",
            if client == Some(Client::Codex) { &codex_server_name } else { &server_name },
        );
        Self { client: form, server_name, codex_server_name, command, artifacts, first_prompt }
    }
}

impl Launch {
    fn new(program: &str, targets: Option<&[Served]>, okfy_home: Option<&Path>) -> Self {
        let has_sources = targets.is_none_or(|targets| targets.iter().any(|target| target.folder.is_none()));
        let words = targets.into_iter().flatten().map(|target| target.folder.as_deref().unwrap_or(&target.name));
        let (flag_like, words): (Vec<&str>, Vec<&str>) = words.partition(|word| word.starts_with('-'));
        let mut args = vec!["docs", "serve"];
        args.extend(if targets.is_some() { words } else { vec!["--all"] });
        args.push("--mcp");
        if has_sources {
            args.push("--auto-refresh");
        }
        if !flag_like.is_empty() {
            args.push("--");
            args.extend(flag_like);
        }
        let home = okfy_home.filter(|_| has_sources).map(|home| ("OKFY_HOME", home.to_string_lossy().into_owned()));
        Self {
            command: program.to_owned(),
            display: [program].iter().chain(&args).map(|word| shell_word(word)).collect::<Vec<_>>().join(" "),
            args: args.into_iter().map(str::to_owned).collect(),
            env: home.into_iter().collect(),
        }
    }

    /// Each variable as `NAME=value` after `flag`, and followed by a space.
    pub(super) fn assignments(&self, flag: &str) -> String {
        self.env.iter().map(|(name, value)| format!("{flag}{name}={} ", shell_word(value))).collect()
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
        let mut server = json!({"command": self.command, "args": self.args});
        if !self.env.is_empty() {
            server["env"] = json!(self.env);
        }
        format!("{:#}", json!({"mcpServers": {name: server}}))
    }
}

pub(super) fn default_okfy_home(home: &Home) -> Option<PathBuf> {
    Home::new(home.user.clone(), None).okfy
}

/// One word of a command that the user is told to run.
pub fn shell_word(word: &str) -> String {
    // Neither a path nor an argument can hold a NUL.
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
}

/// A name or a path as the last word of such a command.
pub fn as_argument(word: &str) -> String {
    format!("{}{}", if word.starts_with('-') { "-- " } else { "" }, shell_word(word))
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
            let setup = Setup::new(None, "forge-mcp", targets.as_deref(), Some(Path::new("/home")));
            assert_eq!((setup.server_name.as_str(), setup.codex_server_name), (name, name.replace('-', "_")));
            assert_eq!(setup.command.display, format!("forge-mcp docs serve {arguments}"));
            assert_eq!(!setup.command.env.is_empty(), has_home);
        }
    }

    #[test]
    fn every_form_reads_back_to_the_same_odd_path() {
        let home = r#"C:\it's "$(here)" `x`"#;
        let bodies = |client| -> Vec<String> {
            let setup = Setup::new(Some(client), "forge-mcp", Some(&[source("a")]), Some(Path::new(home)));
            setup.artifacts.into_iter().map(|artifact| artifact.body).collect()
        };
        let json: serde_json::Value = serde_json::from_str(&bodies(Client::Cursor)[0]).unwrap();
        assert_eq!(json["mcpServers"]["a-okf"]["env"]["OKFY_HOME"], home);
        let toml: DocumentMut = bodies(Client::Codex)[0].parse().unwrap();
        assert_eq!(toml["mcp_servers"]["a_okf"]["env"]["OKFY_HOME"].as_str(), Some(home));
        for line in [&bodies(Client::Codex)[1], &bodies(Client::ClaudeCode)[0]] {
            assert_eq!(shlex::split(line).unwrap()[4], format!("OKFY_HOME={home}"));
        }
    }
}
