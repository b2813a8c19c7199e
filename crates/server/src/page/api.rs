//! The table of calls.

use forge_app::Context;
use forge_base::Problem;
use serde_json::json;

use crate::page::call::{Answer, Call};
use crate::page::{verdicts, views};

pub(crate) type Handler = fn(&Call<'_>) -> Answer;

pub(crate) fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "revision" => |call| Ok(json!({"revision": call.store.revision().to_string()})),
        "now" => views::now::show,
        "activity" => views::activity::show,
        "decisions" => views::decisions::show,
        "review" => views::review::show,
        "history" => views::history::show,
        "shape" => views::shape::show,
        "search" => views::search::show,
        "record" => views::record::show,
        "try" => try_example,
        "approve" => verdicts::approve,
        "edit" => verdicts::edit,
        "retire" => verdicts::retire,
        "resolve" => verdicts::resolve,
        "keep" => verdicts::keep,
        "keep-one" => verdicts::keep_one,
        "unkeep" => verdicts::unkeep,
        "restore" => verdicts::restore,
        "reopen" => verdicts::reopen,
        "undo" => verdicts::undo,
        _ => return None,
    })
}

fn try_example(call: &Call<'_>) -> Answer {
    let given = &call.arguments;
    let [checks, files] = [&given.checks, &given.files].map(|list| list.as_deref().unwrap_or_default());
    Ok(json!(forge_app::guard::try_example(call.store.project().root(), checks, files, &given.example)?))
}

pub(crate) fn run(handler: Handler, context: &Context, body: &[u8]) -> Answer {
    let arguments =
        serde_json::from_slice(body).map_err(|error| Problem::new(format!("cannot read the arguments: {error}")))?;
    handler(&Call { context, store: context.store()?, arguments })
}
