//! What removal cannot tell from a file alone: whether setup made it, and how adding an entry changed its layout.
//!
//! A receipt holds differences and never a copy, since the files often hold keys.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use forge_base::files::{Fault, read_file, replace_private_file};
use forge_base::{private, text};
use forge_store::RECEIPT;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use similar::{Algorithm, DiffTag, capture_diff_slices};

const VERSION: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Receipt {
    version: u64,
    /// Each file that setup wrote; `None` for one that it created.
    pub(super) files: BTreeMap<String, Option<Mend>>,
    /// The folders that it created.
    pub(super) folders: BTreeSet<String>,
}

/// Turns a file that has been stripped of Forge's entry back into the bytes that it had before.
#[derive(Serialize, Deserialize)]
pub(super) struct Mend {
    /// The hash of the stripped text that it fits.
    fits: String,
    /// Ranges of characters, in order, each with its replacement.
    splices: Vec<(usize, usize, String)>,
}

impl Receipt {
    pub(super) fn path(directory: &Path) -> PathBuf {
        directory.join(RECEIPT)
    }

    /// A damaged receipt counts as none: removal still works, and may only leave some white space changed.
    pub(super) fn read(path: &Path) -> Result<Self, Fault> {
        let bytes = read_file(path).ok().flatten().filter(|_| !path.is_symlink()).unwrap_or_default();
        let value: Value = serde_json::from_str(&text::decode_lossy(&bytes)).unwrap_or_default();
        match value["version"].as_u64() {
            Some(found) if found > VERSION => Err(Fault::Version { found: found.to_string(), known: VERSION }),
            _ => Ok(Self { version: VERSION, ..serde_json::from_value(value).unwrap_or_default() }),
        }
    }

    pub(super) fn save(&self, path: &Path) -> io::Result<()> {
        if self.files.is_empty() && self.folders.is_empty() {
            return if path.exists() { fs_err::remove_file(path) } else { Ok(()) };
        }
        path.parent().map_or(Ok(()), private::create_directory)?;
        replace_private_file(path, &serde_json::to_vec_pretty(self)?)
    }
}

impl Mend {
    pub(super) fn between(stripped: &str, original: &str) -> Self {
        let [old, new] = [stripped, original].map(|text| text.chars().collect::<Vec<_>>());
        let steps = capture_diff_slices(Algorithm::Myers, &old, &new).into_iter();
        let mut at = 0;
        let mut splices = Vec::new();
        for step in steps {
            let end = at + step.old_range().len();
            if step.tag() != DiffTag::Equal {
                splices.push((at, end, new[step.new_range()].iter().collect()));
            }
            at = end;
        }
        Self { fits: hash(stripped), splices }
    }

    /// `None` if the user has changed the file since.
    pub(super) fn apply(&self, stripped: &str) -> Option<String> {
        if hash(stripped) != self.fits {
            return None;
        }
        let old: Vec<char> = stripped.chars().collect();
        let mut at = 0;
        let mut original = String::new();
        for (start, end, replacement) in &self.splices {
            original.extend(old.get(at..*start)?);
            original.push_str(replacement);
            at = *end;
        }
        original.extend(old.get(at..)?);
        Some(original)
    }
}

fn hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..32].to_owned()
}
