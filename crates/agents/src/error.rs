//! What can go wrong with a client's files and payloads.

use forge_base::Hint;
use forge_base::files::Fault;

use crate::Client;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read `{path}`: {fault}")]
    Unreadable { path: String, fault: Fault },
    #[error("cannot write `{path}`: {source}")]
    Unwritable { path: String, source: std::io::Error },
    #[error("`{0}` is read-only")]
    ReadOnly(String),
    #[error("`{0}` leads out of the repository, through a link that Git tracks")]
    LinkLeadsOut(String),
    #[error("`{0}` already has a server named `forge`, which runs another program")]
    NameTaken(String),
    #[error("there is no home directory, where {0} keeps its configuration")]
    NoHome(Client),
    #[error("the hook's input {0}")]
    Payload(String),
    #[error("cannot read all of the transcript `{path}`: {source}")]
    Transcript { path: String, source: std::io::Error },
    #[error("found no user turns in `{0}`, though it has assistant messages")]
    NoUserTurns(String),
    #[error("found no messages in `{0}`, and lines that do not parse")]
    NoMessages(String),
}

impl Hint for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Unreadable { fault: Fault::Version { .. }, .. } => "upgrade Forge",
            Self::Unreadable { .. } => "Forge leaves it alone; mend it and run `forge setup` again",
            Self::Unwritable { .. } | Self::ReadOnly(_) => {
                "it is unchanged; make it writable and run the command again"
            }
            Self::LinkLeadsOut(_) => "replace the link with a file, or use `forge setup --user`",
            Self::NameTaken(_) => "remove or rename that entry and run `forge setup` again",
            Self::NoHome(_) => "set HOME",
            Self::Payload(_) => "an agent's client runs `forge-mcp hook`, with one JSON object on stdin",
            Self::NoUserTurns(_) | Self::NoMessages(_) => {
                "the client may have changed its format; a newer Forge may read it"
            }
            Self::Transcript { .. } => return None,
        };
        Some(hint.to_owned())
    }
}
