use forge_base::Hint;
use forge_base::schema::Invalid;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How many known ids a hint lists.
const LISTED: usize = 12;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{owner} has no {noun} `{}`", short(.id))]
    Unknown { owner: String, noun: &'static str, id: String, known: Vec<String> },
    #[error("{noun} `{id}` exists already, with another title")]
    Taken { noun: &'static str, id: String },
    #[error("the id `{id}` and the name `{}` belong to two different entries", short(.name))]
    TwoEntries { id: String, name: String, other: String },
    #[error("{} already in `{directory}`", files.join(", "))]
    Exists { directory: String, files: Vec<&'static str> },
    #[error("`{key}` in `.forge/{file}` is not {expected}")]
    WrongType { file: &'static str, key: String, expected: &'static str },
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error(transparent)]
    Store(#[from] forge_store::Error),
}

impl Error {
    pub(crate) fn unknown(noun: &'static str, id: &str) -> Self {
        Self::Unknown { owner: "the project".to_owned(), noun, id: id.to_owned(), known: Vec::new() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Invalid(message.into()).into()
    }
}

impl Hint for Error {
    fn hint(&self) -> Option<String> {
        Some(match self {
            Self::Unknown { known, noun: "phase", .. } if known.is_empty() => {
                "forge_update's add_phase makes one".to_owned()
            }
            Self::Unknown { known, noun: "step", .. } if known.is_empty() => {
                "forge_update's add_step makes one".to_owned()
            }
            Self::Unknown { known, .. } if known.is_empty() => "forge_recall finds a record and its id".to_owned(),
            Self::Unknown { known, .. } => {
                let listed: Vec<String> = known.iter().take(LISTED).map(|id| format!("`{}`", short(id))).collect();
                format!("it has {}{}", listed.join(", "), if known.len() > LISTED { " and more" } else { "" })
            }
            Self::Taken { noun, .. } => format!("choose another id, or change it with update_{noun}"),
            Self::TwoEntries { other, .. } => format!("give only one of them, or rename `{}` first", short(other)),
            Self::Exists { .. } => "use the project as it is, or pass `force` to reset all four files".to_owned(),
            Self::WrongType { .. } => "mend the file; Forge will not write over that value".to_owned(),
            Self::Invalid(_) => return None,
            Self::Store(error) => return error.hint(),
        })
    }
}

/// Keeps an error on one short line, whatever it quotes.
fn short(text: &str) -> String {
    forge_base::budget::line(text, 100)
}
