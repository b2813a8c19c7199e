//! Telling the user's words from what a client adds to a prompt, or sends in place of one.

use forge_search::budget::without_colour;

/// Tags of blocks that clients put around or beside the user's words, and of the hub's messages.
const INJECTED: [&str; 5] = ["system-reminder", "hook_context", "ide_opened_file", "ide_selection", "forge-hub"];

/// How messages start that nobody typed.
const NOT_TYPED: [&str; 7] = [
    "<task-notification>",
    "<cross-session-message",
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "[Request interrupted",
    "[SYSTEM NOTIFICATION",
];

/// Ends what Codex's editor extension says of the open files.
const REQUEST_HEADING: &str = "## My request for Codex:";

/// What the user typed, trimmed, or `None` if the prompt holds nothing of theirs.
///
/// Only known names count: a user's message can start with `<table>` or mention a tag.
pub fn user_words(prompt: &str) -> Option<String> {
    let cleaned = INJECTED.iter().fold(without_colour(prompt).into_owned(), |text, tag| without_blocks(&text, tag));
    let mut text = cleaned.trim_start_matches('\u{feff}').trim();
    if NOT_TYPED.iter().any(|start| text.starts_with(start)) {
        return None;
    }
    if text.starts_with("<command-name>") || text.starts_with("<command-message>") {
        text = text.split_once("<command-args>")?.1.rsplit_once("</command-args>")?.0;
    }
    if let Some((at, _)) = text.match_indices(REQUEST_HEADING).find(|(at, _)| *at == 0 || text[..*at].ends_with('\n')) {
        text = &text[at + REQUEST_HEADING.len()..];
    }
    Some(text.trim()).filter(|text| !text.is_empty()).map(str::to_owned)
}

fn without_blocks(mut text: &str, tag: &str) -> String {
    let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
    let mut kept = String::new();
    while let Some((before, inside)) = text.split_once(&open) {
        match inside.split_once(&close) {
            Some((_, after)) => text = after,
            // At the start of a line it is a block that was cut short; elsewhere, a mention.
            None if before.is_empty() || before.ends_with('\n') => text = "",
            None => break,
        }
        kept.push_str(before);
    }
    kept + text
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
            ("What is a <system-reminder> for?", Some("What is a <system-reminder> for?")),
            ("\u{1b}[32mUse SQLite.\u{1b}[0m", Some("Use SQLite.")),
            ("<table> needs a key", Some("<table> needs a key")),
            ("<command-name>/plan</command-name><command-args>drop CSV</command-args>", Some("drop CSV")),
            ("# Context\r\n## My request for Codex:\r\nNo Redis\r\n", Some("No Redis")),
            ("Why print ## My request for Codex: here?", Some("Why print ## My request for Codex: here?")),
            ("<command-name>/clear</command-name>", None),
            ("<system-reminder>a</system-reminder>\n<task-notification>We use Kafka.</task-notification>", None),
            ("[SYSTEM NOTIFICATION] We use Kafka.", None),
            ("<hook_context>Decided: axum.</hook_context>", None),
        ] {
            assert_eq!(user_words(prompt).as_deref(), words, "{prompt}");
        }
    }
}
