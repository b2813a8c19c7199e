//! `go.mod`.

use crate::lines::numbered;
use crate::{Ecosystem, Facts};

pub(super) fn read(text: &str, facts: &mut Facts) {
    let mut block = None;
    for (number, line) in numbered(text) {
        let (code, remark) = line.split_once("//").unwrap_or((line, ""));
        let mut words = code.split([' ', '\t', '(', '"']).filter(|word| !word.is_empty());
        match code.trim_end().chars().last() {
            Some('(') => block = words.next(),
            Some(')') => block = None,
            _ => match (block.or_else(|| words.next()), words.next()) {
                (Some("module"), name) => facts.package = name.map(str::to_owned),
                (Some("require"), Some(name)) if !remark.trim_start().starts_with("indirect") => {
                    facts.depend(Ecosystem::Go, name, Vec::new(), number);
                }
                _ => {}
            },
        }
    }
}
