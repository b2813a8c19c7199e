//! Who a file is for, which decides where it lies.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Whoever has the repository.
    #[default]
    Team,
    /// This user, in every worktree of the project.
    Me,
    /// This user, in every project.
    Everywhere,
}

impl Scope {
    pub const ALL: [Self; 3] = [Self::Team, Self::Me, Self::Everywhere];
    pub const WORDS: &[&str] = &["team", "me", "everywhere"];

    pub const fn as_str(self) -> &'static str {
        Self::WORDS[self as usize]
    }

    pub fn parse(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scope| scope.as_str().eq_ignore_ascii_case(word))
    }

    /// What the store's paths of this scope's records start with. On disk each folder is named `model`.
    pub const fn folder(self) -> &'static str {
        match self {
            Self::Team => "model",
            Self::Me | Self::Everywhere => self.as_str(),
        }
    }

    /// The scope of a path in the store.
    pub fn of(path: &str) -> Self {
        let top = path.split('/').next().unwrap_or_default();
        Self::ALL.into_iter().find(|scope| scope.folder() == top).unwrap_or_default()
    }

    /// The scope of something that tells of two records: it goes only where both do.
    pub fn common(self, other: Self) -> Self {
        if self == other { self } else { Self::Me }
    }
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.as_str())
    }
}
