//! `forge docs`.

mod attach;
#[cfg(unix)]
mod doctor;
mod formats;
mod import;
mod inspector;
mod output;
mod packages;
mod refresh;
mod search;
mod sources;
mod tools;
mod validate;

use serde_json::Value;

use crate::world::{FORGE, Server, World, column};

impl World {
    fn write_all(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(path, text)| self.write(path, text));
    }

    /// Imports `in` into `out`, and returns the report.
    #[track_caller]
    fn import(&self, more: &[&str]) -> Value {
        self.json(&[&["docs", "import", "in", "--out", "out"], more].concat())
    }

    /// A concept's text without its frontmatter.
    fn body(&self, path: &str) -> String {
        self.read(path).split_once("\n---\n").unwrap().1.to_owned()
    }

    fn serve_docs(&self, arguments: &[&str]) -> Server {
        Server::start(self.command(FORGE).args(["docs", "serve", "--mcp"]).args(arguments)).initialised()
    }
}

impl Server {
    /// The ids that a search finds.
    #[track_caller]
    fn find(&mut self, query: &str) -> Vec<String> {
        column(&self.call("search_concepts", serde_json::json!({"query": query}))["results"], "id")
    }

    #[track_caller]
    fn docs_error(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.result(tool, arguments);
        assert_eq!(result["isError"], true, "{result}");
        assert_eq!(result["content"][0]["text"], format!("{:#}", result["structuredContent"]));
        result["structuredContent"]["error"].clone()
    }
}

/// Each warning of an import as `path code`.
fn warnings(report: &Value) -> Vec<String> {
    let pairs = column(&report["warnings"], "sourcePath").into_iter().zip(column(&report["warnings"], "code"));
    pairs.map(|(path, code)| format!("{path} {code}")).collect()
}

#[test]
fn the_demo_prints_a_configuration_that_works() {
    let world = World::empty();
    assert!(world.ok(&["docs", "demo"]).contains("troubleshooting#the-level-stays-flat"));
    let demo = world.json(&["docs", "demo"]);
    assert_eq!((&demo["valid"], &demo["stats"]["warningCount"]), (&true.into(), &0.into()));
    let arguments =
        demo["mcpServers"]["tide-gauge-okf"]["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    let mut server = Server::start(world.command(env!("CARGO_BIN_EXE_forge-mcp")).args(arguments)).initialised();
    let questions = demo["questions"].as_array().unwrap().iter();
    let answers: Vec<String> = questions.map(|question| server.find(question.as_str().unwrap()).remove(0)).collect();
    assert_eq!(answers, ["troubleshooting", "reference/settings", "calibration"]);
}

#[test]
fn failures_and_usage_errors_exit_with_one_in_okfys_form() {
    let world = World::empty();
    for arguments in [&["docs", "inspect", "absent", "--json"][..], &["docs", "import", "--json"]] {
        let output = world.forge(arguments);
        let failure: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), failure["status"].as_str()), (Some(1), Some("failed")));
        assert!(failure["error"]["message"].is_string());
    }
    world.write("docs/a.md", "# A");
    for arguments in [&["docs", "serve", "docs"][..], &["docs", "serve", "absent", "--mcp", "--json"]] {
        let output = world.forge(arguments);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    }
}
