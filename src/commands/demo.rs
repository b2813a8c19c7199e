use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use forge_recall::Place;
use forge_search::budget::line;
use forge_server::Client;
use forge_store::{Error, Problem};
use serde_json::{Value, json};

use super::Outcome;
use crate::ui::{FAINT, STRONG, Ui};

/// Watch one agent session hand its work to the next
///
/// In a temporary Git repository, this starts `forge serve` twice through a real MCP client. It does some work in the
/// first session, shows what the second is told, and has the second bring back something that the first ruled out,
/// which the guard catches. Your own projects and settings are not touched.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Keep the temporary repository, to look around in
    #[arg(long)]
    keep: bool,
}

/// What the first session's agent sends. Everything else that the demo prints is the server's answer.
fn first_session() -> Vec<(&'static str, Value)> {
    let steps =
        ["Parse the harbour tables", "Predict heights", "Draw the week's curve"].map(|title| json!({"title": title}));
    vec![
        ("forge_init", json!({"projectName": "Tide table"})),
        (
            "forge_update",
            json!({"action": "add_phase", "phaseId": "forecast", "title": "Seven-day forecast", "steps": steps}),
        ),
        (
            "forge_process_turn",
            json!({"text": "The app must always work offline, because harbours often have no signal."}),
        ),
        ("forge_process_turn", json!({"text": "We will never use Firebase, because of the vendor lock-in."})),
        ("forge_process_turn", json!({"text": "I think we should probably use SQLite for the tide tables."})),
        (
            "forge_update",
            json!({
                "action": "add_tried_and_abandoned",
                "title": "Linear interpolation between high and low water",
                "detail": "It was off by 40 cm at mid-tide.",
                "relatedFiles": ["src/predict.rs"],
            }),
        ),
        ("forge_update", json!({"action": "upsert_issue", "title": "Station 0412 reports local time, not UTC"})),
        (
            "forge_checkpoint",
            json!({
                "summary": {"summary": "All 212 stations load"},
                "completedSteps": [{"phaseId": "forecast", "stepId": "parse-the-harbour-tables"}],
                "session": {"summary": "The tables parse. Prediction is half written.", "nextStep": "Sum the harmonic constituents in src/predict.rs."},
                "closeSession": true,
            }),
        ),
    ]
}

pub(crate) fn run(args: Args, place: &Place, ui: &Ui) -> Outcome {
    let program =
        place.options.program.as_deref().ok_or_else(|| Problem::new("cannot find this program's own path"))?;
    let scratch =
        tempfile::Builder::new().prefix("forge-demo-").disable_cleanup(args.keep).tempdir().map_err(Error::from)?;
    let mut demo = Demo { program, scratch: scratch.path(), ui, calls: Vec::new() };
    demo.git(".", &["init", "--quiet", "first"])?;

    let first = demo.start("1. An agent works, and saves where it stopped", "first")?;
    for (tool, arguments) in first_session() {
        let said = arguments["text"].as_str().map(|said| format!("\"{said}\""));
        let label = said.unwrap_or_else(|| text(&arguments["action"]).to_owned());
        let result = demo.call(&first, tool, &label, arguments)?;
        result["message"].as_str().into_iter().chain(news(&result)).for_each(|answer| demo.answer(answer));
    }
    first.stop()?;

    ui.say(format!("\n{STRONG}2. The work is committed, and cloned elsewhere{STRONG:#}"));
    demo.git("first", &["add", "--all"])?;
    demo.git(
        "first",
        &["-c", "user.name=Forge demo", "-c", "user.email=demo@example.org", "commit", "--quiet", "--message=Work"],
    )?;
    demo.git(".", &["clone", "--quiet", "first", "second"])?;
    ui.say(format!("   {}\n", demo.git("second", &["ls-files"])?.split_whitespace().collect::<Vec<_>>().join("  ")));

    let second = demo.start("3. A new agent starts in the clone", "second")?;
    let load = demo.call(&second, "forge_load", "", json!({}))?;
    told(&load["workingView"]).iter().for_each(|fact| demo.answer(fact));
    let question = "should heights be interpolated?";
    let recalled = demo.call(&second, "forge_recall", &format!("\"{question}\""), json!({"query": question}))?;
    for found in recalled["results"].as_array().into_iter().flatten() {
        demo.answer(&format!("{}: {}", text(&found["kind"]), text(&found["text"]).replace('\n', " — ")));
    }
    let said = "We will use Firestore to sync the saved harbours.";
    let turn = demo.call(&second, "forge_process_turn", &format!("\"{said}\""), json!({"text": said}))?;
    news(&turn).for_each(|answer| demo.answer(answer));
    second.stop()?;

    let brief = output(demo.command(program, "second").arg("brief"))?;
    ui.say(format!("\n{STRONG}4. A person reads the same with `forge brief`{STRONG:#}\n"));
    ui.say(&brief);

    ui.say(format!(
        "{STRONG}5. The person takes Firestore back. An agent adds it anyway, and the guard objects{STRONG:#}"
    ));
    output(demo.command(program, "second").arg("undo"))?;
    let manifest = "{\n  \"dependencies\": {\n    \"firebase\": \"^11.0.0\"\n  }\n}\n";
    std::fs::write(scratch.path().join("second/package.json"), manifest).map_err(Error::from)?;
    // A finding is its exit code 1, and no failure of the demo.
    let check =
        demo.command(program, "second").arg("check").env_remove("GITHUB_ACTIONS").output().map_err(Error::from)?;
    let check = String::from_utf8_lossy(&check.stdout);
    ui.say("   forge undo\n   package.json gets the dependency \"firebase\"\n   forge check\n");
    ui.report(|| json!({"calls": demo.calls, "brief": brief, "check": check}), || check.to_string());
    if args.keep {
        ui.hint(&format!("the two repositories are in `{}`", scratch.path().display()));
    }
    Ok(())
}

/// The main points of a load.
fn told(view: &Value) -> Vec<String> {
    let items = |list: &str| view["shelf"][list].as_array().into_iter().flatten();
    let session = [("Where it stands", "summary"), ("Next step", "nextStep")];
    let mut facts: Vec<String> =
        session.iter().map(|(label, key)| format!("{label}: {}", text(&view["session"][key]))).collect();
    let steps = items("phases").flat_map(|phase| phase["steps"].as_array().into_iter().flatten());
    facts.extend(steps.map(|step| format!("Step, {}: {}", text(&step["status"]), text(&step["title"]))));
    for (label, list) in [
        ("Constraint", "projectConstraints"),
        ("Ruled out", "rejections"),
        ("Open issue", "issues"),
        ("Abandoned", "triedAndAbandoned"),
    ] {
        facts.extend(items(list).map(|record| format!("{label}: {}", text(&record["title"]))));
    }
    facts
}

/// The lines of a turn's result that say what was recorded, and what it clashes with.
fn news(result: &Value) -> impl Iterator<Item = &str> {
    text(result).lines().filter(|line| ["Recorded", "Not recorded", "["].iter().any(|start| line.starts_with(start)))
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

    fn start(&self, heading: &str, folder: &str) -> Result<Client, Problem> {
        let mut command = self.command(self.program, folder);
        command.arg("serve");
        let client = Client::start(command)?;
        let process = client.process_id().unwrap_or_default();
        self.ui.say(format!("{STRONG}{heading}{STRONG:#} {FAINT}(forge serve, process {process}){FAINT:#}"));
        Ok(client)
    }

    fn call(&mut self, client: &Client, tool: &'static str, label: &str, arguments: Value) -> Result<Value, Problem> {
        let started = Instant::now();
        let result = client.call(tool, arguments.clone())?;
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
