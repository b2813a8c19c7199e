use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use forge_docs::crawl::Settings;
use forge_mocks::http::Response;

use crate::crawl::{Site, access, crawl, gzip, paths, redirect, settings, typed};

#[test]
fn the_limits_take_the_same_pages_however_late_one_answers() {
    let site = Site::of(&[("/", "a b"), ("/b", "d"), ("/c", "e"), ("/d", ""), ("/e", "")]);
    let has_failed = AtomicBool::new(false);
    site.answer("/a", move |_| match has_failed.swap(true, Ordering::SeqCst) {
        true => typed("text/html", "<p>Late, with <a href=c>a link</a>"),
        false => Response::new(502, ""),
    });
    let crawled = site.crawl("/", Settings { max_pages: 4.try_into().unwrap(), ..settings() });
    assert_eq!((paths(&crawled).as_str(), crawled.report.reached_max_pages), ("/ /a /b /c", true));
    assert_eq!(site.asked("/d"), 0);

    let crawled = site.crawl("/", Settings { max_depth: 2, ..settings() });
    assert_eq!((paths(&crawled).as_str(), crawled.report.reached_max_depth), ("/ /a /b /c /d", true));
}

#[test]
fn each_page_is_stored_once() {
    let links = "/a /a/ /a/index.html /b?utm_source=x#top /b /old /signpost /b?sort=1 /b?page=2 /c /c/ logo.png";
    let site =
        Site::of(&[("/", links), ("/a/", "inner"), ("/a/inner", ""), ("/b", ""), ("/b?page=2", ""), ("/c/", "")]);
    site.set("/a", redirect("/a/"));
    site.set("/old", redirect("/b"));
    site.html("/signpost", "<meta http-equiv=refresh content='0; url=/b'><p>Moved.");
    site.page("/b?sort=1", "This is /b.", "");
    assert_eq!(paths(&site.crawl("/", settings())), "/ /a/ /b /b?page=2 /a/inner /c/");
    assert_eq!((site.asked("/a/"), site.asked("/a/index.html"), site.asked("/logo.png")), (1, 0, 0));
}

#[test]
fn the_scope_is_the_origin_then_the_path_then_the_patterns() {
    let other = Site::of(&[("/", "")]);
    let links = format!("/docs/a /docs/old/b /docs-2 /away {}", other.url("/"));
    let site = Site::of(&[("/docs", &links), ("/docs/a", ""), ("/docs/old/b", ""), ("/docs-2", "")]);
    site.set("/away", redirect(&other.url("/")));

    let crawled = site.crawl("/docs", settings());
    assert_eq!(paths(&crawled), "/docs /docs/a /docs/old/b /docs-2");
    assert!(site.reasons(&crawled.report.skipped)[0].starts_with("/away: it redirects to `http://127.0.0.1:"));
    assert_eq!(paths(&site.crawl("/docs", Settings { same_path: true, ..settings() })), "/docs /docs/a /docs/old/b");
    let (include, exclude) = (vec!["**/docs/**".to_owned()], vec!["/old/".to_owned()]);
    assert_eq!(paths(&site.crawl("/docs", Settings { include, exclude, ..settings() })), "/docs/a");
    assert!(crawl(&site.url("/away"), &settings(), &access()).is_err());
    assert!(other.server.requests().is_empty());

    assert_eq!(site.crawl("/docs", Settings { same_origin: false, ..settings() }).pages.len(), 5);
}

#[test]
fn listed_pages_come_after_linked_ones() {
    let site = Site::of(&[("/", "a"), ("/a", "deep"), ("/deep", ""), ("/b?x=1&y=2", ""), ("/c", ""), ("/guide", "")]);
    site.set("/robots.txt", typed("text/plain", "Sitemap: /maps/all.xml"));
    site.set("/llms.txt", typed("text/plain", "# Tides\n- [A](/a.md)\n- [Guide](guide.md)"));
    site.set("/guide.md", typed("text/plain", "# Guide\nText."));
    let index = format!("<sitemapindex><sitemap><loc>{}</loc></sitemap></sitemapindex>", site.url("/maps/one.xml.gz"));
    site.set("/maps/all.xml", typed("application/xml", index));
    let urls = ["/b?x=1&amp;y=2", "/guide", "/deep"].map(|path| format!("<url><loc> {} </loc></url>", site.url(path)));
    let list = format!("<urlset>{}<url><loc><![CDATA[{}]]></loc></url><url><loc>", urls.concat(), site.url("/c"));
    site.set("/maps/one.xml.gz", typed("application/gzip", gzip(list.as_bytes())));

    assert_eq!(paths(&site.crawl("/", Settings { max_depth: 1, ..settings() })), "/ /a /guide.md /b?x=1&y=2 /c");
    assert_eq!(paths(&site.crawl("/", Settings { no_sitemap: true, ..settings() })), "/ /a /deep");
}

#[test]
fn robots_txt_is_obeyed_and_one_that_fails_allows_nothing() {
    let site = Site::of(&[("/", "secret/a open detour"), ("/secret/a", ""), ("/secret/b", ""), ("/open", "")]);
    site.set("/detour", redirect("/secret/b"));
    site.set("/robots.txt", typed("text/plain", "\u{feff}User-agent: *\r\nDisallow: /secret/\r\n"));
    let crawled = site.crawl("/", settings());
    assert_eq!(paths(&crawled), "/ /open");
    assert_eq!(
        site.reasons(&crawled.report.skipped),
        ["/secret/a: robots.txt disallows it", "/detour: robots.txt disallows it"]
    );
    assert_eq!(site.asked("/secret/a") + site.asked("/secret/b"), 0);

    site.set("/robots.txt", Response::new(501, ""));
    let error = crawl(&site.url("/"), &settings(), &access()).err().unwrap();
    assert!(error.message.ends_with("robots.txt cannot be read: the server answered 501 Not Implemented"), "{error}");
    assert_eq!(site.crawl("/", Settings { respect_robots: false, ..settings() }).pages.len(), 4);
}

#[test]
fn a_crawl_delay_holds_across_threads() {
    let site = Site::of(&[("/", "a b c"), ("/a", ""), ("/b", ""), ("/c", "")]);
    site.set("/robots.txt", typed("text/plain", "User-agent: *\nCrawl-delay: 0.2"));
    let start = Instant::now();
    assert_eq!(site.crawl("/", Settings { no_sitemap: true, ..settings() }).pages.len(), 4);
    assert!(start.elapsed() >= Duration::from_millis(600));
}

#[test]
fn only_what_can_change_is_tried_again_and_no_sooner_than_asked() {
    let site = Site::of(&[("/", "gone broken busy closed after"), ("/after", "")]);
    let times = Arc::new(Mutex::new(Vec::new()));
    let noted = times.clone();
    site.answer("/busy", move |_| {
        let mut times = noted.lock().unwrap();
        times.push(Instant::now());
        if times.len() == 1 { Response::new(429, "").header("retry-after", "1") } else { typed("text/plain", "Now.") }
    });
    site.set("/broken", Response::new(500, ""));
    site.set("/closed", Response::new(503, "").header("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"));

    let crawled = site.crawl("/", Settings { concurrency: 1.try_into().unwrap(), ..settings() });
    assert_eq!(paths(&crawled), "/ /busy");
    assert_eq!(["/gone", "/broken", "/busy", "/closed", "/after"].map(|path| site.asked(path)), [1, 3, 2, 1, 0]);
    let times = times.lock().unwrap();
    assert!(times[1] - times[0] >= Duration::from_secs(1));
    assert!(site.reasons(&crawled.report.failed)[3].starts_with("/after: the server asks for no more requests"));
}
