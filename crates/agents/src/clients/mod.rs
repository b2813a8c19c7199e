//! The clients that Forge connects to. To add one, write its [`Profile`] in a file here and list it in [`Client`].

mod claude_code;
mod claude_desktop;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod vscode;
mod windsurf;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use forge_base::Problem;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use strum::{EnumCount, VariantArray};

pub(crate) use self::claude_code::auto_memory;
use crate::config::Target;
use crate::dialect::{Certainty, Dialect};
use crate::machine::Machine;
use crate::site::{Scope, Site};
use crate::transcript_format::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumCount, VariantArray)]
pub enum Client {
    ClaudeCode,
    Codex,
    Cursor,
    ClaudeDesktop,
    Gemini,
    Windsurf,
    VsCode,
    Copilot,
    Opencode,
}

/// All that is particular to one client.
pub(crate) struct Profile {
    /// As `--client` takes it.
    name: &'static str,
    title: &'static str,
    /// How the name starts that it gives in an MCP handshake, in lower case.
    mcp_name: &'static str,
    programs: &'static [&'static str],
    /// Where the user's own settings are.
    pub(crate) directory: fn(&Machine) -> Option<PathBuf>,
    /// What it gets in a project, given the root.
    pub(crate) project_targets: fn(&Site, &Path) -> Vec<Target>,
    /// What it gets for all projects, given its directory.
    pub(crate) user_targets: fn(&Site, &Path) -> Vec<Target>,
    /// What it asks of the user before it runs Forge. Setup never records such trust itself.
    pub(crate) last_step: fn(Scope) -> &'static str,
    /// What makes it run hooks that it has not run yet, if a new session is not enough.
    hooks_step: Option<&'static str>,
    /// Whether it keeps a variable from a server whose entry does not name it.
    pub(crate) withholds: fn(&str) -> bool,
    pub(crate) has_plugin: fn(&Site) -> bool,
    pub(crate) obstacle: fn(&Site) -> Option<Problem>,
    pub(crate) dialect: Dialect,
    pub(crate) transcripts: Format,
}

/// The dialect that others are told from. It has no names of its own, and answers as Claude Code's does.
const PLAIN_DIALECT: Dialect = Dialect {
    recognise: |_| Certainty::No,
    events: &[],
    fields: &[],
    picks: |_, _| Vec::new(),
    ..claude_code::DIALECT
};

/// Nothing is imported. A transcript that a hook names is read as Claude Code's.
const NO_TRANSCRIPTS: Format = Format { find: |_, _| Vec::new(), ..claude_code::TRANSCRIPTS };

impl Client {
    pub const ALL: [Self; Self::COUNT] = *Self::VARIANTS.first_chunk().unwrap();

    pub(crate) fn profile(self) -> &'static Profile {
        match self {
            Self::ClaudeCode => &claude_code::PROFILE,
            Self::Codex => &codex::PROFILE,
            Self::Cursor => &cursor::PROFILE,
            Self::ClaudeDesktop => &claude_desktop::PROFILE,
            Self::Gemini => &gemini::PROFILE,
            Self::Windsurf => &windsurf::PROFILE,
            Self::VsCode => &vscode::PROFILE,
            Self::Copilot => &copilot::PROFILE,
            Self::Opencode => &opencode::PROFILE,
        }
    }

    /// As `--client` takes it.
    pub fn name(self) -> &'static str {
        self.profile().name
    }

    /// The client that gives this name in an MCP handshake.
    pub fn of_mcp_name(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        Self::ALL.into_iter().find(|client| name.starts_with(client.profile().mcp_name))
    }

    /// Whether it has a directory of settings, or a program on the search path.
    pub fn is_installed(self, machine: &Machine) -> bool {
        (self.profile().directory)(machine).is_some_and(|directory| directory.is_dir())
            || self.profile().programs.iter().any(|program| machine.find_program(program).is_some())
    }

    /// What the user must do before its hooks first run.
    pub fn hooks_step(self) -> String {
        self.profile().hooks_step.map_or_else(|| format!("start a new session of {self} here"), str::to_owned)
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.profile().title)
    }
}

impl FromStr for Client {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|client| client.name() == name).ok_or("no client has this name")
    }
}

impl Serialize for Client {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.name().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Client {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
