//! Commands as a `command` or `run` check sees them.

mod arguments;
mod forms;

use forge_syntax::shell::Shell;

use crate::guard::glob::wildcard;

pub(crate) use self::arguments::Arguments;
pub(crate) use self::forms::{forms, inner_script};

/// One program with its arguments.
#[derive(Clone, Debug)]
pub(crate) struct Invocation {
    /// Its base name, in lower case.
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
    /// What `with` and `without` also see: variables, the programs that it runs behind, and redirections.
    pub(crate) context: Vec<String>,
}

impl Invocation {
    pub(crate) fn new(words: &[String], context: Vec<String>) -> Option<Self> {
        let (program, arguments) = words.split_first()?;
        Some(Self { program: base_name(program), arguments: arguments.to_vec(), context })
    }

    /// `python3.12` gives `python`.
    pub(crate) fn name(&self) -> &str {
        self.program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
    }

    pub(crate) fn arguments(&self) -> Arguments<'_> {
        Arguments::read(self.name(), &self.arguments)
    }

    /// Whether it begins with the words of `pattern`, and has one of `with` and none of `without`.
    pub(crate) fn matches(&self, pattern: &str, with: &[String], without: &[String]) -> bool {
        let is_variable = |word: &&str| word.contains('=') && !word.starts_with('-');
        let program = base_name(pattern.split_whitespace().find(|word| !is_variable(word)).unwrap_or_default());
        if !wildcard(&program, &self.program) && program != self.name() {
            return false;
        }
        let words = shlex::split(pattern).unwrap_or_default();
        let (variables, words) = words.split_at(words.iter().take_while(|word| is_variable(&word.as_str())).count());
        let wanted = Arguments::read(self.name(), words.get(1..).unwrap_or_default());
        let Some(rest) = self.arguments().after(&wanted) else { return false };
        // `with: "*"` asks for an argument, which a redirection is not.
        let in_context = |item: &String| !item.starts_with('*') && self.context.iter().any(|word| wildcard(item, word));
        let has = |item: &String| rest.has(item) || in_context(item);
        variables.iter().all(in_context) && (with.is_empty() || with.iter().any(has)) && !without.iter().any(has)
    }
}

fn base_name(program: &str) -> String {
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
    // As in `npx jest@29`.
    let name = name.split_once('@').map_or(name.as_str(), |(name, _)| name);
    [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name).to_owned()
}

pub(crate) fn validate(pattern: &str) -> Result<(), String> {
    let script = Shell::Posix.parse(pattern);
    let is_simple = script.commands.len() <= 1 && script.commands.iter().all(|command| command.redirects.is_empty());
    match shlex::split(pattern) {
        None => Err("a quote is not closed".to_owned()),
        Some(_) if !is_simple => {
            Err("give the first words of one simple command; a pipeline or list is searched for it".to_owned())
        }
        Some(words) if words.first().is_none_or(|program| program.starts_with('-')) => {
            Err("it must start with a program".to_owned())
        }
        Some(_) => Ok(()),
    }
}
