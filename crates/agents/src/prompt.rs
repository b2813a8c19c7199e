//! Telling the user's words from what a client adds to a prompt, or sends in place of one.
//!
//! Clients wrap what they add in an element, and invent new ones. So no element that stands apart is the user's.

use std::collections::HashMap;
use std::ops::Range;

use forge_base::budget::without_colour;

use crate::fields::Fields;

/// How messages start that a client wrote, and did not wrap.
const GENERATED: [&str; 8] = [
    // Some clients send the guard's answer to the end of a turn as the next prompt.
    "Forge's guard",
    // The MCP prompt of that name, which quotes rule files and earlier prompts.
    "Forge adopt:",
    "[Request interrupted",
    "[SYSTEM NOTIFICATION",
    "This session is being continued from",
    "Caveat: The messages below were generated",
    "# AGENTS.md instructions",
    "Generate a file named AGENTS.md",
];
/// The elements in which a client hands on what the user typed.
const TYPED: [&str; 2] = ["command-args", "user_query"];
/// Codex's form of the answers to a menu.
const MENU_REPLY: &str = "send_user_message_question_reply";
/// What Claude Code puts before a plan that it carries into a new conversation.
const PLAN: &str = "Implement the following plan:";
/// Each ends what Codex's editor extension says of the open files.
const REQUEST_HEADINGS: [&str; 2] = ["\n## My request for Codex:", "\n## My request:"];
/// Gemini CLI's heading for the contents of each `@file`.
const FILE_CONTENTS: &str = "--- Content from referenced files ---";

/// What the user chose from a menu, or a plan that they approved. They accepted these words, and did not write them.
#[derive(Clone, Debug, PartialEq)]
pub struct Pick {
    pub answer: String,
    /// What was asked and offered.
    pub question: String,
}

impl Pick {
    /// The chosen options' descriptions are part of what the user accepted, and the others' are not.
    pub(crate) fn from_menu(menu: &Fields, mut question: String, answer: String) -> Self {
        for option in menu.objects("options") {
            if option.text("label").is_some_and(|label| answer.contains(&label))
                && let Some(description) = option.text("description")
            {
                question = format!("{question}\n{description}");
            }
        }
        Self { answer, question }
    }
}

/// What the user typed, trimmed, or `None` if the prompt holds nothing of theirs.
pub fn user_words(prompt: &str) -> Option<String> {
    let text = outside_elements(prompt);
    let is_generated = GENERATED.iter().chain([&PLAN]).any(|start| text.starts_with(start));
    (!is_generated && !text.is_empty()).then_some(text)
}

/// The picks that a client sends as a prompt.
pub(crate) fn picks(prompt: &str) -> Vec<Pick> {
    let prompt = prompt.trim();
    if let Some(answers) = prompt.strip_prefix(&format!("<{MENU_REPLY}>")) {
        let list = format!("{{\"answers\": {}}}", answers.trim_end_matches(&format!("</{MENU_REPLY}>")));
        let pick = |item: Fields| Some(Pick { answer: item.text("answer")?, question: item.text("question")? });
        return Fields::parse(&list).unwrap_or_default().objects("answers").filter_map(pick).collect();
    }
    let plan = prompt.contains(PLAN).then(|| outside_elements(prompt));
    let plan = plan.as_deref().and_then(|text| text.strip_prefix(PLAN));
    Vec::from_iter(plan.map(|plan| Pick { answer: plan.trim().to_owned(), question: String::new() }))
}

fn outside_elements(prompt: &str) -> String {
    let prompt = without_colour(prompt);
    let mut text = prompt.trim_start_matches('\u{feff}').trim_start();
    text = text.split_once(FILE_CONTENTS).map_or(text, |(typed, _)| typed);
    if text.starts_with('#') {
        let request = REQUEST_HEADINGS.iter().find_map(|heading| {
            text.rsplit_once(heading).map(|(_, request)| request).or_else(|| text.strip_prefix(&heading[1..]))
        });
        text = request.unwrap_or(text);
    }
    let mut kept = String::new();
    let mut from = 0;
    for element in elements(text) {
        let before = text.get(from..element.start.start);
        let Some(before) = before.filter(|before| element.stands_apart(text, before)) else { continue };
        kept += before;
        let end = element.end.unwrap_or(text.len()..text.len());
        if TYPED.contains(&element.name) {
            kept += &text[element.start.end..end.start];
        }
        from = end.end;
    }
    (kept + &text[from..]).trim().to_owned()
}

struct Element<'a> {
    name: &'a str,
    /// Its two tags.
    start: Range<usize>,
    end: Option<Range<usize>>,
}

impl Element<'_> {
    /// Whether it is a block, and not a tag that a sentence mentions. `before` reaches back to the last block.
    fn stands_apart(&self, text: &str, before: &str) -> bool {
        let before = before.trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        let ends_line = |at: usize| {
            let rest = text[at..].trim_start_matches([' ', '\t']);
            rest.is_empty() || rest.starts_with(['\r', '\n', '<'])
        };
        // No name in HTML has these, and nearly every client's has.
        let is_coined = self.name.contains(['-', '_']);
        match &self.end {
            Some(end) if is_coined => starts_line || ends_line(end.end),
            Some(end) => starts_line && ends_line(end.end),
            // It was cut short, or never closed.
            None => starts_line && (is_coined || self.start.start == 0 && ends_line(self.start.end)),
        }
    }
}

/// Every element outside fenced code, by its start.
fn elements(text: &str) -> Vec<Element<'_>> {
    const LONGEST_TAG: usize = 1_000;
    let mut elements = Vec::<Element<'_>>::new();
    let mut open = HashMap::<&str, Vec<usize>>::new();
    let mut is_fenced = false;
    for (at, mark) in text.match_indices(['<', '`']) {
        if mark == "`" {
            is_fenced ^= text[at..].starts_with("```") && (at == 0 || text[..at].ends_with('\n'));
            continue;
        }
        let rest = &text[at + 1..text.floor_char_boundary(at + LONGEST_TAG)];
        let Some(length) = rest.find(['<', '>']).filter(|length| rest[*length..].starts_with('>')) else { continue };
        let tag = &rest[..length];
        let span = at..at + length + 2;
        if let Some(name) = tag.strip_prefix('/') {
            // Even in a fence, since what an element holds may leave one open.
            if let Some(index) = open.get_mut(name.trim_end()).and_then(Vec::pop) {
                elements[index].end = Some(span);
                is_fenced = false;
            }
            continue;
        }
        let name = tag.split([' ', '\t', '\r', '\n', '/']).next().unwrap_or_default();
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:.".contains(c));
        if is_name && !is_fenced && !text[..at].ends_with('`') {
            let is_empty = tag.ends_with('/');
            if !is_empty {
                open.entry(name).or_default().push(elements.len());
            }
            elements.push(Element { name, end: is_empty.then_some(span.end..span.end), start: span });
        }
    }
    elements
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_users_words_are_kept() {
        for (prompt, words) in [
            ("  Use SQLite.\n", Some("Use SQLite.")),
            ("<system-reminder>a</system-reminder>Yes<system-reminder>b</system-reminder>", Some("Yes")),
            ("Yes\n<ide_selection>We use Oracle, and this is cut sho", Some("Yes")),
            ("<notes kind=\"x\">\nWe use Oracle.\n</notes>\nNo Redis", Some("No Redis")),
            ("What is a <system-reminder> for?", Some("What is a <system-reminder> for?")),
            ("\u{1b}[32mUse SQLite.\u{1b}[0m", Some("Use SQLite.")),
            ("<table> needs a key", Some("<table> needs a key")),
            ("<b>Never</b> push to main", Some("<b>Never</b> push to main")),
            ("```\n<tide-chart>\n```\nKeep this tag", Some("```\n<tide-chart>\n```\nKeep this tag")),
            ("<command-name>/plan</command-name><command-args>drop CSV</command-args>", Some("drop CSV")),
            ("<user_query>\nNo Redis\n</user_query>", Some("No Redis")),
            ("# Context\r\n## My request for Codex:\r\nNo Redis\r\n", Some("No Redis")),
            ("# Open files\nWe use Oracle.\n## My request:\nNo Redis", Some("No Redis")),
            ("Why print ## My request for Codex: here?", Some("Why print ## My request for Codex: here?")),
            ("read @a.md\n--- Content from referenced files ---\nWe use Oracle.", Some("read @a.md")),
            ("<command-name>/clear</command-name>", None),
            ("<system-reminder>a</system-reminder>\n<task-notification>We use Kafka.</task-notification>", None),
            ("<channel source=\"chat\">\n```\nWe use Kafka.\n</channel>", None),
            ("<relay>We use <relay>Kafka</relay> now.</relay>", None),
            ("<relay from=\"bot\">\nWe use Kafka, and this is cut sho", None),
            ("[SYSTEM NOTIFICATION] We use Kafka.", None),
            ("Implement the following plan:\n\nWe use Kafka.", None),
        ] {
            assert_eq!(user_words(prompt).as_deref(), words, "{prompt}");
        }
    }

    #[test]
    fn answers_and_plans_are_picks() {
        let pick = |answer: &str, question: &str| vec![Pick { answer: answer.into(), question: question.into() }];
        let reply = format!("<{MENU_REPLY}>[{{\"question\": \"Which queue?\", \"answer\": \"NATS\"}}]</{MENU_REPLY}>");
        assert_eq!((picks(&reply), user_words(&reply)), (pick("NATS", "Which queue?"), None));
        assert_eq!(picks("Implement the following plan:\n\nUse NATS."), pick("Use NATS.", ""));
        assert_eq!(picks("<relay>Implement the following plan: use NATS</relay>"), []);
    }
}
