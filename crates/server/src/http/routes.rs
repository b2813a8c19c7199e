//! `/mcp` and `/health`. Every refusal is a JSON-RPC error.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use forge_base::json::repair_surrogates;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};

use crate::http::Gate;
use crate::mcp::{HubServers, Server};

const MAX_BODY_BYTES: usize = 4 << 20;
/// A client that is cut off while it sends never sees why, so somewhat more than the limit is read.
const MAX_READ_BYTES: usize = 2 * MAX_BODY_BYTES;
/// How long a legacy session keeps a response for a client that lost its stream. Memory under load grows with it.
const RESUMABLE_FOR: Duration = Duration::from_secs(2);
const JSON: &str = "application/json";

const SERVER_ERROR: i32 = -32000;
const NO_SESSION: i32 = -32001;
const INVALID_REQUEST: i32 = -32600;

struct Routes {
    gate: Gate,
    servers: HubServers,
    mcp: StreamableHttpService<Server, LocalSessionManager>,
}

pub(crate) fn router(gate: Gate, servers: HubServers) -> Router {
    // Older clients take the empty event that carries a retry time for bad JSON.
    // The gate checks hosts, for every route.
    let config =
        StreamableHttpServerConfig::default().with_json_response(true).with_sse_retry(None).disable_allowed_hosts();
    let mut sessions = LocalSessionManager::default();
    (sessions.session_config.sse_retry, sessions.session_config.completed_cache_ttl) = (None, RESUMABLE_FOR);
    let factory = servers.clone();
    let mcp = StreamableHttpService::new(move || Ok(factory.server()), Arc::new(sessions), config);
    Router::new().fallback(route).with_state(Arc::new(Routes { gate, servers, mcp }))
}

async fn route(State(routes): State<Arc<Routes>>, request: Request) -> Response {
    if let Some(objection) = routes.gate.objection(request.headers()) {
        return refusal(StatusCode::FORBIDDEN, SERVER_ERROR, &objection);
    }
    match request.uri().path() {
        "/health" => match routes.servers.is_healthy().await {
            true => json_response(StatusCode::OK, &json!({"status": "ok"})),
            false => json_response(StatusCode::SERVICE_UNAVAILABLE, &json!({"status": "the store cannot be read"})),
        },
        "/mcp" | "/mcp/" if routes.gate.is_authorised(request.headers()) => mcp(&routes, request).await,
        "/mcp" | "/mcp/" => {
            let message = "Unauthorized: send the server's FORGE_HUB_TOKEN as `Authorization: Bearer TOKEN`";
            let mut response = refusal(StatusCode::UNAUTHORIZED, SERVER_ERROR, message);
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
            response
        }
        _ => refusal(StatusCode::NOT_FOUND, SERVER_ERROR, "Not Found: the routes are /mcp and /health"),
    }
}

async fn mcp(routes: &Routes, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let Some(body) = to_bytes(body, MAX_READ_BYTES).await.ok().filter(|body| body.len() <= MAX_BODY_BYTES) else {
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, INVALID_REQUEST, "the body is longer than the limit of 4 MiB");
    };
    if let Err(excess) = crate::mcp::check_values(&String::from_utf8_lossy(&body)) {
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, INVALID_REQUEST, excess);
    }
    let is_delete = parts.method == Method::DELETE;
    let mut response = routes.mcp.handle(Request::from_parts(parts, Body::from(repaired(body)))).await.map(Body::new);
    let status = response.status();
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

fn json_response(status: StatusCode, body: &Value) -> Response {
    (status, [(header::CONTENT_TYPE, JSON)], body.to_string()).into_response()
}
