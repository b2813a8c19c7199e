//! What a website sends: pages and robots.txt.

use forge_docs::crawl::{Access, Crawl, Settings};
use forge_mocks::http::{Response, Server};
use forge_net::Network;
use url::Url;

use crate::engine::{fuzz, fuzz_text};
use crate::samples;

#[test]
fn a_page_gives_plain_text_and_only_web_links() {
    let address = Url::parse("https://example.org/docs/page").unwrap();
    fuzz(200, &samples(include_str!("seeds/pages.txt"))[2..], |input| {
        let html = forge_html::encoding(input, None).decode(input).0;
        let page = forge_html::convert(&html, Some(&address));
        for link in page.links.iter().chain(&page.refresh) {
            assert!(link.scheme().starts_with("http"), "{link}");
        }
        assert!(!page.markdown.contains(['\0', '\u{1b}', '\r']), "{:?}", page.markdown);
        assert!(page.title.iter().all(|line| !line.contains(char::is_control)), "{page:?}");
        let windows = html.replace("\r\n", "\n").replace(['\r', '\n'], "\r\n");
        assert_eq!(forge_html::convert(&windows, Some(&address)), page);
        !page.markdown.is_empty()
    });
}

/// The sample names no sitemap, so that no mutation can send the crawler to another address.
#[test]
fn robots_txt_means_the_same_as_windows_saves_it() {
    let fetched = |robots: String| {
        let server = Server::start(move |request| match &*request.path {
            "/robots.txt" => Response::new(200, robots.clone()).header("content-type", "text/plain"),
            _ => Response::new(200, "<h1>Tides</h1><a href=/a/b>b</a> <a href=/a/open>c</a> <a href=/ö.pdf?x>d</a>")
                .header("content-type", "text/html"),
        });
        let settings = Settings { allow_private_network: true, no_sitemap: true, ..Settings::default() };
        let _ =
            Crawl { url: &server.url(), settings: &settings, access: &Access::new(Network::default()) }.run(&|_| {});
        server.requests().into_iter().map(|request| request.path).collect::<std::collections::BTreeSet<_>>()
    };
    let sample = "# Ours\nUser-agent: other\nDisallow: /\n\nUser-agent: *\nDisallow: /a/\nAllow: /a/op*n$\nDisallow: /%C3%B6*?\n";
    fuzz_text(15, &[sample.into()], |robots| {
        let robots = forge_base::text::decode_lossy(robots.as_bytes());
        let paths = fetched(robots.clone());
        assert_eq!(fetched(format!("\u{feff}{}", robots.replace('\n', "\r\n"))), paths);
        !paths.contains("/a/b")
    });
}
