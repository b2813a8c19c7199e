//! Reads JSON lines with `text` and perhaps `previous` from stdin, and prints what the classifier finds in each.
#![expect(clippy::print_stdout, reason = "a command that reports")]

use std::error::Error;

use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    for line in std::io::stdin().lines() {
        let row: Value = serde_json::from_str(&line?)?;
        let start = std::time::Instant::now();
        let reading = forge_classifier::read(row["text"].as_str().unwrap_or_default(), row["previous"].as_str(), 0.0);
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
        println!("{}", json!({"class": reading.class.as_str(), "findings": findings, "microseconds": microseconds}));
    }
    Ok(())
}
