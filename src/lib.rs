//! The command line. It alone reads the environment and prints.

mod commands;
mod ui;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgMatches, FromArgMatches};
use forge_app::CodeSession;
use forge_app::consult::Provider;
use forge_app::docs::PackageEnvironment;
use forge_app::{Context, Home, Options};
use forge_base::Problem;
use forge_base::budget::is_unseen;

use crate::commands::{Cli, Command};
use crate::ui::{Ui, for_a_person};

pub use crate::commands::definition;

const USAGE_ERROR: u8 = 2;

/// Runs the program. Under the name `forge-mcp` it serves when given no arguments, so a package can hold one file
/// under both names.
pub fn main() -> ExitCode {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    if matches!(&arguments[..], [name] if Path::new(name).file_stem().is_some_and(|name| name.eq_ignore_ascii_case(forge_agents::PROGRAM)))
    {
        arguments.push("serve".into());
    }
    if let Some(directory) = commands::hook::is_called(&arguments) {
        commands::hook::answer(directory);
        return ExitCode::SUCCESS;
    }
    if arguments.get(1..).is_some_and(|words| words == ["help", "all"]) {
        let _ = commands::whole_help().print_help();
        return ExitCode::SUCCESS;
    }
    let cli = match parse(&arguments) {
        Ok(cli) => cli,
        Err(error) => return usage(error, &arguments),
    };
    // The stdout of a server carries JSON-RPC only, errors included.
    let ui = Ui::new(cli.json && !matches!(cli.command, Some(Command::Serve(_))));
    let is_bare = cli.command.is_none();
    let run = |context| match cli.command {
        Some(command) => command.run(&context, &ui),
        None => commands::status::run(&context, &ui),
    };
    match context(cli.directory.as_deref()).and_then(run) {
        Ok(()) => ui.exit_code(),
        Err(problem) if is_bare && !cli.json && forge_app::is_no_project(&problem) => {
            ui.print_aside(&format!("{}\n", definition().render_help()));
            ui.error(&for_a_person(problem));
            ExitCode::from(USAGE_ERROR)
        }
        Err(problem) => {
            ui.error(&for_a_person(problem));
            ExitCode::FAILURE
        }
    }
}

fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    // A client waits for this one, and defining every command takes half a millisecond.
    if arguments.get(1..).is_some_and(|words| words == ["serve"]) {
        return Ok(Cli { directory: None, json: false, command: Some(Command::Serve(Default::default())) });
    }
    Cli::from_arg_matches(&definition().try_get_matches_from(arguments)?)
}

fn usage(mut error: clap::Error, arguments: &[OsString]) -> ExitCode {
    let given = definition().ignore_errors(true).try_get_matches_from(arguments).unwrap_or_default();
    let is_docs = given.subcommand_name() == Some("docs");
    let hint = usage_hint(&error, &given);
    if hint.is_some() {
        // Its guess goes by spelling alone.
        error.remove(ContextKind::SuggestedSubcommand);
    }
    if error.use_stderr() && arguments.iter().take_while(|word| *word != "--").any(|word| word == "--json") {
        let text = error.to_string();
        let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let problem =
            Problem::new(forge_base::budget::line(message, 500)).with_hint(hint.unwrap_or("see `forge --help`"));
        if is_docs { commands::docs::fail(&problem, &Ui::new(true)) } else { Ui::new(true).error(&problem) }
    } else {
        // The parser quotes an argument as it is, and a shell makes arguments of file names.
        let plain: Vec<String> = arguments.iter().map(|word| word.to_string_lossy().replace(is_unseen, " ")).collect();
        if error.use_stderr() && arguments.iter().any(|word| word.to_string_lossy().contains(is_unseen)) {
            let again = definition().try_get_matches_from(plain).err();
            Ui::new(false).print_aside(&again.as_ref().unwrap_or(&error).to_string());
        } else {
            let _ = error.print();
        }
        hint.inspect(|hint| Ui::new(false).hint(hint));
    }
    match error.use_stderr() {
        // `forge docs` exits as OKFy does.
        true if is_docs => ExitCode::FAILURE,
        true => ExitCode::from(USAGE_ERROR),
        false => ExitCode::SUCCESS,
    }
}

fn usage_hint(error: &clap::Error, given: &ArgMatches) -> Option<&'static str> {
    let word = error.get(ContextKind::InvalidSubcommand).or(error.get(ContextKind::InvalidArg))?.to_string();
    match (error.kind(), given.subcommand_name(), word.as_str()) {
        (ErrorKind::InvalidSubcommand, None, "status") => {
            Some("`forge` alone says how the project stands, and `forge brief` where the work does")
        }
        (ErrorKind::InvalidSubcommand, Some("docs"), "list" | "ls" | "status") => {
            Some("`forge docs sources` lists the sources and the attached docs")
        }
        (ErrorKind::UnknownArgument, ..) if !word.starts_with('-') && takes_text(&definition(), given) => {
            Some("put text of several words in quotes")
        }
        _ => None,
    }
}

/// Whether the command that was given has an argument that may hold spaces.
fn takes_text(command: &clap::Command, given: &ArgMatches) -> bool {
    const TEXTS: [&str; 6] = ["text", "query", "reason", "description", "id", "name"];
    match given.subcommand() {
        Some((name, given)) => command.find_subcommand(name).is_some_and(|command| takes_text(command, given)),
        None => command.get_arguments().any(|argument| TEXTS.contains(&argument.get_id().as_str())),
    }
}

fn context(directory: Option<&Path>) -> Result<Context, Problem> {
    let current = std::env::current_dir().map_err(|error| {
        Problem::new(format!("cannot find the current directory: {error}"))
            .with_hint("change to a directory that exists")
    })?;
    let forge_home = std::env::var_os("FORGE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let okfy_home = std::env::var_os("OKFY_HOME").filter(|path| !path.to_string_lossy().trim().is_empty());
    let home = Home::new(std::env::home_dir(), forge_home.map(|path| current.join(path)))
        .with_okfy(okfy_home.map(|path| current.join(path)));
    let options = Options { program: std::env::current_exe().ok(), ..Options::default() };
    let provider = Provider::resolve(&|name| std::env::var(name).ok(), home.forge.as_deref());
    let code = CodeSession::new(std::env::var_os("PATH"), home.user.clone());
    let packages = PackageEnvironment::resolve(&|name| std::env::var_os(name), home.user.as_deref());
    Ok(Context { directory: current, home, options, provider, code, packages }.enter(directory)?)
}
