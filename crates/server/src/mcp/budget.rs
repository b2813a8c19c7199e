//! The budget of a write's result and of an error. A read fits its own result, since it knows what matters most.

use forge_base::Problem;
use forge_base::budget::clip;
use serde_json::Value;

const LIST_BYTES: usize = 6_000;
const MESSAGE_BYTES: usize = 2_000;
/// These have a budget of their own. `records` answers each item of the call.
const FITTED: [&str; 3] = ["brief", "records", "warnings"];

/// Cuts each text and list of a result, and says so in its `warnings`.
pub(crate) fn fit_write(result: &mut Value) {
    let Some(fields) = result.as_object_mut() else { return };
    let mut notes = Vec::new();
    for (name, value) in fields.iter_mut().filter(|(name, _)| !FITTED.contains(&name.as_str())) {
        match value {
            Value::Array(items) => {
                let (all, mut size) = (items.len(), 0);
                items.retain(|item| {
                    size += item.to_string().len();
                    size <= LIST_BYTES
                });
                let (rest, how) =
                    (all - items.len(), if name == "tensions" { "forge://tensions" } else { "forge_recall" });
                notes.extend((rest > 0).then(|| format!("{rest} more of `{name}` are left out; {how} has them")));
            }
            Value::String(text) if text.len() > MESSAGE_BYTES => {
                *text = clip(text, MESSAGE_BYTES).into_owned();
                notes.push(format!("`{name}` is cut short; `forge log` shows each change"));
            }
            _ => {}
        }
    }
    if !notes.is_empty()
        && let Some(warnings) = fields.entry("warnings").or_insert(Value::Array(Vec::new())).as_array_mut()
    {
        warnings.extend(notes.into_iter().map(Value::from));
    }
}

/// An error may quote an argument, or list what is stored.
pub(crate) fn error(problem: &Problem) -> String {
    let fit = |text: &String| match text.len() {
        ..=MESSAGE_BYTES => text.clone(),
        _ => format!("{} (cut short; forge_recall finds any record)", clip(text, MESSAGE_BYTES)),
    };
    Problem { message: fit(&problem.message), hint: problem.hint.as_ref().map(fit) }.to_string()
}
