//! The user's own `config.toml`.

use std::collections::HashSet;
use std::path::Path;

use forge_base::Problem;
use forge_base::files::{Fault, read_file};
use forge_base::toml::{Setting, SettingsFile};
use serde::Deserialize;

const FILE: &str = "config.toml";
/// Their defaults send nothing more, and nowhere else.
const HARMLESS: [&str; 3] = ["provider.fast_model", "provider.quality_model", "provider.timeout_seconds"];

#[derive(Default)]
pub struct UserConfig {
    /// `in_turns` under `[memory]`.
    pub shows_other_projects: bool,
    pub(crate) warnings: Vec<Problem>,
    /// The settings that could be read.
    pub(crate) file: SettingsFile,
    /// Why no provider may be called: what cannot be read may hold a lower cap or another address.
    pub(crate) veto: Option<Problem>,
    pub(crate) mentions_provider: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MemoryTable {
    in_turns: Setting<bool>,
}

impl UserConfig {
    /// `home` is Forge's own directory.
    pub fn read(home: Option<&Path>) -> Self {
        let Some(path) = home.map(|home| home.join(FILE)) else { return Self::default() };
        let unreadable = |fault: Fault| Problem::new(format!("cannot read `{}`: {fault}", path.display()));
        let vetoed = |fault| Some(unreadable(fault).with_hint("mend it; until then no provider is called"));
        let mut file = match read_file(&path).and_then(|bytes| SettingsFile::parse(&bytes.unwrap_or_default())) {
            Ok(file) => file,
            Err(fault) => return Self { veto: vetoed(fault), ..Self::default() },
        };
        let mut config = Self::default();
        let mut seen = HashSet::new();
        let mut is_provider_in_doubt = false;
        for (key, value) in file.settings.iter().filter(|(key, _)| key.split('.').any(|part| part == "provider")) {
            config.mentions_provider = true;
            is_provider_in_doubt |= (value.is_null() || !seen.insert(key)) && !HARMLESS.contains(&key.as_str());
        }
        // The fault tells of these.
        file.settings.retain(|(_, value)| !value.is_null());

        let MemoryTable { in_turns } = file.read("memory.");
        if in_turns.is_bad {
            let problem = Problem::new("`in_turns` under `[memory]` in your config.toml must be `true` or `false`");
            config.warnings.push(problem.with_hint("until you mend it, it is off"));
        }
        match file.fault.take() {
            Some(fault) if is_provider_in_doubt => config.veto = vetoed(fault),
            Some(fault) => config.warnings.push(unreadable(fault).with_hint("mend that line; the other settings hold")),
            None => {}
        }
        Self { shows_other_projects: !in_turns.is_bad && in_turns.last() == Some(true), file, ..config }
    }
}
