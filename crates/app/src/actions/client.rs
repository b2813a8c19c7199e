//! Requests to GitHub's REST API, by its rules for redirects, rate limits, errors and paging.

use std::io::ErrorKind;
use std::time::Duration;

use forge_base::Problem;
use forge_net::ureq::http::{HeaderMap, Request};
use forge_net::ureq::{self, Agent, Timeout};
use forge_store::Store;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::error::{Error, Result};
use super::markdown::plain;
use super::settings::Settings;

const RETRIES: u32 = 3;
const MOST_REDIRECTS: usize = 5;
const MOST_PAGES: usize = 300;
/// A page of 100 issues with the longest bodies.
const MAX_ANSWER_BYTES: u64 = 32 << 20;
/// A limit that lasts longer is reported, not waited for.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    RateLimit,
    /// A read met a server error.
    Outage,
    /// A write whose outcome is unknown may still be under way.
    Settling,
    /// Writes are sent a second apart.
    Pace,
}

/// How the caller waits.
pub struct Patience<'a> {
    /// For one request.
    pub timeout: Duration,
    pub wait: &'a dyn Fn(Duration, Wait),
}

pub(super) struct Client<'a> {
    agent: Agent,
    token: &'a str,
    settings: &'a Settings,
    patience: &'a Patience<'a>,
    /// For its clock.
    store: &'a Store,
}

struct Answer {
    status: u16,
    headers: HeaderMap,
    body: Value,
}

impl<'a> Client<'a> {
    pub(super) fn new(settings: &'a Settings, patience: &'a Patience<'a>, store: &'a Store) -> Result<Self, Problem> {
        let token = settings.token()?;
        // Without pooling, a failure on a stale connection cannot be taken for a write that may have arrived.
        let config = settings.network.config(&settings.address).map_err(|error| Problem::new(error.to_string()))?;
        let config = config.max_redirects(0).max_idle_connections(0);
        Ok(Self {
            agent: config.timeout_global(Some(patience.timeout)).build().into(),
            token,
            settings,
            patience,
            store,
        })
    }

    pub(super) fn get(&self, path: &str) -> Result<Value> {
        Ok(self.request("GET", self.url(path), None)?.body)
    }

    /// As [`Self::get`], with `None` for a 404.
    pub(super) fn get_if_any(&self, path: &str) -> Result<Option<Value>> {
        match self.get(path) {
            Err(Error::Refused { status: 404, .. }) => Ok(None),
            other => other.map(Some),
        }
    }

    /// The first item of a paged list that is `wanted`.
    pub(super) fn find(&self, path: &str, wanted: &dyn Fn(&Value) -> bool) -> Result<Option<Value>> {
        let mut url = self.url(path);
        for _ in 0..MOST_PAGES {
            let answer = self.request("GET", url, None)?;
            let items = answer.body.as_array().ok_or_else(|| Error::unexpected("is not a list"))?;
            match (items.iter().find(|item| wanted(item)), answer.next_page()) {
                (None, Some(next)) => url = self.followed(next)?,
                (found, _) => return Ok(found.cloned()),
            }
        }
        Err(Error::unexpected("has more than 300 pages"))
    }

    /// Sends a write again only after GitHub has refused it for a rate limit.
    pub(super) fn write(&self, method: &str, path: &str, body: &Value) -> Result<Value> {
        Ok(self.request(method, self.url(path), Some(body))?.body)
    }

    /// Waits for the end of a rate limit, unless that is far off.
    pub(super) fn sit_out(&self, until: Timestamp) -> Result<()> {
        if until.duration_since(self.store.now()) > LONGEST_WAIT {
            return Err(Error::Limited(until));
        }
        self.wait_until(until, Wait::RateLimit);
        Ok(())
    }

    pub(super) fn wait_until(&self, until: Timestamp, why: Wait) {
        let left = Duration::try_from(until.duration_since(self.store.now()).min(LONGEST_WAIT));
        left.into_iter().filter(|left| !left.is_zero()).for_each(|left| (self.patience.wait)(left, why));
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.settings.base)
    }

    fn followed(&self, url: &str) -> Result<String> {
        let is_own = self.settings.is_own(url);
        is_own
            .then(|| url.to_owned())
            .ok_or_else(|| Error::unexpected("leads to another host, where the token may not go"))
    }

    fn request(&self, method: &str, mut url: String, body: Option<&Value>) -> Result<Answer> {
        let mut retries = 0;
        let mut redirects = 0;
        loop {
            let error = match self.send(method, &url, body) {
                Ok(answer @ Answer { status: 200..=299, .. }) => return Ok(answer),
                Ok(answer @ Answer { status: 301 | 302 | 307 | 308, .. }) => {
                    redirects += 1;
                    let location = answer.header("location").filter(|_| redirects <= MOST_REDIRECTS);
                    url = self.followed(location.ok_or_else(|| Error::unexpected("redirects without end"))?)?;
                    continue;
                }
                Ok(answer) => match answer.limit(self.store.now(), retries) {
                    Some(until) => Error::Limited(until),
                    None if answer.status >= 500 && body.is_some() => {
                        Error::Unconfirmed(format!("GitHub answered {}", answer.status))
                    }
                    None => self.refusal(method, &url, &answer),
                },
                Err(error) if body.is_some() && may_have_arrived(&error) => {
                    Error::Unconfirmed(forge_net::cause(&error))
                }
                Err(error) => Error::Other(self.unreachable(&error)),
            };
            match error {
                _ if retries == RETRIES => return Err(error),
                Error::Limited(until) => self.sit_out(until)?,
                Error::Refused { status: 500.., .. } => {
                    (self.patience.wait)(Duration::from_secs(1 << retries), Wait::Outage)
                }
                _ => return Err(error),
            }
            retries += 1;
        }
    }

    fn send(&self, method: &str, url: &str, body: Option<&Value>) -> Result<Answer, ureq::Error> {
        let request = (Request::builder().method(method).uri(url))
            .header("Authorization", format!("Bearer {}", self.token))
            .header("Accept", "application/vnd.github+json")
            .header("X-GitHub-Api-Version", "2022-11-28");
        let response = match body {
            Some(body) => self.agent.run(request.header("Content-Type", "application/json").body(body.to_string())?),
            None => self.agent.run(request.body(())?),
        };
        let (head, mut body) = response?.into_parts();
        let bytes = body.with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?;
        let body = serde_json::from_slice(&bytes).unwrap_or_default();
        Ok(Answer { status: head.status.as_u16(), headers: head.headers, body })
    }

    fn unreachable(&self, error: &ureq::Error) -> Problem {
        let host = self.settings.address.host().unwrap_or_default();
        let hint = match forge_net::is_untrusted(error) {
            true => forge_net::UNTRUSTED_HINT,
            false => "check the network, and run this again",
        };
        Problem::new(format!("cannot reach {host}: {}", forge_net::cause(error))).with_hint(hint)
    }

    fn refusal(&self, method: &str, url: &str, answer: &Answer) -> Error {
        let details = answer.body["errors"].as_array().into_iter().flatten().filter_map(|error| {
            let coded = || Some(format!("`{}` is {}", error["field"].as_str()?, error["code"].as_str()?));
            error.as_str().or(error["message"].as_str()).map(str::to_owned).or_else(coded)
        });
        let summary = answer.body["message"].as_str().unwrap_or("no reason given").trim_end_matches('.').to_owned();
        let message = [summary].into_iter().chain(details).collect::<Vec<_>>().join("; ");
        let path = url.trim_start_matches(&self.settings.base).split('?').next().unwrap_or_default();
        // A proxy's error page may repeat the request's headers.
        let message = plain(&message.replace(&format!("Bearer {}", self.token), "the token"), 400);
        Error::Refused {
            status: answer.status,
            request: format!("{method} {}", plain(path, 200)),
            message,
            needs_sso: answer.header("x-github-sso").is_some(),
        }
    }
}

fn may_have_arrived(error: &ureq::Error) -> bool {
    match error {
        ureq::Error::HostNotFound | ureq::Error::Timeout(Timeout::Resolve | Timeout::Connect) => false,
        ureq::Error::Io(error) if error.kind() == ErrorKind::ConnectionRefused => false,
        _ => !forge_net::is_untrusted(error),
    }
}

impl Answer {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    fn next_page(&self) -> Option<&str> {
        let mut links = self.header("link")?.split('<').filter_map(|link| link.split_once('>'));
        links.find(|(_, parameters)| parameters.contains("rel=\"next\"")).map(|(url, _)| url)
    }

    /// When the rate limit ends, if that is why the request was refused. Any other 403 is a lack of permission.
    fn limit(&self, now: Timestamp, retries: u32) -> Option<Timestamp> {
        let number = |name| self.header(name)?.parse::<i64>().ok();
        let says_so = || self.body["message"].as_str().is_some_and(|text| text.to_lowercase().contains("rate limit"));
        let seconds =
            match (self.status, number("retry-after"), number("x-ratelimit-remaining"), number("x-ratelimit-reset")) {
                (403 | 429, Some(seconds), ..) => seconds,
                (403 | 429, None, Some(0), Some(reset)) => reset.saturating_sub(now.as_second()),
                (403 | 429, ..) if self.status == 429 || says_so() => 60 << retries,
                _ => return None,
            };
        Some(now + SignedDuration::from_secs(seconds.clamp(1, 24 * 3600)))
    }
}
