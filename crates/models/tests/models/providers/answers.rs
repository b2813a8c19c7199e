use forge_mocks::llm::{Api, INPUT_TOKENS, OUTPUT_TOKENS, Reply};
use forge_models::providers::{Cause, Completion, Request, Tier, Usage};
use serde_json::{Value, json};

use crate::providers::support::{Rig, SCHEMA, glad, request};

#[test]
fn every_api_gives_the_same_completion() {
    for api in Api::ALL {
        let rig = Rig::new(api, [Reply::Text("```json\n{\"mood\": \"glad\", \"title\": null}\n```".into()), glad()]);
        let usage = Usage { input_tokens: INPUT_TOKENS, output_tokens: OUTPUT_TOKENS };
        assert_eq!(rig.ask().unwrap(), Completion { json: json!({"mood": "glad"}), usage, attempts: 1 });
        rig.client.complete(Request { tier: Tier::Quality, ..request() }).unwrap();

        let calls = rig.mock.calls();
        assert_eq!([&calls[0].model, &calls[1].model], api.models()[..2]);
        assert_eq!((&calls[0].system[..6], calls[0].user.as_str(), calls[0].max_tokens), ("Judge.", "Hooray", 200));
    }
}

fn sent(api: Api) -> Value {
    let rig = Rig::new(api, [glad()]);
    rig.ask().unwrap();
    rig.mock.requests()[0].json()
}

#[test]
fn anthropic_gets_no_optional_field_and_reads_bounds_as_text() {
    let schema = &sent(Api::Anthropic)["output_config"]["format"]["schema"];
    assert_eq!(schema["required"], json!(["mood", "title", "items"]));
    let title = json!({"type": "string", "description": "A name. (maxLength: 20) (Empty if none.)"});
    assert_eq!(schema["properties"]["title"], title);
}

#[test]
fn openai_gets_nullable_fields_and_the_new_limit() {
    let body = sent(Api::OpenAi);
    let choices = &body["response_format"]["json_schema"]["schema"]["properties"]["items"]["anyOf"];
    assert_eq!((&choices[0]["maxItems"], &choices[1]), (&json!(2), &json!({"type": "null"})));
    assert_eq!(body["max_completion_tokens"], 200);
}

#[test]
fn a_local_model_is_shown_the_schema_and_needs_no_key() {
    let rig = Rig::with(&[("OPENAI_API_KEY", "")], Api::Compatible, [glad()]);
    rig.ask().unwrap();
    assert!(rig.mock.calls()[0].system.ends_with(&SCHEMA.to_string()));
    assert_eq!(rig.mock.requests()[0].header("authorization"), None);
}

#[test]
fn a_gateway_to_a_reasoning_model_gets_the_limit_that_it_asks_for() {
    let variables = [("FORGE_LLM_PROVIDER", "openai-compatible"), ("FORGE_FAST_MODEL", "o3")];
    let rig = Rig::with(&variables, Api::OpenAi, [glad()]);
    assert_eq!(rig.ask().unwrap().attempts, 2);
    assert_eq!((rig.mock.take_complaints().len(), rig.mock.calls()[0].max_tokens), (1, 200));
}

#[test]
fn secrets_are_redacted_before_they_are_sent() {
    let rig = Rig::new(Api::Anthropic, [glad()]);
    let text = "Use postgres://app:s3cr3tpassw0rd@db.test/orders";
    rig.client.complete(Request { system: text, user: text, ..request() }).unwrap();
    let body = rig.mock.requests()[0].json().to_string();
    assert!(body.contains("db.test/orders") && !body.contains("s3cr3t"), "{body}");
}

#[test]
fn the_mocks_reject_what_the_apis_would() {
    let referring = json!({"type": "object", "properties": {"next": {"$ref": "#"}}});
    for api in Api::ALL {
        let rig = Rig::new(api, []);
        let mut malformed = vec![
            Request { max_tokens: 0, ..request() },
            Request { user: "", ..request() },
            Request { schema: &referring, ..request() },
        ];
        malformed.extend((api != Api::Anthropic).then(|| Request { schema_name: "two words", ..request() }));
        for request in malformed {
            assert_eq!(rig.client.complete(request).unwrap_err().cause, Cause::Rejected, "{api:?} {request:?}");
            assert_eq!((rig.mock.take_complaints().len(), rig.mock.calls().len()), (1, 0));
        }
    }
}
