//! A finding about one file, from validation or from an import.

use std::fmt;

use forge_base::budget;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    AmbiguousWikilink,
    BadFieldShape,
    BrokenInternalLink,
    BundleUnreadable,
    IncompleteCopy,
    InvalidFrontmatterProperty,
    InvalidIndexStructure,
    InvalidLogDate,
    InvalidLogStructure,
    MalformedFrontmatter,
    MissingFolderIndex,
    MissingFrontmatter,
    MissingInclude,
    MissingLinkFragment,
    MissingType,
    MissingWikilinkFragment,
    ReservedIndexFrontmatter,
    ReservedLogFrontmatter,
    SkippedFile,
    UnreadableFile,
    UnresolvedWikilink,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The link or key at fault, as typed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw_target: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
}

impl fmt::Display for Issue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.as_deref().unwrap_or("."), self.message)
    }
}

impl Issue {
    pub(crate) fn error(code: Code, path: &str, message: impl AsRef<str>) -> Self {
        // Messages quote the file, which can hold anything.
        let message = budget::line(message.as_ref(), 400);
        let path = Some(path.to_owned());
        Self { severity: Severity::Error, code, message, path, raw_target: None, candidates: Vec::new() }
    }

    pub(crate) fn warning(code: Code, path: &str, message: impl AsRef<str>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, path, message) }
    }

    pub(crate) fn about(self, target: &str) -> Self {
        Self { raw_target: Some(target.to_owned()), ..self }
    }

    pub(crate) fn broken_link(path: &str, target: &str) -> Self {
        Self::warning(Code::BrokenInternalLink, path, format!("the link to `{target}` leads nowhere")).about(target)
    }
}
