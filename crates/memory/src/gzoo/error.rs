use std::path::PathBuf;

use forge_base::Hint;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no GZOO Forge store: `{0}` is not a file")]
    Missing(PathBuf),
    #[error("`{path}` is damaged, or is not a GZOO Forge database: {reason}")]
    Damaged { path: PathBuf, reason: String },
    #[error("`{0}` keeps changing while it is read")]
    InUse(PathBuf),
    #[error("the database holds no project")]
    Empty,
    #[error("`state.json` does not say which of the database's projects is this one")]
    NoCurrent { choices: Vec<String> },
    #[error("no one project in the database is called `{wanted}`")]
    NoSuchProject { wanted: String, choices: Vec<String> },
    #[error("cannot copy the database to read it: {0}")]
    Copy(#[from] std::io::Error),
}

impl Hint for Error {
    fn hint(&self) -> Option<String> {
        Some(match self {
            Self::Missing(_) => "run this in the folder where GZOO Forge was used".to_owned(),
            Self::Damaged { .. } => {
                "it was left alone; restore a backup, or try `.recover` in `sqlite3` on a copy".to_owned()
            }
            Self::InUse(_) => "stop GZOO Forge, and run this again".to_owned(),
            Self::Empty => "there is nothing to import, so it can be deleted".to_owned(),
            Self::NoCurrent { choices } | Self::NoSuchProject { choices, .. } => {
                format!("give `--project` one of these names or ids: {}", choices.join(", "))
            }
            Self::Copy(_) => return None,
        })
    }
}
