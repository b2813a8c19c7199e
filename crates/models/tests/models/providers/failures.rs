use forge_base::Problem;
use forge_mocks::http::{Response, Server};
use forge_mocks::llm::{Api, KEY, OUTPUT_TOKENS, Reply};
use forge_models::providers::{Cause, MAX_PROMPT_BYTES, Request};
use serde_json::json;

use crate::providers::support::{Rig, glad, request};

fn error(status: u16, error: serde_json::Value) -> Reply {
    Reply::Raw(Response::new(status, json!({"error": error}).to_string()))
}

#[test]
fn reasoning_is_turned_down_unless_the_model_has_no_such_setting() {
    for (api, field) in Api::ALL.into_iter().zip(["thinking", "reasoning_effort", "reasoning_effort"]) {
        let rig = Rig::new(api, [error(400, json!({"message": format!("`{field}` is not supported")})), glad()]);
        rig.ask().unwrap();
        let sent: Vec<bool> = rig.mock.requests().iter().map(|request| request.json().get(field).is_some()).collect();
        assert_eq!(sent, [true, false]);
    }
}

#[test]
fn a_bad_answer_is_paid_for_and_not_asked_for_again() {
    for api in Api::ALL {
        for (reply, cause) in [
            (Reply::Refusal, Cause::Refusal),
            (Reply::CutOff, Cause::CutOff),
            (Reply::Text("Glad, I think.".into()), Cause::WrongJson),
            (Reply::Text(String::new()), Cause::WrongJson),
            (Reply::Json(json!({"mood": "decided"})), Cause::WrongJson),
        ] {
            let failure = Rig::new(api, [reply]).ask().unwrap_err();
            assert_eq!((failure.cause, failure.attempts, failure.usage.output_tokens), (cause, 1, OUTPUT_TOKENS));
            assert!(cause.is_about_the_request() && !cause.is_temporary());
        }
    }
}

#[test]
fn a_lasting_error_is_named_and_not_retried() {
    for api in Api::ALL {
        for (reply, cause) in [
            (Reply::Error(400), Cause::Rejected),
            (Reply::Error(401), Cause::Auth),
            (Reply::Error(402), Cause::Billing),
            (Reply::Error(403), Cause::Auth),
            (Reply::Error(404), Cause::NotTheApi),
            (Reply::Error(413), Cause::TooLarge),
            (Reply::Error(422), Cause::Rejected),
            (Reply::NoCredit, Cause::Billing),
            (error(400, json!({"message": "You have reached your specified API usage limits"})), Cause::Billing),
            (error(429, json!({"details": {"error_code": "enforced_spend_limit_reached"}})), Cause::Billing),
            (Reply::PromptTooLong, Cause::TooLarge),
            (Reply::Raw(Response::new(200, "<html>Sign in</html>")), Cause::NotTheApi),
            (Reply::Raw(Response::new(200, "[]")), Cause::NotTheApi),
            (Reply::Raw(Response::new(200, vec![b' '; 5 << 20])), Cause::NotTheApi),
        ] {
            let failure = Rig::new(api, [reply]).ask().unwrap_err();
            assert_eq!((failure.cause, failure.attempts), (cause, 1), "{failure}");
            assert!(!cause.is_temporary());
        }
    }
}

#[test]
fn an_unknown_model_is_named_with_the_way_to_choose_another() {
    let ask = |api| Rig::with(&[("FORGE_FAST_MODEL", "hiaku")], api, []).ask().unwrap_err();
    assert_eq!(Api::ALL.map(|api| ask(api).cause), [Cause::UnknownModel; 3]);
    assert_eq!(
        Problem::from(ask(Api::Anthropic)).to_string(),
        "the provider `anthropic` does not know the model: HTTP 404, model: hiaku; \
         set FORGE_FAST_MODEL and FORGE_QUALITY_MODEL to models that the provider has"
    );
}

#[test]
fn a_provider_that_never_answers_is_given_up_on() {
    let rig = Rig::with(&[("FORGE_LLM_TIMEOUT_SECONDS", "1")], Api::Anthropic, [Reply::Silence]);
    let failure = rig.ask().unwrap_err();
    assert_eq!((failure.cause, failure.attempts, failure.cause.is_temporary()), (Cause::Timeout, 1, true));
}

#[test]
fn an_oversized_prompt_is_not_sent() {
    let rig = Rig::new(Api::OpenAi, []);
    let failure = rig.client.complete(Request { user: &"a".repeat(MAX_PROMPT_BYTES), ..request() }).unwrap_err();
    assert_eq!((failure.cause, failure.attempts, rig.mock.requests().len()), (Cause::TooLarge, 0, 0));
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::start(|_| Response::new(200, "{}"));
    for (api, status) in Api::ALL.into_iter().zip([302, 307, 308]) {
        let redirect = Response::new(status, "").header("location", &elsewhere.url());
        assert_eq!(Rig::new(api, [Reply::Raw(redirect)]).ask().unwrap_err().cause, Cause::NotTheApi);
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn the_key_shows_nowhere_even_if_the_server_quotes_it() {
    for api in Api::ALL {
        let rig = Rig::with(&[("ANTHROPIC_API_KEY", "wrong"), ("OPENAI_API_KEY", "wrong")], api, []);
        let failure = rig.ask().unwrap_err();
        assert_eq!(failure.cause, Cause::Auth);
        assert!(!format!("{failure:?}").contains("wrong"));

        let echo = json!({"error": format!("{KEY} is\n\x1b[2Jbad{}", "!".repeat(9000))});
        let failure = Rig::new(api, [Reply::Raw(Response::new(400, echo.to_string()))]).ask().unwrap_err();
        assert!(failure.detail.starts_with("HTTP 400, [key] is  [2Jbad!") && failure.detail.len() == 300, "{failure}");
    }
}
