//! A user's file, edited so that its byte-order mark, line endings, mode and links stay.

use std::io;
use std::path::{Path, PathBuf};

use forge_base::files::{Fault, read_file, replace_file};
use forge_base::paths::real_path;
use forge_base::text;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Fragment, Presence};

pub(crate) struct File {
    /// At the end of any links.
    pub(crate) real: PathBuf,
    /// Exactly as on disk; `None` if there is no file.
    pub(crate) content: Option<String>,
}

impl File {
    pub(crate) fn read(path: &Path) -> Result<Self, Fault> {
        let decode = |bytes| match String::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => Ok(text),
            _ => Err(Fault::Other("it is not UTF-8 text".to_owned())),
        };
        Ok(Self { real: real_path(path), content: read_file(path)?.map(decode).transpose()? })
    }

    pub(crate) fn text(&self) -> &str {
        self.content.as_deref().unwrap_or_default()
    }

    pub(crate) fn presence(&self, entry: &dyn Fragment) -> Result<Presence, Fault> {
        entry.presence(&plain(self.text()))
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.real.metadata().is_ok_and(|found| found.permissions().readonly())
    }

    /// Replaces the file all at once, or deletes it.
    pub(crate) fn write(&self, content: Option<&str>) -> io::Result<()> {
        // Clients rewrite their own files while they run.
        if Self::read(&self.real).map_err(io::Error::other)?.content != self.content {
            return Err(io::Error::other("another program has just changed it"));
        }
        let Some(content) = content else { return fs_err::remove_file(&self.real) };
        self.real.parent().map_or(Ok(()), fs_err::create_dir_all)?;
        replace_file(&self.real, content.as_bytes())
    }
}

/// A file's plain text; empty if there is no file.
pub(crate) fn read_plain(path: &Path) -> Option<String> {
    Some(plain(File::read(path).ok()?.text()))
}

/// Without a byte-order mark, and with LF line endings.
pub(crate) fn plain(content: &str) -> String {
    content.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// Applies an edit of the plain text. Lines that stay keep their endings, and new ones end as the first does.
pub(crate) fn edit(content: &str, change: impl FnOnce(&str) -> Result<String, Fault>) -> Result<String, Fault> {
    let old = plain(content);
    let body = content.trim_start_matches('\u{feff}');
    let new = change(&old)?;
    let [exact, old, new] = [body, &old, &new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let ending = if text::decode(body.as_bytes()).is_ok_and(|body| body.crlf) { "\r\n" } else { "\n" };
    let mut edited = content[..content.len() - body.len()].to_owned();
    for step in capture_diff_slices(Algorithm::Myers, &old, &new) {
        match step.tag() {
            DiffTag::Equal => edited.extend(exact[step.old_range()].iter().copied()),
            _ => edited.extend(new[step.new_range()].iter().map(|line| line.replace('\n', ending))),
        }
    }
    Ok(edited)
}
