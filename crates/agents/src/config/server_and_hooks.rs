//! The server and the hooks in one file. They are one entry, so that removing it gives the file its old bytes.

use forge_base::files::Fault;

use super::{Fragment, Hooks, JsonServer, Presence};

pub(crate) struct ServerAndHooks(pub(crate) JsonServer, pub(crate) Hooks);

impl ServerAndHooks {
    /// A server that the user wrote stays as it is.
    fn is_users(&self, text: &str) -> Result<bool, Fault> {
        Ok(matches!(self.0.presence(text)?, Presence::Customised(_)))
    }
}

impl Fragment for ServerAndHooks {
    fn presence(&self, text: &str) -> Result<Presence, Fault> {
        Ok(match (self.0.presence(text)?, self.1.presence(text)?) {
            (Presence::Absent, Presence::Absent) => Presence::Absent,
            (Presence::NameTaken, _) => Presence::NameTaken,
            (Presence::Present | Presence::Customised(_), hooks) => hooks,
            _ => Presence::Outdated,
        })
    }

    fn add(&self, text: &str) -> Result<String, Fault> {
        self.1.add(&if self.is_users(text)? { text.to_owned() } else { self.0.add(text)? })
    }

    fn strip(&self, text: &str) -> Result<String, Fault> {
        let text = self.1.strip(text)?;
        if self.is_users(&text)? { Ok(text) } else { self.0.strip(&text) }
    }
}
