//! `forge hook`. Whatever happens, it prints one JSON object and exits with 0 within a second.

mod respond;

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use forge_agents::hook::{Answer, Event, HookLog, Moment};
use forge_agents::setup::hooks_may_act;
use forge_recall::Place;
use forge_store::{Problem, Project, Store};
use jiff::Timestamp;
use serde_json::json;

use super::Outcome;
use crate::ui::Ui;

/// Work that is not done by then is abandoned, which the store takes as it does a crash.
const DEADLINE: Duration = Duration::from_millis(850);
const LOCK_WAIT: Duration = Duration::from_millis(600);
/// An unoptimised build does the same work some ten times slower.
const SLOWNESS: u32 = if cfg!(debug_assertions) { 10 } else { 1 };

/// Answer one event of an agent's client, from stdin
///
/// `forge setup` registers this. It tells the client and the event from the payload, always prints one JSON object and
/// always exits with 0. `forge doctor` shows when it last ran or failed.
#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(Args {}: Args, place: &Place, _: &Ui) -> Outcome {
    answer(Some(place.directory.clone()));
    Ok(())
}

/// If this is a hook call, its `-C`. The parser is kept out of it, since a usage error would block the agent.
pub(crate) fn is_called(arguments: &[OsString]) -> Option<Option<PathBuf>> {
    let (mut words, mut command, mut directory) = (arguments.iter().skip(1), None, None);
    while let Some(word) = words.next() {
        match word.to_str() {
            Some("--help" | "-h") => return None,
            Some("-C") => directory = words.next().map(PathBuf::from),
            Some(flag) if flag.starts_with('-') => {}
            _ => command = command.or(Some(word)),
        }
    }
    (command? == "hook").then_some(directory)
}

/// How far the work has come.
enum Progress {
    Read(Box<Event>),
    Found(Project),
    Done(Result<Answer, Problem>),
}

pub(crate) fn answer(directory: Option<PathBuf>) {
    // Some clients show stderr to the model.
    std::panic::set_hook(Box::new(|_| {}));
    let (started, (sender, receiver)) = (Instant::now(), mpsc::channel());
    let _worker = std::thread::Builder::new().stack_size(8 << 20).spawn(move || {
        let done = catch_unwind(AssertUnwindSafe(|| work(directory, &sender))).unwrap_or_else(|panic| {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Problem::new(format!("a bug in Forge: {}", cause.unwrap_or("unknown"))))
        });
        sender.send(Progress::Done(done))
    });

    let (mut event, mut project) = (None, None);
    let done = loop {
        // Waiting for input takes no longer in a slow build.
        let deadline = if event.is_some() { DEADLINE * SLOWNESS } else { DEADLINE };
        match receiver.recv_timeout(deadline.saturating_sub(started.elapsed())) {
            Ok(Progress::Read(read)) => event = Some(*read),
            Ok(Progress::Found(found)) => project = Some(found),
            Ok(Progress::Done(done)) => break done,
            Err(_) => break Err(Problem::new("it ran out of time")),
        }
    };

    let at_start = project.is_some() && event.as_ref().is_some_and(|event| event.moment() == Moment::Start);
    let excuse = Answer {
        context: at_start.then(|| "Forge's brief is not ready; forge_load returns the same.".to_owned()),
        notice: None,
    };
    let output = event.as_ref().map_or_else(|| json!({}), |event| event.render(done.as_ref().unwrap_or(&excuse)));
    let _ = writeln!(std::io::stdout(), "{output}");
    match (project.as_ref().map(HookLog::of), &event, done) {
        (Some(log), Some(event), Ok(_)) => log.ran(event, Timestamp::now()),
        (Some(log), event, Err(problem)) => log.failed(event.as_ref(), Timestamp::now(), problem),
        _ => {}
    }
}

fn work(directory: Option<PathBuf>, progress: &Sender<Progress>) -> Result<Answer, Problem> {
    if std::io::stdin().is_terminal() {
        return Ok(Answer::default());
    }
    let event = Event::read(std::io::stdin().lock());
    event.iter().for_each(|event| drop(progress.send(Progress::Read(Box::new(event.clone())))));

    let cwd = event.as_ref().ok().and_then(|event| event.cwd.as_deref());
    let mut place = crate::place(directory.as_deref())?.enter(cwd)?;
    place.options.lock_wait = LOCK_WAIT;
    // Setting up the merge driver runs Git.
    place.options.program = None;
    let may_act = |store: &Store| hooks_may_act(store.project(), &place.home);
    let Some(store) = place.store_if_any()?.filter(may_act) else { return Ok(Answer::default()) };
    let _ = progress.send(Progress::Found(store.project().clone()));
    respond::to(&event?, &store, &place)
}
