//! Which provider the user has turned on, if any.

use std::fmt;
use std::time::Duration;

use forge_base::{Hint, Problem};
use forge_net::{Environment, Network, variable};
use toml_edit::{Item, Table, TableLike};

use crate::providers::Tier;

const TABLE: &str = "provider";
const KEYS: [&str; 6] = ["name", "base_url", "fast_model", "quality_model", "daily_calls", "timeout_seconds"];
const DAILY_CALLS: u32 = 200;
const TIMEOUT_SECONDS: u32 = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    Anthropic,
    OpenAi,
    /// Ollama, llama.cpp and others that speak OpenAI's chat API.
    Compatible,
}

impl Provider {
    pub fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
            Self::Compatible => "openai-compatible",
        }
    }

    pub(crate) fn key_variable(self) -> &'static str {
        if self == Self::Anthropic { "ANTHROPIC_API_KEY" } else { "OPENAI_API_KEY" }
    }

    fn base_variable(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("ANTHROPIC_BASE_URL"),
            Self::OpenAi => None,
            Self::Compatible => Some("OPENAI_BASE_URL"),
        }
    }

    fn default_base(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("https://api.anthropic.com"),
            Self::OpenAi => Some("https://api.openai.com/v1"),
            Self::Compatible => None,
        }
    }

    fn default_model(self, tier: Tier) -> &'static str {
        match (self, tier) {
            (Self::Anthropic, Tier::Fast) => "claude-haiku-4-5-20251001",
            (Self::Anthropic, Tier::Quality) => "claude-sonnet-4-6",
            (_, Tier::Fast) => "gpt-4o-mini",
            (_, Tier::Quality) => "gpt-4o",
        }
    }
}

/// No error shows a value, which could be a key in the wrong place.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingsError {
    #[error("{origin} must be {expected}")]
    Invalid { origin: String, expected: &'static str },
    #[error("the provider `{}` is turned on, but `{variable}` is not set", provider.name())]
    Missing { provider: Provider, variable: &'static str },
    #[error("`{0}` is not a setting under `[provider]` in your config.toml")]
    UnknownKey(String),
}

impl Hint for SettingsError {
    fn hint(&self) -> Option<String> {
        Some(match self {
            Self::Invalid { .. } => "correct it, or turn the provider off with FORGE_LLM_PROVIDER=none".into(),
            Self::Missing { .. } => "set it in the environment that starts Forge; `.env` files are not read".into(),
            Self::UnknownKey(_) => format!("they are {}; an API key comes only from the environment", KEYS.join(", ")),
        })
    }
}

#[derive(Clone)]
pub struct Settings {
    pub provider: Provider,
    /// Has no password, and no `/` at its end.
    pub base_url: String,
    pub fast_model: String,
    pub quality_model: String,
    /// The most requests in a day, which is for the caller to enforce.
    pub daily_calls: u32,
    /// For one request, from connecting to the last byte.
    pub timeout: Duration,
    /// One for each setting that is bad, and has its default. The default of any other could send more, or elsewhere.
    pub warnings: Vec<Problem>,
    pub(crate) key: Option<String>,
    pub(crate) network: Network,
}

impl Settings {
    /// `None` unless `FORGE_LLM_PROVIDER` or `config` names a provider: a key alone turns nothing on.
    ///
    /// `config` must be the user's own `config.toml`. A project's must never choose where a key goes.
    pub fn resolve(environment: Environment<'_>, config: &Table) -> Result<Option<Self>, SettingsError> {
        let mut sources = Sources { environment, table: config.get(TABLE).and_then(Item::as_table_like) };
        let configured = sources.config("name");
        let name = sources.variable("FORGE_LLM_PROVIDER").or(configured.clone());
        if name.as_ref().is_some_and(|name| name.text.eq_ignore_ascii_case("none")) {
            return Ok(None);
        }
        check_table(config)?;
        let Some(name) = name else { return Ok(None) };
        let provider = name.provider()?;
        let number = |name, key| sources.variable(name).or(sources.config(key)).map(Setting::number).transpose();
        let daily_calls = number("FORGE_LLM_DAILY_CALLS", "daily_calls")?.unwrap_or(DAILY_CALLS);
        let mut warnings = Vec::new();
        let mut warn = |error: SettingsError| {
            warnings.push(Problem::new(error.to_string()).with_hint("until you mend it, the default is used"));
        };
        let timeout = number("FORGE_LLM_TIMEOUT_SECONDS", "timeout_seconds").map_err(&mut warn).ok().flatten();

        // One provider's key must not go to the address that was written down for another.
        if configured.is_some_and(|configured| configured.provider() != Ok(provider)) {
            sources.table = None;
        }
        let mut model = |name, key, tier| {
            let setting = sources.variable(name).or(sources.config(key));
            let model = setting.and_then(|it| it.word("a model's name, without spaces").map_err(&mut warn).ok());
            model.unwrap_or_else(|| provider.default_model(tier).to_owned())
        };
        Ok(Some(Self {
            provider,
            base_url: sources.base_url(provider)?,
            fast_model: model("FORGE_FAST_MODEL", "fast_model", Tier::Fast),
            quality_model: model("FORGE_QUALITY_MODEL", "quality_model", Tier::Quality),
            daily_calls,
            timeout: Duration::from_secs(timeout.unwrap_or(TIMEOUT_SECONDS).into()),
            warnings,
            key: sources.key(provider)?,
            network: Network::from_environment(environment),
        }))
    }

    pub fn model(&self, tier: Tier) -> &str {
        match tier {
            Tier::Fast => &self.fast_model,
            Tier::Quality => &self.quality_model,
        }
    }
}

/// Leaves out the key and the proxy's password.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings")
            .field("provider", &self.provider)
            .field("base_url", &self.base_url)
            .field("fast_model", &self.fast_model)
            .field("quality_model", &self.quality_model)
            .field("daily_calls", &self.daily_calls)
            .field("timeout", &self.timeout)
            .finish_non_exhaustive()
    }
}

/// A misspelt cap must not pass for no cap.
fn check_table(config: &Table) -> Result<(), SettingsError> {
    let Some(item) = config.get(TABLE) else { return Ok(()) };
    let table = item.as_table_like().ok_or_else(|| SettingsError::Invalid {
        origin: format!("`{TABLE}` in your config.toml"),
        expected: "a table with a `name`",
    })?;
    let unknown = table.iter().find(|(key, _)| !KEYS.contains(key));
    unknown.map_or(Ok(()), |(key, _)| Err(SettingsError::UnknownKey(key.to_owned())))
}

struct Sources<'a> {
    environment: Environment<'a>,
    table: Option<&'a dyn TableLike>,
}

impl Sources<'_> {
    fn variable(&self, name: &str) -> Option<Setting> {
        Some(Setting { text: variable(self.environment, name)?, origin: format!("`{name}`") })
    }

    fn config(&self, key: &str) -> Option<Setting> {
        let item = self.table?.get(key)?;
        // A value of any other type becomes the empty text, which no setting accepts.
        let text = item.as_str().map(str::to_owned).or(item.as_integer().map(|number| number.to_string()));
        Some(Setting {
            text: text.unwrap_or_default(),
            origin: format!("`{key}` under `[{TABLE}]` in your config.toml"),
        })
    }

    fn base_url(&self, provider: Provider) -> Result<String, SettingsError> {
        // Other tools set the vendors' variables too, so here Forge's own setting comes first.
        match self.config("base_url").or(provider.base_variable().and_then(|name| self.variable(name))) {
            Some(setting) if forge_net::base_address(&setting.text).is_some() => {
                Ok(setting.text.trim_end_matches('/').to_owned())
            }
            Some(setting) => Err(setting.invalid("an http or https address, without a password or a query")),
            None => (provider.default_base().map(str::to_owned))
                .ok_or(SettingsError::Missing { provider, variable: "OPENAI_BASE_URL" }),
        }
    }

    fn key(&self, provider: Provider) -> Result<Option<String>, SettingsError> {
        let variable = provider.key_variable();
        match self.variable(variable) {
            Some(setting) => setting.word("a key, without spaces or line breaks").map(Some),
            None if provider == Provider::Compatible => Ok(None),
            None => Err(SettingsError::Missing { provider, variable }),
        }
    }
}

/// A value, and where the user wrote it.
#[derive(Clone)]
struct Setting {
    text: String,
    origin: String,
}

impl Setting {
    fn provider(self) -> Result<Provider, SettingsError> {
        let known = [Provider::Anthropic, Provider::OpenAi, Provider::Compatible];
        let found = known.into_iter().find(|provider| provider.name().eq_ignore_ascii_case(&self.text));
        found.ok_or_else(|| self.invalid("`anthropic`, `openai`, `openai-compatible` or `none`"))
    }

    fn number(self) -> Result<u32, SettingsError> {
        self.text.parse().ok().filter(|number| *number > 0).ok_or_else(|| self.invalid("a whole number above 0"))
    }

    fn word(self, expected: &'static str) -> Result<String, SettingsError> {
        let is_word = !self.text.is_empty() && self.text.bytes().all(|byte| byte.is_ascii_graphic());
        if is_word { Ok(self.text) } else { Err(self.invalid(expected)) }
    }

    fn invalid(self, expected: &'static str) -> SettingsError {
        SettingsError::Invalid { origin: self.origin, expected }
    }
}
