//! Whether the user has turned a provider on.

use std::path::PathBuf;
use std::sync::Arc;

use forge_providers::{Client, Settings};
use forge_store::{Fault, Home, Problem, read_file, text};
use toml_edit::DocumentMut;

const FILE: &str = "config.toml";

/// The user's choice, as the binary resolved it. The default is none.
#[derive(Clone, Debug, Default)]
pub struct Provider {
    settings: Option<Result<Arc<Settings>, Problem>>,
    /// Where calls are counted.
    pub(crate) home: Option<PathBuf>,
}

impl Provider {
    /// Reads the user's own `config.toml`, and makes no request.
    pub fn resolve(environment: &dyn Fn(&str) -> Option<String>, home: &Home) -> Self {
        let resolve = |config: &DocumentMut| Settings::resolve(environment, config).map_err(Problem::from).transpose();
        let settings = match user_config(home) {
            Ok(config) => resolve(&config),
            // The file may hold a lower cap, so nothing is sent without it.
            Err((problem, names_provider)) => {
                let named = environment("FORGE_LLM_PROVIDER").filter(|name| !name.trim().is_empty());
                named.map_or(names_provider, |name| !name.eq_ignore_ascii_case("none")).then_some(Err(problem))
            }
        };
        Self { settings: settings.map(|settings| settings.map(Arc::new)), home: home.forge.clone() }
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

/// The user's own `config.toml`. Fails with whether the file seems to name a provider.
pub fn user_config(home: &Home) -> Result<DocumentMut, (Problem, bool)> {
    let Some(path) = home.forge.as_ref().map(|directory| directory.join(FILE)) else { return Ok(DocumentMut::new()) };
    let unreadable = |fault: Fault| {
        Problem::new(format!("cannot read `{}`: {fault}", path.display()))
            .with_hint("mend it; until then no provider is called")
    };
    let text = text::decode(read_file(&path).map_err(|fault| (unreadable(fault), false))?.unwrap_or_default()).text;
    text.parse().map_err(|error: toml_edit::TomlError| {
        let line = text::line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
        let names_provider = text.lines().any(|line| line.trim_start_matches([' ', '[']).starts_with("provider"));
        (unreadable(Fault::Syntax { line, reason: error.message().replace('\n', "; ") }), names_provider)
    })
}
