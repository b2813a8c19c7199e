//! HTTP: `GET` for the page's files, which hold nothing of the project, and `POST /api/NAME` for the rest.

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::handler::HandlerWithoutStateExt;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::Response;
use forge_app::Context;
use forge_app::consult::Provider;
use forge_base::Problem;
use forge_store::{Home, Options};
use serde_json::{Value, json};

use crate::page::access::Access;
use crate::page::api::{self, Refusal};
use crate::page::assets;

const MAX_BODY_BYTES: usize = 128 << 10;
/// Calls take turns at the store's lock anyway. A few threads keep a slow search from holding up the rest.
const WORKERS: usize = 4;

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

pub struct Server {
    listener: TcpListener,
    site: Arc<Site>,
}

/// The secrets, and the parts of a [`Context`] that can go to another thread.
struct Site {
    access: Access,
    directory: PathBuf,
    home: Home,
    program: Option<PathBuf>,
    provider: Provider,
}

impl Server {
    /// Listens on 127.0.0.1. Port 0 takes any free one.
    pub fn bind(context: &Context, port: u16) -> Result<Self, Problem> {
        let refused = |error| {
            Problem::new(format!("cannot listen on 127.0.0.1:{port}: {error}"))
                .with_hint("name another `--port`, or leave it out to take any free one")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(refused)?;
        let access = Access::new(listener.local_addr().map_err(refused)?.port());
        let Context { directory, home, options, provider, .. } = context.clone();
        Ok(Self { listener, site: Arc::new(Site { access, directory, home, program: options.program, provider }) })
    }

    /// The page's address, with the token in the fragment, which a browser sends to nobody.
    pub fn url(&self) -> String {
        self.url_with(&self.site.access.token)
    }

    /// An address that lets one browser in, once.
    pub fn single_use_url(&self) -> String {
        self.url_with(&self.site.access.ticket)
    }

    fn url_with(&self, secret: &str) -> String {
        format!("http://127.0.0.1:{}/#token={secret}", self.site.access.port)
    }

    /// Serves until the process ends.
    pub fn run(self) -> Result<(), Problem> {
        let Self { listener, site } = self;
        let serve = || {
            listener.set_nonblocking(true)?;
            let runtime =
                tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(WORKERS).build()?;
            runtime.block_on(async {
                let handler = move |request: Request| respond(site.clone(), request);
                axum::serve(tokio::net::TcpListener::from_std(listener)?, handler.into_make_service()).await
            })
        };
        serve().map_err(|error| Problem::new(format!("the server stopped: {error}")))
    }
}

async fn respond(site: Arc<Site>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    if !site.access.is_from_here(&head.headers) {
        return failure(StatusCode::FORBIDDEN, Problem::new("this server answers only its own page"));
    }
    let Some(name) = head.uri.path().strip_prefix("/api/").map(str::to_owned) else {
        return match assets::find(head.uri.path()).filter(|_| [Method::GET, Method::HEAD].contains(&head.method)) {
            Some((media_type, text)) => response(StatusCode::OK, media_type, text.into()),
            None => failure(StatusCode::NOT_FOUND, Problem::new("there is no such page")),
        };
    };
    if head.method != Method::POST {
        return failure(StatusCode::METHOD_NOT_ALLOWED, Problem::new("a call must be a POST"));
    }
    let is_entering = name == "enter";
    if !(site.access.has_token(&head.headers) || is_entering && site.access.spend_ticket(&head.headers)) {
        let problem = Problem::new("the token is missing or out of date");
        return failure(StatusCode::UNAUTHORIZED, problem.with_hint("open the link that `forge ui` printed"));
    }
    if is_entering {
        return json_response(StatusCode::OK, &json!({"token": site.access.token}));
    }
    let Ok(body) = axum::body::to_bytes(body, MAX_BODY_BYTES).await else {
        return failure(StatusCode::PAYLOAD_TOO_LARGE, Problem::new("the request is longer than the limit of 128 KiB"));
    };
    let Some(call) = api::find(&name) else {
        return failure(StatusCode::NOT_FOUND, Problem::new("there is no such call"));
    };
    match tokio::task::spawn_blocking(move || api::run(call, &site.context(), &body)).await {
        Ok(Ok(answer)) => json_response(StatusCode::OK, &answer),
        Ok(Err(Refusal { problem, current: None })) => failure(StatusCode::BAD_REQUEST, problem),
        Ok(Err(Refusal { problem, current })) => {
            json_response(StatusCode::CONFLICT, &json!({"error": problem, "current": current}))
        }
        Err(_) => failure(StatusCode::INTERNAL_SERVER_ERROR, Problem::new("the call failed; see the terminal")),
    }
}

impl Site {
    fn context(&self) -> Context {
        let options = Options { program: self.program.clone(), ..Options::default() };
        Context {
            directory: self.directory.clone(),
            home: self.home.clone(),
            options,
            provider: self.provider.clone(),
            code: Default::default(),
        }
    }
}

fn failure(status: StatusCode, problem: Problem) -> Response {
    json_response(status, &json!({"error": problem}))
}

fn json_response(status: StatusCode, value: &Value) -> Response {
    response(status, "application/json", value.to_string().into())
}

fn response(status: StatusCode, media_type: &'static str, body: Body) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    for (name, value) in HEADERS.into_iter().chain([("content-type", media_type)]) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
