//! Splits a shell command line into its simple commands. Nothing is expanded or run.

/// The words of each command, without quotes, comments, redirections and here-documents.
pub(super) fn commands(line: &str) -> Vec<Vec<String>> {
    let mut split = Split::default();
    let mut rest = line;
    while let Some(next) = rest.chars().next() {
        rest = &rest[next.len_utf8()..];
        match next {
            '\'' | '"' => rest = split.quoted(rest, next),
            '\\' => {
                let escaped = rest.chars().next();
                rest = &rest[escaped.map_or(0, char::len_utf8)..];
                escaped.into_iter().filter(|c| *c != '\n').for_each(|c| split.word.get_or_insert_default().push(c));
            }
            '#' if split.word.is_none() => rest = &rest[rest.find('\n').unwrap_or(rest.len())..],
            '<' | '>' => {
                // The 2 of `2>&1` is no argument.
                split.word.take_if(|word| word.parse::<u8>().is_ok());
                split.end_word();
                let is_document = next == '<' && rest.starts_with('<') && !rest.starts_with("<<");
                split.role = if is_document { Role::Delimiter } else { Role::Target };
                rest = rest.trim_start_matches(['<', '>', '&', '-']);
            }
            '\n' => {
                split.end_command();
                for delimiter in std::mem::take(&mut split.delimiters) {
                    let lines = rest.split_inclusive('\n').take_while(|line| line.trim() != delimiter);
                    rest = &rest[lines.map(str::len).sum()..];
                }
            }
            ';' | '&' | '|' | '(' | ')' => split.end_command(),
            _ if next.is_whitespace() => split.end_word(),
            _ => split.word.get_or_insert_default().push(next),
        }
    }
    split.end_command();
    split.commands
}

/// What the word that is being read is for.
#[derive(Default)]
enum Role {
    #[default]
    Argument,
    Target,
    Delimiter,
}

#[derive(Default)]
struct Split {
    commands: Vec<Vec<String>>,
    words: Vec<String>,
    word: Option<String>,
    role: Role,
    /// What ends each here-document that starts on the next line.
    delimiters: Vec<String>,
}

impl Split {
    /// Takes a quoted stretch, and returns what follows it.
    fn quoted<'a>(&mut self, text: &'a str, quote: char) -> &'a str {
        let word = self.word.get_or_insert_default();
        let mut characters = text.chars();
        while let Some(next) = characters.next().filter(|next| *next != quote) {
            word.extend(if next == '\\' && quote == '"' { characters.next() } else { Some(next) });
        }
        characters.as_str()
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match std::mem::take(&mut self.role) {
            Role::Argument => self.words.push(word),
            Role::Target => {}
            Role::Delimiter => self.delimiters.push(word),
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        if !self.words.is_empty() {
            self.commands.push(std::mem::take(&mut self.words));
        }
    }
}
