//! Writing a text as a YAML value.

/// Plain where every YAML reader takes it for the same text, and in double quotes otherwise.
pub(crate) fn scalar(text: &str, in_brackets: bool) -> String {
    const KEYWORDS: &[&str] = &["true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"];
    let is_unprintable = |c: char| matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let is_plain = text.starts_with(char::is_alphabetic)
        && !KEYWORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.ends_with(':')
        && !text.contains(|c| is_unprintable(c) || in_brackets && ",[]{}:?".contains(c));
    if is_plain {
        return text.to_owned();
    }
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if is_unprintable(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
