use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use forge_base::Problem;
use forge_docs::crawl::{Access, Mode, Policy, Refresh, Registration, Sources, Status, Update, Website};
use forge_mocks::http::Response;
use forge_store::Home;
use jiff::Timestamp;
use tempfile::TempDir;

use crate::crawl::{Site, access, redirect, settings, typed};

fn refresh(access: &Access, force: bool) -> Refresh<'_> {
    Refresh { access, clock: &Timestamp::now, progress: &|_| {}, force, dry_run: false }
}

struct Source {
    site: Site,
    website: Website,
    _home: TempDir,
}

impl Source {
    fn of(site: Site) -> Self {
        let (home, access) = (tempfile::tempdir().unwrap(), access());
        let policy = Policy { mode: Mode::Off, max_age_seconds: 3600, min_interval_seconds: 60 };
        let new = Registration { name: "tides".into(), url: site.url("/"), settings: settings(), policy };
        let sources = Sources::of(&Home::new(Some(home.path().to_owned()), None)).unwrap();
        let (website, update) = sources.add(&new, None, &refresh(&access, false)).unwrap();
        update.unwrap();
        Self { site, website, _home: home }
    }

    fn refresh(&self, force: bool) -> Result<Update, Problem> {
        self.website.refresh(&refresh(&access(), force)).map(Option::unwrap)
    }

    /// Refreshes, and returns the changes as `+added ~changed -removed`.
    #[track_caller]
    fn changes(&self) -> String {
        let changes = self.refresh(false).unwrap().changes;
        let kinds = [("+", changes.added), ("~", changes.changed), ("-", changes.removed)];
        let signed = kinds.iter().flat_map(|(sign, urls)| urls.iter().map(move |url| format!("{sign}{url}")));
        signed.collect::<Vec<_>>().join(" ").replace(&self.site.url(""), "")
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.website.bundle().join(path)).unwrap()
    }

    /// The time of the bundle's folder and of everything in it.
    fn times(&self) -> BTreeMap<PathBuf, SystemTime> {
        let bundle = self.website.bundle();
        let paths = forge_docs::okf::files_in_locale_order(&bundle).unwrap().into_iter().map(|path| bundle.join(path));
        paths.chain([bundle.clone()]).map(|path| (path.clone(), path.metadata().unwrap().modified().unwrap())).collect()
    }

    fn status_in(&self, seconds: u64) -> Status {
        self.website.overview(Timestamp::now() + Duration::from_secs(seconds), None).status
    }
}

#[test]
fn an_unchanged_site_is_asked_only_conditionally_and_no_file_changes() {
    let site = Site::of(&[
        ("/", "a#größe old signpost b?copy blank x(1) missing"),
        ("/a", "/#top b"),
        ("/b", ""),
        ("/x(1)", ""),
    ]);
    site.set("/old", redirect("/b"));
    site.html("/signpost", "<meta http-equiv=refresh content='0; url=/a'>");
    site.html("/blank", "<nav><a href=/dated></a></nav>");
    site.page("/b?copy", "This is /b.", "");
    site.answer("/dated", |request| match request.header("if-modified-since") {
        Some("Mon, 01 Jun 2026 00:00:00 GMT") => Response::new(304, ""),
        _ => typed("text/markdown", "# Dated\n[A](a) [out](/nowhere.pdf)")
            .header("last-modified", "Mon, 01 Jun 2026 00:00:00 GMT"),
    });
    let source = Source::of(site);
    assert!(source.read("dated.md").contains(&format!("[A](./a.md) [out]({})", source.site.url("/nowhere.pdf"))));
    let (times, asked) = (source.times(), source.site.server.requests().len());

    let update = source.refresh(false).unwrap();
    assert_eq!((update.report.fetched, update.report.not_modified), (5, 5));
    assert_eq!(source.times(), times);
    let requests = source.site.server.requests().split_off(asked).into_iter();
    let unconditional =
        requests.filter(|request| request.header("if-none-match").or(request.header("if-modified-since")).is_none());
    let mut paths: Vec<String> = unconditional.map(|request| request.path).collect();
    paths.sort();
    assert_eq!(paths, ["/llms.txt", "/missing", "/old", "/robots.txt", "/sitemap.xml"]);
}

#[test]
fn the_links_of_an_unchanged_page_follow_the_pages_that_come_and_go() {
    let source = Source::of(Site::of(&[("/", "a b#part new"), ("/a", ""), ("/b", "")]));
    assert!(source.read("home.md").contains(&format!("(./b.md#part) [more]({})", source.site.url("/new"))));
    source.site.set("/b", Response::new(410, ""));
    source.site.page("/new", "New.", "");
    assert_eq!(source.changes(), "+/new ~/ -/b");
    assert!(source.read("home.md").contains(&format!("({}) [more](./new.md)", source.site.url("/b#part"))));
    source.site.page("/a", "Rewritten.", "");
    assert_eq!(source.changes(), "~/a");
}

#[test]
fn a_copy_becomes_a_page_when_its_original_changes() {
    let site = Site::of(&[("/", "a a?v=1"), ("/a", "")]);
    site.page("/a?v=1", "This is /a.", "");
    let source = Source::of(site);
    source.site.page("/a", "Rewritten.", "");
    assert_eq!(source.changes(), "+/a?v=1 ~/a");
}

#[test]
fn an_edited_or_deleted_file_is_downloaded_again() {
    let source = Source::of(Site::of(&[("/", "a b"), ("/a", ""), ("/b", "")]));
    fs::write(source.website.bundle().join("a.md"), source.read("a.md").replace("This is", "This was")).unwrap();
    fs::remove_file(source.website.bundle().join("b.md")).unwrap();
    assert_eq!(source.changes(), "+/b ~/a");
    assert!(source.read("a.md").contains("This is") && source.read("home.md").contains("(./b.md)"));
    fs::write(source.website.folder.join("forge-pages.json"), "{").unwrap();
    assert_eq!(source.changes(), "");
    fs::write(source.website.folder.join("forge-pages.json"), r#"{"schemaVersion": 2}"#).unwrap();
    assert!(source.refresh(false).err().unwrap().to_string().contains("it has version 2"));
}

#[test]
fn a_page_that_fails_keeps_its_copy_and_what_lies_behind_it() {
    let site = Site::of(&[
        ("/", "hub denied blank old"),
        ("/behind", ""),
        ("/denied", ""),
        ("/blank", ""),
        ("/moved", ""),
        ("/listed", ""),
    ]);
    site.html("/hub", "<nav><a href=behind>Behind</a></nav><main><p>A hub.</main>");
    site.set("/old", redirect("/moved"));
    site.set(
        "/sitemap.xml",
        typed("text/xml", format!("<urlset><url><loc>{}</loc></url></urlset>", site.url("/listed"))),
    );
    let source = Source::of(site);
    for (path, status) in [("/hub", 503), ("/denied", 403), ("/blank", 200), ("/old", 501), ("/sitemap.xml", 501)] {
        source.site.set(path, Response::new(status, ""));
    }
    let times = source.times();
    for _ in 0..2 {
        let update = source.refresh(false).unwrap();
        assert_eq!((update.pages.len(), update.report.failed.iter().filter(|miss| miss.kept).count()), (7, 4));
        assert_eq!(source.times(), times);
    }
}

#[test]
fn a_site_that_is_down_or_has_lost_most_pages_leaves_the_bundle_alone() {
    let source = Source::of(Site::of(&[("/", "a b"), ("/a", ""), ("/b", "")]));
    assert_eq!([source.status_in(0), source.status_in(3700)], [Status::Fresh, Status::Stale]);
    let times = source.times();
    source.site.set("/", Response::new(501, ""));
    assert!(source.refresh(false).err().unwrap().message.starts_with("cannot crawl"));
    assert_eq!([source.status_in(0), source.status_in(100)], [Status::Failed, Status::Stale]);
    source.site.page("/", "A new start.", "");
    assert!(source.refresh(false).err().unwrap().message.contains("only 1 of 3 pages"));
    assert_eq!(source.times(), times);

    assert_eq!(source.refresh(true).unwrap().changes.removed.len(), 2);
    assert_eq!(source.status_in(0), Status::Fresh);
}

#[test]
fn addresses_become_okfys_paths() {
    let site = Site::of(&[
        ("/", "v1.2 log.html a/ Q&A%20(x).html p?n=2 p %2e%2e%2fx"),
        ("/v1.2", ""),
        ("/log.html", ""),
        ("/a/", ""),
    ]);
    ["/Q&A%20(x).html", "/p?n=2", "/p", "/%2e%2e%2fx"].iter().for_each(|path| site.page(path, path, ""));
    let source = Source::of(site);
    assert_eq!(
        forge_docs::okf::files_in_locale_order(&source.website.bundle()).unwrap().join(" "),
        "-x.md a/index.md a/overview.md change-log.md home.md index.md p-2.md p.md q-a-x-.md v1.2.md"
    );
    assert!(source.read("p-2.md").contains("/p?n=2\"\n"));
    assert_eq!(forge_docs::okf::validate(&source.website.bundle()).stats.warning_count, 0);
}
