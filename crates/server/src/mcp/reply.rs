//! A tool's result, and its budget. A read fits its own result, since it knows what matters most.

use forge_base::budget::{clip, line};
use forge_base::{Problem, secrets};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

const LIST_BYTES: usize = 6_000;
const MESSAGE_BYTES: usize = 2_000;
const TEXT_BYTES: usize = 6_000;
const LINE_BYTES: usize = 700;
const NAMES_SHOWN: usize = 10;
/// These have a budget of their own. `records` answers each item of the call.
const FITTED: [&str; 3] = ["brief", "records", "warnings"];

#[derive(Default)]
pub(crate) struct Reply {
    pub(crate) structured: Option<Value>,
    /// By default, the JSON of `structured`.
    pub(crate) text: Option<String>,
    pub(crate) is_error: bool,
}

impl From<Value> for Reply {
    fn from(structured: Value) -> Self {
        Self { structured: Some(structured), ..Self::default() }
    }
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self { text: Some(text), ..Self::default() }
    }
}

impl From<Reply> for CallToolResult {
    fn from(Reply { structured, text, is_error }: Reply) -> Self {
        let text = text.or_else(|| structured.as_ref().map(Value::to_string)).unwrap_or_default();
        let content = vec![ContentBlock::text(text)];
        let mut result = if is_error { Self::error(content) } else { Self::success(content) };
        result.structured_content = structured;
        result
    }
}

impl Reply {
    pub(crate) fn new(structured: Value, text: String) -> Self {
        Self { structured: Some(structured), text: Some(text), is_error: false }
    }

    pub(crate) fn error(problem: &Problem) -> Self {
        Self { is_error: true, ..error_text(problem).into() }
    }

    /// As many of `lines` as fit, and then `last`.
    pub(crate) fn lines(lines: Vec<String>, last: &str) -> Self {
        let mut text = String::new();
        for (at, full) in lines.iter().enumerate() {
            let indent = if full.starts_with("  ") { "  " } else { "" };
            let next = format!("{indent}{}\n", line(full, LINE_BYTES));
            if text.len() + next.len() + 200 > TEXT_BYTES {
                text += &format!("{} more lines are left out; forge_recall finds each record.\n", lines.len() - at);
                break;
            }
            text += &next;
        }
        (text + last).trim_end().to_owned().into()
    }

    /// Cuts each text and list of a write's result, and says so in its `warnings`.
    pub(crate) fn fit(&mut self) {
        let Some(result) = &mut self.structured else { return };
        let mut notes = Vec::new();
        let fields = result.as_object_mut().into_iter().flatten();
        for (name, value) in fields.filter(|(name, _)| !FITTED.contains(&name.as_str())) {
            match value {
                Value::Array(items) => {
                    let all = items.len();
                    let mut size = 0;
                    items.retain(|item| {
                        size += item.to_string().len();
                        size <= LIST_BYTES
                    });
                    if items.len() < all {
                        let how = if name == "tensions" { "forge://tensions" } else { "forge_recall" };
                        notes.push(format!("{} more of `{name}` are left out; {how} has them", all - items.len()));
                    }
                }
                Value::String(text) if text.len() > MESSAGE_BYTES => {
                    *text = clip(text, MESSAGE_BYTES).into_owned();
                    notes.push(format!("`{name}` is cut short; `forge log` shows each change"));
                }
                _ => {}
            }
        }
        for note in notes {
            push_warning(result, &note);
        }
    }
}

/// An error may quote an argument, or list what is stored.
pub(crate) fn error_text(problem: &Problem) -> String {
    let fit = |text: &String| match text.len() {
        ..=MESSAGE_BYTES => text.clone(),
        _ => format!("{} (cut short; forge_recall finds any record)", clip(text, MESSAGE_BYTES)),
    };
    Problem { message: fit(&problem.message), hint: problem.hint.as_ref().map(fit) }.to_string()
}

/// Names the arguments that a tool does not know, since a caller would take them for saved.
pub(crate) fn warn_of_unknown(result: &mut CallToolResult, names: &[String]) {
    if names.is_empty() {
        return;
    }
    let shown: Vec<String> = names.iter().take(NAMES_SHOWN).map(|name| format!("`{name}`")).collect();
    let mut warning = format!("ignored, as unknown here: {}", shown.join(", "));
    if names.len() > NAMES_SHOWN {
        warning += &format!(" and {} more", names.len() - NAMES_SHOWN);
    }
    warn(result, &secrets::redacted(&warning));
}

/// Adds a warning to a result: to its `warnings` if it is a JSON object, and otherwise as a last line.
pub(crate) fn warn(result: &mut CallToolResult, warning: &str) {
    if let Some(structured) = &mut result.structured_content {
        push_warning(structured, warning);
    }
    let text = result.content[0].as_text().map_or("", |block| &block.text);
    match serde_json::from_str(text) {
        Ok(mut json @ Value::Object(_)) => {
            push_warning(&mut json, warning);
            result.content[0] = ContentBlock::text(json.to_string());
        }
        // A program parses this block, so the warning gets one of its own.
        Ok(_) => result.content.push(ContentBlock::text(format!("Warning: {warning}"))),
        Err(_) => result.content[0] = ContentBlock::text(format!("{text}\nWarning: {warning}")),
    }
}

fn push_warning(result: &mut Value, warning: &str) {
    let warnings = result.as_object_mut().map(|fields| fields.entry("warnings").or_insert(json!([])));
    if let Some(Value::Array(warnings)) = warnings {
        warnings.push(warning.into());
    }
}
