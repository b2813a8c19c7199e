//! Where a value ends, and whether it is a secret.

use std::ops::Range;

use super::names::Kind;
use super::text::{REACH, head, is_one_of, run, skip, skip_blanks, word_at};
use super::{Scan, shapes};

/// How surely the syntax says that a value stands here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// `NAME=value`, an argument, the text of an element.
    Certain,
    /// After `name:` or "is", where a description or a variable can stand too. Quotes make it certain.
    Likely,
    /// Merely next to the name.
    Possible,
}

/// Quotes with backslashes are those of a string inside a string.
#[rustfmt::skip]
const QUOTES: [(&str, &str); 15] = [
    ("\"\"\"", "\"\"\""),
    ("\\\\\\\"", "\\\\\\\""), ("\\\"", "\\\""), ("\\'", "\\'"), ("\"", "\""), ("'", "'"), ("`", "`"), ("“", "”"),
    ("„", "“"), ("‘", "’"), ("「", "」"), ("«", "»"), ("»", "«"), ("&quot;", "&quot;"), ("<![CDATA[", "]]>"),
];

#[derive(Clone)]
pub(super) struct Value {
    /// Without its quotes. An unquoted one is cut at `REACH` until it is hidden.
    pub(super) span: Range<usize>,
    /// The opening quote, or nothing.
    pub(super) quote: &'static str,
}

impl Value {
    pub(super) fn at(text: &str, at: usize) -> Self {
        let mut at = if text[at..].starts_with("**") && !text[at..].starts_with("***") { at + 2 } else { at };
        if let Some((open, close)) = QUOTES.into_iter().find(|(open, _)| text[at..].starts_with(open)) {
            at += open.len();
            if let Some(length) = quoted_length(head(&text[at..], REACH), close) {
                return Self { span: at..at + length, quote: open };
            }
        }
        Self { span: at..at + bare(head(&text[at..], REACH)).len(), quote: "" }
    }

    pub(super) fn is_string(&self) -> bool {
        !matches!(self.quote, "" | "`")
    }

    /// The part after the first `sign`, as in `user:password`.
    pub(super) fn after(&self, text: &str, sign: char) -> Option<Self> {
        // The password can have quotes of its own: `user:'password'`.
        if self.quote.is_empty()
            && text[self.span.end..].strip_prefix(sign).is_some_and(|rest| rest.starts_with(['"', '\'']))
        {
            return Some(Self::at(text, self.span.end + sign.len_utf8()));
        }
        let start = self.span.start + text[self.span.clone()].find(sign)? + sign.len_utf8();
        Some(Self { span: start..self.span.end, quote: self.quote })
    }

    /// Hides the value if it is a secret of that kind, and says whether it is.
    pub(super) fn take(&self, scan: &mut Scan<'_>, kind: Kind, place: Place) -> bool {
        let Range { start, mut end } = self.span;
        if !self.is_secret(&scan.text[start..end], kind, place) {
            return false;
        }
        if self.quote.is_empty() && end - start > REACH / 2 {
            end = start + bare(&scan.text[start..]).len();
        }
        scan.hide(start..end);
        true
    }

    fn is_secret(&self, value: &str, kind: Kind, place: Place) -> bool {
        // Then the quote closed a string, as in `"password=" + input + "&"`.
        let is_between_strings = value.starts_with([' ', ',', ':', ';', ')', ']', '}'])
            || value.starts_with(['+', '.']) && value.ends_with(['+', '.', ' ']);
        let is_generated =
            shapes::is_random(value, 12) && value.contains(char::is_uppercase) && !value.starts_with('+');
        if value.len() < 4
            || is_between_strings && !is_generated
            || value.contains(is_foreign)
            || shapes::is_stand_in(value)
            || (!self.is_string() || shapes::is_made_of_words(value) && !shapes::is_chosen(value))
                && shapes::is_code(value)
            || shapes::is_a_name(value)
            || shapes::is_a_description(value.trim_end_matches(['!', '?']))
        {
            return false;
        }
        let is_certain = place == Place::Certain || place == Place::Likely && self.is_string();
        let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
        let is_hash = shapes::is_commit_hash(value) || shapes::is_uuid(value);
        match kind {
            _ if place == Place::Possible && is_hash && value.len() <= 12 => false,
            Kind::Password if value.contains(' ') => is_certain && !shapes::is_a_sentence(value),
            Kind::Password if is_certain => true,
            Kind::Password if place == Place::Likely && is_number => value.len() >= 6,
            Kind::Password => shapes::is_chosen(value) || place == Place::Likely && shapes::is_passphrase(value),
            Kind::Pin => is_number && value.len() <= 12 || shapes::is_chosen(value) && shapes::is_random(value, 6),
            Kind::Secret | Kind::Key if shapes::is_a_serial(value) => true,
            Kind::Vague => shapes::is_random(value, 20) && !is_hash && is_one_token(value),
            Kind::Key | Kind::Cookie => shapes::is_random(value, 16),
            _ if place == Place::Possible => shapes::is_random(value, 12),
            Kind::Secret | Kind::Login | Kind::Authorization => {
                let is_one_word = !value.contains(['-', '_', '.', '/', ':']);
                shapes::is_random(value, 10) || value.len() >= 8 && is_one_word && shapes::is_chosen(value)
            }
        }
    }
}

/// Hides the value at `at` if it is a secret, or the secret within it where `kind` has a syntax of its own.
pub(super) fn take(scan: &mut Scan<'_>, at: usize, kind: Kind, place: Place) -> bool {
    let text = scan.text;
    let value = Value::at(scan.text, at);
    match kind {
        Kind::Authorization | Kind::Secret | Kind::Login if let Some(at) = after_scheme(text, value.span.start) => {
            Value::at(text, at).take(scan, Kind::Secret, Place::Certain)
        }
        // `auth=("ada", "…")`
        Kind::Login if text[at..].starts_with("(\"") || text[at..].starts_with("('") => {
            let comma = skip(text, Value::at(text, at + 1).span.end, "\"'");
            let password = Value::at(text, skip(text, comma, ", "));
            password.is_string() && password.take(scan, Kind::Password, Place::Possible)
        }
        Kind::Login => take_login(scan, &value, place) || value.take(scan, Kind::Key, place),
        Kind::Cookie => take_cookies(scan, value.span.start),
        _ => value.take(scan, kind, place),
    }
}

fn after_scheme(text: &str, at: usize) -> Option<usize> {
    let scheme = word_at(text, at);
    let is_scheme = is_one_of(scheme, "basic bearer token apikey api-key key bot oauth negotiate ntlm ssws splunk");
    (is_scheme && text[at + scheme.len()..].starts_with(' ')).then(|| skip_blanks(text, at + scheme.len()))
}

/// `admin:hunter22`, `admin / hunter22`.
fn take_login(scan: &mut Scan<'_>, user: &Value, place: Place) -> bool {
    let text = scan.text;
    let slash = skip(text, user.span.end, "`\"'* ");
    let password = match text[slash..].starts_with("/ ") {
        true => Some(Value::at(text, slash + 2)),
        false if shapes::is_stand_in(&text[user.span.clone()]) || place == Place::Possible => None,
        false if shapes::is_random(run(&text[user.span.clone()], |c| c != ':' && c != '/'), 12) => None,
        false => user.after(text, ':').or_else(|| user.after(text, '/')),
    };
    password.is_some_and(|password| password.take(scan, Kind::Password, Place::Possible))
}

/// `a=1; b=2`.
fn take_cookies(scan: &mut Scan<'_>, start: usize) -> bool {
    let text = scan.text;
    let mut at = start;
    let mut found = false;
    while at < start + 4 * REACH {
        let equals = at + word_at(text, at).len();
        if !text[equals..].starts_with('=') {
            break;
        }
        let value = Value::at(text, equals + 1);
        found |= value.take(scan, Kind::Cookie, Place::Certain);
        let end = skip(text, value.span.end, "\"");
        if !text[end..].starts_with(';') {
            break;
        }
        at = skip_blanks(text, end + 1);
    }
    found
}

fn is_one_token(value: &str) -> bool {
    value.chars().all(|c| c.is_ascii_alphanumeric() || "+/=_-%.".contains(c))
}

/// A script or a sign that no one types into a password, and that ends one without a blank.
fn is_foreign(c: char) -> bool {
    c > 'ÿ' && c != '€' || c == '«' || c == '»'
}

fn quoted_length(text: &str, close: &str) -> Option<usize> {
    let mut chars = text.char_indices();
    loop {
        match chars.next()? {
            (at, _) if text[at..].starts_with(close) => return Some(at),
            (_, '\n') => return None,
            // The end of a JSON string that holds the opening quote.
            (at, '"') if text[at + 1..].starts_with([',', ':', ']', '}', '\n']) => return None,
            (_, '\\') => drop(chars.next()),
            _ => {}
        }
    }
}

/// An unquoted value, without the punctuation of the sentence or syntax around it.
fn bare(text: &str) -> &str {
    let mut chars = text.char_indices();
    let end = loop {
        let Some((at, c)) = chars.next() else { break text.len() };
        let rest = &text[at + c.len_utf8()..];
        let ends = match c {
            '"' | '\'' | '`' => true,
            '\\' if rest.starts_with('\\') => chars.next().is_none(),
            '\\' => !rest.starts_with(|c: char| c.is_ascii_graphic() && !"\"'nrtu".contains(c)),
            '<' => rest.starts_with('/') || rest.starts_with("br"),
            // These belong to the value unless the next parameter follows.
            '&' | ';' | ',' => {
                let name = word_at(rest, 0);
                name.is_empty() && c != '&'
                    || name == "amp"
                    || rest[name.len()..].starts_with(['=', ':'])
                    || c == ';' && is_one_of(name, "user initial data integrated persist connect connection")
            }
            _ => c.is_whitespace() || c.is_control() || is_foreign(c),
        };
        if ends {
            break at;
        }
    };
    let mut value = &text[..end];
    let opened = |open| head(&text[..end], REACH).contains(open);
    let is_open = ['(', '[', '{', '<'].map(opened);
    while let Some(last) = value.chars().next_back() {
        let surplus = match ")]}>".find(last) {
            Some(bracket) => usize::from(!is_open[bracket]),
            None if value.ends_with("**") && !value.ends_with("***") => 2,
            None => usize::from(".,:;|".contains(last) && !value.ends_with("...")),
        };
        if surplus == 0 {
            break;
        }
        value = &value[..value.len() - surplus];
    }
    value
}
