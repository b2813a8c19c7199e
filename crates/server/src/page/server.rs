//! HTTP: `GET` for the page's files, which hold nothing of the project, and `POST /api/NAME` for the rest.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use forge_app::Context;
use forge_base::Problem;
use serde_json::json;

use crate::http::gate::{Gate, bears};
use crate::http::listener::Listener;
use crate::http::{discard, json_response};
use crate::page::call::Refusal;
use crate::page::{api, assets};

const MAX_BODY_BYTES: usize = 128 << 10;

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// The page's addresses. Each has a secret in its fragment, which a browser sends to nobody.
pub struct Links {
    pub lasting: String,
    /// A browser is started with this one, since any user can read a command line.
    pub single_use: String,
}

struct Site {
    context: Context,
    gate: Gate,
    token: String,
    /// Can be traded for the token once.
    ticket: String,
    is_ticket_spent: AtomicBool,
}

/// Serves on 127.0.0.1 until the process is told to end. Port 0 takes any free one.
pub fn serve(context: &Context, port: u16, on_ready: impl FnOnce(Links)) -> Result<(), Problem> {
    let listener = Listener::bind((Ipv4Addr::LOCALHOST, port).into())?;
    let [token, ticket] = [(); 2].map(|()| uuid::Uuid::new_v4().simple().to_string());
    let link = |secret| format!("http://{}/#token={secret}", listener.address);
    let links = Links { lasting: link(&token), single_use: link(&ticket) };
    let gate = Gate::OwnPage(listener.address.port());
    let site = Site { context: context.resident(), gate, token, ticket, is_ticket_spent: AtomicBool::new(false) };
    let handler = |State(site), request: Request| async {
        let (head, mut body) = request.into_parts();
        let response = respond(site, head, &mut body).await;
        discard(body).await;
        (HEADERS, response)
    };
    listener.serve(Router::new().fallback(handler).with_state(Arc::new(site)), || on_ready(links))
}

async fn respond(site: Arc<Site>, head: Parts, body: &mut Body) -> Response {
    if site.gate.objection(&head.headers).is_some() {
        return failure(StatusCode::FORBIDDEN, Problem::new("this server answers only its own page"));
    }
    let Some(name) = head.uri.path().strip_prefix("/api/").map(str::to_owned) else {
        return match assets::find(head.uri.path()).filter(|_| [Method::GET, Method::HEAD].contains(&head.method)) {
            Some((media_type, text)) => ([(header::CONTENT_TYPE, media_type)], text).into_response(),
            None => failure(StatusCode::NOT_FOUND, Problem::new("there is no such page")),
        };
    };
    if head.method != Method::POST {
        return failure(StatusCode::METHOD_NOT_ALLOWED, Problem::new("a call must be a POST"));
    }
    let is_entering = name == "enter";
    let spend_ticket = || bears(&head.headers, &site.ticket) && !site.is_ticket_spent.swap(true, Ordering::Relaxed);
    if !(bears(&head.headers, &site.token) || is_entering && spend_ticket()) {
        let problem = Problem::new("the token is missing or out of date");
        return failure(StatusCode::UNAUTHORIZED, problem.with_hint("open the link that `forge ui` printed"));
    }
    if is_entering {
        return json_response(StatusCode::OK, &json!({"token": site.token}));
    }
    let Ok(body) = to_bytes(std::mem::take(body), MAX_BODY_BYTES).await else {
        return failure(StatusCode::PAYLOAD_TOO_LARGE, Problem::new("the request is longer than the limit of 128 KiB"));
    };
    let Some(call) = api::find(&name) else {
        return failure(StatusCode::NOT_FOUND, Problem::new("there is no such call"));
    };
    match tokio::task::spawn_blocking(move || api::run(call, &site.context, &body)).await {
        Ok(Ok(answer)) => json_response(StatusCode::OK, &answer),
        Ok(Err(Refusal { problem, current: None })) => failure(StatusCode::BAD_REQUEST, problem),
        Ok(Err(Refusal { problem, current })) => {
            json_response(StatusCode::CONFLICT, &json!({"error": problem, "current": current}))
        }
        Err(_) => failure(StatusCode::INTERNAL_SERVER_ERROR, Problem::new("the call failed; see the terminal")),
    }
}

fn failure(status: StatusCode, problem: Problem) -> Response {
    json_response(status, &json!({"error": problem}))
}
