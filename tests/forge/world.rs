//! A temporary HOME with one project folder, and a strict stdio client that shows the wire.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const FORGE: &str = env!("CARGO_BIN_EXE_forge");

#[derive(Clone)]
pub(crate) struct World {
    root: Arc<TempDir>,
    pub(crate) home: PathBuf,
    pub(crate) directory: PathBuf,
    variables: Vec<(String, String)>,
}

impl World {
    /// An empty folder.
    pub(crate) fn empty() -> Self {
        let root = Arc::new(tempfile::tempdir().unwrap());
        let home = root.path().canonicalize().unwrap().join("home");
        let world = Self { root, directory: home.join("project"), home, variables: Vec::new() };
        fs::create_dir_all(&world.directory).unwrap();
        world.write("../.gitconfig", "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n");
        world
    }

    /// A project without Git.
    pub(crate) fn project() -> Self {
        let world = Self::empty();
        world.ok(&["init"]);
        world
    }

    /// A project in a repository, with one commit.
    pub(crate) fn repository() -> Self {
        let world = Self::empty();
        world.git(&["init", "-q"]);
        world.ok(&["init"]);
        world.commit();
        world
    }

    /// The same HOME, seen from another folder.
    pub(crate) fn at(&self, path: &str) -> Self {
        fs::create_dir_all(self.path(path)).unwrap();
        Self { directory: self.path(path).canonicalize().unwrap(), ..self.clone() }
    }

    /// The same folder and HOME, with more in the environment.
    pub(crate) fn with<V: Into<String>>(&self, variables: impl IntoIterator<Item = (&'static str, V)>) -> Self {
        let mut world = self.clone();
        world.variables.extend(variables.into_iter().map(|(name, value)| (name.to_owned(), value.into())));
        world
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.directory.join(path)
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub(crate) fn read_json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// The files under HOME, Git's own aside, whose bytes or names hold `needle`.
    pub(crate) fn files_holding(&self, needle: &str) -> Vec<PathBuf> {
        fn walk(directory: &Path, needle: &str, found: &mut Vec<PathBuf>) {
            for path in fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    walk(&path, needle, found);
                } else if String::from_utf8_lossy(&fs::read(&path).unwrap()).contains(needle)
                    || path.to_string_lossy().contains(needle)
                {
                    found.push(path);
                }
            }
        }
        let mut found = Vec::new();
        walk(&self.home, needle, &mut found);
        found
    }

    pub(crate) fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.directory).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", &self.home).env("USERPROFILE", &self.home).env("TZ", "UTC").env("TMPDIR", self.root.path());
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CEILING_DIRECTORIES", self.root.path());
        command.envs(self.variables.iter().cloned());
        command
    }

    pub(crate) fn forge(&self, args: &[&str]) -> Output {
        self.command(FORGE).args(args).output().unwrap()
    }

    pub(crate) fn forge_with_input(&self, args: &[&str], input: &[u8]) -> Output {
        let mut child = self
            .command(FORGE)
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            // A command may refuse the input before it has read all of it.
            scope.spawn(move || drop(stdin.write_all(input)));
            child.wait_with_output().unwrap()
        })
    }

    #[track_caller]
    pub(crate) fn ok(&self, args: &[&str]) -> String {
        stdout(self.forge(args))
    }

    #[track_caller]
    pub(crate) fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[&["--json"], args].concat())).unwrap()
    }

    /// The exit code, stdout and stderr together, with what differs from run to run masked.
    pub(crate) fn show(&self, args: &[&str]) -> String {
        let output = self.forge(args);
        let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        self.mask(&format!(
            "exit {}\n{stdout}{}{stderr}",
            output.status.code().unwrap(),
            if stderr.is_empty() { "" } else { "-- stderr\n" }
        ))
    }

    pub(crate) fn mask(&self, text: &str) -> String {
        let masks = [
            (r"\b(dec|con|rej|exp|ten|int|art|sess|cli)_[0-9a-z]{10}\b", "${1}_ID"),
            (r"\b([a-z]+)_[0-9a-f]{8}(-[0-9a-f-]{27})?\b", "${1}_ID"),
            (r"\b20[2-9]\d-\d\d-\d\d([ T]\d\d:\d\d[:.\d]*( UTC|Z)?)?", "TIME"),
            (r"damaged/[0-9a-f]{8}", "damaged/HASH"),
        ];
        let text = text.replace(self.home.to_str().unwrap(), "~");
        masks.iter().fold(text, |text, (pattern, mask)| {
            regex_lite::Regex::new(pattern).unwrap().replace_all(&text, *mask).into_owned()
        })
    }

    #[track_caller]
    pub(crate) fn git(&self, args: &[&str]) -> String {
        stdout(self.try_git(args))
    }

    pub(crate) fn try_git(&self, args: &[&str]) -> Output {
        self.command("git").args(args).output().unwrap()
    }

    pub(crate) fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "work", "--allow-empty"]);
    }

    pub(crate) fn serve(&self) -> Server {
        self.serve_with(&["serve"])
    }

    pub(crate) fn serve_with(&self, args: &[&str]) -> Server {
        Server::start(self.command(FORGE).args(args)).initialised()
    }

    /// One tool call, through a server of its own.
    #[track_caller]
    pub(crate) fn call(&self, tool: &str, arguments: Value) -> Value {
        self.serve().call(tool, arguments)
    }

    #[track_caller]
    pub(crate) fn update(&self, arguments: Value) -> Value {
        self.call("forge_update", arguments)
    }

    /// Saves a note and returns its id.
    #[track_caller]
    pub(crate) fn note(&self, text: &str) -> String {
        self.serve().note(text)
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        self.serve().notes()
    }

    /// Sends a hook its payload, checks that it kept its promises, and returns its answer.
    #[track_caller]
    pub(crate) fn hook_bytes(&self, args: &[&str], payload: &[u8]) -> Value {
        let output = self.forge_with_input(&[&["hook"], args].concat(), payload);
        assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(0), "".into()));
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(answer.is_object());
        answer
    }

    /// Sends an event of Claude Code's.
    #[track_caller]
    pub(crate) fn hook(&self, conversation: &str, event: &str, mut fields: Value) -> Value {
        (fields["session_id"], fields["hook_event_name"]) = (conversation.into(), event.into());
        fields["cwd"] = self.directory.to_str().into();
        self.hook_bytes(&[], fields.to_string().as_bytes())
    }

    #[track_caller]
    pub(crate) fn prompt(&self, conversation: &str, text: &str) -> Value {
        self.hook(conversation, "UserPromptSubmit", json!({"prompt": text}))
    }

    /// The brief that a new conversation gets from its hook.
    #[track_caller]
    pub(crate) fn start(&self, conversation: &str) -> String {
        let answer = self.hook(conversation, "SessionStart", json!({"source": "startup"}));
        answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
    }

    /// Adds a worktree on a new branch, and goes there.
    pub(crate) fn worktree(&self, path: &str) -> Self {
        self.git(&["worktree", "add", "-q", path]);
        self.at(path)
    }

    /// Runs `forge add`, and returns the record's id.
    #[track_caller]
    pub(crate) fn add(&self, text: &str, flags: &[&str]) -> String {
        self.json(&[&["add", text], flags].concat())["records"][0]["id"].as_str().unwrap().to_owned()
    }

    /// The model's live records of one list, each as `level: statement`.
    pub(crate) fn live(&self, list: &str) -> Vec<String> {
        let model = self.json(&["model"]);
        let live = model[list].as_array().unwrap().iter().filter(|node| node["status"].is_null());
        live.map(|node| format!("{}: {}", node["commitment"].as_str().unwrap(), node["statement"].as_str().unwrap()))
            .collect()
    }

    /// The path of a record's file.
    pub(crate) fn file_of(&self, id: &str) -> String {
        self.json(&["recall", "--id", id])["results"][0]["source"].as_str().unwrap().to_owned()
    }
}

#[track_caller]
pub(crate) fn stdout(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// One field of each item of a list.
pub(crate) fn column(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

pub(crate) struct Server {
    pub(crate) child: Child,
    output: BufReader<ChildStdout>,
    last_id: u64,
}

impl Server {
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()), child, last_id: 0 }
    }

    pub(crate) fn initialised(mut self) -> Self {
        self.initialise("2025-06-18");
        self
    }

    pub(crate) fn initialise(&mut self, version: &str) -> Value {
        let hello =
            json!({"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        let reply = self.request("initialize", hello);
        self.send_line(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        reply["result"].clone()
    }

    pub(crate) fn send_line(&mut self, line: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    pub(crate) fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send_line(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string());
        self.last_id
    }

    /// The next message, or `None` once the server has closed its output.
    pub(crate) fn receive(&mut self) -> Option<Value> {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        let message: Value = serde_json::from_str(line.strip_suffix('\n')?).expect("stdout carries JSON only");
        assert_eq!(message["jsonrpc"], "2.0");
        Some(message)
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let reply = self.receive().unwrap();
        assert_eq!(reply["id"], id);
        reply
    }

    pub(crate) fn result(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))["result"].clone()
    }

    #[track_caller]
    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.result(tool, arguments);
        assert_eq!(result["isError"], false, "{result}");
        result["structuredContent"].clone()
    }

    /// The text of a call that must succeed.
    #[track_caller]
    pub(crate) fn text(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.result(tool, arguments);
        assert_eq!(result["isError"], false, "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub(crate) fn resource(&mut self, uri: &str) -> String {
        self.request("resources/read", json!({"uri": uri}))["result"]["contents"][0]["text"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// The text of a call that must fail.
    #[track_caller]
    pub(crate) fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.result(tool, arguments);
        assert_eq!((&result["isError"], result.get("structuredContent")), (&json!(true), None), "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub(crate) fn note(&mut self, text: &str) -> String {
        self.call("forge_checkpoint", json!({"note": {"kind": "fact", "text": text}}))["noteId"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    pub(crate) fn notes(&mut self) -> Vec<String> {
        column(&self.call("forge_load", json!({"mode": "full"}))["memory"]["notes"], "text")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
