//! A scratch project and a minimal client.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) use crate::report::Report;

pub(crate) const FORGE: &str = env!("CARGO_BIN_EXE_forge");
const ROUNDS: usize = 41;
/// `/proc` counts CPU time in hundredths of a second.
const MILLISECONDS_PER_TICK: f64 = 10.0;

pub(crate) struct Project(TempDir);

impl Project {
    pub(crate) fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(project.path("")).unwrap();
        project.run("git", &["init", "-q"]);
        project.run(FORGE, &["init"]);
        project
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join("project").join(path)
    }

    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path(""))
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.0.path());
        command
    }

    pub(crate) fn run(&self, program: &str, args: &[&str]) -> String {
        let output =
            self.command(program).args(args).output().unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub(crate) fn forge(&self, args: &[&str]) -> String {
        self.run(FORGE, args)
    }

    pub(crate) fn spawn(&self, args: &[&str]) -> Child {
        self.command(FORGE).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
    }

    pub(crate) fn serve(&self) -> Server {
        self.serve_with(&["serve"])
    }

    pub(crate) fn start(&self, program: &str, args: &[&str]) -> Server {
        Server::start(self.command(program).args(args))
    }

    pub(crate) fn serve_with(&self, args: &[&str]) -> Server {
        self.start(FORGE, args).initialised()
    }
}

pub(crate) struct Server {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Server {
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub(crate) fn initialised(mut self) -> Self {
        self.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}));
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        self
    }

    fn send(&mut self, message: Value) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        self.receive()
    }

    /// The next message that is not a notification.
    pub(crate) fn receive(&mut self) -> Value {
        loop {
            let mut line = String::new();
            self.output.read_line(&mut line).unwrap();
            let mut message: Value = serde_json::from_str(&line).unwrap();
            if message["method"].is_null() {
                return message["result"].take();
            }
        }
    }

    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert!(result.is_object() && result["isError"] != true, "{result}");
        result
    }

    fn proc_file(&self, name: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{name}", self.child.id())).expect("Linux's /proc")
    }

    /// A memory figure of `/proc/PID/status`.
    pub(crate) fn mebibytes(&self, field: &str) -> f64 {
        mebibytes(&self.child, field).expect("Linux's /proc")
    }

    /// User and system time so far, over all threads.
    pub(crate) fn cpu_milliseconds(&self) -> f64 {
        cpu_milliseconds(&self.proc_file("stat"), 13)
    }

    /// As [`Self::cpu_milliseconds`], fine enough for one call, but only over the threads that are still there.
    pub(crate) fn exact_cpu_milliseconds(&self) -> f64 {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.id())).expect("Linux's /proc").flatten();
        let times = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("schedstat")).ok());
        times.map(|text| text.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e6).sum()
    }
}

/// A memory figure of a process that is still running.
pub(crate) fn mebibytes(child: &Child, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    let kibibytes: f64 =
        status.lines().find(|line| line.starts_with(field))?.split_whitespace().nth(1)?.parse().ok()?;
    Some(kibibytes / 1024.0)
}

/// User and system time so far, of every child process that has ended.
pub(crate) fn children_cpu_milliseconds() -> f64 {
    cpu_milliseconds(&std::fs::read_to_string("/proc/self/stat").expect("Linux's /proc"), 15)
}

/// The milliseconds of CPU that each job's processes take for one run. They take turns, as a machine's speed drifts.
///
/// The system counts in hundredths of a second, so a quick job needs more runs in each turn.
pub(crate) fn cpu_in_turn<const N: usize>(jobs: [(usize, &dyn Fn(usize)); N]) -> [f64; N] {
    const TURNS: usize = 5;
    let mut times = [0.0; N];
    for _ in 0..TURNS {
        for ((runs, job), time) in jobs.iter().zip(&mut times) {
            let before = children_cpu_milliseconds();
            (0..*runs).for_each(job);
            *time += (children_cpu_milliseconds() - before) / (runs * TURNS) as f64;
        }
    }
    times
}

fn cpu_milliseconds(stat: &str, first_field: usize) -> f64 {
    let ticks: f64 = stat.split(' ').skip(first_field).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum();
    ticks * MILLISECONDS_PER_TICK
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}

/// The milliseconds that `action` takes, without dropping what it returns.
pub(crate) fn time<T>(action: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _result = action();
    start.elapsed().as_secs_f64() * 1000.0
}

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median milliseconds of `action`, and their ratio to an empty Node process, the two run in turn.
pub(crate) fn against_node<T>(project: &Project, action: impl FnMut(usize) -> T) -> (f64, f64) {
    against(project, "node", &["-e", "0"], action)
}

/// As [`against_node`], for any program.
pub(crate) fn against<T>(
    project: &Project,
    program: &str,
    args: &[&str],
    mut action: impl FnMut(usize) -> T,
) -> (f64, f64) {
    // Or else a hook's own sync waits for the files that the benchmarks have written.
    project.run("sync", &[]);
    let pairs = (0..ROUNDS).map(|round| (time(|| action(round)), time(|| project.run(program, args))));
    let [ours, theirs] = <[Vec<f64>; 2]>::from(pairs.unzip::<_, _, Vec<_>, Vec<_>>()).map(median);
    (ours, ours / theirs)
}
