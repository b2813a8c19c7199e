use std::sync::{Arc, LazyLock, Mutex};

use forge_base::Problem;
use forge_base::toml::SettingsFile;
use forge_mocks::llm::{Api, MockProvider, Reply};
use forge_models::providers::{Client, Completion, Failure, Request, Settings, Tier};
use serde_json::{Value, json};

/// Has what the providers differ over: optional fields, bounds, and an object inside a list.
pub(crate) static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let item = json!({"type": "object", "properties": {"firm": {"type": "boolean"}}, "required": ["firm"]});
    json!({"type": "object", "required": ["mood"], "properties": {
        "mood": {"type": "string", "enum": ["glad", "sad"]},
        "title": {"type": "string", "description": "A name.", "maxLength": 20},
        "items": {"type": "array", "items": item, "maxItems": 2},
    }})
});

pub(crate) fn request() -> Request<'static> {
    Request {
        tier: Tier::Fast,
        system: "Judge.",
        user: "Hooray",
        schema_name: "mood",
        schema: &SCHEMA,
        max_tokens: 200,
    }
}

pub(crate) fn glad() -> Reply {
    Reply::Json(json!({"mood": "glad"}))
}

/// Of two variables with one name, the first counts.
pub(crate) fn resolve(variables: &[(&str, &str)], config: &str) -> Result<Option<Settings>, Problem> {
    let environment = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
    Settings::resolve(&environment, &SettingsFile::parse(config.as_bytes()).unwrap())
}

/// A mock, and a client of it that notes its waits in place of sleeping.
pub(crate) struct Rig {
    pub(crate) mock: MockProvider,
    pub(crate) client: Client,
    waits: Arc<Mutex<Vec<u128>>>,
}

impl Rig {
    pub(crate) fn new(api: Api, script: impl IntoIterator<Item = Reply>) -> Self {
        Self::with(&[], api, script)
    }

    pub(crate) fn with(variables: &[(&str, &str)], api: Api, script: impl IntoIterator<Item = Reply>) -> Self {
        let mock = MockProvider::start(api, script);
        let (environment, mut variables, mut config) = (mock.environment(), variables.to_vec(), String::new());
        if api == Api::OpenAi {
            variables.push(("FORGE_LLM_PROVIDER", "openai"));
            config = format!("provider.base_url = '{}'", mock.base_url());
        }
        variables.extend(environment.iter().map(|(name, value)| (*name, value.as_str())));
        let waits = Arc::new(Mutex::new(Vec::new()));
        let noted = waits.clone();
        let client = Client::new(resolve(&variables, &config).unwrap().unwrap()).unwrap();
        Self { mock, client: client.with_sleep(move |wait| noted.lock().unwrap().push(wait.as_millis())), waits }
    }

    pub(crate) fn ask(&self) -> Result<Completion, Failure> {
        self.client.complete(request())
    }

    pub(crate) fn waits_in_milliseconds(&self) -> Vec<u128> {
        self.waits.lock().unwrap().clone()
    }
}
