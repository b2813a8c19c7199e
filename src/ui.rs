//! The one writer: data to stdout, everything else to stderr.

mod text;

use std::cell::Cell;
use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use forge_base::Problem;
use indicatif::{ProgressBar, ProgressStyle};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use self::text::{CYAN, printable, printable_json};

pub(crate) use forge_base::text::count;

pub(crate) use self::text::{FAINT, GREEN, RED, STRONG, Style, YELLOW};

pub(crate) struct Ui {
    json: bool,
    /// The exit code.
    code: Cell<u8>,
}

impl Ui {
    pub(crate) fn new(json: bool) -> Self {
        Self { json, code: Cell::new(0) }
    }

    pub(crate) fn is_json(&self) -> bool {
        self.json
    }

    /// Prints a command's result, in whichever form was asked for.
    pub(crate) fn report(&self, json: impl FnOnce() -> Value, text: impl FnOnce() -> String) {
        self.print(&if self.json { format!("{}\n", json()) } else { text() });
    }

    /// Prints text that `--json` leaves out.
    pub(crate) fn say(&self, text: impl Display) {
        if !self.json {
            self.print(&format!("{text}\n"));
        }
    }

    pub(crate) fn print(&self, text: &str) {
        let text = if self.json { printable_json(text) } else { printable(text) };
        let mut stdout = anstream::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            // A closed pipe means that the reader has all it wants.
            Err(error) if error.kind() != ErrorKind::BrokenPipe && self.code.replace(1) == 0 => {
                self.tell("error", RED, &format!("cannot write the output: {error}"));
            }
            _ => {}
        }
    }

    /// A bar for `total` bytes. It is drawn only on a terminal, and never under `--json`.
    pub(crate) fn byte_bar(&self, label: &'static str, total: u64) -> ProgressBar {
        self.bar(label, total, "{bytes}/{total_bytes}")
    }

    /// As [`Self::byte_bar`], for `total` things.
    pub(crate) fn count_bar(&self, label: &'static str, total: u64) -> ProgressBar {
        self.bar(label, total, "{pos}/{len}")
    }

    fn bar(&self, label: &'static str, total: u64, figures: &str) -> ProgressBar {
        if self.json {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template(&format!("{{msg}} [{{bar:24}}] {figures}, {{eta}} left"));
        let style = style.expect("the template is valid").progress_chars("=> ");
        ProgressBar::new(total).with_style(style).with_message(label)
    }

    /// For a wait of unknown length. It is drawn as [`Self::byte_bar`] is.
    pub(crate) fn spinner(&self, label: &'static str) -> ProgressBar {
        let spinner = if self.json { ProgressBar::hidden() } else { ProgressBar::new_spinner().with_message(label) };
        spinner.enable_steady_tick(std::time::Duration::from_millis(120));
        spinner
    }

    pub(crate) fn warn(&self, problems: &[Problem]) {
        for problem in problems {
            self.tell("warning", YELLOW, &problem.message);
            problem.hint.iter().for_each(|hint| self.hint(hint));
        }
    }

    /// The first few. `forge doctor` lists all.
    pub(crate) fn warn_briefly(&self, problems: &[Problem]) {
        self.warn(&problems[..problems.len().min(3)]);
    }

    pub(crate) fn hint(&self, text: &str) {
        if !self.json {
            self.tell("hint", CYAN, text);
        }
    }

    pub(crate) fn error(&self, problem: &Problem) {
        if self.json {
            return self.print(&format!("{}\n", json!({"error": problem})));
        }
        self.tell("error", RED, &problem.message);
        problem.hint.iter().for_each(|hint| self.hint(hint));
    }

    fn tell(&self, label: &str, style: Style, text: &str) {
        self.print_aside(&format!("{style}{label}:{style:#} {}\n", text.replace(['\n', '\t'], " ")));
    }

    /// As [`Self::print`], to stderr.
    pub(crate) fn print_aside(&self, text: &str) {
        let _ = anstream::stderr().write_all(printable(text).as_bytes());
    }

    /// Tells of a failure that the command outlived. Under `--json` its report holds it instead.
    pub(crate) fn complain(&self, problem: &Problem) {
        if !self.json {
            self.error(problem);
        }
    }

    /// As it has if its output could not be written.
    pub(crate) fn has_failed(&self) -> bool {
        self.code.get() != 0
    }

    /// Makes the exit code 1, for a command whose report holds failures.
    pub(crate) fn fail(&self) {
        self.fail_with(1);
    }

    /// Raises the exit code to `code`.
    pub(crate) fn fail_with(&self, code: u8) {
        self.code.set(self.code.get().max(code));
    }

    pub(crate) fn exit_code(&self) -> ExitCode {
        ExitCode::from(self.code.get())
    }
}

/// Outside a project, the libraries' hint is for an agent. A person's way in is `forge setup`.
pub(crate) fn for_a_person(problem: Problem) -> Problem {
    if !forge_app::is_no_project(&problem) {
        return problem;
    }
    problem.with_hint(
        "in the project's root, `forge setup` creates one and connects your agents; `forge init` only creates it",
    )
}

/// Runs `work`, which tells how much it has done of how much, and then clears the bar.
pub(crate) fn with_bar<T>(bar: ProgressBar, work: impl FnOnce(&dyn Fn(u64, u64)) -> T) -> T {
    let done = work(&|done, total| {
        bar.set_length(total);
        bar.set_position(done);
    });
    bar.finish_and_clear();
    done
}

/// A time in the user's zone, in a form that `--at` takes.
pub(crate) fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S %:z").to_string().replace("+00:00", "UTC")
}
