//! The user's `global.json`, which Forge reads and never writes.

use std::path::PathBuf;

use forge_base::files::read_file;
use forge_base::{Problem, text};
use forge_store::{Error, Format, Home, JsonFile};

use crate::shelf::fields::{Field, texts};
use crate::shelf::stored::Stored;

const FILE: JsonFile = JsonFile { name: "global.json", version_key: "version", version: 1 };
const FIELDS: &[Field] = &[texts("constraints"), texts("preferences")];

#[derive(Debug, Default)]
pub struct Global {
    pub path: Option<PathBuf>,
    pub exists: bool,
    pub constraints: Vec<String>,
    pub preferences: Vec<String>,
    pub warnings: Vec<Problem>,
}

impl Global {
    /// A file that cannot be read counts as empty, with a warning.
    pub fn read(home: &Home) -> Self {
        let Some(path) = home.forge.as_ref().map(|forge| forge.join(FILE.name)) else { return Self::default() };
        let mut global = Self { exists: path.exists(), ..Self::default() };
        let bytes = if global.exists { read_file(&path) } else { Ok(None) };
        match bytes
            .and_then(|bytes| Format::Json(&FILE).parse(FILE.name, &text::decode_lossy(&bytes.unwrap_or_default())))
        {
            Ok(document) => {
                let mut faults = Vec::new();
                let stored = Stored::top_level(FIELDS, &document, &mut faults);
                global.constraints = stored.texts("constraints").map(str::to_owned).collect();
                global.preferences = stored.texts("preferences").map(str::to_owned).collect();
                global
                    .warnings
                    .extend(faults.iter().map(|fault| Problem::new(format!("in `{}`, {fault}", path.display()))));
            }
            Err(fault) => {
                let error = Error::Unreadable { path: path.display().to_string(), fault };
                global
                    .warnings
                    .push(Problem::new(error.to_string()).with_hint("its constraints are left out until you mend it"));
            }
        }
        Self { path: Some(path), ..global }
    }
}
