use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::Duration;

use forge_docs::crawl::{Access, Settings};
use forge_mocks::http::Response;

use crate::crawl::{Site, access, crawl, gzip, paths, redirect, settings, typed};

/// A server that answers one request with a body that never ends, and rests for `pause` after each piece.
fn endless(piece: Vec<u8>, pause: Duration) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).for_each(drop);
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/html\r\nconnection: close\r\n\r\n").unwrap();
        while stream.write_all(&piece).is_ok() {
            std::thread::sleep(pause);
        }
    });
    url
}

#[test]
fn a_page_past_a_limit_is_told_of_and_the_crawl_goes_on() {
    let flood = endless(vec![b'a'; 1 << 16], Duration::ZERO);
    let links = format!("circle hop0 huge bomb damaged half binary script {flood} packed");
    let site = Site::of(&[("/", &links)]);
    site.set("/circle", redirect("/round"));
    site.set("/round", redirect("/circle"));
    (0..20).for_each(|hop| site.set(&format!("/hop{hop}"), redirect(&format!("/hop{}", hop + 1))));
    site.set("/huge", typed("text/html", vec![b' '; 6 << 20]));
    site.set("/bomb", typed("text/html", gzip(&[b' '; 1 << 16]).repeat(4000)).header("content-encoding", "gzip"));
    site.set("/damaged", typed("text/html", "not gzip").header("content-encoding", "gzip"));
    site.set("/half", typed("text/html", "<p>Only the first half of this arrives.").cut_short());
    site.set("/binary", typed("application/zip", "PK"));
    site.set("/script", redirect("javascript:alert(1)"));
    site.set("/packed", typed("text/html", gzip(b"<p>Small and packed.")).header("content-encoding", "gzip"));

    let crawled = site.crawl("/", Settings { same_origin: false, respect_robots: false, ..settings() });
    assert_eq!(paths(&crawled), "/ /packed");
    assert_eq!(
        site.reasons(&crawled.report.failed),
        [
            "/circle: it redirects in a circle",
            "/hop0: it redirects more than the limit of 10 times",
            "/huge: it is larger than the limit of 5 MiB",
            "/bomb: it unpacks to more than the limit of 5 MiB",
            "/damaged: its compressed body is damaged",
            "/half: the connection was closed early",
            &format!("{flood}: it is larger than the limit of 5 MiB"),
        ]
    );
    assert_eq!(
        site.reasons(&crawled.report.skipped),
        ["/binary: it is not a page, but `application/zip`", "/script: it redirects to no web address"]
    );
}

#[test]
fn a_silent_or_dripping_server_runs_out_of_time() {
    let drip = endless(b"a".to_vec(), Duration::from_millis(50));
    let site = Site::of(&[("/", &format!("silent {drip} last")), ("/last", "")]);
    site.set("/silent", Response::silence());
    let settings = Settings { same_origin: false, respect_robots: false, ..settings() };
    let crawled = crawl(&site.url("/"), &settings, &Access { page_time: Duration::from_secs(2), ..access() }).unwrap();
    assert_eq!(paths(&crawled), "/ /last");
    assert_eq!(site.reasons(&crawled.report.failed), ["/silent: it timed out", &format!("{drip}: it timed out")]);
}

#[test]
fn link_traps_end() {
    let site = Site::of(&[("/", "in/ ?day=1")]);
    for step in 1..40 {
        site.page(&format!("/{}", "in/".repeat(step)), "Deeper.", "in/");
        site.page(&format!("/?day={step}"), &format!("Day {step}."), &format!("?day={}", step + 1));
    }
    let crawled = site.crawl("/", Settings { max_depth: 1000, max_pages: 20.try_into().unwrap(), ..settings() });
    assert_eq!((crawled.pages.len(), crawled.report.reached_max_pages), (20, true));
    assert_eq!(
        site.reasons(&crawled.report.skipped),
        ["/in/in/in/in/: its address is too long or repeats itself, like a link trap"]
    );
}

#[test]
fn deep_nesting_cuts_a_page_short() {
    let site = Site::of(&[("/", "deep")]);
    site.html("/deep", &format!("<p>The start is kept.</p>{}", "<div>".repeat(20_000)));
    let crawled = site.crawl("/", settings());
    assert_eq!(paths(&crawled), "/ /deep");
    assert!(site.reasons(&crawled.report.cut_short)[0].starts_with("/deep: its elements nest deeper than the limit"));
}

#[test]
fn a_site_that_needs_scripts_is_reported_as_such() {
    let site = Site::of(&[]);
    site.html("/", "<title>App</title><body><div id=root></div><script src=/app.js></script>");
    let error = crawl(&site.url("/"), &settings(), &access()).err().unwrap();
    assert!(error.message.ends_with("it needs scripts to show its text"), "{error}");
}

#[test]
fn only_a_plain_web_address_can_start_a_crawl() {
    let refusal = |url| crawl(url, &settings(), &access()).err().unwrap().message;
    for url in ["docs.test/a", "file:///etc/passwd", "ftp://docs.test/", ""] {
        assert_eq!(refusal(url), format!("`{url}` is not an http or https address"));
    }
    assert!(refusal("http://me:secret@docs.test/").starts_with("the address holds a user name or password"));
}

#[test]
fn a_page_is_read_in_the_encoding_that_it_declares_or_else_named() {
    let site = Site::of(&[("/", "declared marked undeclared mislabelled.md")]);
    site.set("/declared", typed("text/html; charset=iso-8859-15", *b"<p>5 \xa4"));
    site.set("/marked", typed("text/plain; charset=utf-8", *b"\xff\xfe\xe9\0"));
    site.set("/undeclared", typed("text/html", *b"<p>\ncaf\xe9"));
    site.set("/mislabelled.md", typed("text/markdown; charset=shift_jis", *b"\x81"));
    let crawled = site.crawl("/", settings());
    assert_eq!(paths(&crawled), "/ /declared /marked");
    assert_eq!(
        site.reasons(&crawled.report.failed),
        ["/undeclared: line 2: the text is not UTF-8", "/mislabelled.md: line 1: the text is not Shift_JIS"]
    );
}
