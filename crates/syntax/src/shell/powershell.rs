//! PowerShell, as far as its simple commands go. A bracket or brace ends one, so those inside are found too.

use super::{Command, Redirect, Script};

#[derive(Default)]
struct Reader {
    script: Script,
    command: Command,
    word: Option<String>,
    /// The operator whose target comes next.
    redirect: Option<&'static str>,
}

pub(super) fn parse(text: &str) -> Script {
    let mut reader = Reader::default();
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        rest = &rest[next.len_utf8()..];
        match next {
            '@' if rest.starts_with("'\n") => rest = reader.quoted(&rest[2..], "\n'@"),
            '@' if rest.starts_with("\"\n") => rest = reader.quoted(&rest[2..], "\n\"@"),
            '\'' => rest = reader.quoted(rest, "'"),
            '"' => rest = reader.quoted(rest, "\""),
            '`' => {
                let mut characters = rest.trim_start_matches('\r').chars();
                match characters.next() {
                    Some('\n') | None => reader.end_word(),
                    Some(escaped) => reader.word.get_or_insert_default().push(escaped),
                }
                rest = characters.as_str();
            }
            '<' if rest.starts_with('#') => rest = rest.split_once("#>").map_or("", |(_, after)| after),
            '#' if reader.word.is_none() => rest = &rest[rest.find('\n').unwrap_or(rest.len())..],
            '>' => {
                reader.word.take_if(|stream| stream == "*" || stream.parse::<u8>().is_ok());
                reader.end_word();
                let operator =
                    [">>", ">&"].into_iter().find(|operator| rest.starts_with(&operator[1..])).unwrap_or(">");
                rest = &rest[operator.len() - 1..];
                reader.redirect = Some(operator);
            }
            '\n' | ';' | '|' | '&' | '(' | ')' | '{' | '}' => reader.end_command(),
            _ if next.is_whitespace() => reader.end_word(),
            _ => reader.word.get_or_insert_default().push(next),
        }
    }
    reader.end_command();
    reader.script
}

impl Reader {
    /// Takes the text up to `end`, and returns what follows that.
    fn quoted<'a>(&mut self, text: &'a str, end: &str) -> &'a str {
        let is_escaped = |at: usize| end == "\"" && text[..at].ends_with('`');
        let found = text.match_indices(end).map(|(at, _)| at).find(|at| !is_escaped(*at));
        self.script.has_errors |= found.is_none();
        self.word.get_or_insert_default().push_str(&text[..found.unwrap_or(text.len())]);
        found.map_or("", |at| &text[at + end.len()..])
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match self.redirect.take() {
            Some(operator) => self.command.redirects.push(Redirect { operator: operator.to_owned(), target: word }),
            // What is assigned to a variable may be a command's output.
            None if word == "=" && matches!(&self.command.words[..], [name] if name.starts_with('$')) => {
                self.command.words.clear()
            }
            None => self.command.words.push(word),
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        if self.command != Command::default() {
            self.script.commands.push(std::mem::take(&mut self.command));
        }
    }
}
