use forge_base::Hint;

use crate::decisions::State;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the text is empty")]
    Empty,
    #[error("the text is binary data")]
    Binary,
    #[error("the {what} is longer than the limit of {limit}")]
    TooLong { what: &'static str, limit: &'static str },
    #[error("`{0}` is outside the project")]
    OutsideProject(String),
    #[error("`{pattern}` is not a regular expression: {reason}")]
    BadPattern { pattern: String, reason: String },
    #[error("no {wanted} matches \"{hint}\"")]
    NoMatch { wanted: &'static str, hint: String, choices: Vec<String> },
    #[error("\"{hint}\" matches more than one, so nothing was changed: {}", .choices.join(", "))]
    Ambiguous { hint: String, choices: Vec<String> },
    #[error("{record} is already {state}")]
    Closed { record: String, state: State },
    #[error("the record changed after you saw it, so nothing was saved")]
    Stale,
    #[error("{0} is on the shelf")]
    OnShelf(String),
    #[error("{record} belongs to the project above, `{root}`")]
    Inherited { record: String, root: String },
    #[error("{record} is read from `{place}`, which Forge never writes")]
    InPlace { record: String, place: String },
    #[error("{record} cannot be {verb}")]
    WrongKind { record: String, verb: &'static str, instead: &'static str },
    #[error("no prompt of the user's has accepted {0} since it was recorded")]
    NotAccepted(String),
    #[error("cannot change `{0}` without rewriting its frontmatter")]
    Uneditable(String),
    #[error("the edited text cannot be read: {0}")]
    Form(forge_base::files::Fault),
    #[error("there is no specification yet")]
    NoSpec,
    #[error("nothing is decided, required, ruled out or open yet, so there is nothing to specify")]
    NothingToSpecify,
    #[error("`{wanted}` is not one section of the specification")]
    NoSection { wanted: String, known: Vec<String> },
    #[error("the section `{0}` is outdated: its records changed after it was written")]
    Outdated(String),
    #[error("the section `{0}` was written by hand, from no records")]
    HandWritten(String),
    #[error(transparent)]
    Store(#[from] forge_store::Error),
}

impl Error {
    /// Whether the other records of the same operation can still be written.
    pub(crate) fn is_about_one_record(&self) -> bool {
        !matches!(self, Self::Store(error) if !matches!(error, forge_store::Error::Unreadable { .. }))
    }

    pub(crate) fn no_id(id: &str) -> Self {
        Self::NoMatch { wanted: "record's id", hint: forge_base::budget::line(id, 120), choices: Vec::new() }
    }
}

impl Hint for Error {
    fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Empty | Self::Binary => "give the words that were said",
            Self::TooLong { what: "statement", .. } => "say it in a sentence or two, and give the rest as its reason",
            Self::TooLong { .. } => "send only the part that matters",
            Self::OutsideProject(_) => "name a file or folder inside it",
            Self::BadPattern { .. } => "mend it, or leave out the slashes to forbid the text as it stands",
            Self::NoMatch { choices, .. } if choices.is_empty() => "`forge model` lists the records",
            Self::NoMatch { choices, .. } => return Some(format!("the newest are {}", choices.join(", "))),
            Self::Ambiguous { .. } => "give one of these ids",
            Self::Closed { .. } => "`forge why` shows how that came about",
            Self::Stale => "look at what it says now, and try again",
            Self::OnShelf(_) => {
                "replace it with `forge add --supersedes`, or have the agent remove it with forge_update"
            }
            Self::Inherited { .. } => "change it from that folder, or record one here that supersedes it",
            Self::InPlace { .. } => "change it there, or record one that supersedes it",
            Self::WrongKind { instead, .. } => instead,
            Self::NotAccepted(_) => "it stays as it is until the user says so plainly, or runs `forge approve`",
            Self::Uneditable(_) => "put each key on a line of its own, or make the change by hand",
            Self::Form(_) => "keep the two `---` lines, with one `key: value` on each line between them",
            Self::NoSpec => "`forge artifacts draft` writes one",
            Self::NothingToSpecify => "`forge add` records something",
            Self::NoSection { known, .. } => return Some(format!("its sections are {}", known.join(", "))),
            Self::Outdated(_) => {
                "`forge artifacts draft` rewrites it; `forge artifacts approve --as-is` keeps its text"
            }
            Self::HandWritten(_) => "edit the file to change it",
            Self::Store(error) => return error.hint(),
        };
        Some(hint.to_owned())
    }
}
