//! A Jupyter notebook as Markdown: its prose, its code, and the start of what that printed.

use forge_base::budget::clip;
use serde_json::Value;

use crate::okf::markdown::fenced;

const OUTPUT_BYTES: usize = 2000;

pub(super) fn to_markdown(json: &str) -> Result<String, String> {
    let notebook: Value = serde_json::from_str(json).map_err(|error| format!("it is not valid JSON: {error}"))?;
    let cells = notebook["cells"].as_array().ok_or("it has no `cells`, so it is not a notebook of format 4")?;
    let about = &notebook["metadata"];
    let language = about["language_info"]["name"].as_str().or(about["kernelspec"]["language"].as_str());
    let language = language.filter(|name| name.chars().all(char::is_alphanumeric)).unwrap_or_default();
    let mut blocks = Vec::new();
    for cell in cells {
        let source = Some(text(&cell["source"])).filter(|source| !source.is_empty());
        blocks.extend(source.map(|source| match cell["cell_type"].as_str() {
            Some("markdown") => source,
            Some("code") => fenced(language, &source),
            _ => fenced("text", &source),
        }));
        let outputs = cell["outputs"].as_array().into_iter().flatten();
        let printed = outputs.map(|output| text(output.get("text").unwrap_or(&output["data"]["text/plain"])));
        blocks.extend(printed.filter(|text| !text.is_empty()).map(|text| fenced("text", &clip(&text, OUTPUT_BYTES))));
    }
    Ok(blocks.join("\n\n"))
}

/// One string, or a list of its lines.
fn text(value: &Value) -> String {
    let lines = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    lines.iter().filter_map(Value::as_str).collect::<String>().replace("\r\n", "\n").trim_end().to_owned()
}
