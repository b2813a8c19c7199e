//! Crawls and refreshes of sites on loopback.

mod bad_input;
mod discovery;
mod guard;
mod refresh;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use forge_base::Problem;
use forge_docs::crawl::{Access, Crawl, Crawled, Miss, Settings};
use forge_mocks::http::{Request, Response, Server};
use forge_net::Network;

type Answer = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

/// A site whose pages can be changed while it is served. Any other path is not found.
struct Site {
    server: Server,
    answers: Arc<Mutex<HashMap<String, Answer>>>,
}

impl Site {
    /// Each page is a path and the addresses that it links to.
    fn of(pages: &[(&str, &str)]) -> Self {
        let answers: Arc<Mutex<HashMap<String, Answer>>> = Arc::default();
        let shared = answers.clone();
        let server = Server::start(move |request| {
            let answer = shared.lock().unwrap().get(&request.path).cloned();
            answer.map_or_else(|| Response::new(404, ""), |answer| answer(request))
        });
        let site = Self { server, answers };
        pages.iter().for_each(|(path, links)| site.page(path, &format!("This is {path}."), links));
        site
    }

    fn page(&self, path: &str, text: &str, links: &str) {
        let links: String = links.split_whitespace().map(|link| format!("<a href=\"{link}\">more</a> ")).collect();
        self.html(path, &format!("<main><h1>Tides</h1><p>{text}</p><p>{links}</p></main>"));
    }

    /// Served with an entity tag.
    fn html(&self, path: &str, html: &str) {
        let (html, tag) = (html.to_owned(), format!("\"{}\"", blake3::hash(html.as_bytes())));
        self.answer(path, move |request| match request.header("if-none-match") == Some(&tag) {
            true => Response::new(304, ""),
            false => typed("text/html", html.clone()).header("etag", &tag),
        });
    }

    fn set(&self, path: &str, response: Response) {
        self.answer(path, move |_| response.clone());
    }

    fn answer(&self, path: &str, answer: impl Fn(&Request) -> Response + Send + Sync + 'static) {
        self.answers.lock().unwrap().insert(path.to_owned(), Arc::new(answer));
    }

    fn url(&self, path: &str) -> String {
        self.server.url() + path
    }

    fn asked(&self, path: &str) -> usize {
        self.server.requests().iter().filter(|request| request.path == path).count()
    }

    #[track_caller]
    fn crawl(&self, start: &str, settings: Settings) -> Crawled {
        crawl(&self.url(start), &settings, &access()).unwrap()
    }

    /// Each miss as `path: reason`.
    fn reasons(&self, misses: &[Miss]) -> Vec<String> {
        misses.iter().map(|miss| format!("{}: {}", miss.url, miss.reason).replace(&self.url(""), "")).collect()
    }
}

fn crawl(url: &str, settings: &Settings, access: &Access) -> Result<Crawled, Problem> {
    Crawl { url, settings, access }.run(&|_| {})
}

fn access() -> Access {
    Access::new(Network::default())
}

fn settings() -> Settings {
    Settings { allow_private_network: true, ..Settings::default() }
}

/// The path and query of each page, in order.
fn paths(crawled: &Crawled) -> String {
    crawled.pages.iter().map(|page| &page.url()[url::Position::BeforePath..]).collect::<Vec<_>>().join(" ")
}

fn typed(content_type: &str, body: impl Into<Vec<u8>>) -> Response {
    Response::new(200, body).header("content-type", content_type)
}

fn redirect(location: &str) -> Response {
    Response::new(302, "").header("location", location)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}
