//! The clients that Forge connects to.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    ClaudeCode,
    Codex,
    Cursor,
    ClaudeDesktop,
    Gemini,
    Windsurf,
    #[serde(rename = "vscode")]
    VsCode,
}

impl Client {
    pub const ALL: [Self; 7] =
        [Self::ClaudeCode, Self::Codex, Self::Cursor, Self::ClaudeDesktop, Self::Gemini, Self::Windsurf, Self::VsCode];

    /// As `--client` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
            Self::ClaudeDesktop => "claude-desktop",
            Self::Gemini => "gemini",
            Self::Windsurf => "windsurf",
            Self::VsCode => "vscode",
        }
    }

    /// The client that gives this name in an MCP handshake.
    pub fn of_mcp_name(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let starts = [
            ("claude-code", Self::ClaudeCode),
            ("claude-ai", Self::ClaudeDesktop),
            ("codex", Self::Codex),
            ("cursor", Self::Cursor),
            ("gemini", Self::Gemini),
            ("windsurf", Self::Windsurf),
            ("visual studio code", Self::VsCode),
        ];
        starts.into_iter().find(|(start, _)| name.starts_with(start)).map(|(_, client)| client)
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Gemini => "Gemini CLI",
            Self::Windsurf => "Windsurf",
            Self::VsCode => "VS Code",
        })
    }
}
