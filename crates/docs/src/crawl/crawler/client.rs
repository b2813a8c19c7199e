//! Polite requests within limits of time and size.

use std::collections::HashMap;
use std::io::Read;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use flate2::read::MultiGzDecoder;
use forge_base::text;
use forge_net::ureq::http::{Response, Uri};
use forge_net::ureq::{self, Agent, Body};
use forge_net::{Guard, Network, Refusal};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use super::address;
use super::report::{Miss, MissKind};
use super::robots::Robots;
use crate::crawl::settings::Settings;

pub(super) const MAX_REDIRECTS: usize = 10;
pub(super) const PAGE_MIB: u64 = 5;
const PAGE_TIME: Duration = Duration::from_secs(15);
/// Before the second and the third attempt.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_millis(500)];
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);
const ACCEPT: &str = "text/html,text/markdown,text/plain,*/*";
const PRIVATE_HINT: &str = "if you trust the site, `--allow-private-network` permits it";

/// How a crawl reaches sites.
pub struct Access {
    pub network: Network,
    /// Applies unless the settings allow private addresses.
    pub guard: Guard,
    /// For a page with its redirects and retries. Waits for politeness do not count.
    pub page_time: Duration,
}

impl Access {
    pub fn new(network: Network) -> Self {
        Self { network, guard: Guard::default(), page_time: PAGE_TIME }
    }
}

pub(super) struct Client<'a> {
    access: &'a Access,
    settings: &'a Settings,
    /// For HTTP and for HTTPS, which can have different proxies.
    agents: [OnceLock<Result<Agent, String>>; 2],
    hosts: Mutex<HashMap<String, Arc<Host>>>,
}

#[derive(Default)]
struct Host {
    robots: OnceLock<Result<Robots, Miss>>,
    /// No request goes out before this.
    next: Mutex<Option<Instant>>,
    /// Set once the site has asked for a longer pause than a crawl can make.
    closed: OnceLock<String>,
}

pub(super) struct Request<'a> {
    pub(super) validators: Option<&'a Validators>,
    /// Given the content type, whether the body is worth reading.
    pub(super) wants: &'a dyn Fn(&str) -> bool,
    pub(super) max_mib: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Validators {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) etag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) last_modified: Option<String>,
}

impl Validators {
    /// The headers that make a request conditional.
    pub(super) fn conditions(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let headers = [("if-none-match", &self.etag), ("if-modified-since", &self.last_modified)].into_iter();
        let is_sendable = |value: &&str| value.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        headers.filter_map(move |(name, value)| Some((name, value.as_deref().filter(is_sendable)?)))
    }
}

pub(super) enum Reply {
    Document(Document),
    NotModified,
    Redirect(Url),
}

pub(super) struct Document {
    pub(super) content_type: String,
    pub(super) validators: Validators,
    pub(super) bytes: Vec<u8>,
}

/// A failed attempt, and whether another could go better.
struct FailedAttempt {
    miss: Miss,
    may_pass: bool,
}

impl From<Miss> for FailedAttempt {
    fn from(miss: Miss) -> Self {
        Self { miss, may_pass: false }
    }
}

impl<'a> Client<'a> {
    pub(super) fn new(access: &'a Access, settings: &'a Settings) -> Self {
        Self { access, settings, agents: Default::default(), hosts: Mutex::default() }
    }

    pub(super) fn page_time(&self) -> Duration {
        self.access.page_time
    }

    /// Whether the site lets this address be asked for.
    pub(super) fn permit(&self, url: &Url) -> Result<(), Miss> {
        let refusal = || {
            Miss::skipped(url, "robots.txt disallows it").with_hint("if the site is yours, use `--no-respect-robots`")
        };
        if self.with_robots(url, |robots| robots.allows(url))? { Ok(()) } else { Err(refusal()) }
    }

    /// The sitemaps that the `robots.txt` of this address's origin names.
    pub(super) fn sitemaps(&self, url: &Url) -> Vec<Url> {
        let listed = |robots: &Robots| robots.sitemaps.iter().filter_map(|sitemap| url.join(sitemap).ok()).collect();
        self.with_robots(url, listed).unwrap_or_default()
    }

    /// A file that is not a page, after the redirects that `may_follow` accepts.
    pub(super) fn file(&self, url: &Url, max_mib: u64, may_follow: &dyn Fn(&Url) -> bool) -> Result<Document, Miss> {
        let request = Request { validators: None, wants: &|_| true, max_mib };
        let mut at = url.clone();
        let mut time_left = self.page_time();
        for _ in 0..=MAX_REDIRECTS {
            match self.get(&at, &request, &mut time_left)? {
                Reply::Document(document) => return Ok(document),
                Reply::Redirect(next) if may_follow(&next) => at = next,
                Reply::Redirect(_) | Reply::NotModified => break,
            }
        }
        Err(Miss::skipped(url, "its redirects lead nowhere"))
    }

    /// One address, tried again if that can help. Redirects are the caller's to follow.
    pub(super) fn get(&self, url: &Url, request: &Request<'_>, time_left: &mut Duration) -> Result<Reply, Miss> {
        let host = self.host(url);
        let mut pauses = PAUSES.into_iter();
        loop {
            host.await_turn().map_err(|reason| Miss::failed(url, reason))?;
            let start = Instant::now();
            let outcome = self.attempt(url, request, &host, *time_left);
            *time_left = time_left.saturating_sub(start.elapsed());
            match (outcome, pauses.next()) {
                (Err(FailedAttempt { may_pass: true, .. }), Some(pause)) if !time_left.is_zero() => {
                    std::thread::sleep(pause)
                }
                (outcome, _) => return outcome.map_err(|failed| failed.miss),
            }
        }
    }

    fn attempt(&self, url: &Url, request: &Request<'_>, host: &Host, time: Duration) -> Result<Reply, FailedAttempt> {
        let uri: Uri = url.as_str().parse().map_err(|_| Miss::skipped(url, "it is not a valid address"))?;
        let agent = self.agent(&uri).map_err(|reason| Miss::failed(url, reason))?;
        let mut call = agent.get(uri).config().timeout_global(Some(time)).build();
        for (name, value) in request.validators.into_iter().flat_map(Validators::conditions) {
            call = call.header(name, value);
        }
        let response = call.call().map_err(|error| failed_attempt(url, &error))?;
        let answer = || format!("the server answered {}", response.status()).replace(" <unknown status code>", "");
        match response.status().as_u16() {
            200 | 203 => Ok(Reply::Document(read(url, response, request)?)),
            304 if request.validators.is_some() => Ok(Reply::NotModified),
            301..=303 | 307 | 308 => {
                let target =
                    header(&response, "location").and_then(|location| address::normal(url.join(&location).ok()?));
                Ok(Reply::Redirect(target.ok_or_else(|| Miss::skipped(url, "it redirects to no web address"))?))
            }
            404 | 410 => Err(Miss::new(MissKind::Gone, url, answer()).with_hint("check the address").into()),
            408 | 429 | 500 | 502..=504 | 520.. => {
                let wait = header(&response, "retry-after").and_then(|value| retry_after(&value));
                let may_pass = wait.is_none_or(|wait| host.pause(wait));
                Err(FailedAttempt {
                    miss: Miss::failed(url, host.closed.get().cloned().unwrap_or_else(answer)),
                    may_pass,
                })
            }
            400..500 => Err(Miss::new(MissKind::Denied, url, answer()).into()),
            _ => Err(Miss::failed(url, answer()).into()),
        }
    }

    fn agent(&self, uri: &Uri) -> Result<&Agent, &String> {
        let build = || {
            let config = self.access.network.config(uri).map_err(|error| error.to_string())?;
            let concurrency = self.settings.concurrency.get();
            let config = config.max_redirects(0).accept(ACCEPT).accept_encoding("gzip").output_buffer_size(16 << 10);
            let config = config.max_idle_connections(concurrency).max_idle_connections_per_host(concurrency).build();
            Ok(if self.settings.allow_private_network { config.new_agent() } else { self.access.guard.agent(config) })
        };
        self.agents[usize::from(uri.scheme_str() == Some("https"))].get_or_init(build).as_ref()
    }

    fn host(&self, url: &Url) -> Arc<Host> {
        let mut hosts = self.hosts.lock().unwrap_or_else(PoisonError::into_inner);
        hosts.entry(url[..Position::BeforePath].to_owned()).or_default().clone()
    }

    fn with_robots<T>(&self, url: &Url, ask: impl FnOnce(&Robots) -> T) -> Result<T, Miss> {
        let host = self.host(url);
        let robots = host.robots.get_or_init(|| self.fetch_robots(url));
        robots.as_ref().map(ask).map_err(|miss| miss.clone().about(url))
    }

    /// A site without the file allows everything. One that fails to give it allows nothing, for now.
    fn fetch_robots(&self, url: &Url) -> Result<Robots, Miss> {
        let Some(file) = url.join("/robots.txt").ok().filter(|_| self.settings.respect_robots) else {
            return Ok(Robots::default());
        };
        match self.file(&file, PAGE_MIB, &|_| true) {
            Ok(document) => Ok(Robots::parse(&text::decode_lossy(&document.bytes))),
            Err(miss) if miss.kind != MissKind::Failed => Ok(Robots::default()),
            Err(miss) if miss.hint.is_some() => Err(miss),
            Err(miss) => Err(Miss::failed(url, format!("robots.txt cannot be read: {}", miss.reason))
                .with_hint("try again later; if the site is yours, use `--no-respect-robots`")),
        }
    }
}

impl Host {
    fn await_turn(&self) -> Result<(), &String> {
        let delay =
            self.robots.get().and_then(|robots| robots.as_ref().ok()).map_or(Duration::ZERO, |robots| robots.delay);
        while self.closed.get().is_none() {
            let mut next = self.next.lock().unwrap_or_else(PoisonError::into_inner);
            let now = Instant::now();
            let Some(until) = next.filter(|next| *next > now) else {
                *next = Some(now + delay);
                break;
            };
            drop(next);
            std::thread::sleep(until - now);
        }
        self.closed.get().map_or(Ok(()), Err)
    }

    /// Holds back every request to the host. False if the wait is too long, which ends them instead.
    fn pause(&self, wait: Duration) -> bool {
        if wait > MAX_RETRY_AFTER {
            self.closed.get_or_init(|| format!("the server asks for no more requests for {} s", wait.as_secs()));
            return false;
        }
        let mut next = self.next.lock().unwrap_or_else(PoisonError::into_inner);
        *next = (*next).max(Some(Instant::now() + wait));
        true
    }
}

fn read(url: &Url, response: Response<Body>, request: &Request<'_>) -> Result<Document, FailedAttempt> {
    let content_type = header(&response, "content-type").unwrap_or_default();
    if !(request.wants)(&content_type) {
        let kind: String = content_type.chars().take_while(|c| *c != ';').take(100).collect();
        return Err(Miss::skipped(url, format!("it is not a page, but `{kind}`")).into());
    }
    let validators = Validators { etag: header(&response, "etag"), last_modified: header(&response, "last-modified") };
    let encoding = header(&response, "content-encoding").unwrap_or_default().to_ascii_lowercase();
    let limit = request.max_mib << 20;
    let too_large = || Miss::failed(url, format!("it is larger than the limit of {} MiB", request.max_mib));
    let length = response.body().content_length().unwrap_or_default();
    if length > limit {
        return Err(too_large().into());
    }
    let mut bytes = Vec::with_capacity(length as usize);
    let read = response.into_body().into_reader().take(limit + 1).read_to_end(&mut bytes);
    read.map_err(|error| failed_attempt(url, &error.into()))?;
    match encoding.as_str() {
        _ if bytes.len() as u64 > limit => return Err(too_large().into()),
        "gzip" | "x-gzip" => bytes = inflate(url, &bytes, request.max_mib)?,
        "br" | "zstd" | "deflate" | "compress" => {
            return Err(
                Miss::failed(url, format!("it came in the encoding `{encoding}`, which was not asked for")).into()
            );
        }
        _ => {}
    }
    Ok(Document { content_type, validators, bytes })
}

pub(super) fn inflate(url: &Url, packed: &[u8], max_mib: u64) -> Result<Vec<u8>, Miss> {
    let limit = max_mib << 20;
    let mut bytes = Vec::new();
    match MultiGzDecoder::new(packed).take(limit + 1).read_to_end(&mut bytes) {
        Ok(length) if length as u64 > limit => {
            Err(Miss::failed(url, format!("it unpacks to more than the limit of {max_mib} MiB")))
        }
        Ok(_) => Ok(bytes),
        Err(_) => Err(Miss::failed(url, "its compressed body is damaged")),
    }
}

fn failed_attempt(url: &Url, error: &ureq::Error) -> FailedAttempt {
    if let Some(refusal) = Refusal::of(error) {
        return Miss::failed(url, refusal.to_string()).with_hint(PRIVATE_HINT).into();
    }
    let miss = Miss::failed(url, forge_net::cause(error));
    if forge_net::is_untrusted(error) {
        return miss.with_hint(forge_net::UNTRUSTED_HINT).into();
    }
    let may_pass = matches!(error, ureq::Error::Io(_) | ureq::Error::ConnectionFailed);
    FailedAttempt { miss: miss.with_hint("check the address and your connection"), may_pass }
}

fn header(response: &Response<Body>, name: &str) -> Option<String> {
    Some(String::from_utf8_lossy(response.headers().get(name)?.as_bytes()).trim().to_owned())
}

/// Seconds, or a date.
fn retry_after(value: &str) -> Option<Duration> {
    value.parse().map(Duration::from_secs).ok().or_else(|| {
        let at = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?;
        Some(at.duration_since(Timestamp::now()).try_into().unwrap_or_default())
    })
}
