use forge_models::providers::Service;

use crate::providers::support::resolve;

const KEYS: [(&str, &str); 2] = [("ANTHROPIC_API_KEY", "a-key"), ("OPENAI_API_KEY", "o-key")];
const LOCAL: &str = "[provider]
name = 'openai-compatible'
base_url = 'http://localhost:11434/v1/'
fast_model = 'small'
quality_model = 'large'
daily_calls = 5";

/// The provider, address, models and cap, with both keys set.
fn summary(variables: &[(&str, &str)], config: &str) -> String {
    match resolve(&[variables, &KEYS].concat(), config) {
        Ok(Some(settings)) => {
            let (name, models) = (settings.service.name(), [settings.fast_model, settings.quality_model].join(" "));
            format!("{name} {} {models} {}", settings.base_url, settings.daily_calls)
        }
        Ok(None) => "off".to_owned(),
        Err(error) => error.to_string(),
    }
}

fn named(service: Service) -> (&'static str, &'static str) {
    ("FORGE_LLM_PROVIDER", service.name())
}

#[test]
fn only_a_name_turns_a_provider_on() {
    assert_eq!(summary(&[("OPENAI_BASE_URL", "http://localhost:8080/v1"), ("FORGE_LLM_PROVIDER", " ")], ""), "off");
    assert_eq!(summary(&[], "[provider]\nfast_model = 'small'"), "off");
    assert_eq!(summary(&[("FORGE_LLM_PROVIDER", "none")], LOCAL), "off");
    assert_eq!(summary(&[], "provider.name = 'none'"), "off");
}

#[test]
fn each_provider_has_its_defaults() {
    let base = ("OPENAI_BASE_URL", "http://localhost:8080/v1");
    for (service, expected) in [
        (Service::Anthropic, "anthropic https://api.anthropic.com claude-haiku-4-5-20251001 claude-sonnet-4-6 200"),
        (Service::OpenAi, "openai https://api.openai.com/v1 gpt-6-luna gpt-6.2-sol 200"),
        (Service::Compatible, "openai-compatible http://localhost:8080/v1 gpt-6-luna gpt-6.2-sol 200"),
    ] {
        assert_eq!(summary(&[named(service), base], ""), expected);
    }
}

#[test]
fn forges_variables_beat_the_config_which_beats_the_vendors() {
    let variables =
        [("FORGE_FAST_MODEL", "tiny"), ("FORGE_LLM_DAILY_CALLS", "9"), ("OPENAI_BASE_URL", "http://other.test")];
    assert_eq!(summary(&variables, LOCAL), "openai-compatible http://localhost:11434/v1 tiny large 9");
}

#[test]
fn another_providers_address_and_models_are_not_used_but_the_cap_is() {
    assert_eq!(summary(&[named(Service::OpenAi)], LOCAL), "openai https://api.openai.com/v1 gpt-6-luna gpt-6.2-sol 5");
}

#[test]
fn a_bad_setting_is_named_and_its_value_is_not_shown() {
    let anthropic = named(Service::Anthropic);
    for (variable, config, start) in [
        (("FORGE_LLM_PROVIDER", "hunter2"), "", "`FORGE_LLM_PROVIDER` must be `anthropic`, `openai`"),
        (("ANTHROPIC_API_KEY", ""), "", "the provider `anthropic` is turned on, but `ANTHROPIC_API_KEY` is not set"),
        (named(Service::Compatible), "", "the provider `openai-compatible` is turned on, but `OPENAI_BASE_URL`"),
        (("ANTHROPIC_API_KEY", "hunter2\nmore"), "", "`ANTHROPIC_API_KEY` must be a key"),
        (("ANTHROPIC_BASE_URL", "https://me:hunter2@a.test"), "", "`ANTHROPIC_BASE_URL` must be an http or https"),
        (("FORGE_LLM_DAILY_CALLS", "0"), "", "`FORGE_LLM_DAILY_CALLS` must be a whole number"),
        (anthropic, "provider.daily_calls = 1.5", "`daily_calls` under `[provider]` in your config.toml must be"),
        (anthropic, "provider.api_key = 'hunter2'", "`api_key` is not a setting"),
        (anthropic, "provider = 'openai'", "`provider` in your config.toml must be a table"),
    ] {
        let message = summary(&[variable, anthropic], config);
        assert!(message.starts_with(start) && !message.contains("hunter2"), "{message}");
    }
}
