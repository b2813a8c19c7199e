//! The provider that GZOO Forge would have used here. It is only ever shown, and no key is kept.

use std::collections::HashMap;
use std::path::Path;

use forge_base::files::read_file;
use forge_base::{secrets, text};
use serde_json::Value;

use crate::gzoo::Loose;

const PROVIDER: &str = "FORGE_LLM_PROVIDER";
const ANTHROPIC_KEY: &str = "ANTHROPIC_API_KEY";
const OPENAI_KEY: &str = "OPENAI_API_KEY";
const OPENAI_BASE: &str = "OPENAI_BASE_URL";

#[derive(Debug)]
pub struct ProviderSettings {
    /// Each variable that counts, with where it was found.
    pub found: Vec<(&'static str, &'static str)>,
    /// The same choice as keys and values for `[provider]` in the user's `config.toml`.
    pub config: Vec<(&'static str, String)>,
    pub key_variable: &'static str,
}

impl ProviderSettings {
    /// Looks where GZOO Forge got them, in its order: the client's entry for it, the environment, and `.env`.
    pub fn find(root: &Path, environment: &dyn Fn(&str) -> Option<String>) -> Option<Self> {
        let read = |name| text::decode_lossy(&read_file(&root.join(name)).ok().flatten().unwrap_or_default());
        let dotenv = dotenv(&read(".env"));
        let client = serde_json::from_str::<Value>(&read(".mcp.json"));
        let client = client.unwrap_or_default();
        let look_up = |name: &str| {
            // `${NAME}` there passes on the environment's value.
            let in_client = client["mcpServers"]["forge"]["env"][name].text().filter(|value| !value.starts_with("${"));
            let places = [
                (in_client, "`.mcp.json`"),
                (environment(name), "the environment"),
                (dotenv.get(name).cloned(), "`.env`"),
            ];
            places.into_iter().find_map(|(value, place)| Some((value.filter(|value| !value.is_empty())?, place)))
        };
        let has = |name| look_up(name).is_some();
        let (name, key_variable, base) = match look_up(PROVIDER).as_ref().map(|(name, _)| name.as_str()) {
            Some("anthropic") => ANTHROPIC,
            Some("openai") => OPENAI,
            Some("openai-compatible") => COMPATIBLE,
            None if has(ANTHROPIC_KEY) => ANTHROPIC,
            None if has(OPENAI_KEY) && has(OPENAI_BASE) => COMPATIBLE,
            None if has(OPENAI_KEY) => OPENAI,
            _ => return None,
        };
        let models = [("fast_model", "FORGE_FAST_MODEL"), ("quality_model", "FORGE_QUALITY_MODEL")];
        let options = || base.map(|variable| ("base_url", variable)).into_iter().chain(models);
        let variables = [PROVIDER, key_variable].into_iter().chain(options().map(|(_, variable)| variable));
        let values = options().filter_map(|(key, variable)| Some((key, without_secrets(look_up(variable)?.0))));
        Some(Self {
            found: variables.filter_map(|variable| Some((variable, look_up(variable)?.1))).collect(),
            config: [("name", name.to_owned())].into_iter().chain(values).collect(),
            key_variable,
        })
    }
}

/// A provider's name, and the variables for its key and its address.
type Provider = (&'static str, &'static str, Option<&'static str>);
const ANTHROPIC: Provider = ("anthropic", ANTHROPIC_KEY, Some("ANTHROPIC_BASE_URL"));
const OPENAI: Provider = ("openai", OPENAI_KEY, None);
const COMPATIBLE: Provider = ("openai-compatible", OPENAI_KEY, Some(OPENAI_BASE));

fn without_secrets(value: String) -> String {
    let may_hold_one = value.contains("://") && value.contains(['@', '?']) || secrets::redact(&value).is_some();
    if may_hold_one { "[REDACTED]".to_owned() } else { value }
}

fn dotenv(text: &str) -> HashMap<String, String> {
    let pair = |line: &str| {
        let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        let value = value.trim();
        let quoted = ['"', '\'', '`'].into_iter().find_map(|mark| value.strip_prefix(mark)?.split(mark).next());
        let bare = || value.split('#').next().unwrap_or_default().trim_end();
        Some((name.trim().to_owned(), quoted.unwrap_or_else(bare).to_owned()))
    };
    text.lines().filter_map(pair).collect()
}
