//! Tells a pasted line from a typed one by its look.

/// A line shows what it is well within this many bytes.
const SAMPLE: usize = 400;

#[rustfmt::skip]
const OPENINGS: &[&str] = &[
    ">", "$ ", "//", "/*", "*/", "#!", "#include", "#[", "<!--", "<?", "</", "{", "}", "❯", "⎿", "```",
    "Traceback (", "File \"", "Caused by:", "npm ERR", "npm WARN", "error:", "error[", "warning:", "fatal:", "panic:",
    "remote:", "hint:", "goroutine ", "thread '", "INSERT INTO", "CREATE TABLE", "ALTER TABLE", "Assistant:",
];
/// People also type these.
const UNCLEAR_OPENINGS: &[&str] = &["|", "-->", "-- ", "✓", "✗", "SELECT ", "Warning:"];
const LEVELS: &[&str] = &["ERROR", "WARN", "WARNING", "INFO", "DEBUG", "FATAL", "FAIL", "FAILED"];
const CODE_OPENINGS: &[&str] =
    &["def ", "fn ", "pub ", "func ", "const ", "let ", "var ", "class ", "function ", "return ", "assert ", "raise "];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Look {
    Typed,
    Unclear,
    Pasted,
}

pub(crate) fn look(line: &str) -> Look {
    let trimmed = line.trim();
    let sample = &trimmed[..trimmed.floor_char_boundary(SAMPLE)];
    let opens = |opening: &&str| opening.bytes().next() == sample.bytes().next() && sample.starts_with(opening);
    let is_indented = line.starts_with("    ") || line.starts_with('\t');
    let is_comment = is_indented && sample.starts_with('#');
    let signs = sample.bytes().filter(|byte| b"{}[]()<>=;\\|&$_".contains(byte)).count();
    if OPENINGS.iter().any(opens) || is_comment || is_log(sample) || is_code(sample, signs) || holds_record_id(trimmed)
    {
        return Look::Pasted;
    }
    let is_unclear = is_indented && crate::classifier::pasted::without_marker(sample) == sample
        || UNCLEAR_OPENINGS.iter().any(opens)
        || !sample.contains('`') && signs * 6 > sample.len() + 6
        || sample.ends_with(';') && signs >= 2;
    if is_unclear { Look::Unclear } else { Look::Typed }
}

fn is_log(line: &str) -> bool {
    let first = line.split(' ').next().unwrap_or_default();
    let stamp = first.trim_start_matches('[');
    let is_time = stamp.starts_with(|c: char| c.is_ascii_digit()) && stamp.matches(':').count() >= 2;
    let is_date = stamp.len() >= 10 && stamp.starts_with("20") && stamp.matches(['-', '/']).count() >= 2;
    let then_time = line[first.len()..].trim_start().starts_with(|c: char| c.is_ascii_digit());
    // A browser's console starts each line with its origin, as in `app.js:28`.
    let is_source_line = first.rsplit_once(':').is_some_and(|(file, number)| {
        file.contains(['.', '?']) && !file.contains(['@', '/', '`']) && number.parse::<u32>().is_ok()
    });
    is_time
        || is_date && then_time
        || line.split(" - ").skip(1).any(|field| LEVELS.contains(&field))
        || is_source_line && first.len() < line.len()
        || LEVELS.contains(&first.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default())
        || ["Error:", "Exception:", "Warning:"].iter().any(|ending| first.ends_with(ending)) && first != "Warning:"
        || ["[error", "[warn", "[info", "[debug"]
            .iter()
            .any(|level| first.get(..level.len()).is_some_and(|start| start.eq_ignore_ascii_case(level)))
        || first == "at" && line.contains(':') && line.ends_with(|c: char| c == ')' || c.is_ascii_digit())
}

fn is_code(line: &str, signs: usize) -> bool {
    let is_json_field = line.starts_with('"') && line.contains("\":");
    let is_statement = line.ends_with([';', '{']) && signs >= 2 && line.split(' ').count() <= 2 * signs;
    let is_declaration = CODE_OPENINGS.iter().any(|opening| line.starts_with(opening))
        && (line.contains(" = ") || line.ends_with([':', ')', '{']) && signs >= 2);
    let is_unbroken = line.len() >= SAMPLE - 4 && line.is_ascii() && !line.contains(' ');
    is_json_field || is_statement || is_declaration || is_unbroken
}

/// Whether a line cites one of Forge's own records, as in `(dec_7k2m9x)`.
fn holds_record_id(line: &str) -> bool {
    line.match_indices('_').any(|(at, _)| {
        let before = &line.as_bytes()[..at];
        let after = &line.as_bytes()[at + 1..];
        let length = after.iter().take_while(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()).count();
        [b"dec", b"con", b"rej", b"exp", b"ten"].iter().any(|prefix| before.ends_with(*prefix))
            && (6..=10).contains(&length)
            && matches!(before.iter().rev().nth(3), Some(b'(' | b' '))
            && before.iter().rev().take(80).find(|byte| b"()".contains(byte)) == Some(&b'(')
    })
}

/// Whether a line still belongs to a brief that was pasted back: a heading, an item, or a `Label: value` line.
pub(crate) fn continues_brief(line: &str) -> bool {
    let is_labelled =
        ["Branch: ", "Goal: ", "Handoff", "Next: ", "Left out", "Scope: "].iter().any(|label| line.starts_with(label));
    line.trim().is_empty() || line.starts_with(['#', '-', ' ', '(']) || is_labelled || holds_record_id(line)
}

pub(crate) fn without_marker(line: &str) -> &str {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match line.len() - after_number.len() {
        0 => Some(line.trim_start_matches(['-', '*', '•', '#'])),
        1 | 2 => after_number.strip_prefix(['.', ')']),
        _ => None,
    };
    rest.filter(|rest| rest.starts_with([' ', '\t'])).map_or(line, str::trim_start)
}
