use forge_mocks::http::{Response, Server};
use forge_mocks::llm::Api;
use forge_models::providers::Cause;

use crate::providers::support::Rig;

fn check(variables: &[(&str, &str)], api: Api) -> Result<Vec<String>, Cause> {
    let rig = Rig::with(variables, api, []);
    let checked = rig.client.check().map_err(|failure| failure.cause);
    assert!(rig.mock.requests().iter().all(|request| request.method == "GET"), "a check spends no token");
    checked
}

#[test]
fn a_check_tries_the_key() {
    for api in Api::ALL {
        assert_eq!(check(&[], api), Ok(Vec::new()));
        assert_eq!(check(&[("ANTHROPIC_API_KEY", "wrong"), ("OPENAI_API_KEY", "wrong")], api), Err(Cause::Auth));
    }
}

#[test]
fn an_unknown_model_fails_a_hosted_check_and_is_noted_in_a_local_one() {
    let typo = ("FORGE_QUALITY_MODEL", "large");
    assert_eq!(check(&[typo], Api::Anthropic), Err(Cause::UnknownModel));
    assert_eq!(check(&[typo], Api::OpenAi), Err(Cause::UnknownModel));
    assert_eq!(
        check(&[typo, ("FORGE_FAST_MODEL", "small")], Api::Compatible).unwrap(),
        ["the server does not list the model `large`"]
    );
}

#[test]
fn a_check_finds_a_wrong_address() {
    for response in [Response::new(404, r#"{"error": "no route for /v1/models"}"#), Response::new(200, "{}")] {
        let server = Server::start(move |_| response.clone());
        assert_eq!(check(&[("OPENAI_BASE_URL", &server.url())], Api::Compatible), Err(Cause::NotTheApi));
    }
}

#[test]
fn a_check_says_when_a_model_ends() {
    for (entry, said) in [
        (r#"{"shutdown_date": "2031-01-14"}"#, "ends on 2031-01-14"),
        (r#"{"lifecycle": "deprecated", "retires_at": "2031-02-01T00:00:00Z"}"#, "ends on 2031-02-01"),
        (r#"{"lifecycle": "retired"}"#, "is retired"),
    ] {
        let server = Server::start(move |_| Response::new(200, entry));
        let doubts = check(&[("ANTHROPIC_BASE_URL", &server.url())], Api::Anthropic).unwrap();
        assert!(doubts.len() == 2 && doubts[0].ends_with(said), "{doubts:?}");
    }
}
