//! `docs doctor` and `docs init`, which both end in OKFy's setup report.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use forge_agents::PROGRAM;
use forge_app::Context;
use forge_base::Problem;
use forge_docs::crawl::{Sources, Status as Freshness, Website};
use forge_docs::inspector::{Launch, Served};
use serde_json::{Value, json};

use super::add::NewSource;
use super::client::{self, ClientFlag, Launcher};
use super::{Outcome, flags, report, shell_word, sources};
use crate::commands::doctor::{Status, Verdict, describe, put_on_path};
use crate::ui::{Ui, count};

const TOOLS: [&str; 6] =
    ["search_concepts", "read_concept", "get_neighbors", "list_types", "list_tags", "bundle_summary"];
const LAUNCHER: &str = "launcher";

/// Check that sources can be served, and print a client's configuration
///
/// It starts the server as the client would, and fetches nothing. Each failure names its fix.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Names of sources [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,

    /// Every registered source
    #[arg(long, conflicts_with = "names")]
    all: bool,

    /// When a source is stale, instead of its own maximum age
    #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
    max_age: Option<Duration>,

    #[command(flatten)]
    options: Options,
}

/// Register a website, crawl it, and print a client's configuration
///
/// This is `add`, then `doctor`. It changes no file of the client.
#[derive(clap::Args)]
pub(super) struct InitArgs {
    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    source: NewSource,
}

#[derive(clap::Args)]
struct Options {
    #[command(flatten)]
    client: ClientFlag,

    /// How long the server may take to answer
    #[arg(long, value_name = "DURATION", value_parser = flags::duration, default_value = "5s")]
    probe_timeout: Duration,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    examine(&args, None, context, ui);
    Ok(())
}

pub(super) fn init(InitArgs { options, source }: InitArgs, context: &Context, ui: &Ui) -> Outcome {
    let failure = source.add(context, ui).and_then(|(_, crawl)| Ok(crawl?)).err();
    examine(&Args { names: vec![source.name], all: false, max_age: None, options }, failure, context, ui);
    Ok(())
}

/// `failure` is why the source could not be added.
fn examine(args: &Args, failure: Option<Problem>, context: &Context, ui: &Ui) {
    let (websites, unknown) = find(&args.names, context);
    let is_all = args.names.is_empty();
    let found = || websites.iter().map(|website| website.name.clone()).collect();
    let names: Vec<String> = if is_all { found() } else { args.names.clone() };
    let is_workspace = is_all || names.len() > 1;
    let served: Vec<Served> = names.iter().map(|name| Served { name: name.clone(), folder: None }).collect();
    let launcher = Launcher::find(context);
    let setup = args.options.client.setup((!is_all).then_some(&served), &launcher, context);

    let unreadable = || websites.iter().find_map(|website| Some(website.manifest().err()?.into()));
    let mut checks = vec![match failure.or(unknown).or_else(unreadable) {
        Some(problem) => failed("source", problem, "remove that cause, and run `forge docs init` again with `--force`"),
        None => Verdict::ok("source", format!("registered: `{}`", names.join("`, `"))),
    }];
    checks.extend(context.home.okfy.as_deref().map(check_home));
    for website in &websites {
        let id = |check: &str| if is_workspace { format!("{check}:{}", website.name) } else { check.to_owned() };
        checks.push(check_bundle(&id("bundle"), website));
        checks.push(check_freshness(&id("freshness"), website, args.max_age, context));
    }
    checks.push(check_launcher(&launcher));
    // Docs whose refresh failed can still be served.
    let obstacle = checks.iter().find(|check| check.status == Status::Failure && !check.check.starts_with("freshness"));
    checks.push(match obstacle {
        Some(check) => Verdict::warning("mcp_probe", Problem::new(format!("skipped, since `{}` failed", check.check))),
        None => check_server(&launcher, &setup.command, args.options.probe_timeout, context),
    });

    let has = |status| checks.iter().any(|check| check.status == status);
    let status = match (has(Status::Failure), has(Status::Warning)) {
        (true, _) => "failed",
        (false, true) => "warning",
        (false, false) => "ready",
    };
    let json = || {
        let mut fields = json!({
            "sourceName": names.join(", "),
            "sourceNames": names,
            "workspace": is_workspace,
            "workspaceAll": is_all,
            "okfyHome": context.home.okfy.as_deref().map(Path::to_string_lossy),
            "defaultOkfyHome": client::default_okfy_home(context).as_deref().map(Path::to_string_lossy),
        });
        json!(setup).as_object().into_iter().flatten().for_each(|(key, value)| fields[key] = value.clone());
        fields["checks"] = checks.iter().map(to_json).collect();
        fields["status"] = status.into();
        fields
    };
    let configuration = if has(Status::Failure) { String::new() } else { client::show(&setup) };
    report(ui, json, || format!("Setup status: {status}\n{}{configuration}", describe(&checks)));
    if has(Status::Failure) {
        ui.fail();
    }
}

/// The sources of these names or, without names, all; and why one is missing.
fn find(names: &[String], context: &Context) -> (Vec<Website>, Option<Problem>) {
    let sources = match Sources::of(&context.home) {
        Ok(sources) => sources,
        Err(error) => return (Vec::new(), Some(error.into())),
    };
    if names.is_empty() {
        let nothing = Problem::new("no source is registered").with_hint("`forge docs init NAME URL` registers one");
        return match sources.all() {
            Ok(all) if all.is_empty() => (all, Some(nothing)),
            Ok(all) => (all, None),
            Err(error) => (Vec::new(), Some(error.into())),
        };
    }
    let unknown = |name: &String| {
        let problem = Problem::from(sources.get(name).err()?);
        let for_folder = format!("for a folder, run `forge docs activate {}`", shell_word(name));
        Some(if context.directory.join(name).is_dir() { problem.with_hint(for_folder) } else { problem })
    };
    (names.iter().filter_map(|name| sources.find(name)).collect(), names.iter().find_map(unknown))
}

/// A failure with the problem's own hint, or else with `fix`.
fn failed(id: &str, mut problem: Problem, fix: &str) -> Verdict {
    problem.hint.get_or_insert_with(|| fix.to_owned());
    Verdict::new(id, Status::Failure, problem)
}

fn check_home(home: &Path) -> Verdict {
    match home.is_dir().then(|| tempfile::tempfile_in(home).err()).flatten() {
        None => Verdict::ok("source_home", format!("`{}`", home.display())),
        Some(error) => {
            let problem =
                Problem::new(format!("`{}` cannot be written, so nothing is refreshed: {error}", home.display()));
            Verdict::warning("source_home", problem.with_hint("make it writable, or set OKFY_HOME to another folder"))
        }
    }
}

fn update_hint(website: &Website) -> String {
    format!("run `forge docs update {}`", sources::as_argument(&website.name))
}

fn check_bundle(id: &str, website: &Website) -> Verdict {
    let bundle = website.bundle();
    let summary = forge_docs::okf::validate(&bundle);
    let (concepts, warnings) = (summary.stats.concept_count, summary.stats.warning_count);
    let fault = match summary.issues.first().filter(|_| !summary.is_valid()) {
        _ if concepts == 0 => format!("`{}` holds no concept", bundle.display()),
        Some(first) => {
            let (errors, path) = (count(summary.error_count, "error"), first.path.as_deref().unwrap_or("."));
            format!("{errors}, the first in `{path}`: {}", first.message)
        }
        None => {
            let figures = format!("valid, with {} and {}", count(concepts, "concept"), count(warnings, "warning"));
            return Verdict::ok(id, figures);
        }
    };
    failed(id, Problem::new(fault), &update_hint(website))
}

fn check_freshness(id: &str, website: &Website, max_age: Option<Duration>, context: &Context) -> Verdict {
    let row = website.row((context.options.clock)(), max_age);
    let mut message = row.status.name().to_owned();
    message.extend(sources::refreshed(&row).map(|at| format!("; refreshed {at}")));
    message.extend(row.last_error.map(|failure| format!("; last error: {}", failure.message)));
    let problem = Problem::new(message);
    match row.status {
        Freshness::Fresh => Verdict::new(id, Status::Ok, problem),
        Freshness::Refreshing => Verdict::warning(id, problem.with_hint("wait for the refresh to end")),
        Freshness::Stale => Verdict::warning(id, problem.with_hint(update_hint(website))),
        Freshness::Failed | Freshness::Missing => failed(id, problem, &update_hint(website)),
    }
}

fn check_launcher(launcher: &Launcher) -> Verdict {
    match launcher {
        Launcher::OnPath(file) => Verdict::ok(LAUNCHER, format!("`{PROGRAM}` is `{}`", file.display())),
        Launcher::Beside(_) => {
            Verdict::ok(LAUNCHER, format!("`{PROGRAM}` is not on PATH, so the configuration has its full path"))
        }
        Launcher::Missing => failed(LAUNCHER, Problem::new(format!("`{PROGRAM}` is not on PATH")), &put_on_path()),
    }
}

fn check_server(launcher: &Launcher, launch: &Launch, patience: Duration, context: &Context) -> Verdict {
    let program = match launcher {
        Launcher::OnPath(file) | Launcher::Beside(file) => file,
        Launcher::Missing => Path::new(PROGRAM),
    };
    let mut command = Command::new(program);
    // A client passes on only what its configuration says.
    command.args(&launch.args).env_remove("OKFY_HOME").envs(&launch.env).current_dir(&context.directory);
    match forge_server::mcp::probe(command, patience) {
        Ok(probe) => match TOOLS.iter().find(|tool| !probe.tools.iter().any(|offered| offered == *tool)) {
            None => Verdict::ok("mcp_probe", format!("the server answers, with {}", count(probe.tools.len(), "tool"))),
            Some(tool) => {
                let message = format!("`{}` has no tool `{tool}`, so it is not this Forge", program.display());
                failed("mcp_probe", Problem::new(message), &put_on_path())
            }
        },
        Err(problem) => {
            let fix = format!("run `{}` to see why; a slow machine needs a longer `--probe-timeout`", launch.display);
            failed("mcp_probe", Problem::new(format!("`{}` does not serve: {problem}", program.display())), &fix)
        }
    }
}

fn to_json(check: &Verdict) -> Value {
    let (kind, source) = check.check.split_once(':').unwrap_or((&check.check, ""));
    let label = match kind {
        "source" => "Registered source",
        "source_home" => "Folder of sources",
        "bundle" => "Bundle",
        "freshness" => "Freshness",
        LAUNCHER => "Launcher",
        _ => "MCP probe",
    };
    let severity = match check.status {
        Status::Ok => "pass",
        Status::Warning => "warn",
        Status::Failure => "fail",
    };
    // OKFy names this check after its own launcher.
    let id = if kind == LAUNCHER { "npx" } else { &check.check };
    let label = format!("{label} {source}");
    let mut fields = json!({"id": id, "label": label.trim_end(), "severity": severity, "message": check.message});
    check.fix.iter().for_each(|fix| fields["fix"] = json!(fix));
    fields
}
