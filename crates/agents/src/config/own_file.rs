//! A file that is Forge's alone, such as a plugin.

use forge_base::files::Fault;

use super::{Fragment, Presence};

/// The file's text. Its first line tells it from one of the user's.
pub(crate) struct OwnFile(pub(crate) &'static str);

impl Fragment for OwnFile {
    fn presence(&self, text: &str) -> Result<Presence, Fault> {
        match text {
            _ if text.trim().is_empty() => Ok(Presence::Absent),
            _ if text.lines().eq(self.0.lines()) => Ok(Presence::Present),
            _ if text.lines().next() == self.0.lines().next() => Ok(Presence::Outdated),
            _ => Err(Fault::Other("it is not the file that Forge writes there".to_owned())),
        }
    }

    fn add(&self, _: &str) -> Result<String, Fault> {
        Ok(self.0.lines().flat_map(|line| [line, "\n"]).collect())
    }

    fn strip(&self, _: &str) -> Result<String, Fault> {
        Ok(String::new())
    }
}
