//! What of `.forge/` goes into Git, as set in `.forge/.gitignore`.

use crate::Store;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::snapshot::read_file;
use crate::staging::replace_file;
use crate::text;

const FILE: &str = ".gitignore";
const HEADING: &str = "# Change with `forge init --share all|decisions|none`.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Share {
    All,
    /// Everything but the JSON files, which change at each checkpoint and which Git hosts cannot merge.
    Decisions,
    None,
}

impl Share {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Decisions => "decisions",
            Self::None => "none",
        }
    }
}

impl Store {
    /// What the project shares, or `None` if nobody has chosen.
    pub fn share(&self) -> Result<Option<Share>> {
        let lines = self.ignore_lines()?;
        let holds = |share: &Share| self.patterns(*share).iter().all(|pattern| lines.contains(pattern));
        Ok([Share::None, Share::Decisions, Share::All].into_iter().find(holds))
    }

    /// Rewrites Forge's lines in `.forge/.gitignore`, and keeps any others.
    pub fn set_share(&self, share: Share) -> Result<()> {
        let own: Vec<String> =
            [Share::Decisions, Share::None].into_iter().flat_map(|share| self.patterns(share)).collect();
        let foreign = self.ignore_lines()?.into_iter().filter(|line| line != HEADING && !own.contains(line));
        let text: String = [HEADING.to_owned()]
            .into_iter()
            .chain(self.patterns(share))
            .chain(foreign)
            .map(|line| line + "\n")
            .collect();
        Ok(replace_file(&self.project.file(FILE), text.as_bytes())?)
    }

    /// Adds the patterns that `.forge/.gitignore` lacks, whatever is shared.
    pub fn ignore(&self, patterns: &[&str]) -> Result<()> {
        let lines = self.ignore_lines()?;
        let missing: Vec<&str> =
            patterns.iter().copied().filter(|pattern| lines.iter().all(|line| line != pattern)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let text: String = lines.iter().map(String::as_str).chain(missing).flat_map(|line| [line, "\n"]).collect();
        Ok(replace_file(&self.project.file(FILE), text.as_bytes())?)
    }

    fn patterns(&self, share: Share) -> Vec<String> {
        let files = self.layout.files.iter().map(|file| format!("/{}", file.name));
        match share {
            Share::All => vec!["/local/".to_owned()],
            Share::Decisions => ["/local/".to_owned()].into_iter().chain(files).collect(),
            Share::None => vec!["*".to_owned()],
        }
    }

    fn ignore_lines(&self) -> Result<Vec<String>> {
        let bytes = read_file(&self.project.file(FILE))
            .map_err(|fault| Error::Unreadable { path: Project::display(FILE), fault })?;
        Ok(text::decode(bytes.unwrap_or_default()).text.lines().map(str::to_owned).collect())
    }
}
