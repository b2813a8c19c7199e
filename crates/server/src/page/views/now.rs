//! Now: the brief, the handoff and the phases.

use forge_app::status::{Figures, recent_refusals};
use forge_app::{Memory, name_branch};
use forge_base::budget::{clip, line};
use forge_base::time;
use forge_memory::shelf::Record;
use forge_memory::shelf::kinds::PHASE;
use serde_json::{Value, json};

use super::{PAGE_LENGTH, Reading, TITLE_BYTES, page};
use crate::page::call::{Answer, Call};

const EXCHANGE_BYTES: usize = 600;
const PHASES_SHOWN: usize = 20;

pub(crate) fn show(call: &Call<'_>) -> Answer {
    let (reading, refusals) = Reading::with(call, recent_refusals)?;
    let memory = &reading.memory;
    let session = &memory.shelf.session;
    let last_exchange = memory.work.exchange.as_ref().map(|last| {
        let [prompt, reply] =
            [&last.prompt, &last.reply].map(|text| text.as_deref().map(|text| clip(text, EXCHANGE_BYTES)));
        json!({"prompt": prompt, "reply": reply, "time": time::format(last.time)})
    });
    let latest = memory.work.latest.as_ref().map(|latest| {
        json!({"from": name_branch(&latest.branch), "summary": latest.text("summary"), "nextStep": latest.text("nextStep")})
    });
    let waiting = reading.waiting().len();
    let view = json!({
        "glance": Figures::of(memory, refusals, waiting),
        "brief": brief(memory),
        "handoff": {"summary": session.text("summary"), "nextStep": session.text("nextStep"), "time": session.text("updatedAt")},
        "branch": memory.work.branch,
        "latestHandoff": latest,
        "otherBranches": memory.work.others,
        "lastExchange": last_exchange,
        "phases": page(memory.shelf.records(PHASE), call.arguments.offset, PHASES_SHOWN, phase),
    });
    reading.answer_counted(view, waiting)
}

pub(super) fn brief(memory: &Memory) -> Value {
    let brief = forge_app::brief(memory, None);
    let omitted: Value = brief.omitted.iter().map(|(what, count)| json!({"what": what, "count": count})).collect();
    json!({"text": brief.text, "bytes": brief.text.len(), "budget": brief.budget, "omitted": omitted})
}

fn phase(phase: &Record) -> Value {
    let steps = phase.items("steps");
    let step = |step: &Value| json!({"title": line(step["title"].as_str().unwrap_or_default(), TITLE_BYTES), "status": step["status"]});
    json!({
        "title": line(phase.title(), TITLE_BYTES),
        "status": phase.status(),
        "done": steps.iter().filter(|step| step["status"] == "done").count(),
        "steps": page(steps, 0, PAGE_LENGTH, step),
    })
}
