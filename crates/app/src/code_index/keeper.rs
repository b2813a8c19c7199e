//! The server's upkeep of the code index, which hooks read but never update.
//!
//! Nothing happens until a hook runs or a tool draws on code, so a server that is only asked what it offers writes
//! nothing. The update runs as a child process, which takes its memory with it.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use forge_agents::hook::HookLog;
use forge_code::Wait;
use forge_store::Project;
use jiff::SignedDuration;

use crate::Context;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// The hook of a session's start may run before the server does.
const HOOKS_SINCE: SignedDuration = SignedDuration::from_secs(30);
/// For edits that no hook tells of, while the session is in use.
const UPDATE_EVERY: Duration = Duration::from_secs(60);
const IDLE_AFTER: Duration = Duration::from_secs(30 * 60);

/// Stops when dropped.
pub struct Keeper {
    running: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Keeper {
    pub fn start(context: &Context) -> Self {
        let context = context.clone();
        let (stop, stopped) = mpsc::channel();
        let thread = std::thread::Builder::new().spawn(move || keep(&context, &stopped));
        Self { running: thread.ok().map(|thread| (stop, thread)) }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn keep(context: &Context, stopped: &Receiver<()>) {
    let Some(program) = &context.options.program else { return };
    let mut last_hook = Some((context.options.clock)() - HOOKS_SINCE);
    let mut last_use: Option<Instant> = None;
    let mut last_update = Instant::now();
    let mut pause = LOOK_EVERY;
    while sleep(stopped, pause) {
        pause = LOOK_EVERY;
        let Ok(Some(project)) = Project::discover(&context.directory, &context.home) else { continue };
        let hook = HookLog::of(&project).read().iter().filter_map(|activity| activity.last_run).max();
        let is_used = context.code.is_used.swap(false, Ordering::Relaxed) || hook > last_hook;
        last_hook = last_hook.max(hook);
        if is_used {
            last_use = Some(Instant::now());
            context.code.cortex.start(Wait::Never);
        }
        let is_active = last_use.is_some_and(|time| time.elapsed() < IDLE_AFTER);
        if is_used || is_active && last_update.elapsed() > UPDATE_EVERY {
            let started = Instant::now();
            update(program, project.root(), stopped);
            last_update = Instant::now();
            // However large the project, this takes a small share of the time.
            pause = (started.elapsed() * 10).clamp(LOOK_EVERY, UPDATE_EVERY);
        }
    }
}

/// False once the server is ending.
fn sleep(stopped: &Receiver<()>, time: Duration) -> bool {
    stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout)
}

/// A failure shows where the index is next used.
fn update(program: &Path, root: &Path, stopped: &Receiver<()>) {
    let mut command = Command::new(program);
    command
        .args(["code", "--update"])
        .current_dir(root)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let Ok(mut child) = command.spawn() else { return };
    while matches!(child.try_wait(), Ok(None)) && sleep(stopped, Duration::from_millis(20)) {}
    let _ = child.kill().and_then(|()| child.wait());
}
