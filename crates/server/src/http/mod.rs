//! The hub's tools over HTTP, and the gate and listener that they share with the page.

pub(crate) mod gate;
pub mod hub;
pub(crate) mod listener;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

const JSON: &str = "application/json";

pub(crate) fn json_response(status: StatusCode, body: &Value) -> Response {
    (status, [(header::CONTENT_TYPE, JSON)], body.to_string()).into_response()
}
