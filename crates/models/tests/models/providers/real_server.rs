use forge_models::providers::{Cause, Client, Request, Settings};
use serde_json::json;

use crate::providers::support::request;

/// Proves the wire form, not the model's judgement.
#[test]
#[ignore = "needs a real server; .ci/long runs it under .ci/with-llama"]
fn a_real_llama_server_enforces_the_schema_and_reports_its_limits() {
    let settings = Settings::resolve(&|name| std::env::var(name).ok(), &Default::default()).unwrap();
    let settings = settings.expect(".ci/with-llama turns the provider on");
    assert!(settings.base_url.starts_with("http://127.0.0.1:"), "this test must not reach a hosted model");
    let client = Client::new(settings).unwrap();
    assert_eq!(client.check().unwrap(), [""; 0]);

    let schema = json!({"type": "object", "required": ["store", "firm"], "properties": {
        "store": {"type": "string", "enum": ["postgres", "mongo"]},
        "firm": {"type": "boolean"},
        "tags": {"type": "array", "items": {"type": "string", "enum": ["data"]}, "maxItems": 2},
    }});
    let request = Request { system: "Name the store.", user: "We will use Postgres.", schema: &schema, ..request() };
    let completion = client.complete(request).unwrap();
    assert!(completion.json["firm"].is_boolean(), "{completion:?}");
    assert!(completion.usage.input_tokens > 0 && completion.usage.output_tokens > 0, "{completion:?}");

    let cause = |request| client.complete(request).unwrap_err().cause;
    let too_long = "1 2 3 ".repeat(5000);
    assert_eq!(cause(Request { max_tokens: 2, ..request }), Cause::CutOff);
    assert_eq!(cause(Request { user: &too_long, ..request }), Cause::TooLarge);
}
