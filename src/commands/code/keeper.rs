//! The server's upkeep of the code index, which hooks read but never update.
//!
//! Nothing happens until a hook runs or a tool draws on code, so a server that is only asked what it offers writes
//! nothing. The update runs as a child process, which takes its memory with it.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use forge_agents::hook::HookLog;
use forge_app::Context;
use forge_code::Wait;
use forge_store::Project;
use jiff::{SignedDuration, Timestamp};

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// The hook of a session's start may run before the server does.
const HOOKS_SINCE: SignedDuration = SignedDuration::from_secs(30);
/// For edits that no hook tells of, while the session is in use.
const UPDATE_EVERY: Duration = Duration::from_secs(60);
const IDLE_AFTER: Duration = Duration::from_secs(30 * 60);

/// Stops when dropped.
pub(crate) struct Keeper {
    running: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Keeper {
    pub(crate) fn start(context: &Context) -> Self {
        let cortex = super::cortex(context);
        forge_server::mcp::use_cortex(cortex.clone());
        let (directory, home, program) =
            (context.directory.clone(), context.home.clone(), context.options.program.clone());
        let (stop, stopped) = mpsc::channel();
        let keep = move || {
            let (mut last_hook, mut last_use) = (Timestamp::now() - HOOKS_SINCE, None);
            let (mut last_update, mut pause) = (Instant::now(), LOOK_EVERY);
            while sleep(&stopped, std::mem::replace(&mut pause, LOOK_EVERY)) {
                let Some((project, program)) =
                    Project::discover(&directory, &home).ok().flatten().zip(program.as_ref())
                else {
                    continue;
                };
                let hook = HookLog::of(&project).read().iter().filter_map(|activity| activity.last_run).max();
                let hook = hook.filter(|time| *time > last_hook).inspect(|time| last_hook = *time);
                let is_used = forge_server::mcp::take_wish_for_code() || hook.is_some();
                last_use = is_used.then(Instant::now).or(last_use.filter(|time: &Instant| time.elapsed() < IDLE_AFTER));
                if is_used {
                    cortex.start(Wait::Never);
                }
                if is_used || last_use.is_some() && last_update.elapsed() > UPDATE_EVERY {
                    let started = Instant::now();
                    update(program, project.root(), &stopped);
                    // However large the project, this takes a small share of the time.
                    (last_update, pause) = (Instant::now(), (started.elapsed() * 10).clamp(LOOK_EVERY, UPDATE_EVERY));
                }
            }
        };
        Self { running: std::thread::Builder::new().spawn(keep).ok().map(|thread| (stop, thread)) }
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
