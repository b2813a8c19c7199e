//! Every address here is loopback, and every name is answered by a stand-in. Only 127.0.0.2 counts as private.

use std::net::IpAddr;
use std::sync::atomic::{AtomicUsize, Ordering};

use forge_docs::crawl::{Access, Settings};
use forge_mocks::http::{Response, Server};
use forge_net::{Guard, Network};

use crate::crawl::{Site, access, crawl, paths, redirect};

fn loopback(last: &[u8]) -> Vec<IpAddr> {
    last.iter().map(|last| IpAddr::from([127, 0, 0, *last])).collect()
}

fn guarded(lookup: impl Fn(&str) -> Vec<IpAddr> + Send + Sync + 'static) -> Access {
    Access { guard: Guard::with(lookup, |address| address == loopback(&[2])[0]), ..access() }
}

fn named(site: &Site, host: &str) -> String {
    site.url("/").replace("127.0.0.1", host)
}

#[test]
fn this_machine_is_refused_however_it_is_spelt() {
    let site = Site::of(&[("/", "")]);
    let access = Access { guard: Guard::with(|_| loopback(&[1]), forge_net::is_private), ..access() };
    for host in [
        "127.0.0.1",
        "127.1",
        "2130706433",
        "0x7f.0.0.1",
        "[::ffff:127.0.0.1]",
        "localhost.",
        "a.localhost",
        "docs.test",
    ] {
        let error = crawl(&named(&site, host), &Settings::default(), &access).err().unwrap();
        assert!(error.message.ends_with("is a private address"), "{error}");
        assert!(error.hint.unwrap().contains("--allow-private-network"));
    }
    assert!(site.server.requests().is_empty());
}

#[test]
fn links_and_redirects_are_checked_too() {
    let site = Site::of(&[("/last", "")]);
    let (inside, mixed) = (named(&site, "inside.test"), named(&site, "mixed.test"));
    site.page("/", "Start.", &format!("{inside} detour {mixed} last"));
    site.set("/detour", redirect(&inside));
    let access = guarded(|name| match name {
        "docs.test" => loopback(&[1]),
        "mixed.test" => loopback(&[1, 2]),
        _ => loopback(&[2]),
    });
    let crawled =
        crawl(&named(&site, "docs.test"), &Settings { same_origin: false, ..Settings::default() }, &access).unwrap();
    assert_eq!(paths(&crawled), "/ /last");
    let reasons: Vec<&str> = crawled.report.failed.iter().map(|miss| miss.reason.as_str()).collect();
    assert_eq!(reasons, ["inside", "inside", "mixed"].map(|name| format!("`{name}.test` is a private address")));
    assert!(site.server.requests().iter().all(|request| request.header("host").unwrap().starts_with("docs.test:")));
}

#[test]
fn a_name_that_turns_private_gets_only_the_request_that_was_checked() {
    let site = Site::of(&[("/", "next"), ("/next", "")]);
    let lookups = AtomicUsize::new(0);
    let access = guarded(move |_| loopback(if lookups.fetch_add(1, Ordering::SeqCst) == 0 { &[1] } else { &[2] }));
    let crawled =
        crawl(&named(&site, "docs.test"), &Settings { respect_robots: false, ..Settings::default() }, &access).unwrap();
    assert_eq!((paths(&crawled).as_str(), site.server.requests().len()), ("/", 1));
    assert_eq!(crawled.report.failed[0].reason, "`docs.test` is a private address");
}

#[test]
fn a_proxy_is_asked_for_the_checked_address_and_for_no_other() {
    let proxy = Server::start(|_| Response::new(403, ""));
    let network = Network::from_environment(&|name| (name == "http_proxy").then(|| proxy.url()));
    let lookup = |name: &str| match name {
        "docs.test" => loopback(&[3]),
        "inside.test" => loopback(&[2]),
        _ => Vec::new(),
    };
    let access = Access { network, ..guarded(lookup) };
    let failure = |host: &str| crawl(&format!("http://{host}/"), &Settings::default(), &access).err().unwrap().message;
    assert!(failure("inside.test").ends_with("is a private address"));
    assert!(failure("unknown.test").contains("cannot be looked up on this machine"));
    assert!(proxy.requests().is_empty());

    failure("docs.test");
    let asked: Vec<String> =
        proxy.requests().iter().map(|request| format!("{} {}", request.method, request.path)).collect();
    assert_eq!(asked, ["CONNECT 127.0.0.3:80"]);
}
