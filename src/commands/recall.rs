use forge_app::Context;
use forge_app::recall::{self, Found, Query, short_id};
use forge_base::budget::line;
use serde_json::Value;

use super::{Outcome, not_blank, text_or_stdin};
use crate::ui::{FAINT, STRONG, Ui};

const EXCERPT_BYTES: usize = 400;

/// Find records by words, id or file
///
/// Words are stemmed, identifiers are split, and nothing in a query is syntax. Superseded and retired records are
/// found too, below the live ones, and so are the pages of attached docs and the code that surely bears on the words.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub(crate) struct Args {
    /// Words, an id or a path; `-` reads them from stdin
    #[arg(group = "what")]
    query: Vec<String>,

    /// Show the whole record with this id, or with an id that starts so
    #[arg(long, group = "what", value_parser = not_blank, conflicts_with = "query")]
    id: Option<String>,

    /// Only records that concern this file or folder
    #[arg(long, value_name = "PATH", group = "what", value_parser = not_blank, value_hint = clap::ValueHint::AnyPath)]
    file: Option<String>,

    /// Only records of this kind, such as decision, issue or note
    #[arg(long, group = "what", value_delimiter = ',')]
    kind: Vec<String>,

    /// Search the docs that this installed dependency ships, instead of the project's memory
    #[arg(long, value_name = "NAME", group = "what", value_parser = not_blank, conflicts_with_all = ["file", "kind"])]
    package: Option<String>,

    /// The most results to show
    #[arg(long, short = 'n', value_name = "N", default_value = "10")]
    limit: std::num::NonZeroUsize,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let words = (!args.query.is_empty()).then(|| text_or_stdin(args.query.join(" "))).transpose()?;
    // A path typed in a subfolder means the file there, if there is one.
    let here = args.file.as_ref().map(|file| context.directory.join(file)).filter(|path| path.exists());
    let file = here.map(|path| path.to_string_lossy().into_owned()).or(args.file);
    let query = Query {
        words: words.as_deref(),
        id: args.id.as_deref(),
        file: file.as_deref(),
        kinds: args.kind.iter().map(String::as_str).collect(),
        limit: Some(args.limit.get()),
        offset: 0,
    };
    // Cortex takes seconds to start, so only `forge code` and the server ask it.
    let in_memory = || recall::search(context, &query, Some(&recall::Cortex::default()));
    let (recalled, warnings) =
        recall::in_package(context, args.package.as_deref(), &query).unwrap_or_else(in_memory)?;
    ui.warn_briefly(&warnings);
    let show = |found| show(found, args.id.is_some());
    ui.report(
        || recalled.to_json(None, &warnings),
        || recalled.results.iter().map(show).collect::<Vec<_>>().join("\n"),
    );
    match recalled.total - recalled.results.len() {
        _ if recalled.total == 0 => ui.hint("nothing matches"),
        0 => {}
        rest => ui.hint(&format!("{rest} more; `--limit {}` shows all", recalled.total)),
    }
    Ok(())
}

pub(super) fn show(found: &Found, whole: bool) -> String {
    let field = |name: &str| found.fields.get(name).and_then(Value::as_str);
    let status = field("status").filter(|status| *status != "active");
    let facts = [
        Some(found.kind),
        field("noteKind").or(field("entityType")),
        status,
        field("changedAt").and_then(|time| time.get(..10)),
        Some(found.source.as_str()).filter(|_| found.kind != "code"),
    ];
    let id = line(if whole || matches!(found.kind, "doc" | "code") { &found.id } else { short_id(&found.id) }, 200);
    let mut out = format!(
        "{STRONG}{id}{STRONG:#}  {FAINT}{}{FAINT:#}\n",
        line(&facts.into_iter().flatten().collect::<Vec<_>>().join(", "), usize::MAX)
    );
    let mut add = |text: &str| out += &format!("{}\n", format!("  {text}").trim_end());
    if whole {
        found.text.lines().for_each(&mut add);
    } else {
        add(&line(
            &found.text.lines().filter(|text| !text.trim().is_empty()).collect::<Vec<_>>().join(" — "),
            EXCERPT_BYTES,
        ));
    }
    let in_heading = ["status", "noteKind", "changedAt", "entityType"];
    for (name, value) in found.fields.iter().filter(|(name, _)| !in_heading.contains(&name.as_str())) {
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let text = value
            .as_array()
            .map_or_else(|| plain(value), |items| items.iter().map(plain).collect::<Vec<_>>().join(", "));
        add(&format!("{FAINT}{name}:{FAINT:#} {}", line(&text, if whole { usize::MAX } else { EXCERPT_BYTES })));
    }
    out
}
