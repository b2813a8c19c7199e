//! A small web shop's repository, with stand-ins for all that Forge can reach, driven through a shell.

use std::ops::Deref;
use std::os::unix::fs::symlink;
use std::process::Output;

use forge_mocks::github::GitHub;
use forge_mocks::http::{Response, Server};
use serde_json::json;

use crate::installed::Installed;
use crate::world::{FORGE, World, stdout};

const FILES: [(&str, &str); 7] = [
    ("package.json", "{\n  \"dependencies\": {\n    \"mysql2\": \"3\"\n  }\n}\n"),
    ("src/pool.ts", "import mysql from \"mysql2\";\n"),
    ("src/billing.ts", "import \"./pool\";\n"),
    ("migrations/001.sql", "CREATE TABLE invoices (id int);\n"),
    ("docs/retries.md", "# Retries\n\nA refund is tried three times. See [limits](limits.md), [more](gone.md).\n"),
    ("docs/limits.md", "---\ntags: [money]\n---\n# Limits\n\nRetries are limited. See [retries](retries.md).\n"),
    ("../vault/Tides.md", "# Tides\n\nThey turn twice a day.\n"),
];

pub(super) struct Shop {
    world: World,
    site: Server,
    github: GitHub,
}

/// On the host of the stand-in for GitHub.
pub(super) const REMOTE: &str = "https://127.0.0.1/acme/shop.git";

impl Deref for Shop {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Shop {
    /// With Claude Code installed, and no memory yet.
    pub(super) fn new() -> Self {
        let (Installed(world), site, github) =
            (Installed::new(), Server::start(|asked| page(&asked.path)), GitHub::start());
        let bin = world.home.join("bin");
        symlink(FORGE, bin.join("forge")).unwrap();
        for tool in ["cut", "head"] {
            symlink(
                stdout(world.command("sh").args(["-c", "command -v $0", tool]).output().unwrap()).trim(),
                bin.join(tool),
            )
            .unwrap();
        }
        FILES.iter().for_each(|(path, text)| world.write(path, text));
        let said = json!({"type": "user", "uuid": "1", "sessionId": "old", "timestamp": "2026-03-01T10:00:00.000Z",
            "cwd": world.directory, "message": {"content": "Final decision for this project: we use Caddy as the proxy."}});
        let folder = world.directory.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        world.write(&format!("../.claude/projects/{folder}/old.jsonl"), format!("{said}\n"));
        world.commit();
        world.git(&["remote", "add", "origin", REMOTE]);
        let world = world.with(github.variables()).with([("PATH", bin.to_str().unwrap())]);
        Self { world, site, github }
    }

    /// Runs a line in `world`, with stand-ins for the hosts that examples name.
    pub(super) fn shell(&self, world: &World, line: &str) -> Output {
        let line =
            line.replace("https://example.org/docs/", &format!("{}/docs/ --allow-private-network", self.site.url()));
        let line = line.replace("https://example.org/lib.git", "file://$HOME/lib");
        assert!(!line.contains("://example."), "nothing stands in for the host in `{line}`");
        world.command("/bin/sh").args(["-c", &line]).output().unwrap()
    }

    /// Output as it would be with the real GitHub.
    pub(super) fn as_if_real(&self, text: &str) -> String {
        text.replace(&self.github.server.url(), "https://api.github.com").replace("github.test", "github.com")
    }
}

fn page(path: &str) -> Response {
    let html = match path {
        "/docs/" => "<h1>Tides</h1><p>See <a href=mounting.html>mounting</a> and <a href=lost>more</a>.",
        "/docs/mounting.html" => "<h1>Mounting</h1><p>Mount the gauge on the pile, levelled with a plumb line.",
        _ => return Response::new(404, ""),
    };
    Response::new(200, html).header("content-type", "text/html")
}
