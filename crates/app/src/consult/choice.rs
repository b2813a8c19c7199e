//! Whether the user has turned a provider on.

use std::path::PathBuf;
use std::sync::Arc;

use forge_base::Problem;
use forge_models::providers::{Client, Settings};
use forge_store::Home;

use crate::consult::UserConfig;

/// The user's choice, as the binary resolved it. The default is none.
#[derive(Clone, Debug, Default)]
pub struct Provider {
    settings: Option<Result<Arc<Settings>, Problem>>,
    warnings: Vec<Problem>,
    /// Where calls are counted.
    pub(crate) home: Option<PathBuf>,
}

impl Provider {
    /// Reads the user's own `config.toml`, and makes no request.
    pub fn resolve(environment: &dyn Fn(&str) -> Option<String>, home: &Home) -> Self {
        let UserConfig { mut warnings, table, veto, mentions_provider, .. } = UserConfig::read(home);
        let named = environment("FORGE_LLM_PROVIDER").filter(|name| !name.trim().is_empty());
        let settings = match veto {
            None => Settings::resolve(environment, &table).map_err(Problem::from).transpose(),
            Some(problem) if named.map_or(mentions_provider, |name| !name.eq_ignore_ascii_case("none")) => {
                Some(Err(problem))
            }
            Some(problem) => {
                warnings.push(problem);
                None
            }
        };
        warnings.extend(settings.iter().flatten().flat_map(|settings| settings.warnings.clone()));
        Self { settings: settings.map(|settings| settings.map(Arc::new)), warnings, home: home.forge.clone() }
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

    /// Tries the address, the key and the models without spending a token. Returns the models that it may lack.
    pub fn check(&self) -> Option<Result<Vec<String>, Problem>> {
        let check = |settings: &Settings| Ok(Client::new(settings.clone())?.check()?.unlisted_models);
        Some(self.settings()?.and_then(check))
    }
}
