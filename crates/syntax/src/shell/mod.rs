//! The simple commands of a command line. Nothing is expanded or run.

mod posix;
mod powershell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Posix,
    PowerShell,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// Each `NAME=value` before the program.
    pub variables: Vec<String>,
    /// The program and its arguments, without quotes. A redirected loop or group has none.
    pub words: Vec<String>,
    pub redirects: Vec<Redirect>,
    /// A here-document or here-string.
    pub input: Option<String>,
    /// Tells apart the subshells that it runs in, the outermost first.
    pub subshells: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redirect {
    /// Without a descriptor: `2>` gives `>`.
    pub operator: String,
    pub target: String,
}

#[derive(Debug, Default)]
pub struct Script {
    /// In the order of the text.
    pub commands: Vec<Command>,
    /// A part could not be read, and may hold more.
    pub has_errors: bool,
}

impl Shell {
    pub fn parse(self, text: &str) -> Script {
        match self {
            Self::Posix => posix::parse(text),
            Self::PowerShell => powershell::parse(text),
        }
    }
}
