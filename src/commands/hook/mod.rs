//! `forge hook`. Whatever happens, it prints one JSON object and exits with 0 within a second.

mod catch_up;

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use forge_agents::hook::{Answer, Event, HookLog, Moment};
use forge_app::hook::Answered;
use forge_app::{Context, Project};
use forge_base::Problem;
use forge_base::budget::line;
use jiff::Timestamp;
use serde_json::json;

use super::Outcome;
use crate::ui::Ui;

/// Work that is not done by then is abandoned, which the store takes as it does a crash.
const DEADLINE: Duration = Duration::from_millis(850);
/// No wait for a lock goes on after this.
const LOCK_WAIT: Duration = Duration::from_millis(600);
const OUT_OF_TIME: &str = "it ran out of time";
const PROBLEM_BYTES: usize = 600;
/// An unoptimised build does the same work some ten times slower.
const SLOWNESS: u32 = if cfg!(debug_assertions) { 10 } else { 1 };

/// Answer one event of an agent's client, from stdin
///
/// `forge setup` registers this. It tells the client and the event from the payload, always prints one JSON object and
/// always exits with 0. `forge doctor` shows when it last ran or failed.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Finish the work of a hook that ran out of time
    #[arg(long, hide = true)]
    catch_up: bool,
}

pub(crate) fn run(args: Args, context: &Context, _: &Ui) -> Outcome {
    if args.catch_up {
        return forge_app::hook::catch_up(context);
    }
    answer(Some(context.directory.clone()));
    Ok(())
}

/// If this is a hook call, its `-C`. The parser is kept out of it, since a usage error would block the agent.
pub(crate) fn is_called(arguments: &[OsString]) -> Option<Option<PathBuf>> {
    let mut words = arguments.iter().skip(1);
    let mut command = None;
    let mut directory = None;
    while let Some(word) = words.next() {
        match word.to_str() {
            Some("--help" | "-h" | catch_up::FLAG) => return None,
            Some("-C") => directory = words.next().map(PathBuf::from),
            Some(flag) if flag.starts_with('-') => {}
            _ => command = command.or(Some(word)),
        }
    }
    (command? == "hook").then_some(directory)
}

/// How far the work has come. Whoever takes it gives the answer.
#[derive(Default)]
struct Progress {
    event: Option<Event>,
    project: Option<Project>,
}

type Shared = Mutex<Option<Progress>>;

pub(crate) fn answer(directory: Option<PathBuf>) {
    // Some clients show stderr to the model.
    std::panic::set_hook(Box::new(|_| {}));
    let started = Instant::now();
    let progress = Arc::new(Mutex::new(Some(Progress::default())));
    let watched = Arc::clone(&progress);
    let watchdog = std::thread::Builder::new().spawn(move || {
        std::thread::sleep(DEADLINE.saturating_sub(started.elapsed()));
        // Waiting for input takes no longer in a slow build.
        if note(&watched, |progress| progress.event.is_some()) == Some(true) {
            std::thread::sleep((DEADLINE * SLOWNESS).saturating_sub(started.elapsed()));
        }
        let project = note(&watched, |progress| progress.project.clone()).flatten();
        finish(&watched, Err(Problem::new(OUT_OF_TIME)));
        project.inspect(catch_up::start);
        std::process::exit(0);
    });
    let done = catch_unwind(AssertUnwindSafe(|| work(directory, &progress, started))).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Problem::new(format!("a bug in Forge: {}", cause.unwrap_or("unknown"))))
    });
    if !finish(&progress, done) {
        // The watchdog has answered, and ends the process once it has passed the work on.
        let _ = watchdog.map(std::thread::JoinHandle::join);
    }
}

fn note<T>(progress: &Shared, change: impl FnOnce(&mut Progress) -> T) -> Option<T> {
    progress.lock().unwrap_or_else(PoisonError::into_inner).as_mut().map(change)
}

/// Answers and logs, or returns `false` if the other thread has. The lock keeps that one from exiting meanwhile.
fn finish(progress: &Shared, done: Result<Answered, Problem>) -> bool {
    let mut progress = progress.lock().unwrap_or_else(PoisonError::into_inner);
    let Some(Progress { event, project }) = progress.take() else {
        done.into_iter().for_each(Answered::take_back);
        return false;
    };
    let at_start = project.is_some() && event.as_ref().is_some_and(|event| event.moment() == Moment::Start);
    let context = done.as_ref().err().filter(|_| at_start).map(|problem| match problem.message.as_str() {
        OUT_OF_TIME => "Forge's brief is not ready; forge_load returns the same.".to_owned(),
        _ => format!("Forge cannot give this project's brief: {}", line(&problem.to_string(), PROBLEM_BYTES)),
    });
    let unchecked = match event.as_ref().filter(|_| project.is_some()) {
        Some(event) if event.moment() == Moment::BeforeTool => Some("this call went ahead, and was"),
        Some(event) if event.is_stop() => Some("this turn was"),
        _ => None,
    };
    let notice = |(what, problem): (&str, &Problem)| {
        format!("Forge: {what} not checked against your rules: {}", line(&problem.message, PROBLEM_BYTES))
    };
    let excuse =
        Answer { context, notices: Vec::from_iter(unchecked.zip(done.as_ref().err()).map(notice)), gate: None };
    let output = event
        .as_ref()
        .map_or_else(|| json!({}), |event| event.render(done.as_ref().map_or(&excuse, |done| &done.answer)));
    let written = writeln!(std::io::stdout(), "{output}");
    match (project.as_ref().map(HookLog::of), &event, done) {
        (_, _, Ok(done)) if written.is_err() => done.take_back(),
        (Some(log), Some(event), Ok(_)) => log.ran(event, Timestamp::now()),
        (Some(log), event, Err(problem)) => log.failed(event.as_ref(), Timestamp::now(), problem),
        _ => {}
    }
    true
}

fn work(directory: Option<PathBuf>, progress: &Shared, started: Instant) -> Result<Answered, Problem> {
    if std::io::stdin().is_terminal() {
        return Ok(Answered::default());
    }
    let event = Event::read(std::io::stdin().lock());
    note(progress, |progress| progress.event = event.as_ref().ok().cloned());

    let mut here = crate::context(directory.as_deref())?;
    here.options.lock_wait = LOCK_WAIT;
    here.options.give_up = Arc::new(move || started.elapsed() > LOCK_WAIT);
    // Setting up the merge driver runs Git.
    here.options.program = None;
    let named = event.as_ref().map(Event::directories).unwrap_or_default();
    let places = named.iter().copied().map(Some).chain(named.is_empty().then_some(None));
    let open = |place| -> Result<_, Problem> {
        let context = here.enter(place)?;
        let store = context.store_for_hook()?.filter(|store| store.project().allows_hooks(&context.home));
        Ok(store.map(|store| (context, store)))
    };
    let Some((context, store)) = places.map(open).find_map(Result::transpose).transpose()? else {
        return Ok(Answered::default());
    };
    note(progress, |progress| progress.project = Some(store.project().clone()));
    forge_app::hook::answer(&event?, &store, &context)
}
