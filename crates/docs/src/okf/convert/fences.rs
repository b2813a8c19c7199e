//! Telling a fenced block's lines from prose.

#[derive(Default)]
pub(crate) struct Fences {
    /// The marks that opened the block that we are in.
    open: Option<String>,
}

impl Fences {
    /// Takes each line in turn. A fence counts as code.
    pub(crate) fn is_code(&mut self, line: &str) -> bool {
        match &self.open {
            Some(marks) if closes(line, marks) => self.open = None,
            Some(_) => {}
            None => {
                self.open = opening(line).map(str::to_owned);
                return self.open.is_some();
            }
        }
        true
    }
}

/// The backticks or tildes with which a line opens a code block, in a list or a quotation too.
pub(super) fn opening(line: &str) -> Option<&str> {
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '>' | '-' | '*' | '+' | '.' | ' '));
    let info = line.trim_start_matches(line.chars().next().filter(|c| matches!(c, '`' | '~'))?);
    let marks = &line[..line.len() - info.len()];
    (marks.len() >= 3 && !info.contains('`')).then_some(marks)
}

pub(super) fn closes(line: &str, marks: &str) -> bool {
    let bare = line.trim_start_matches(['>', ' ', '\t']).trim_end();
    bare.starts_with(marks) && bare.trim_start_matches(&marks[..1]).is_empty()
}
