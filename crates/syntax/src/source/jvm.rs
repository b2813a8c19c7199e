//! Java and Kotlin, by line: enough to say who uses a Maven or Gradle dependency.

use crate::lines::{numbered, quoted, without_comments};
use crate::{Ecosystem, Facts, SymbolKind};

pub(super) fn read(text: &str, facts: &mut Facts) {
    for (number, line) in numbered(&without_comments(text)) {
        let code = line.split('"').next().unwrap_or_default();
        let words: Vec<&str> =
            code.split([' ', '\t', ';', '(', '{', '<', ':']).filter(|word| !word.is_empty()).collect();
        if let ["import", "static", path, ..] | ["import", path, ..] = words.as_slice() {
            facts.import(Ecosystem::Maven, path.trim_end_matches(".*"), false, number);
        } else if code.ends_with("getenv(") {
            facts.use_variable(quoted(line).next().unwrap_or_default(), number);
        }
        for pair in words.windows(2).filter(|pair| pair[1].starts_with(char::is_uppercase)) {
            match pair[0] {
                "class" | "enum" | "record" | "object" => facts.define(SymbolKind::Type, pair[1], None, number),
                "interface" => facts.define(SymbolKind::Interface, pair[1], None, number),
                _ => {}
            }
        }
    }
}
