use std::time::Duration;

use forge_base::Hint;
use forge_mocks::http::Response;
use forge_mocks::llm::{Api, Reply};
use forge_models::providers::Cause;

use crate::providers::support::{Rig, glad};

#[test]
fn a_passing_error_is_tried_three_times() {
    for api in Api::ALL {
        for status in [408, 409, 429, 500, 502, 503, 504, 529] {
            let rig = Rig::new(api, vec![Reply::Error(status); 4]);
            let failure = rig.ask().unwrap_err();
            assert_eq!(failure.cause, if status == 429 { Cause::RateLimit } else { Cause::Overload });
            assert!(failure.cause.is_temporary());
            assert_eq!((failure.attempts, rig.mock.calls().len()), (3, 3));
            assert_eq!(rig.waits_in_milliseconds(), [500, 2000]);
        }
    }
}

#[test]
fn a_retry_can_succeed() {
    let rig = Rig::new(Api::Anthropic, [Reply::RateLimit(7), Reply::Raw(Response::new(200, "{}").cut_short()), glad()]);
    assert_eq!(rig.ask().unwrap().attempts, 3);
    assert_eq!(rig.waits_in_milliseconds(), [7000, 2000]);
}

#[test]
fn retry_after_is_read_in_each_form() {
    for (name, value, wait) in [
        ("retry-after", "1.5", 1500),
        ("retry-after-ms", "250", 250),
        ("retry-after", "Tue, 10 Mar 2026 12:00:09 GMT", 9000),
        ("retry-after", "Tue, 10 Mar 2026 11:00:00 GMT", 500),
        ("retry-after", "-1", 500),
        ("retry-after", "NaN", 500),
    ] {
        let busy = Response::new(503, "").header("date", "Tue, 10 Mar 2026 12:00:00 GMT").header(name, value);
        let rig = Rig::new(Api::OpenAi, [Reply::Raw(busy), glad()]);
        rig.ask().unwrap();
        assert_eq!(rig.waits_in_milliseconds(), [wait], "{value}");
    }
}

#[test]
fn a_long_wait_is_left_to_the_caller() {
    let failure = Rig::new(Api::OpenAi, [Reply::RateLimit(600)]).ask().unwrap_err();
    assert_eq!((failure.attempts, failure.retry_after), (1, Some(Duration::from_secs(600))));
    assert_eq!(failure.hint().unwrap(), "try again in 600 s");
}

#[test]
fn a_server_that_is_down_is_unreachable() {
    // No server can listen on port 0, whereas another test could take a port that was just freed.
    let rig = Rig::with(&[("OPENAI_BASE_URL", "http://127.0.0.1:0/v1")], Api::Compatible, []);
    let failure = rig.ask().unwrap_err();
    assert_eq!((failure.cause, failure.attempts, failure.cause.is_temporary()), (Cause::Unreachable, 3, true));
    assert!(failure.detail.starts_with("`http://127.0.0.1:0/v1/chat/completions`: "), "{failure}");
}
