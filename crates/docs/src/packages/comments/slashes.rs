//! The doc comments of TypeScript, JavaScript, Rust and Go.

use super::{Entry, Language, Owners, SIGNATURE_LINES, dedented, identifier, indent, signature};
use crate::okf::convert::Fences;

const MODIFIERS: &str = "abstract async declare default export extern get override protected pub public readonly set static \
    unsafe \"C\"";
const TYPES: &str = "class enum impl interface namespace struct trait type union";
const OTHERS: &str = "const fn func function function* let macro_rules! mod module use var";

/// The first line of a declaration.
struct Head<'a> {
    /// Empty for a member, which has none.
    keyword: &'a str,
    name: &'a str,
    /// The type of a method in Go.
    receiver: Option<&'a str>,
}

fn is_among(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known == word)
}

/// What follows the brackets that `text` starts with, if it does.
fn after_brackets(text: &str, open: char, close: char) -> &str {
    let mut depth = 0;
    let is_end = |(at, c): &(usize, char)| {
        depth += i32::from(*c == open) - i32::from(*c == close && !text[..*at].ends_with('-'));
        depth == 0
    };
    let end = text.starts_with(open).then(|| text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at + 1));
    text[end.unwrap_or(0)..].trim_start()
}

impl<'a> Head<'a> {
    fn of(language: Language, mut line: &'a str) -> Self {
        let mut keyword = "";
        while let Some((word, rest)) = line.split_once(' ').map(|(word, rest)| (word, rest.trim_start())) {
            if word.starts_with("impl<") {
                (keyword, line) = ("impl", after_brackets(&line[4..], '<', '>'));
                break;
            } else if is_among(TYPES, word) || is_among(OTHERS, word) {
                keyword = word;
            } else if !is_among(MODIFIERS, word) && !word.starts_with("pub(") || rest.starts_with([':', '=', '(']) {
                break;
            }
            line = rest;
        }
        let receiver =
            line.strip_prefix('(').filter(|_| language == Language::Go).and_then(|rest| rest.split(')').next());
        let receiver =
            receiver.map(|it| identifier(it.split('[').next().unwrap_or(it).rsplit([' ', '*']).next().unwrap_or(it)));
        line = match keyword {
            "impl" => line.split_once(" for ").map_or(line, |(_, own)| own).trim_start_matches('&'),
            "use" => line.rsplit([':', ' ']).next().unwrap_or(line),
            _ if receiver.is_some() => after_brackets(line, '(', ')'),
            _ => line.trim_start_matches(['"', '\'', '*']),
        };
        // A script also defines by assigning, as in `res.send = function`.
        let assigned = line.split_once(" = ").map(|(path, _)| path).filter(|path| !path.contains([' ', '(', ':', '<']));
        Self { keyword, name: assigned.unwrap_or_else(|| identifier(line)), receiver }
    }
}

pub(super) fn read(language: Language, lines: &[&str]) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut owners = Owners::default();
    // The indentation of the trait or enum whose members need no `pub`, and of the function whose body this is.
    let (mut open, mut function) = (None, None);
    let (mut doc, mut about) = (Vec::new(), Vec::new());
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        let (mut content, margin) = (line.trim(), indent(line));
        let mark = if language == Language::Go { "//" } else { "///" };
        if let Some(text) = content.strip_prefix("//!") {
            about.push(text);
            content = "";
        } else if let Some(text) = content.strip_prefix(mark).filter(|_| language >= Language::Rust) {
            doc.extend((!text.starts_with("go:")).then_some(text));
            at += 1;
            continue;
        } else if content.starts_with("/*") {
            let count = lines[at..].iter().position(|line| line.contains("*/")).map_or(lines.len() - at, |end| end + 1);
            match content.get(..3) {
                Some("/*!") if language == Language::Rust => about.extend(block(&lines[at..at + count])),
                Some("/**") => doc = block(&lines[at..at + count]),
                _ if language == Language::Go => doc = block(&lines[at..at + count]),
                _ => {}
            }
            at += count - 1;
            content = lines[at].split_once("*/").map_or("", |(_, rest)| rest.trim());
        } else if content.starts_with("#[") || content.starts_with("#![") {
            at += lines[at..].iter().take(SIGNATURE_LINES).position(|line| line.trim_end().ends_with(']')).unwrap_or(0);
            content = "";
        } else if content.is_empty() && language == Language::Go {
            doc.clear();
        }
        at += 1;
        if content.is_empty() || content.starts_with(['/', '@', ')', '{']) || content.starts_with("where") {
            continue;
        }
        let text = without_hidden_lines(language, &std::mem::take(&mut doc));
        function = function.filter(|outer| *outer < margin);
        open = open.filter(|outer| *outer < margin);
        if function.is_some() {
            continue;
        }
        owners.leave(margin);
        if language == Language::Go && content.starts_with("package ") {
            entries.extend(of_file(text));
            continue;
        }
        let head = Head::of(language, content);
        let is_public = match language {
            Language::Rust => content.starts_with("pub ") || open.is_some() || head.keyword == "macro_rules!",
            Language::Go => head.name.starts_with(char::is_uppercase),
            _ => {
                !content.starts_with("private ")
                    && !["@internal", "@private", "@license"].iter().any(|tag| text.contains(tag))
            }
        };
        let is_listed = !text.is_empty() || language == Language::Declarations && !head.keyword.is_empty();
        if is_public && is_listed && !head.name.is_empty() {
            let name = match head.receiver {
                Some(receiver) => format!("{receiver}.{}", head.name),
                None => owners.qualify(head.name, if language == Language::Rust { "::" } else { "." }),
            };
            let rest = &lines[at..at + continuation(language, content, margin, &lines[at..])];
            let first = format!("{}{content}", &line[..margin]);
            let signature = signature(&[&[first.as_str()], rest].concat());
            entries.push(Entry { name, line: at as u32, depth: owners.depth(), signature, doc: text });
        }
        if is_among(TYPES, head.keyword) && !head.name.is_empty() {
            owners.0.push((margin, head.name));
            open = open.or(Some(margin).filter(|_| is_public && ["enum", "trait"].contains(&head.keyword)));
        } else if ["fn", "func"].contains(&head.keyword) {
            function = Some(margin);
        }
    }
    entries.splice(0..0, of_file(without_hidden_lines(language, &about)));
    entries
}

fn of_file(doc: String) -> Option<Entry> {
    (!doc.is_empty()).then(|| Entry { name: String::new(), line: 1, depth: 0, signature: String::new(), doc })
}

/// The lines of a `/* */` comment, without its marks.
fn block<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let inner = |(number, line): (usize, &&'a str)| {
        let line = line.split("*/").next().unwrap_or_default();
        match line.trim_start() {
            opening if number == 0 => opening.trim_start_matches(['/', '*', '!']),
            starred if starred == "*" || starred.starts_with("* ") && line.starts_with([' ', '\t']) => &starred[1..],
            _ => line,
        }
    };
    lines.iter().enumerate().map(inner).collect()
}

/// Rust's examples hide the lines that start with `# `.
fn without_hidden_lines(language: Language, lines: &[&str]) -> String {
    let text = dedented(lines);
    if language != Language::Rust || !text.contains("```") {
        return text;
    }
    let mut fences = Fences::default();
    let is_hidden = |line: &str| line.trim() == "#" || line.trim_start().starts_with("# ");
    text.lines().filter(|line| !(fences.is_code(line) && is_hidden(line))).collect::<Vec<_>>().join("\n")
}

/// How many of the next lines belong to a signature. In a declaration file, undocumented members do.
fn continuation(language: Language, first: &str, margin: usize, next: &[&str]) -> usize {
    let is_end = |line: &str| line.ends_with(';') || line.ends_with('{') && language != Language::Declarations;
    let mut has_ended = is_end(first);
    let is_part = |line: &&&str| {
        let content = line.trim();
        let goes_on = indent(line) > margin || content.starts_with([')', '>', ']']) || content.starts_with("where");
        let is_closer = language == Language::Declarations && content.starts_with('}') && indent(line) == margin;
        let is_part = !has_ended && (goes_on || is_closer) && !content.starts_with("/*") && !content.starts_with("//");
        has_ended = is_closer || is_end(content) && (language != Language::Declarations || indent(line) == margin);
        is_part
    };
    next.iter().take(SIGNATURE_LINES).take_while(is_part).count()
}
