use forge_app::history::Event;
use forge_app::recall::{Found, Why, short_id};
use forge_app::{Context, Project};
use forge_base::budget::line;
use forge_base::time;
use serde_json::{Value, json};

use super::{Outcome, changes, events, recall, text_or_stdin};
use crate::ui::{FAINT, STRONG, Ui, local_time};

/// Show why a record is there: its reason, your words, its relations and its history
#[derive(clap::Args)]
pub(crate) struct Args {
    /// An id, the start of one, or words; `-` reads them from stdin
    #[arg(value_name = "ID|QUERY", required = true)]
    wanted: Vec<String>,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store()?;
    let why = forge_app::recall::why(&store, &context.home, &text_or_stdin(args.wanted.join(" "))?)?;
    ui.warn_briefly(&why.warnings);
    ui.report(|| to_json(&why, store.project()), || show(&why));
    Ok(())
}

fn to_json(why: &Why, project: &Project) -> Value {
    let record = |found: &Found| {
        let mut json = json!({"id": found.id, "kind": found.kind, "text": found.text, "source": found.source});
        found.fields.iter().for_each(|(name, value)| json[name] = value.clone());
        json
    };
    let relations =
        why.relations.iter().map(|(how, found)| json!({"relation": how.to_lowercase(), "record": record(found)}));
    let quotes = why.quotes.iter().map(|memo| {
        json!({"time": time::format(memo.time), "step": memo.body.step, "quote": memo.body.quote, "extractor": memo.body.extractor})
    });
    json!({
        "record": record(&why.found),
        "relations": relations.collect::<Value>(),
        "quotes": quotes.collect::<Value>(),
        "imported": why.imported.iter().map(events::archived_json).collect::<Value>(),
        "history": why.operations.iter().map(|operation| changes::operation_json(operation, project)).collect::<Value>(),
        "others": why.others.iter().map(record).collect::<Value>(),
    })
}

fn show(why: &Why) -> String {
    let brief = |found: &Found| {
        let status = found.fields.get("status").and_then(Value::as_str).filter(|status| *status != "decided");
        let status = status.map(|status| format!("{status} ")).unwrap_or_default();
        let title = line(found.text.lines().next().unwrap_or_default(), 160);
        format!("{title} {FAINT}({status}{}, {}){FAINT:#}", found.kind, line(short_id(&found.id), 80))
    };
    let history = why.operations.iter().flat_map(|operation| {
        operation.changes.iter().map(move |change| {
            let what = Event::of(change).map_or_else(|| changes::headline(change), |event| event.headline(120));
            format!(
                "{:<3} {FAINT}{}{FAINT:#}  {}: {what}",
                operation.number,
                local_time(operation.time),
                operation.action
            )
        })
    });
    let quotes = why
        .quotes
        .iter()
        .map(|memo| format!("{FAINT}{}{FAINT:#}  \"{}\"", local_time(memo.time), line(&memo.body.quote, 400)));
    let imported = why
        .imported
        .iter()
        .map(|memo| format!("{FAINT}{}{FAINT:#}  {}", local_time(memo.time), line(&memo.body.detail, 160)));
    let sections: [(&str, Vec<String>); 5] = [
        ("Relations", why.relations.iter().map(|(how, found)| format!("{how}: {}", brief(found))).collect()),
        ("What was said", quotes.collect()),
        ("In GZOO Forge", imported.collect()),
        ("History", history.collect()),
        ("Other matches", why.others.iter().map(brief).collect()),
    ];
    let mut text = recall::show(&why.found, true);
    for (heading, lines) in sections.into_iter().filter(|(_, lines)| !lines.is_empty()) {
        text += &format!("\n{STRONG}{heading}{STRONG:#}\n");
        text.extend(lines.iter().map(|item| format!("  {item}\n")));
    }
    text
}
