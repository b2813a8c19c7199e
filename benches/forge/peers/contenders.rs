//! How each server is filled, started, written to and searched.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::harness::{FORGE, Project, Server};
use crate::{decisions, shelf};

/// Where `benches/run` installs them.
const SERVER_MEMORY: &str = "benches/peers/node_modules/@modelcontextprotocol/server-memory/dist/index.js";
const BASIC_MEMORY: &str = "target/ci/basic-memory/bin/basic-memory";
const GRAPH: &str = "graph.jsonl";
const NOTES: &str = "notes";

/// One sentence, with a word that no other has.
#[derive(Clone, Copy)]
pub(super) struct Fact(pub(super) usize);

impl Fact {
    pub(super) fn word(self) -> String {
        const CONSONANTS: &[u8] = b"bdfgklmnprtvz";
        let syllable = |place: u32| char::from(CONSONANTS[self.0 / CONSONANTS.len().pow(place) % CONSONANTS.len()]);
        format!("{}a{}o{}i{}ux", syllable(0), syllable(1), syllable(2), syllable(3))
    }

    pub(super) fn text(self) -> String {
        let part = decisions::PARTS[self.0 % decisions::PARTS.len()];
        format!("The {} service writes its {part} data in batches of {} rows", self.word(), self.0 % 900 + 100)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contender {
    ForgeNotes,
    ForgeDecisions,
    ServerMemory,
    BasicMemory,
}

impl Contender {
    pub(super) const ALL: [Self; 4] = [Self::ForgeNotes, Self::ForgeDecisions, Self::ServerMemory, Self::BasicMemory];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::ForgeNotes => "Forge, notes",
            Self::ForgeDecisions => "Forge, decisions",
            Self::ServerMemory => "server-memory",
            Self::BasicMemory => "basic-memory",
        }
    }

    pub(super) fn is_forge(self) -> bool {
        matches!(self, Self::ForgeNotes | Self::ForgeDecisions)
    }

    pub(super) fn largest_size(self) -> usize {
        if self == Self::BasicMemory { 1_000 } else { usize::MAX }
    }

    /// A project with that many facts in the server's own files, which it has read once.
    pub(super) fn filled(self, size: usize) -> Project {
        let facts = (0..size).map(Fact);
        let project = match self {
            Self::ForgeNotes => shelf::with_texts(facts.map(Fact::text)),
            Self::ForgeDecisions => decisions::with_titles(facts.map(|fact| ("Decision", fact.text()))),
            Self::ServerMemory => {
                let project = Project::new();
                let lines = facts.map(|fact| {
                    let mut entity = entity(fact);
                    entity["type"] = "entity".into();
                    format!("{entity}\n")
                });
                std::fs::write(project.path(GRAPH), lines.collect::<String>()).unwrap();
                project
            }
            Self::BasicMemory => {
                let project = Project::new();
                std::fs::create_dir(project.path(NOTES)).unwrap();
                for fact in facts {
                    std::fs::write(project.path(&format!("{NOTES}/{}.md", fact.word())), fact.text()).unwrap();
                }
                let indexing = basic_memory(&project).args(["reindex", "--search"]).stdout(Stdio::null()).status();
                assert!(indexing.unwrap().success());
                project
            }
        };
        assert!(self.finds(&mut self.serve(&project), Fact(size - 1)), "{} has not read its files", self.name());
        project
    }

    pub(super) fn serve(self, project: &Project) -> Server {
        match self {
            Self::ForgeNotes | Self::ForgeDecisions => Server::start(project.command(FORGE).arg("serve")),
            Self::ServerMemory => {
                let mut node = project.command("node");
                node.arg(installed(SERVER_MEMORY)).env("MEMORY_FILE_PATH", project.path(GRAPH));
                Server::start(node.stderr(Stdio::null()))
            }
            Self::BasicMemory => Server::start(basic_memory(project).arg("mcp")),
        }
        .initialised()
    }

    /// Whether the server said that it saved the fact.
    pub(super) fn writes(self, server: &mut Server, fact: Fact) -> bool {
        let (tool, arguments) = match self {
            Self::ForgeNotes => ("forge_checkpoint", json!({"note": {"kind": "fact", "text": fact.text()}})),
            Self::ForgeDecisions => {
                let turn = format!("Final decision: {}.", fact.text());
                let record = json!({"kind": "decision", "statement": fact.text(), "quote": turn});
                ("forge_process_turn", json!({"text": turn, "records": [record]}))
            }
            Self::ServerMemory => ("create_entities", json!({"entities": [entity(fact)]})),
            Self::BasicMemory => ("write_note", json!({"title": fact.word(), "content": fact.text(), "directory": ""})),
        };
        try_call(server, tool, arguments).is_some()
    }

    pub(super) fn finds(self, server: &mut Server, fact: Fact) -> bool {
        let tool = match self {
            Self::ForgeNotes | Self::ForgeDecisions => "forge_recall",
            Self::ServerMemory => "search_nodes",
            Self::BasicMemory => "search_notes",
        };
        // basic-memory gives a hit's address, and not its text.
        let hit = if self == Self::BasicMemory { format!("/{}", fact.word()) } else { fact.text() };
        try_call(server, tool, json!({"query": fact.word()})).is_some_and(|found| found.contains(&hit))
    }
}

fn try_call(server: &mut Server, tool: &str, arguments: Value) -> Option<String> {
    let result = server.request("tools/call", json!({"name": tool, "arguments": arguments}));
    (result.is_object() && result["isError"] != true).then(|| result.to_string())
}

fn entity(fact: Fact) -> Value {
    json!({"name": fact.word(), "entityType": "fact", "observations": [fact.text()]})
}

/// With its update checks and analytics off.
fn basic_memory(project: &Project) -> Command {
    let mut command = project.command(&installed(BASIC_MEMORY));
    command.env("BASIC_MEMORY_HOME", project.path(NOTES)).stderr(Stdio::null()).envs([
        ("BASIC_MEMORY_AUTO_UPDATE", "false"),
        ("BASIC_MEMORY_NO_PROMOS", "1"),
        ("FASTMCP_CHECK_FOR_UPDATES", "off"),
    ]);
    command
}

pub(super) fn installed(path: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    assert!(path.exists(), "{} is missing; `benches/run` installs it", path.display());
    path.to_str().unwrap().to_owned()
}
