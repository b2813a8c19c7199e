//! What else a command runs, or is another spelling of.

use forge_syntax::shell::Shell;

use super::Invocation;

const MOST_FORMS: usize = 32;

/// A program that runs another.
struct Wrapper {
    /// Each spelling: a program, and perhaps its subcommand.
    names: &'static [&'static str],
    /// Its options whose value is the next word.
    valued: &'static str,
    /// How many words stand before the other program.
    operands: usize,
}

const fn wrapper(names: &'static [&'static str], valued: &'static str, operands: usize) -> Wrapper {
    Wrapper { names, valued, operands }
}

const WRAPPERS: [Wrapper; 17] = [
    wrapper(&["doppler run", "op run", "infisical run"], "-p -c --project --config --env --env-file", 0),
    wrapper(&["aws-vault exec"], "-d --duration", 1),
    wrapper(&["python", "py", "node", "ruby", "php"], "-W -X -r --require --import", 0),
    wrapper(&["sudo", "doas"], "-u -g -h -p -C -D --user --group --chdir", 0),
    wrapper(&["env", "cross-env", "dotenv", "dotenvx run"], "-u -C -e -f --unset --chdir", 0),
    wrapper(&["command", "builtin", "exec", "nohup", "setsid", "corepack", "caffeinate", "xvfb-run"], "", 0),
    wrapper(&["time", "nice", "ionice", "stdbuf", "watch"], "-f -o -n -c -i -e --interval", 0),
    wrapper(&["timeout", "gtimeout"], "-s -k --signal --kill-after", 1),
    wrapper(&["flock", "direnv exec", "rustup run"], "-w --timeout", 1),
    wrapper(&["xargs"], "-I -n -P -L -d -E -s -a", 0),
    wrapper(
        &["npx", "pnpx", "bunx", "npm exec", "npm x", "pnpm exec", "pnpm dlx", "yarn dlx", "yarn exec", "bun x"],
        "-p --package -w --workspace --filter",
        0,
    ),
    wrapper(
        &["uv run", "uvx"],
        "-p --python -w --with --with-editable --with-requirements --from --extra --group --only-group --no-group --package --project --directory --env-file --index",
        0,
    ),
    wrapper(&["uv tool"], "-p --python --with --from", 1),
    wrapper(
        &["poetry run", "pipenv run", "pdm run", "rye run", "hatch run", "pixi run", "pipx run"],
        "-C -e --spec --python",
        0,
    ),
    wrapper(&["conda run", "mamba run", "micromamba run"], "-n --name -p --prefix", 0),
    wrapper(&["bundle exec", "composer exec", "mise exec", "mise x", "asdf exec"], "", 0),
    // With `-c` they have an inner script instead.
    wrapper(&["sh", "bash", "zsh", "dash", "source", "."], "-o", 0),
];

/// Subcommands of JavaScript's package managers. Any other word names a script or a program.
const BUILT_IN: &str = "add audit cache ci config create dedupe dlx exec help i import info init install link list login \
    ls outdated pack patch pm prune publish rebuild remove rm run run-script store uninstall unlink up update upgrade \
    version view why workspace workspaces x";

/// The command itself, its other spellings, and each command that it wraps.
pub(crate) fn forms(first: Invocation) -> Vec<Invocation> {
    let mut forms = vec![first];
    let mut next = 0;
    while next < forms.len().min(MOST_FORMS) {
        let form = &forms[next];
        let more = [spellings(form), Vec::from_iter(wrapped(form))].concat();
        for form in more {
            if forms.iter().all(|known| (&known.program, &known.arguments) != (&form.program, &form.arguments)) {
                forms.push(form);
            }
        }
        next += 1;
    }
    forms
}

fn behind(outer: &Invocation, name: &str, words: &[String]) -> Option<Invocation> {
    let variables = words.iter().take_while(|word| word.contains('=') && !word.starts_with(['-', '.', '/'])).count();
    let context = [&outer.context[..], &[outer.name().to_owned(), name.to_owned()], &words[..variables]].concat();
    Invocation::new(&words[variables..], context)
}

fn wrapped(form: &Invocation) -> Option<Invocation> {
    let words = &form.arguments;
    let after =
        |marks: &[&str]| words.iter().position(|word| marks.contains(&word.as_str())).map(|at| &words[at + 1..]);
    let first = form.arguments().words().next();
    match form.name() {
        "python" | "py" if first.is_some_and(|(at, _)| at > 0 && words[at - 1] == "-m") => {
            return behind(form, "python -m", after(&["-m"])?);
        }
        "python" | "py" | "node" | "ruby" | "php" if !first?.1.contains('.') || first?.1.contains(' ') => return None,
        "nix" => return behind(form, "nix", after(&["-c", "--command"])?),
        "find" => {
            return behind(
                form,
                "find",
                after(&["-exec", "-execdir"])?.split(|word| word == ";" || word == "+").next()?,
            );
        }
        "command" if after(&["-v", "-V"]).is_some_and(|rest| rest.len() + 1 == words.len()) => return None,
        _ if inner_script(form, None).is_some() => return None,
        _ => {}
    }
    let with_subcommand = first.map(|(at, word)| (format!("{} {word}", form.name()), at + 1));
    let (wrapper, name, mut at) =
        with_subcommand.into_iter().chain([(form.name().to_owned(), 0)]).find_map(|(name, at)| {
            Some((WRAPPERS.iter().find(|wrapper| wrapper.names.contains(&name.as_str()))?, name, at))
        })?;
    if name == "uv tool" && words.get(at)? != "run" {
        return None;
    }
    let mut operands = wrapper.operands;
    loop {
        match words.get(at)? {
            option if option.starts_with('-') => at += usize::from(wrapper.valued.split(' ').any(|it| it == option)),
            _ if operands > 0 => operands -= 1,
            _ => return behind(form, &name, &words[at..]),
        }
        at += 1;
    }
}

/// `pnpm dev` is `pnpm run dev`, and `yarn jest` runs `jest`.
fn spellings(form: &Invocation) -> Vec<Invocation> {
    let manager = form.name();
    let arguments = form.arguments();
    let mut words = arguments.words();
    let Some((at, first)) = words.next().filter(|_| ["npm", "pnpm", "yarn", "bun", "cargo"].contains(&manager)) else {
        return Vec::new();
    };
    let replaced = |count: usize, new: &[&str]| {
        let mut other = form.clone();
        other.arguments.splice(at..(at + count).min(form.arguments.len()), new.iter().map(|word| (*word).to_owned()));
        other
    };
    let is_script = |word: &str| match manager {
        "npm" => ["test", "start", "stop", "restart"].contains(&word),
        "bun" if ["test", "build"].contains(&word) => false,
        _ => !BUILT_IN.split_whitespace().any(|known| known == word),
    };
    match first {
        _ if manager == "cargo" => {
            let whole = ["build", "check", "doc", "run", "test"].into_iter().find(|name| name[..1] == *first);
            Vec::from_iter(whole.map(|name| replaced(1, &[name])))
        }
        "i" => vec![replaced(1, &["install"])],
        "add" if manager == "npm" => vec![replaced(1, &["install"])],
        "t" if manager != "bun" => vec![replaced(1, &["test"])],
        "run-script" => vec![replaced(1, &["run"])],
        "workspace" if manager == "yarn" => vec![replaced(2, &[])],
        "run" if words.next().is_some_and(|(_, script)| is_script(script)) => vec![replaced(1, &[])],
        _ if !is_script(first) => Vec::new(),
        _ => {
            let program = behind(form, manager, &form.arguments[at..]).filter(|_| manager != "npm");
            [replaced(0, &["run"])].into_iter().chain(program).collect()
        }
    }
}

/// The script that a shell is given, as an argument or as its `input`.
pub(crate) fn inner_script(form: &Invocation, input: Option<&str>) -> Option<(Shell, String)> {
    let words = &form.arguments;
    let after = |is_mark: fn(&str) -> bool| words.iter().position(|word| is_mark(word)).map(|at| &words[at + 1..]);
    match form.name() {
        "eval" => Some((Shell::Posix, words.join(" "))),
        "iex" | "invoke-expression" => Some((Shell::PowerShell, words.join(" "))),
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "fish" | "su" => {
            let given = after(|word| word.starts_with('-') && !word.starts_with("--") && word.contains('c'));
            let script = given.and_then(|rest| rest.iter().find(|word| !word.starts_with('-'))).map(String::as_str);
            Some((Shell::Posix, script.or(input.filter(|_| form.arguments().subcommand().is_none()))?.to_owned()))
        }
        "pwsh" | "powershell" | "cmd" => {
            let rest = after(|word| ["-c", "-command", "/c"].iter().any(|mark| word.eq_ignore_ascii_case(mark)))?;
            Some((Shell::PowerShell, rest.join(" ")))
        }
        _ => None,
    }
}
