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
