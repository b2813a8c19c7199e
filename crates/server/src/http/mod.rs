//! The hub's tools over HTTP, and the gate and listener that they share with the page.

pub(crate) mod gate;
pub mod hub;
pub(crate) mod listener;

use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

const JSON: &str = "application/json";

pub(crate) fn json_response(status: StatusCode, body: &Value) -> Response {
    (status, [(header::CONTENT_TYPE, JSON)], body.to_string()).into_response()
}

/// Reads a body that nobody wanted, if it is small and prompt. Or else the connection is closed under the client,
/// which may then see a reset in place of the refusal.
pub(crate) async fn discard(body: Body) {
    let _ = tokio::time::timeout(Duration::from_secs(2), to_bytes(body, 128 << 10)).await;
}
