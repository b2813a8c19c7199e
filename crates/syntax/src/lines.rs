//! Line numbers, counted from 1.

pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub(crate) fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at).collect())
    }

    /// The line that holds the byte at `offset`.
    pub(crate) fn at(&self, offset: usize) -> u32 {
        self.0.partition_point(|end| *end < offset) as u32 + 1
    }
}

pub(crate) fn numbered(text: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(text.lines())
}

/// A text in the syntax of C with its comments blanked, so that every line keeps its number.
pub(crate) fn without_comments(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find(['/', '"', '\'']) {
        kept.push_str(&rest[..at]);
        rest = &rest[at..];
        let through = |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
        let (length, is_kept) = match rest.as_bytes() {
            [b'/', b'/', ..] => (through(2, "\n"), false),
            [b'/', b'*', ..] => (through(2, "*/"), false),
            [b'"', b'"', b'"', ..] => (through(3, "\"\"\""), false),
            [quote @ (b'"' | b'\''), ..] => (rest[1..].find([char::from(*quote), '\n']).map_or(1, |at| at + 2), true),
            _ => (1, true),
        };
        kept.extend(rest[..length].chars().filter(|c| is_kept || *c == '\n'));
        rest = &rest[length..];
    }
    kept + rest
}

/// The texts between quotes in one line.
pub(crate) fn quoted(line: &str) -> impl Iterator<Item = &str> {
    line.split(['"', '\'']).skip(1).step_by(2)
}
