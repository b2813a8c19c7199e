//! A stand-in for GZOO Cortex 0.5: its command line, framing, tools and FTS5 search, and strict about each.
//!
//! The program on `PATH` is a script that relays its stdio through two named pipes to a thread of the test.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::world::World;

const SCRIPT: &str = r#"#!/bin/sh
here=$(dirname "$0")
pwd >> "$here/starts"
[ "$*" = mcp ] || { echo "error: too many arguments for 'mcp'" >&2; exit 1; }
[ "$CORTEX_LLM_MODE" = local-only ] || { echo "No API key is set" >&2; exit 1; }
[ -e "$here/broken" ] && { cat "$here/broken" >&2; exit 1; }
cat "$here/out" &
exec cat > "$here/in"
"#;

#[derive(Clone)]
pub(super) struct Graph {
    pub projects: Vec<Value>,
    pub entities: Vec<Value>,
    /// Each call's tool and arguments.
    pub calls: Vec<(String, Value)>,
}

/// The same world with `cortex` on its `PATH`, and the graph that it serves.
pub(super) fn install(world: &World, graph: Graph) -> (World, Arc<Mutex<Graph>>) {
    let folder = world.home.join("bin");
    fs::create_dir(&folder).unwrap();
    // Written by this process, the script could be open in a child of another test when it is run.
    fs::write(folder.join("script"), SCRIPT).unwrap();
    fs::set_permissions(folder.join("script"), fs::Permissions::from_mode(0o755)).unwrap();
    assert!(
        world
            .command("sh")
            .args(["-c", "cp script cortex && mkfifo in out"])
            .current_dir(&folder)
            .status()
            .unwrap()
            .success()
    );
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let graph = Arc::new(Mutex::new(graph));
    let served = graph.clone();
    std::thread::spawn(move || {
        while let Ok(input) = File::open(folder.join("in")) {
            let (mut output, mut is_ready) = (File::options().write(true).open(folder.join("out")).unwrap(), false);
            for line in BufReader::new(input).lines().map_while(Result::ok) {
                let request: Value = serde_json::from_str(&line).unwrap();
                assert_eq!(request["jsonrpc"], "2.0");
                let result = match request["method"].as_str().unwrap() {
                    "initialize" => json!({
                        "protocolVersion": request["params"]["protocolVersion"],
                        "capabilities": {"tools": {}},
                        "serverInfo": {"name": "cortex", "version": "0.5.19"},
                    }),
                    "notifications/initialized" => {
                        is_ready = true;
                        continue;
                    }
                    "tools/call" if is_ready => served.lock().unwrap().call(&request["params"]),
                    other => panic!("unexpected {other}"),
                };
                let _ = writeln!(output, "{}", json!({"jsonrpc": "2.0", "id": request["id"], "result": result}));
            }
        }
    });
    (world.with([("PATH", path)]), graph)
}

fn only(entity: &Value, fields: &[&str]) -> Value {
    fields.iter().filter_map(|field| Some((field.to_string(), entity.get(field)?.clone()))).collect()
}

impl Graph {
    fn call(&mut self, params: &Value) -> Value {
        let (tool, arguments) = (params["name"].as_str().unwrap(), &params["arguments"]);
        self.calls.push((tool.to_owned(), arguments.clone()));
        match self.answer(tool, arguments) {
            Ok(answer) => json!({"content": [{"type": "text", "text": format!("{answer:#}")}]}),
            Err(error) => json!({"content": [{"type": "text", "text": error}], "isError": true}),
        }
    }

    fn answer(&self, tool: &str, arguments: &Value) -> Result<Value, String> {
        let required = |name: &str| arguments[name].as_str().ok_or(format!("Invalid arguments: {name} is required"));
        Ok(match tool {
            "get_status" => json!({"graph": {"entityCount": self.entities.len()}, "ready": !self.entities.is_empty()}),
            "list_projects" => json!({"projects": self.projects, "total": self.projects.len()}),
            "search_entities" => {
                let limit = Some(arguments["limit"].as_u64().unwrap_or(20)).filter(|limit| (1..=100).contains(limit));
                let found = self.search(required("query")?, limit.ok_or("Invalid arguments: limit")?)?;
                let fields = ["id", "type", "name", "summary", "sourceFile", "confidence", "tags"];
                json!({"count": found.len(), "entities": found.iter().map(|entity| only(entity, &fields)).collect::<Value>()})
            }
            "find_entity" => {
                let name = required("name")?;
                let by_id = self.entities.iter().find(|entity| entity["id"] == name);
                let mut found = by_id.map_or_else(|| self.search(name, 20), |entity| Ok(vec![entity.clone()]))?;
                found
                    .iter_mut()
                    .filter(|_| arguments["expand"] != true)
                    .for_each(|entity| entity["relationships"] = json!([]));
                json!({"found": !found.is_empty(), "matches": found})
            }
            _ => return Err(format!("Tool {tool} not found")),
        })
    }

    fn search(&self, query: &str, limit: u64) -> Result<Vec<Value>, String> {
        let db = rusqlite::Connection::open_in_memory().unwrap();
        db.execute_batch("CREATE VIRTUAL TABLE entities USING fts5(words)").unwrap();
        for entity in &self.entities {
            let words = ["name", "content", "summary", "tags"].map(|field| entity[field].to_string()).join(" ");
            db.execute("INSERT INTO entities VALUES (?)", [words]).unwrap();
        }
        let query = query.replace(|c: char| !c.is_ascii_alphanumeric(), " ");
        let mut select = db.prepare(&format!("SELECT rowid FROM entities(?) ORDER BY rank LIMIT {limit}")).unwrap();
        let rows = select.query_map([query], |row| Ok(self.entities[row.get::<_, u32>(0)? as usize - 1].clone()));
        rows.and_then(Iterator::collect).map_err(|error| error.to_string())
    }
}
