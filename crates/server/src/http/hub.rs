//! The hub's `/mcp`, in both protocol eras, and `/health`. Every refusal is a JSON-RPC error.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::Response;
use forge_app::Context;
use forge_base::Problem;
use forge_base::json::repair_surrogates;
use forge_hub::Hub;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::session::{SessionId, SessionManager};
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};

use super::gate::{Gate, bears};
use super::listener::{IDLE, Listener};
use super::{JSON, discard, json_response};
use crate::mcp::{HubServers, Server};

pub const TOKEN_VARIABLE: &str = "FORGE_HUB_TOKEN";

const MAX_BODY_BYTES: usize = 4 << 20;
/// A client that is cut off while it sends never sees why, so somewhat more than the limit is read.
const MAX_READ_BYTES: usize = 2 * MAX_BODY_BYTES;
/// How long a legacy session keeps a response for a client that lost its stream. Memory under load grows with it.
const RESUMABLE_FOR: Duration = Duration::from_secs(2);

/// Each takes some 65 kB.
const MOST_SESSIONS: usize = 500;
const SERVER_ERROR: i32 = -32000;
const NO_SESSION: i32 = -32001;
const INVALID_REQUEST: i32 = -32600;

pub struct Settings {
    /// `None` for `localhost`.
    pub ip: Option<IpAddr>,
    pub port: u16,
    pub token: Option<String>,
    /// Other machines may be served without a token.
    pub is_open_to_all: bool,
    /// The names that the server may be called by, beside loopback's.
    pub hosts: Vec<String>,
}

struct Routes {
    gate: Gate,
    token: Option<String>,
    servers: HubServers,
    mcp: StreamableHttpService<Server, LocalSessionManager>,
    sessions: Arc<LocalSessionManager>,
    /// The ids of the legacy sessions, the least recently used first.
    used: Mutex<VecDeque<SessionId>>,
}

impl Routes {
    /// Ends the session that has been idle longest, if there are too many. Its client starts another.
    async fn note_use(&self, id: SessionId) {
        let oldest = {
            let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
            used.retain(|known| *known != id);
            used.push_back(id);
            (used.len() > MOST_SESSIONS).then(|| used.pop_front()).flatten()
        };
        if let Some(oldest) = oldest {
            let _ = self.sessions.close_session(&oldest).await;
        }
    }
}

/// Serves until the process is told to end. `on_ready` gets the URL for clients.
pub fn serve(
    context: &Context,
    settings: Settings,
    servers: HubServers,
    on_ready: impl FnOnce(&str),
) -> Result<(), Problem> {
    let Settings { ip, port, token, is_open_to_all, hosts } = settings;
    let address = SocketAddr::new(ip.unwrap_or(Ipv4Addr::LOCALHOST.into()), port);
    let is_loopback = address.ip().is_loopback();
    if token.is_none() && !is_loopback && !is_open_to_all {
        let hint = format!("set {TOKEN_VARIABLE} to a secret that clients send, or pass `--no-token`");
        return Err(Problem::new(format!("other machines could read and write the hub at {address}")).with_hint(hint));
    }
    if token.as_ref().is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
        let problem = Problem::new(format!("{TOKEN_VARIABLE} cannot be sent in a header"));
        return Err(problem.with_hint("use ASCII letters, digits and punctuation only"));
    }
    // A store that cannot be used is reported now, and not by the first call.
    Hub::open(&context.home)?;
    let mut listener = Listener::bind(address)?;
    if ip.is_none() {
        listener.add_ipv6_loopback();
    }
    let url = match listener.address {
        at if at.ip().is_unspecified() || at.ip() == Ipv4Addr::LOCALHOST => {
            format!("http://localhost:{}/mcp", at.port())
        }
        at => format!("http://{at}/mcp"),
    };
    let gate = Gate::for_clients(&hosts, token.is_some(), is_loopback);
    let sessions = Arc::new(sessions());
    let routes = Routes {
        gate,
        token,
        mcp: mcp_service(servers.clone(), sessions.clone()),
        servers,
        sessions,
        used: Mutex::default(),
    };
    listener.serve(Router::new().fallback(route).with_state(Arc::new(routes)), || on_ready(&url))
}

fn mcp_service(
    servers: HubServers,
    sessions: Arc<LocalSessionManager>,
) -> StreamableHttpService<Server, LocalSessionManager> {
    // Older clients take the empty event that carries a retry time for bad JSON.
    // The gate checks hosts, for every route.
    let config =
        StreamableHttpServerConfig::default().with_json_response(true).with_sse_retry(None).disable_allowed_hosts();
    StreamableHttpService::new(move || Ok(servers.server()), sessions, config)
}

/// `rmcp` ends one after five idle minutes.
fn sessions() -> LocalSessionManager {
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.sse_retry = None;
    sessions.session_config.completed_cache_ttl = RESUMABLE_FOR;
    sessions
}

async fn route(State(routes): State<Arc<Routes>>, request: Request) -> Response {
    let (parts, mut body) = request.into_parts();
    let response = respond(&routes, parts, &mut body).await;
    discard(body).await;
    response
}

async fn respond(routes: &Routes, parts: Parts, body: &mut Body) -> Response {
    if let Some(objection) = routes.gate.objection(&parts.headers) {
        return refusal(StatusCode::FORBIDDEN, SERVER_ERROR, &objection);
    }
    let is_authorised = routes.token.as_ref().is_none_or(|token| bears(&parts.headers, token));
    match parts.uri.path() {
        "/health" if routes.servers.is_healthy().await => json_response(StatusCode::OK, &json!({"status": "ok"})),
        "/health" => json_response(StatusCode::SERVICE_UNAVAILABLE, &json!({"status": "the store cannot be read"})),
        "/mcp" | "/mcp/" if is_authorised => mcp(routes, parts, std::mem::take(body)).await,
        "/mcp" | "/mcp/" => {
            let message = "Unauthorized: send the server's FORGE_HUB_TOKEN as `Authorization: Bearer TOKEN`";
            let mut response = refusal(StatusCode::UNAUTHORIZED, SERVER_ERROR, message);
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
            response
        }
        _ => refusal(StatusCode::NOT_FOUND, SERVER_ERROR, "Not Found: the routes are /mcp and /health"),
    }
}

async fn mcp(routes: &Routes, parts: Parts, body: Body) -> Response {
    let Ok(body) = tokio::time::timeout(2 * IDLE, to_bytes(body, MAX_READ_BYTES)).await else {
        return refusal(StatusCode::REQUEST_TIMEOUT, INVALID_REQUEST, "the body did not arrive within 30 s");
    };
    let Some(body) = body.ok().filter(|body| body.len() <= MAX_BODY_BYTES) else {
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, INVALID_REQUEST, "the body is longer than the limit of 4 MiB");
    };
    if let Err(excess) = crate::mcp::check_values(&String::from_utf8_lossy(&body)) {
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, INVALID_REQUEST, excess);
    }
    let is_delete = parts.method == Method::DELETE;
    let session_in = |headers: &HeaderMap| Some(SessionId::from(headers.get("mcp-session-id")?.to_str().ok()?));
    let named = session_in(&parts.headers);
    let mut response = routes.mcp.handle(Request::from_parts(parts, Body::from(repaired(body)))).await.map(Body::new);
    let status = response.status();
    if let Some(id) = named.or(session_in(response.headers())).filter(|_| status.is_success() && !is_delete) {
        routes.note_use(id).await;
    }
    // The Python clients log any other status as a failure.
    if is_delete && status == StatusCode::ACCEPTED {
        *response.status_mut() = StatusCode::OK;
    }
    if status.is_success() || response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == JSON) {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let message = to_bytes(body, MAX_BODY_BYTES).await.unwrap_or_default();
    let code = if status == StatusCode::NOT_FOUND { NO_SESSION } else { SERVER_ERROR };
    parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
    Response::from_parts(parts, error(code, &String::from_utf8_lossy(&message)).to_string().into())
}

/// Without a byte order mark, or the half of an emoji that JavaScript leaves when it cuts a string.
fn repaired(body: Bytes) -> Bytes {
    let Ok(text) = std::str::from_utf8(&body) else { return body };
    match repair_surrogates(text.trim_start_matches('\u{feff}')) {
        Cow::Borrowed(kept) => body.slice_ref(kept.as_bytes()),
        Cow::Owned(changed) => changed.into(),
    }
}

fn error(code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": null, "error": {"code": code, "message": message}})
}

fn refusal(status: StatusCode, code: i32, message: &str) -> Response {
    json_response(status, &error(code, message))
}
