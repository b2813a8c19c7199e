//! The YAML block between two lines of `---` at the top of a Markdown file.

use serde_json::Value;

use crate::budget;
use crate::files::Fault;

const MAX_DEPTH: usize = 100;
const MAX_NODES: usize = 20_000;
const REASON_BYTES: usize = 120;

/// The YAML and the body; `None` if the text does not start with a frontmatter.
pub fn split(text: &str) -> Result<Option<(&str, &str)>, Fault> {
    let is_fence = |line: &str| line.trim_end() == "---";
    let mut lines = text.split_inclusive('\n');
    let Some(first) = lines.next().filter(|line| is_fence(line)) else { return Ok(None) };
    let mut end = first.len();
    for line in lines {
        if is_fence(line) {
            return Ok(Some((&text[first.len()..end], &text[end + line.len()..])));
        }
        end += line.len();
    }
    Err(Fault::Syntax { line: 1, reason: "the frontmatter is not closed by `---`".to_owned() })
}

/// Reads YAML 1.2, in which `no`, dates and `007` are strings. A fault names the line of the file.
pub fn parse(yaml: &str) -> Result<Value, Fault> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        with_snippet: false,
        budget: serde_saphyr::budget! { max_depth: MAX_DEPTH, max_nodes: MAX_NODES },
    };
    serde_saphyr::from_str_with_options(yaml, options).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        Fault::Syntax {
            line: error.location().map_or(1, |at| at.line() as usize + 1),
            reason: format!("the frontmatter is not valid YAML: {}", budget::line(cause, REASON_BYTES)),
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_frontmatter_is_absent_closed_or_a_fault() {
        assert_eq!(split("# Title\n---\n"), Ok(None));
        assert_eq!(split("--- \r\na: 1\r\n---\r\nBody"), Ok(Some(("a: 1\r\n", "Body"))));
        assert!(matches!(split("---\na: 1\n"), Err(Fault::Syntax { line: 1, .. })));
        assert!(matches!(parse("a: 1\nb: c: d\n"), Err(Fault::Syntax { line: 3, .. })));
    }

    #[test]
    fn words_dates_and_padded_numbers_stay_text() {
        assert_eq!(
            parse("a: no\nb: 2026-05-28T14:30:00Z\nc: 007\nd: .inf\n"),
            Ok(json!({"a": "no", "b": "2026-05-28T14:30:00Z", "c": "007", "d": ".inf"}))
        );
    }

    #[test]
    fn deep_or_exploding_values_are_refused() {
        let level = |n: usize| format!("k{n}: &k{n} [{}]\n", vec![format!("*k{}", n - 1); 9].join(", "));
        let bomb = "k0: &k0 [x]\n".to_owned() + &(1..10).map(level).collect::<String>();
        for yaml in [bomb, format!("a: {}{}", "[".repeat(5000), "]".repeat(5000)), "a: &a [*a]".to_owned()] {
            assert!(parse(&yaml).is_err());
        }
    }
}
