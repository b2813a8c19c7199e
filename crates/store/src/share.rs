//! What of `.forge/` goes into Git, as set in `.forge/.gitignore`.

use std::path::Path;

use forge_base::files::replace_file;

use crate::Store;
use crate::error::Result;
use crate::project::{IGNORE_FILE, IGNORES_ITSELF, Project, Settings, ignore_lines, ignores_records};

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
    pub fn share(&self) -> Option<Share> {
        let lines = self.project.ignored.lines.clone().or_else(|| ignore_lines(self.project.shared_directory()))?;
        let holds = |share: &Share| self.patterns(*share).iter().all(|pattern| lines.contains(pattern));
        [Share::None, Share::Decisions, Share::All].into_iter().find(holds)
    }

    /// Sets what is shared, in every worktree, and returns the store as it is then. `None` keeps the project's choice.
    pub fn sharing(&self, chosen: Option<Share>) -> Result<Self> {
        self.project.check_not_hidden()?;
        let (own, shared) = (self.project.own_directory(), self.project.shared_directory());
        let known = self.share();
        let share = chosen.or(known).unwrap_or(Share::All);
        let is_borrowed = self.project.directory_holding(IGNORE_FILE) != own && !own.join(IGNORE_FILE).exists();
        if !is_borrowed {
            self.write_patterns(&own, share, false)?;
        }
        if shared != own && known != Some(share) {
            // Where the main checkout has no such file, a merge will bring this worktree's.
            let is_stand_in = ignore_lines(shared).is_none_or(|lines| lines.iter().any(|line| line == IGNORES_ITSELF));
            if ignore_lines(shared).is_some() || share != Share::All {
                self.write_patterns(shared, share, is_stand_in && !is_borrowed)?;
            }
        }
        // A sandbox may forbid this, and the next call that can makes up for it.
        let _ = Settings::update(&self.project, |settings| settings.ignored = Some(self.patterns(share)));
        Ok(Self { project: self.project.refreshed()?, open: None, ..self.clone() })
    }

    /// Rewrites Forge's lines in an ignore file, and keeps any others.
    fn write_patterns(&self, directory: &Path, share: Share, is_stand_in: bool) -> Result<()> {
        let old = ignore_lines(directory).unwrap_or_default();
        let patterns = [self.patterns(share), Vec::from_iter(is_stand_in.then(|| IGNORES_ITSELF.to_owned()))].concat();
        let own =
            [self.patterns(Share::Decisions), self.patterns(Share::None), vec![IGNORES_ITSELF.to_owned()]].concat();
        let (present, foreign): (Vec<String>, Vec<String>) =
            old.into_iter().filter(|line| line != HEADING).partition(|line| own.contains(line));
        if present == patterns {
            return Ok(());
        }
        write_lines(directory, &[vec![HEADING.to_owned()], patterns, foreign].concat())
    }

    /// Adds the patterns that `.forge/.gitignore` lacks, whatever is shared.
    pub fn ignore(&self, patterns: &[&str]) -> Result<()> {
        let directory = self.project.forge_directory();
        let old = ignore_lines(&directory).unwrap_or_default();
        let missing: Vec<String> = patterns.iter().map(|&it| it.to_owned()).filter(|it| !old.contains(it)).collect();
        if missing.is_empty() { Ok(()) } else { write_lines(&directory, &[old, missing].concat()) }
    }

    fn patterns(&self, share: Share) -> Vec<String> {
        let files = self.layout.files.iter().map(|file| format!("/{}", file.name));
        match share {
            Share::All => vec!["/local/".to_owned()],
            Share::Decisions => ["/local/".to_owned()].into_iter().chain(files).collect(),
            Share::None => vec!["*".to_owned()],
        }
    }
}

/// Notes what is ignored, and keeps it ignored after `git clean`, or a checkout, has taken the ignore file away.
pub(crate) fn uphold(project: &Project) -> Result<()> {
    let Some(git) = project.repository() else { return Ok(()) };
    match (ignore_lines(project.shared_directory()), &project.ignored.lines) {
        (Some(mut lines), _) => {
            lines.retain(|line| line != IGNORES_ITSELF);
            // A sandbox may forbid these.
            let _ = Settings::update(project, |settings| settings.ignored = Some(lines));
        }
        (None, Some(lines)) if ignores_records(lines) => {
            write_lines(project.shared_directory(), &[&lines[..], &[IGNORES_ITSELF.to_owned()]].concat())?;
        }
        (None, _) => {}
    }
    let _ = git.note_main_checkout();
    Ok(())
}

fn write_lines(directory: &Path, lines: &[String]) -> Result<()> {
    fs_err::create_dir_all(directory)?;
    Ok(replace_file(&directory.join(IGNORE_FILE), (lines.join("\n") + "\n").as_bytes())?)
}
