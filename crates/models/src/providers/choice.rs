//! Whether the user has turned a provider on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forge_base::Problem;
use forge_net::Environment;

use crate::UserConfig;
use crate::providers::{Ledger, Settings};

/// The user's choice, as the binary resolved it. The default is none.
#[derive(Clone, Default)]
pub struct Provider {
    settings: Option<Result<Arc<Settings>, Problem>>,
    warnings: Vec<Problem>,
    /// Where calls are counted.
    pub(crate) home: Option<PathBuf>,
}

impl Provider {
    /// Reads the user's own `config.toml` in `home`, Forge's directory, and makes no request.
    pub fn resolve(environment: Environment<'_>, home: Option<&Path>) -> Self {
        let UserConfig { mut warnings, file, veto, mentions_provider, .. } = UserConfig::read(home);
        let named = environment("FORGE_LLM_PROVIDER").filter(|name| !name.trim().is_empty());
        let settings = match veto {
            None => Settings::resolve(environment, &file).transpose(),
            Some(problem) if named.map_or(mentions_provider, |name| !name.eq_ignore_ascii_case("none")) => {
                Some(Err(problem))
            }
            Some(problem) => {
                warnings.push(problem);
                None
            }
        };
        warnings.extend(settings.iter().flatten().flat_map(|settings| settings.warnings.clone()));
        Self { settings: settings.map(|settings| settings.map(Arc::new)), warnings, home: home.map(Path::to_owned) }
    }

    /// One for each of the user's settings that is bad, and has its default.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// True even if its settings are wrong: a hook may lack the key that the server has.
    pub fn is_on(&self) -> bool {
        self.settings.is_some()
    }

    /// `None` if no provider is on.
    pub fn settings(&self) -> Option<Result<&Settings, Problem>> {
        Some(self.settings.as_ref()?.as_deref().map_err(Problem::clone))
    }

    /// It can be read with no provider on.
    pub fn ledger(&self) -> Result<Ledger, Problem> {
        self.home.as_deref().map_or_else(|| Ok(Ledger::default()), Ledger::read)
    }
}
