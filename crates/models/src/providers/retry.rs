//! When to send a request again.

use std::time::Duration;

use forge_net::ureq::http::HeaderMap;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;

use crate::providers::Settings;
use crate::providers::failure::{Cause, Fault};

pub(crate) const MAX_ATTEMPTS: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A longer wait is left to the caller, who has a queue.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// Keeps an absurd `retry-after` from turning the provider off for good.
const LONGEST_BELIEVED: Duration = Duration::from_secs(24 * 60 * 60);

/// The longest that one call can take, with its retries.
pub fn longest_call(settings: &Settings) -> Duration {
    settings.timeout * MAX_ATTEMPTS + LONGEST_WAIT * (MAX_ATTEMPTS - 1)
}

/// How long to wait after this many failed attempts, or `None` to give up.
pub(crate) fn wait(fault: &Fault, attempts: u32) -> Option<Duration> {
    // A request that timed out may still be answered and billed, and has used up the caller's patience.
    if attempts >= MAX_ATTEMPTS || !fault.cause.is_temporary() || fault.cause == Cause::Timeout {
        return None;
    }
    Some(fault.retry_after.unwrap_or(FIRST_WAIT * attempts * attempts)).filter(|wait| *wait <= LONGEST_WAIT)
}

/// The wait that a response asks for: in milliseconds, in seconds, or as a date.
pub(crate) fn asked_for(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let number = |name, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
    let time = |name| DateTimeParser::new().parse_timestamp(text(name)?).ok();
    // The server's own clock is the one that its date is meant by.
    let until = || time("retry-after")?.duration_since(time("date").unwrap_or_else(Timestamp::now)).try_into().ok();
    let wait = number("retry-after-ms", 0.001).or_else(|| number("retry-after", 1.0)).or_else(until)?;
    Some(wait.min(LONGEST_BELIEVED))
}
