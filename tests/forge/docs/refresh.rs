//! A refresh never makes a bundle worse, and a crawl keeps each page once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use forge_mocks::http::{self, Response};
use serde_json::Value;

use crate::world::{World, column};

/// Each path has a page or, after `>`, a redirect.
struct Site {
    server: http::Server,
    pages: Arc<Mutex<HashMap<String, String>>>,
}

impl Site {
    fn start(pages: &[(&str, &str)]) -> Self {
        let shared = Arc::new(Mutex::new(HashMap::<String, String>::new()));
        let served = shared.clone();
        let server = http::Server::start(move |request| match served.lock().unwrap().get(&request.path) {
            None => Response::new(404, ""),
            Some(page) if page.starts_with('>') => Response::new(302, "").header("location", &page[1..]),
            Some(page) => {
                let kind = if page.starts_with('<') { "text/html" } else { "text/plain" };
                Response::new(200, page.clone()).header("content-type", kind)
            }
        });
        let site = Self { server, pages: shared };
        site.set(pages);
        site
    }

    fn set(&self, pages: &[(&str, &str)]) {
        self.pages.lock().unwrap().extend(pages.iter().map(|(path, page)| ((*path).to_owned(), (*page).to_owned())));
    }

    fn add(&self, world: &World, path: &str) -> Value {
        world.json(&["docs", "add", "tides", &format!("{}{path}", self.server.url()), "--allow-private-network"])
    }
}

const MANUAL: [(&str, &str); 6] = [
    ("/", "<h1>Tides</h1><p><a href=a>a</a> <a href=b>b</a> <a href=c>c</a> <a href=login>how</a>"),
    ("/a", "<h1>Mounting</h1><p>Bolt the walrus clamp to the pile. <a href=deep>More</a>"),
    ("/b", "<h1>Care</h1><p>Rinse the walrus valve after a storm."),
    ("/c", "<h1>Power</h1><p>The walrus cell lasts for a winter."),
    ("/deep", "<h1>Bolts</h1><p>The walrus clamp takes four bolts."),
    ("/login", "<h1>Sign in</h1><p>To sign in to the gauge, hold its button."),
];

fn pages(world: &World, query: &str) -> usize {
    world.json(&["docs", "search", query, "tides"])["results"].as_array().unwrap().len()
}

#[test]
fn a_page_that_turns_into_a_wall_keeps_its_copy_and_the_source_is_not_fresh() {
    let abroad = "<h1>Wartungsarbeiten</h1><p>Wir sind bald wieder da.";
    for walls in [
        &[("/a", "<title>Just a moment...</title><p>Ray 1f")][..],
        &[("/a", "<h1>Down for maintenance</h1><p>We will be back.")],
        &[("/a", ">/login")],
        &[("/a", ">http://sso.invalid/start")],
        &[("/a", abroad), ("/b", abroad), ("/c", abroad)],
    ] {
        let (world, site) = (World::empty(), Site::start(&MANUAL));
        site.add(&world, "/");
        site.set(walls);
        site.set(&[("/deep", "<h1>Bolts</h1><p>The walrus clamp takes pelican bolts.")]);
        let update = world.json(&["docs", "update", "tides"]);
        assert_eq!((&update["status"], &update["newConceptCount"]), (&"failed".into(), &6.into()), "{walls:?}");
        assert_eq!([pages(&world, "walrus"), pages(&world, "pelican")], [4, 1], "{walls:?}");
        site.set(&MANUAL);
        assert_eq!(world.json(&["docs", "update", "tides"])["status"], "fresh");
    }
}

#[test]
fn an_edit_that_speaks_of_maintenance_is_no_wall_and_force_takes_anything() {
    let (world, site) = (World::empty(), Site::start(&MANUAL));
    site.add(&world, "/");
    site.set(&[("/b", "<h1>Maintenance</h1><p>Rinse the walrus valve after a storm.")]);
    assert_eq!(world.json(&["docs", "update", "tides"])["status"], "fresh");
    site.set(&[("/c", "<h1>Login</h1><p>A pelican asks.")]);
    assert_eq!(world.json(&["docs", "update", "tides", "--force"])["status"], "fresh");
    assert_eq!(pages(&world, "pelican"), 1);
}

#[test]
fn a_twin_is_kept_once_and_streamed_text_takes_the_place_of_its_placeholder() {
    let streamed = "<main><h1>Care</h1><!--$?--><template id='B:0'></template><p>Loading</p><!--/$--><p>The end.</main>\
        <div hidden id='S:0'><p>Rinse the walrus valve.</p><template id='P:1'></template></div><div hidden id='S:1'><p>Dry it.</div>";
    let site = Site::start(&[
        (
            "/v/docs/",
            "<h1>Tides</h1><p><a href=a.md>a</a> <a href=a>a</a> <a href=b>b</a> <a href=b.mdx>b</a> <a href=c>c</a> <a href=c.md>c</a>",
        ),
        ("/v/docs/a", "<h1>Mounting</h1><p>Bolt the walrus clamp."),
        ("/v/docs/a.md", "# Mounting\n\nBolt the walrus clamp."),
        ("/v/docs/b", streamed),
        ("/v/docs/b.mdx", "# Care\n\nRinse the walrus valve."),
        ("/v/docs/c.md", "# Power\n\nThe walrus cell, whose HTML is missing."),
        ("/v/llms.txt", "- [Listed](/v/docs/d)"),
        ("/v/docs/d", "<h1>Listed</h1><p>A walrus that no page links to."),
    ]);
    let world = World::empty();
    site.add(&world, "/v/docs/");
    assert_eq!(pages(&world, "walrus"), 4);
    let care = world.read("../.okfy/sources/tides/bundle/v/docs/b.md");
    assert!(care.ends_with("# Care\n\nRinse the walrus valve.\n\nDry it.\n\nThe end.\n"), "{care}");
    assert_eq!(column(&world.json(&["docs", "validate", "tides"])["issues"], "code"), ["incomplete_copy"]);
}
