//! Reads JSON lines with `text` and perhaps `previous` and `quote` from stdin, and prints what the classifier finds.
#![expect(clippy::print_stdout, reason = "a command that reports")]

use std::error::Error;

use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    for line in std::io::stdin().lines() {
        let row: Value = serde_json::from_str(&line?)?;
        let text = row["text"].as_str().unwrap_or_default();
        let start = std::time::Instant::now();
        let reading = forge_reading::classifier::read(text, row["previous"].as_str(), 0.0);
        let microseconds = start.elapsed().as_micros() as u64;
        let findings = reading.findings.iter().map(|finding| {
            json!({
                "class": finding.class.as_str(),
                "subject": format!("{:?}", finding.subject),
                "tone": format!("{:?}", finding.tone),
                "isClear": finding.is_clear,
                "confidence": finding.confidence,
                "statement": finding.statement,
                "reason": finding.reason,
                "category": finding.category,
                "options": finding.options,
                "replaces": finding.replaces,
            })
        });
        let findings: Vec<_> = findings.collect();
        let passage = row["quote"].as_str().and_then(|quote| forge_reading::classifier::find_quote(text, quote));
        let result = json!({
            "class": reading.class.as_str(),
            "isLikely": reading.is_likely,
            "findings": findings,
            "quoteTone": passage.map(|passage| format!("{:?}", passage.tone)),
            "microseconds": microseconds,
        });
        println!("{result}");
    }
    Ok(())
}
