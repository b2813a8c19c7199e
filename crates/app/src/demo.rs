//! `forge demo`: two scripted conversations in a temporary repository, through the real hooks and server.

use std::ffi::OsString;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use forge_base::Problem;
use forge_base::mcp::{Client, StrayOutput};
use serde_json::{Value, json};

use crate::Context;

/// What has just happened.
pub enum Step<'a> {
    /// A conversation starts, with a server of its own.
    First {
        process: u32,
    },
    Second {
        process: u32,
    },
    Guard,
    Check,
    Agent(&'a str),
    User(&'a str),
    Call(&'a str, Duration),
    Answer(&'a str),
    Brief(&'a str),
}

pub struct Played {
    /// Each tool call, with its arguments and its result.
    pub calls: Vec<Value>,
    pub brief: String,
    /// What the second agent was told of its command.
    pub refusal: String,
    /// What `forge check` printed.
    pub check: String,
    pub folder: PathBuf,
}

/// What the user types, and what the agent makes of it.
fn corrections() -> [(&'static str, Value); 2] {
    let uv = json!({
        "kind": "constraint",
        "statement": "Python packages are installed with uv, not pip",
        "quote": "we use uv here, stop using pip",
        "checks": [{"command": "pip install"}],
        "breaks": [{"command": "python -m pip install httpx"}],
        "keeps": [{"command": "uv add httpx"}],
    });
    let firebase = json!({
        "kind": "rejection",
        "statement": "No Firebase",
        "reason": "Vendor lock-in",
        "quote": "never firebase, i dont want the vendor lock-in",
    });
    [("no, we use uv here, stop using pip", uv), ("and never firebase, i dont want the vendor lock-in", firebase)]
}

/// The first agent's notes on its own work.
fn working_notes() -> [(&'static str, Value); 2] {
    let attempt = json!({
        "action": "add_tried_and_abandoned",
        "title": "Linear interpolation between high and low water",
        "detail": "It was off by 40 cm at mid-tide.",
    });
    let session = json!({
        "summary": "The tables parse. Prediction is half written.",
        "nextStep": "Sum the harmonic constituents in src/predict.py.",
    });
    [("forge_update", attempt), ("forge_checkpoint", json!({"session": session, "closeSession": true}))]
}

/// `variables` are the names of this process's environment variables. With `keep`, the folder stays.
pub fn play(
    context: &Context,
    mut variables: Vec<OsString>,
    keep: bool,
    tell: &dyn Fn(Step<'_>),
) -> Result<Played, Problem> {
    variables.retain(|name| ["GIT_", "FORGE_"].iter().any(|start| name.to_string_lossy().starts_with(start)));
    let program =
        context.options.program.as_deref().ok_or_else(|| Problem::new("cannot find this program's own path"))?;
    let scratch = tempfile::Builder::new().prefix("forge-demo-").disable_cleanup(keep).tempdir()?;
    let mut demo = Demo { program, scratch: scratch.path(), hidden_variables: variables, tell, calls: Vec::new() };
    demo.git(".", &["init", "--quiet", "first"])?;
    output(demo.command(program, "first").args(["init", "Tide table"]))?;

    let mut first = demo.start("first")?;
    tell(Step::First { process: first.process_id() });
    let reply = "I installed the Python packages with pip.";
    tell(Step::Agent(reply));
    demo.hook("first", json!({"hook_event_name": "Stop", "last_assistant_message": reply}))?;
    for (said, item) in corrections() {
        tell(Step::User(said));
        demo.hook("first", json!({"hook_event_name": "UserPromptSubmit", "prompt": said}))?;
        let result = demo.call(&mut first, "forge_remember", "", json!({"records": [item]}))?;
        let after =
            demo.hook("first", json!({"hook_event_name": "PostToolUse", "tool_name": "mcp__forge__forge_remember"}))?;
        text(&after["systemMessage"]).lines().for_each(|notice| tell(Step::Answer(notice)));
        for check in result["records"][0]["checks"].as_array().into_iter().flatten() {
            tell(Step::Answer(&format!("Its check passed its examples, and {}", text(check))));
        }
    }
    for (tool, arguments) in working_notes() {
        let label = text(&arguments["action"]).to_owned();
        let result = demo.call(&mut first, tool, &label, arguments)?;
        tell(Step::Answer(text(&result["message"])));
    }
    drop(first);

    demo.git("first", &["add", "--all"])?;
    demo.git(
        "first",
        &["-c", "user.name=Forge demo", "-c", "user.email=demo@example.org", "commit", "--quiet", "--message=Work"],
    )?;
    demo.git(".", &["clone", "--quiet", "first", "second"])?;
    output(demo.command(program, "second").arg("init"))?;

    let mut second = demo.start("second")?;
    tell(Step::Second { process: second.process_id() });
    let start = demo.hook("second", json!({"hook_event_name": "SessionStart", "source": "startup"}))?;
    let brief = text(&start["hookSpecificOutput"]["additionalContext"]);
    tell(Step::Brief(brief));
    let question = "should heights be interpolated?";
    let recalled = demo.call(&mut second, "forge_recall", &format!("\"{question}\""), json!({"query": question}))?;
    for found in recalled["results"].as_array().into_iter().flatten() {
        tell(Step::Answer(&format!("{}: {}", text(&found["kind"]), text(&found["text"]).replace('\n', " — "))));
    }
    drop(second);

    tell(Step::Guard);
    let command = "cd src && python3 -m pip install numpy";
    tell(Step::Agent(&format!("$ {command}")));
    let before = json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}});
    let refusal = text(&demo.hook("second", before)?["hookSpecificOutput"]["permissionDecisionReason"]).to_owned();
    refusal.lines().take(2).for_each(|line| tell(Step::Answer(line)));

    tell(Step::Check);
    let manifest = "{\n  \"dependencies\": {\n    \"firebase\": \"^11.0.0\"\n  }\n}\n";
    std::fs::write(scratch.path().join("second/package.json"), manifest)?;
    // A finding is its exit code 1, and no failure of the demo.
    let check = demo.command(program, "second").arg("check").env_remove("GITHUB_ACTIONS").output()?;
    let check = String::from_utf8_lossy(&check.stdout).into_owned();
    Ok(Played { calls: demo.calls, brief: brief.to_owned(), refusal, check, folder: scratch.path().to_owned() })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

struct Demo<'a> {
    program: &'a Path,
    scratch: &'a Path,
    hidden_variables: Vec<OsString>,
    tell: &'a dyn Fn(Step<'_>),
    calls: Vec<Value>,
}

impl Demo<'_> {
    /// A command that sees neither the user's settings nor a repository that the demo was started from.
    fn command(&self, program: &Path, folder: &str) -> Command {
        let mut command = Command::new(program);
        for name in &self.hidden_variables {
            command.env_remove(name);
        }
        command.current_dir(self.scratch.join(folder)).env("GIT_CONFIG_NOSYSTEM", "1");
        command.envs(["HOME", "USERPROFILE", "XDG_CONFIG_HOME"].map(|name| (name, self.scratch)));
        command
    }

    fn git(&self, folder: &str, arguments: &[&str]) -> Result<(), Problem> {
        output(self.command(Path::new("git"), folder).args(arguments))
            .map_err(|problem| problem.with_hint("the demo needs Git"))
    }

    /// Sends an event as Claude Code does, and returns the hook's answer.
    fn hook(&self, folder: &str, mut event: Value) -> Result<Value, Problem> {
        event["session_id"] = folder.into();
        let mut input = tempfile::tempfile()?;
        write!(input, "{event}").and_then(|()| input.rewind())?;
        let answer = self.command(self.program, folder).arg("hook").stdin(input).output()?;
        serde_json::from_slice(&answer.stdout)
            .map_err(|error| Problem::new(format!("the hook's answer is not JSON: {error}")))
    }

    fn start(&self, folder: &str) -> Result<Client, Problem> {
        let mut command = self.command(self.program, folder);
        command.arg("serve");
        Client::start(command, Duration::from_secs(120), StrayOutput::Fail).map_err(server_failed)
    }

    fn call(&mut self, client: &mut Client, tool: &str, label: &str, arguments: Value) -> Result<Value, Problem> {
        let started = Instant::now();
        let result = client.call(tool, arguments.clone()).map_err(server_failed)?;
        (self.tell)(Step::Call(format!("{tool} {label}").trim_end(), started.elapsed()));
        self.calls
            .push(json!({"process": client.process_id(), "tool": tool, "arguments": arguments, "result": result}));
        Ok(result)
    }
}

fn output(command: &mut Command) -> Result<(), Problem> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output =
        command.stdin(Stdio::null()).output().map_err(|error| Problem::new(format!("cannot run `{name}`: {error}")))?;
    match output.status.success() {
        true => Ok(()),
        false => Err(Problem::new(format!("`{name}` failed: {}", String::from_utf8_lossy(&output.stderr).trim()))),
    }
}

fn server_failed(cause: Problem) -> Problem {
    Problem::new(format!("the server {cause}"))
}
