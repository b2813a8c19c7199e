//! Whether sources can be served, and the configuration that would serve them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use forge_agents::{Client, PROGRAM};
use forge_base::text::count;
use forge_base::{Problem, mcp, time};
use forge_docs::crawl::{Overview, Sources, Status, Website};
use forge_docs::okf;
use jiff::Timestamp;

use super::setup::{Served, Setup, as_argument, default_okfy_home, shell_word};
use crate::{Context, Diagnosis, Health, Launcher};

const TOOLS: [&str; 6] =
    ["search_concepts", "read_concept", "get_neighbors", "list_types", "list_tags", "bundle_summary"];

pub struct Examination {
    /// Without any, every source.
    pub names: Vec<String>,
    /// When a source is stale, instead of its own maximum age.
    pub max_age: Option<Duration>,
    /// Why the source could not be added just now.
    pub failure: Option<Problem>,
    pub client: Option<Client>,
    pub launcher: Launcher,
    /// How long the server may take to list its tools.
    pub probe_timeout: Duration,
    /// A time as the user reads it.
    pub show_time: fn(Timestamp) -> String,
}

pub struct Checkup {
    pub names: Vec<String>,
    pub is_workspace: bool,
    pub default_okfy_home: Option<PathBuf>,
    pub setup: Setup,
    pub checks: Vec<Diagnosis>,
}

/// Fetches nothing. With several sources, or all, the checks of each are named `bundle:NAME` and `freshness:NAME`.
pub fn doctor(context: &Context, exam: Examination) -> Checkup {
    let (websites, unknown) = find(context, &exam.names);
    let is_all = exam.names.is_empty();
    let names = if is_all { websites.iter().map(|website| website.name.clone()).collect() } else { exam.names };
    let is_workspace = is_all || names.len() > 1;
    let served: Vec<Served> = names.iter().map(|name| Served { name: name.clone(), folder: None }).collect();
    let setup = Setup::of(exam.client, &exam.launcher, (!is_all).then_some(&served), &context.home);

    let unreadable = || websites.iter().find_map(|website| website.manifest().err());
    let mut checks = vec![match exam.failure.or(unknown).or_else(unreadable) {
        Some(problem) => Diagnosis::failure_or(
            "source",
            problem,
            "remove that cause, and run `forge docs init` again with `--force`",
        ),
        None => Diagnosis::ok("source", format!("registered: `{}`", names.join("`, `"))),
    }];
    checks.extend(context.home.okfy.as_deref().map(check_home));
    for website in &websites {
        let id = |check: &str| if is_workspace { format!("{check}:{}", website.name) } else { check.to_owned() };
        let source = website.overview((context.options.clock)(), exam.max_age);
        let fix = format!("run `forge docs update {}`", as_argument(&source.name));
        checks.push(check_bundle(&id("bundle"), &source.bundle_path, &fix));
        checks.push(check_freshness(&id("freshness"), source, exam.show_time, &fix));
    }
    checks.push(check_launcher(&exam.launcher));
    // Docs whose refresh failed can still be served.
    let obstacle = checks.iter().find(|check| check.status == Health::Failure && !check.check.starts_with("freshness"));
    checks.push(match obstacle {
        Some(check) => {
            Diagnosis::warning("mcp_probe", Problem::new(format!("skipped, since `{}` failed", check.check)))
        }
        None => check_server(context, &exam.launcher, &setup, exam.probe_timeout),
    });
    Checkup { names, is_workspace, default_okfy_home: default_okfy_home(&context.home), setup, checks }
}

/// The sources of these names or, without names, all; and why one is missing.
fn find(context: &Context, names: &[String]) -> (Vec<Website>, Option<Problem>) {
    let sources = match Sources::of(&context.home) {
        Ok(sources) => sources,
        Err(problem) => return (Vec::new(), Some(problem)),
    };
    if names.is_empty() {
        let nothing = Problem::new("no source is registered").with_hint("`forge docs init NAME URL` registers one");
        return match sources.all() {
            Ok(all) if all.is_empty() => (all, Some(nothing)),
            Ok(all) => (all, None),
            Err(problem) => (Vec::new(), Some(problem)),
        };
    }
    let unknown = |name: &String| {
        let problem = sources.get(name).err()?;
        let for_folder = format!("for a folder, run `forge docs activate {}`", shell_word(name));
        Some(if context.directory.join(name).is_dir() { problem.with_hint(for_folder) } else { problem })
    };
    (names.iter().filter_map(|name| sources.find(name)).collect(), names.iter().find_map(unknown))
}

fn check_home(home: &Path) -> Diagnosis {
    match home.is_dir().then(|| tempfile::tempfile_in(home).err()).flatten() {
        None => Diagnosis::ok("source_home", format!("`{}`", home.display())),
        Some(error) => {
            let problem =
                Problem::new(format!("`{}` cannot be written, so nothing is refreshed: {error}", home.display()));
            Diagnosis::warning("source_home", problem.with_hint("make it writable, or set OKFY_HOME to another folder"))
        }
    }
}

fn check_bundle(id: &str, bundle: &Path, fix: &str) -> Diagnosis {
    let summary = okf::validate(bundle);
    let concepts = summary.stats.concept_count;
    let fault = match summary.first_error() {
        _ if concepts == 0 => format!("`{}` holds no concept", bundle.display()),
        Some(first) => {
            let path = first.path.as_deref().unwrap_or(".");
            format!("{}, the first in `{path}`: {}", count(summary.error_count, "error"), first.message)
        }
        None => {
            let warnings = count(summary.stats.warning_count, "warning");
            return Diagnosis::ok(id, format!("valid, with {} and {warnings}", count(concepts, "concept")));
        }
    };
    Diagnosis::failure_or(id, Problem::new(fault), fix)
}

fn check_freshness(id: &str, source: Overview, show_time: fn(Timestamp) -> String, fix: &str) -> Diagnosis {
    let mut message = source.status.to_string();
    if let Some(at) = source.last_successful_refresh_at.as_deref().and_then(time::parse) {
        message += &format!("; refreshed {}", show_time(at));
    }
    if let Some(failure) = source.last_error {
        message += &format!("; last error: {}", failure.message);
    }
    match source.status {
        Status::Fresh => Diagnosis::ok(id, message),
        Status::Refreshing => Diagnosis::warning(id, Problem::new(message).with_hint("wait for the refresh to end")),
        Status::Stale => Diagnosis::warning(id, Problem::new(message).with_hint(fix)),
        Status::Failed | Status::Missing => Diagnosis::failure_or(id, Problem::new(message), fix),
    }
}

fn check_launcher(launcher: &Launcher) -> Diagnosis {
    match &launcher.file {
        Some(file) if launcher.is_on_path => Diagnosis::ok("launcher", format!("`{PROGRAM}` is `{}`", file.display())),
        Some(_) => {
            Diagnosis::ok("launcher", format!("`{PROGRAM}` is not on PATH, so the configuration has its full path"))
        }
        None => Diagnosis::failure_or("launcher", Problem::new(format!("`{PROGRAM}` is not on PATH")), &launcher.fix),
    }
}

fn check_server(context: &Context, launcher: &Launcher, setup: &Setup, timeout: Duration) -> Diagnosis {
    let program = launcher.file.as_deref().unwrap_or(Path::new(PROGRAM));
    let launch = &setup.command;
    let mut command = Command::new(program);
    // A client passes on only what its configuration says.
    command.args(&launch.args).env_remove("OKFY_HOME").envs(&launch.env).current_dir(&context.directory);
    match mcp::probe(command, timeout).map(|probe| probe.tools) {
        Ok(offered) => match TOOLS.iter().find(|tool| !offered.iter().any(|name| name == *tool)) {
            None => Diagnosis::ok("mcp_probe", format!("the server answers, with {}", count(offered.len(), "tool"))),
            Some(tool) => {
                let message = format!("`{}` has no tool `{tool}`, so it is not this Forge", program.display());
                Diagnosis::failure_or("mcp_probe", Problem::new(message), &launcher.fix)
            }
        },
        Err(problem) => {
            let fix = format!("run `{}` to see why; a slow machine needs a longer `--probe-timeout`", launch.display);
            Diagnosis::failure_or(
                "mcp_probe",
                Problem::new(format!("`{}` does not serve: {problem}", program.display())),
                &fix,
            )
        }
    }
}
