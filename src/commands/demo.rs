use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use forge_app::Context;
use forge_base::Problem;
use forge_base::budget::line;
use forge_base::mcp::{Client, StrayOutput};
use forge_store::Error;
use serde_json::{Value, json};

use super::Outcome;
use crate::ui::{FAINT, STRONG, Ui};

/// Watch a correction in one conversation become known in the next
///
/// In a temporary Git repository, this plays two conversations through the real hooks and a real MCP client. In the
/// first, the user corrects the agent, which records that and saves its work. The second, in a clone, starts knowing
/// it all, and the guard catches what was ruled out. The agent's calls are scripted; every answer is Forge's own. Your
/// own projects and settings are not touched.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Keep the temporary repository, to look around in
    #[arg(long)]
    keep: bool,
}

/// What the user types, and what the agent makes of it.
fn corrections() -> [(&'static str, Value); 2] {
    let uv = json!({
        "kind": "constraint",
        "statement": "Python packages are installed with uv, not pip",
        "quote": "we use uv here, stop using pip",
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

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let program =
        context.options.program.as_deref().ok_or_else(|| Problem::new("cannot find this program's own path"))?;
    let scratch =
        tempfile::Builder::new().prefix("forge-demo-").disable_cleanup(args.keep).tempdir().map_err(Error::from)?;
    let mut demo = Demo { program, scratch: scratch.path(), ui, calls: Vec::new() };
    demo.git(".", &["init", "--quiet", "first"])?;
    output(demo.command(program, "first").args(["init", "Tide table"]))?;

    let mut first = demo.start("1. In one conversation, you correct the agent", "first")?;
    let reply = "I installed the Python packages with pip.";
    ui.say(format!("   Agent: {reply}"));
    demo.hook("first", json!({"hook_event_name": "Stop", "last_assistant_message": reply}))?;
    for (said, item) in corrections() {
        ui.say(format!("   {STRONG}You: {said}{STRONG:#}"));
        demo.hook("first", json!({"hook_event_name": "UserPromptSubmit", "prompt": said}))?;
        demo.call(&mut first, "forge_remember", "", json!({"records": [item]}))?;
        let after =
            demo.hook("first", json!({"hook_event_name": "PostToolUse", "tool_name": "mcp__forge__forge_remember"}))?;
        text(&after["systemMessage"]).lines().for_each(|notice| demo.answer(notice));
    }
    for (tool, arguments) in working_notes() {
        let label = text(&arguments["action"]).to_owned();
        let result = demo.call(&mut first, tool, &label, arguments)?;
        demo.answer(text(&result["message"]));
    }
    drop(first);

    demo.git("first", &["add", "--all"])?;
    demo.git(
        "first",
        &["-c", "user.name=Forge demo", "-c", "user.email=demo@example.org", "commit", "--quiet", "--message=Work"],
    )?;
    demo.git(".", &["clone", "--quiet", "first", "second"])?;
    output(demo.command(program, "second").arg("init"))?;

    ui.say("");
    let mut second = demo.start("2. The next conversation, in a teammate's clone, starts with this brief", "second")?;
    let start = demo.hook("second", json!({"hook_event_name": "SessionStart", "source": "startup"}))?;
    let brief = text(&start["hookSpecificOutput"]["additionalContext"]);
    ui.say(brief.lines().map(|row| format!("\n   {row}").trim_end_matches(' ').to_owned()).collect::<String>() + "\n");
    let question = "should heights be interpolated?";
    let recalled = demo.call(&mut second, "forge_recall", &format!("\"{question}\""), json!({"query": question}))?;
    for found in recalled["results"].as_array().into_iter().flatten() {
        demo.answer(&format!("{}: {}", text(&found["kind"]), text(&found["text"]).replace('\n', " — ")));
    }
    drop(second);

    ui.say(format!("\n{STRONG}3. Someone adds Firebase anyway, and `forge check` objects{STRONG:#}\n"));
    let manifest = "{\n  \"dependencies\": {\n    \"firebase\": \"^11.0.0\"\n  }\n}\n";
    std::fs::write(scratch.path().join("second/package.json"), manifest).map_err(Error::from)?;
    // A finding is its exit code 1, and no failure of the demo.
    let check =
        demo.command(program, "second").arg("check").env_remove("GITHUB_ACTIONS").output().map_err(Error::from)?;
    let check = String::from_utf8_lossy(&check.stdout);
    ui.report(|| json!({"calls": demo.calls, "brief": brief, "check": check}), || check.to_string());
    if args.keep {
        ui.hint(&format!("the two repositories are in `{}`", scratch.path().display()));
    }
    Ok(())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

struct Demo<'a> {
    program: &'a Path,
    scratch: &'a Path,
    ui: &'a Ui,
    calls: Vec<Value>,
}

impl Demo<'_> {
    /// A command that sees neither the user's settings nor a repository that the demo was started from.
    fn command(&self, program: &Path, folder: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os().filter(|(name, _)| {
            name.to_string_lossy().starts_with("GIT_") || name.to_string_lossy().starts_with("FORGE_")
        }) {
            command.env_remove(name);
        }
        command.current_dir(self.scratch.join(folder)).env("GIT_CONFIG_NOSYSTEM", "1");
        command.envs(["HOME", "USERPROFILE", "XDG_CONFIG_HOME"].map(|name| (name, self.scratch)));
        command
    }

    fn git(&self, folder: &str, arguments: &[&str]) -> Result<String, Problem> {
        output(self.command(Path::new("git"), folder).args(arguments))
            .map_err(|problem| problem.with_hint("the demo needs Git"))
    }

    /// Sends an event as Claude Code does, and returns the hook's answer.
    fn hook(&self, folder: &str, mut event: Value) -> Result<Value, Problem> {
        event["session_id"] = folder.into();
        let mut input = tempfile::tempfile().map_err(Error::from)?;
        write!(input, "{event}").and_then(|()| input.rewind()).map_err(Error::from)?;
        let answer = self.command(self.program, folder).arg("hook").stdin(input).output().map_err(Error::from)?;
        serde_json::from_slice(&answer.stdout)
            .map_err(|error| Problem::new(format!("the hook's answer is not JSON: {error}")))
    }

    fn start(&self, heading: &str, folder: &str) -> Result<Client, Problem> {
        let mut command = self.command(self.program, folder);
        command.arg("serve");
        let client = Client::start(command, Duration::from_secs(120), StrayOutput::Fail).map_err(server_failed)?;
        let process = client.process_id();
        self.ui.say(format!("{STRONG}{heading}{STRONG:#} {FAINT}(forge serve, process {process}){FAINT:#}"));
        Ok(client)
    }

    fn call(
        &mut self,
        client: &mut Client,
        tool: &'static str,
        label: &str,
        arguments: Value,
    ) -> Result<Value, Problem> {
        let started = Instant::now();
        let result = client.call(tool, arguments.clone()).map_err(server_failed)?;
        let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
        self.ui.say(format!("   {} {FAINT}({milliseconds:.1} ms){FAINT:#}", format!("{tool} {label}").trim_end()));
        self.calls
            .push(json!({"process": client.process_id(), "tool": tool, "arguments": arguments, "result": result}));
        Ok(result)
    }

    fn answer(&self, text: &str) {
        self.ui.say(format!("     → {}", line(text, 300)));
    }
}

fn output(command: &mut Command) -> Result<String, Problem> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output =
        command.stdin(Stdio::null()).output().map_err(|error| Problem::new(format!("cannot run `{name}`: {error}")))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(Problem::new(format!("`{name}` failed: {}", String::from_utf8_lossy(&output.stderr).trim()))),
    }
}

fn server_failed(cause: Problem) -> Problem {
    Problem::new(format!("the server {cause}"))
}
