//! A name and its value, as configuration, code, markup and headers join them.

use super::Scan;
use super::names::{Kind, Name};
use super::text::{
    ends_line, head, is_one_of, line_before, run, skip, skip_blanks, starts_with, word_at, words_before,
};
use super::values::{Place, Value, take};

/// What can close the markup around a name.
pub(super) const CLOSERS: &str = "\"'`*\\]”’」";
/// Declarations in C and Go, a default for a variable, the end of a remark, and `gh secret set`.
const LONG_LINKS: [&str; 7] = ["[] =", "[]=", "string =", "||", "??", "):", "--body"];
/// What can wrap a literal in code.
const WRAPPERS: [&str; 7] = ["Some(", "String::from(", "SecretStr(", "[]byte(", "b", "r", "@"];

pub(super) fn find(scan: &mut Scan<'_>, name: &Name) {
    let text = scan.text;
    let word = &text[name.span.clone()];
    let closed = skip(text, name.span.end, CLOSERS);
    let at = skip_blanks(text, closed);
    let rest = &text[at..];
    let is_marked_up = closed > name.span.end;
    let link = ["===", "==", ":=", "=>", "?=", "+=", ".=", "::=", "=", "::", ":", "：", "＝"]
        .into_iter()
        .find(|link| rest.starts_with(link));

    if let Some(at) = value_field(text, closed) {
        take(scan, at, name.kind, Place::Likely);
    } else if let Some(link) = link {
        assigned(scan, name, link, at + link.len());
    } else if let Some(link) = LONG_LINKS.into_iter().find(|link| rest.starts_with(link)) {
        let at = skip_blanks(text, at + link.len());
        if Value::at(text, at).is_string() || matches!(link, "):" | "--body") {
            take(scan, at, name.kind, Place::Likely);
        }
    } else if let Some(at) = element_text(text, name) {
        take(scan, at, name.kind, Place::Certain);
    } else if rest.starts_with('|') && line_before(text, name.span.start).contains('|') {
        let at = skip_blanks(text, at + 1);
        if text[skip(text, Value::at(text, at).span.end, "`* ")..].starts_with('|') {
            take(scan, at, name.kind, Place::Likely);
        }
    } else if rest.starts_with('(') || rest.starts_with(',') && is_marked_up {
        argument(scan, name, at + 1);
    } else if at > closed && !is_marked_up && !rest.starts_with('-') {
        let before = words_before(text, name.span.start).next().unwrap_or_default();
        let is_string = Value::at(text, at).is_string();
        let is_sql = is_string && (word == "PASSWORD" || is_one_of(before, "with encrypted login"));
        let is_setting = before == "ENV" || is_one_of(word, "requirepass masterauth") && ends_value(text, at);
        if is_sql || is_setting || word.starts_with('-') && (is_string || is_in_a_command(text, name, at)) {
            take(scan, at, name.kind, Place::Certain);
        } else if word.starts_with('-') {
            take(scan, at, name.kind, Place::Likely);
        }
    }
}

/// After `=`, `:` or the like, which ends at `after`.
fn assigned(scan: &mut Scan<'_>, name: &Name, link: &str, after: usize) {
    let text = scan.text;
    let word = &scan.text[name.span.clone()];
    // The colon can be inside the markup: `**Password:** value`.
    let closed = skip(text, after, "*_`");
    let mut at = skip_blanks(text, if text[closed..].starts_with([' ', '\t']) { closed } else { after });
    if link == ":" {
        at = after_type(text, at).unwrap_or(at);
    }
    let is_string_at = |at: usize| text[at..].starts_with(['"', '\'']);
    let wrapper = WRAPPERS.iter().find(|wrapper| text[at..].starts_with(**wrapper) && is_string_at(at + wrapper.len()));
    at += wrapper.map_or(0, |wrapper| wrapper.len());

    if let Some(at) = next_line(text, at) {
        take(scan, at, name.kind, Place::Possible);
        return;
    }
    let value = Value::at(text, at);
    let is_variable = word.contains('_') && !word.contains(char::is_lowercase);
    let is_tight = name.span.end + link.len() == at;
    let is_key_of_line = line_before(text, name.span.start).trim_start_matches([' ', '-']).is_empty()
        && (is_variable || word.starts_with(|c: char| c.is_ascii_lowercase()) && link == ":");
    let place = match link {
        "::" => return,
        "==" | "===" if !value.is_string() => return,
        "==" | "===" => Place::Possible,
        // In a call, `password=word` passes a variable.
        "=" if is_tight && (is_variable || !text[value.span.end..].starts_with([',', ')'])) => Place::Certain,
        _ if is_key_of_line && ends_value(text, at) && !text[at..].starts_with(char::is_uppercase) => Place::Certain,
        _ => Place::Likely,
    };
    take(scan, at, name.kind, place);
}

/// Whether the value at `at` is the last thing in its line.
fn ends_value(text: &str, at: usize) -> bool {
    let value = Value::at(text, at);
    ends_line(text, if value.quote.is_empty() { value.span.end } else { skip(text, value.span.end, CLOSERS) })
}

/// The value in `name: &str = value`.
fn after_type(text: &str, at: usize) -> Option<usize> {
    let kind = run(head(&text[at..], 32), |c| c.is_ascii_alphabetic() || "&[]<>?".contains(c));
    (!kind.is_empty() && text[at + kind.len()..].starts_with(" = ")).then_some(at + kind.len() + 3)
}

/// A value that has the next line to itself, perhaps in a code block.
pub(super) fn next_line(text: &str, at: usize) -> Option<usize> {
    let end = skip(text, at, "|>-");
    if !text[end..].starts_with(['\r', '\n']) {
        return None;
    }
    let mut at = skip(text, end, " \t\r\n");
    if text[at..].starts_with("```") {
        at = skip(text, at + 3 + word_at(text, at + 3).len(), " \t\r\n");
    }
    let is_a_pair = text[at + word_at(text, at).len()..].starts_with([':', '=']);
    (ends_value(text, at) && !is_a_pair).then_some(at)
}

/// The name is itself a value, and the secret is in the next field: `name="password" value="…"`, a variable of a
/// Kubernetes manifest, or a property list.
fn value_field(text: &str, at: usize) -> Option<usize> {
    if let Some(close) = ["</key>", "</name>"].into_iter().find(|close| text[at..].starts_with(close)) {
        let at = skip(text, at + close.len(), " \t\r\n");
        return ["<string>", "<value>"].iter().find(|open| text[at..].starts_with(**open)).map(|open| at + open.len());
    }
    let field = skip(text, at, " \t\r\n,\"\\");
    let link = skip(text, field + starts_with(&text[field..], "value").then_some("value".len())?, "\"\\ ");
    text[link..].starts_with([':', '=']).then(|| skip_blanks(text, link + 1))
}

/// `<password>…`, also with a namespace or attributes.
fn element_text(text: &str, name: &Name) -> Option<usize> {
    let before = line_before(text, name.span.start).trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == ':');
    let rest = head(&text[name.span.end..], 200);
    let tag = run(rest, |c| c != '>' && c != '\n');
    if !before.ends_with('<') || !rest[tag.len()..].starts_with('>') {
        return None;
    }
    // `<password>` alone is a placeholder, and no element.
    let at = skip(text, name.span.end + tag.len() + 1, " \t\r\n");
    text[skip(text, Value::at(text, at).span.end, "]> \t\r\n")..].starts_with("</").then_some(at)
}

/// `setPassword("…")`, `define('DB_PASSWORD', '…')`, `auth=("ada", "…")`.
fn argument(scan: &mut Scan<'_>, name: &Name, at: usize) {
    let text = scan.text;
    let at = skip_blanks(scan.text, at);
    let value = Value::at(text, at);
    if value.is_string() && text[skip(text, value.span.end, "\"'\\ ")..].starts_with(')') {
        let is_defined =
            &text[name.span.clone()] == "PASSWORD" || line_before(text, name.span.start).contains("define(");
        let is_certain = is_defined && name.kind == Kind::Password;
        take(scan, at, name.kind, if is_certain { Place::Certain } else { Place::Possible });
    }
}

/// Tells `--password swordfish -v` from "the --password switch reads a file".
fn is_in_a_command(text: &str, flag: &Name, value: usize) -> bool {
    let next = skip_blanks(text, Value::at(text, value).span.end);
    let before = || words_before(text, flag.span.start);
    !before().next().is_some_and(|word| is_one_of(word, "a the and or"))
        && (ends_line(text, next)
            || text[next..].starts_with(['-', '`', '\\'])
            || before().take(2).any(|word| word.starts_with('-') && word.len() > 1))
}
