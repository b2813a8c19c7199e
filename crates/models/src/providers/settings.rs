//! Which provider the user has turned on, if any.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroU32;
use std::time::Duration;

use forge_base::Problem;
use forge_base::toml::{self, Setting, SettingsFile};
use forge_net::{Environment, Network};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::providers::Tier;

const DAILY_CALLS: u32 = 200;
const TIMEOUT_SECONDS: u32 = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Service {
    Anthropic,
    OpenAi,
    /// Ollama, llama.cpp and others that speak OpenAI's chat API.
    #[strum(serialize = "openai-compatible")]
    Compatible,
}

impl Service {
    pub fn name(self) -> &'static str {
        self.into()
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
            (_, Tier::Fast) => "gpt-6-luna",
            (_, Tier::Quality) => "gpt-6.2-sol",
        }
    }
}

/// `[provider]` in the user's `config.toml`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Table {
    name: Setting<String>,
    base_url: Setting<String>,
    fast_model: Setting<String>,
    quality_model: Setting<String>,
    daily_calls: Setting<NonZeroU32>,
    timeout_seconds: Setting<NonZeroU32>,
    #[serde(flatten)]
    unknown: BTreeMap<String, IgnoredAny>,
}

/// It has no `Debug`, which would show the key and the proxy's password.
#[derive(Clone)]
pub struct Settings {
    pub service: Service,
    /// Has no password, and no `/` at its end.
    pub base_url: String,
    pub fast_model: String,
    pub quality_model: String,
    /// The most requests in a day.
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
    pub fn resolve(environment: Environment<'_>, config: &SettingsFile) -> Result<Option<Self>, Problem> {
        let mut table: Table = config.read("provider.");
        let configured = Given::configured("name", table.name);
        let name = Given::<String>::variable(environment, "FORGE_LLM_PROVIDER").or(configured.clone());
        if name.as_ref().and_then(|name| name.value.as_ref()).is_some_and(|name| name.eq_ignore_ascii_case("none")) {
            return Ok(None);
        }
        // A misspelt cap must not pass for no cap.
        if config.settings.iter().any(|(key, _)| key == "provider") {
            return Err(invalid("`provider` in your config.toml", "a table with a `name`"));
        }
        if let Some(key) = table.unknown.keys().next() {
            let keys = "name, base_url, fast_model, quality_model, daily_calls, timeout_seconds";
            return Err(Problem::new(format!("`{key}` is not a setting under `[provider]` in your config.toml"))
                .with_hint(format!("they are {keys}; an API key comes only from the environment")));
        }
        let Some(name) = name else { return Ok(None) };
        let service = name.service()?;

        // One provider's key must not go to the address that was written down for another.
        if configured.is_some_and(|configured| configured.service() != Ok(service)) {
            (table.base_url, table.fast_model, table.quality_model) = Default::default();
        }
        let number = |variable, key, setting: Setting<NonZeroU32>| {
            let given = Given::variable(environment, variable).or(Given::configured(key, setting));
            given.map(|given| given.check("a whole number above 0", |number| Some(number.get()))).transpose()
        };
        let model = |variable, key, setting| {
            let given = Given::variable(environment, variable).or(Given::configured(key, setting));
            given.map(|given| given.word("a model's name, without spaces")).transpose()
        };
        let daily_calls = number("FORGE_LLM_DAILY_CALLS", "daily_calls", table.daily_calls)?;
        let timeout = number("FORGE_LLM_TIMEOUT_SECONDS", "timeout_seconds", table.timeout_seconds);
        let fast = model("FORGE_FAST_MODEL", "fast_model", table.fast_model);
        let quality = model("FORGE_QUALITY_MODEL", "quality_model", table.quality_model);
        let bad = [timeout.as_ref().err(), fast.as_ref().err(), quality.as_ref().err()].into_iter().flatten();
        let warnings = bad.map(|problem| problem.clone().with_hint("until you mend it, the default is used")).collect();
        Ok(Some(Self {
            service,
            base_url: base_url(service, environment, table.base_url)?,
            fast_model: fast.unwrap_or_default().unwrap_or_else(|| service.default_model(Tier::Fast).to_owned()),
            quality_model: quality
                .unwrap_or_default()
                .unwrap_or_else(|| service.default_model(Tier::Quality).to_owned()),
            daily_calls: daily_calls.unwrap_or(DAILY_CALLS),
            timeout: Duration::from_secs(timeout.unwrap_or_default().unwrap_or(TIMEOUT_SECONDS).into()),
            warnings,
            key: key(service, environment)?,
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

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { service, base_url, fast_model, quality_model, .. } = self;
        write!(f, "{} at {base_url}; {fast_model} classifies, {quality_model} extracts", service.name())
    }
}

fn base_url(service: Service, environment: Environment<'_>, setting: Setting<String>) -> Result<String, Problem> {
    // Other tools set the vendors' variables too, so here Forge's own setting comes first.
    match Given::configured("base_url", setting).or_else(|| Given::variable(environment, service.base_variable()?)) {
        Some(given) => given.check("an http or https address, without a password or a query", |text| {
            forge_net::base_address(&text).map(|_| text.trim_end_matches('/').to_owned())
        }),
        None => service.default_base().map(str::to_owned).ok_or_else(|| missing(service, "OPENAI_BASE_URL")),
    }
}

fn key(service: Service, environment: Environment<'_>) -> Result<Option<String>, Problem> {
    match Given::variable(environment, service.key_variable()) {
        Some(given) => given.word("a key, without spaces or line breaks").map(Some),
        None if service == Service::Compatible => Ok(None),
        None => Err(missing(service, service.key_variable())),
    }
}

fn missing(service: Service, variable: &str) -> Problem {
    Problem::new(format!("the provider `{}` is turned on, but `{variable}` is not set", service.name()))
        .with_hint("set it in the environment that starts Forge; `.env` files are not read")
}

/// It shows no value, which could be a key in the wrong place.
fn invalid(origin: &str, expected: &str) -> Problem {
    Problem::new(format!("{origin} must be {expected}"))
        .with_hint("correct it, or turn the provider off with FORGE_LLM_PROVIDER=none")
}

/// A value, and where the user wrote it.
#[derive(Clone)]
struct Given<T> {
    /// `None` if it has another type.
    value: Option<T>,
    origin: String,
}

impl<T: DeserializeOwned> Given<T> {
    fn variable(environment: Environment<'_>, name: &str) -> Option<Self> {
        Some(Self { value: toml::typed(&forge_net::variable(environment, name)?.into()), origin: format!("`{name}`") })
    }

    fn configured(key: &str, setting: Setting<T>) -> Option<Self> {
        let is_given = setting.is_bad || !setting.values.is_empty();
        is_given
            .then(|| Self { value: setting.last(), origin: format!("`{key}` under `[provider]` in your config.toml") })
    }

    fn check<U>(self, expected: &str, accept: impl FnOnce(T) -> Option<U>) -> Result<U, Problem> {
        self.value.and_then(accept).ok_or_else(|| invalid(&self.origin, expected))
    }
}

impl Given<String> {
    fn service(self) -> Result<Service, Problem> {
        self.check("`anthropic`, `openai`, `openai-compatible` or `none`", |name| name.parse().ok())
    }

    fn word(self, expected: &str) -> Result<String, Problem> {
        let is_word = |text: &String| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
        self.check(expected, |text| Some(text).filter(is_word))
    }
}
