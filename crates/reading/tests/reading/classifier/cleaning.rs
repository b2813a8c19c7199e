use forge_reading::classifier::{Class, Tone, find_quote, read};

use crate::classifier::{check, only};

const DECISION: &str = "We will use Valkey for all caching in this project.";

/// Each wraps a sentence, at `%`, as something that the user did not say.
const NOT_THE_USERS: &[&str] = &[
    "```\n%\n```",
    "see this: ```text\n%\n```",
    "~~~\n%\n~~~",
    "    # %",
    "app.js:28 %",
    "worker - INFO - %",
    "```%```",
    "> %",
    "// %",
    "2026-03-10 12:00:01 INFO %",
    "ValueError: %",
    "{\n  \"note\": \"%\"\n}",
    "diff --git a/x b/x\n@@ -1 +1 @@\n+%\n %",
    "\"First line.\n%\"",
    "- % (dec_7k2m9x)",
    "% (leaning, exp_7k2m9x4qpw)",
    "# Project: Hive\n\nFor the agent: %\n%\n\n## Decisions\n- %\n  %\n\n## Handoff\n- %",
];

#[test]
fn pasted_text_is_not_the_users() {
    let unclosed = ["```\n%", "\0%"];
    check(&[NOT_THE_USERS, &unclosed].concat(), |wrapper| {
        let text = wrapper.replace('%', DECISION);
        ((read(&text, None, 0.0).class, find_quote(&text, "use Valkey")), (Class::Noise, None))
    });
}

#[test]
fn the_users_words_after_it_still_count() {
    check(NOT_THE_USERS, |wrapper| {
        let text = format!("{}\n\nInvoices must never be deleted.", wrapper.replace('%', DECISION));
        (only(&text, None).statement, "Invoices must never be deleted".to_owned())
    });
}

#[test]
fn a_statement_after_a_long_log_is_found() {
    let log = "2026-03-10 12:00:01 WARN pool exhausted\n".repeat(20_000);
    assert!(only(&format!("{log}\n{DECISION}"), None).statement.contains("Valkey"));
}

#[test]
fn a_sentence_at_the_size_limit_is_not_parted_from_its_hedge() {
    for (gap, hedge) in [(" ", "probably."), (". ", "Probably."), (".\n", "Probably.")] {
        let sentence = format!("We will use Valkey for all caching{gap}");
        for slack in 0..3 {
            let padding = format!("{}.\n", "abc ".repeat(9000)[..32 * 1024 - sentence.len() - slack].trim_end());
            let text = format!("{padding}{sentence}{hedge}");
            assert!(read(&text, None, 0.0).findings.iter().all(|finding| !finding.is_clear));
            assert_eq!(find_quote(&text, "use Valkey").map(|passage| passage.tone), Some(Tone::Hedged));
        }
    }
}
