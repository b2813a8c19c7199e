use std::path::PathBuf;
use std::time::Duration;

use forge_app::Context;
use forge_app::docs::{self, Failure, Mode, NewSource, Overview, Policy, Registration, Status, Update, as_argument};
use forge_base::Problem;
use serde_json::json;

use super::flags::{self, CrawlFlags};
use super::{Outcome, crawl, plain, report, with_progress};
use crate::commands::network;
use crate::ui::Ui;

/// Register a website as a source, and crawl it
///
/// Sources are kept in `~/.okfy`, or in OKFY_HOME. The name then works wherever a folder of docs does.
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    source: SourceFlags,
}

#[derive(clap::Args)]
pub(super) struct SourceFlags {
    /// Lower-case letters, digits, `.`, `_` and `-`
    pub(super) name: String,

    /// The page to start from
    #[arg(value_hint = clap::ValueHint::Url)]
    url: String,

    /// What a tool call does when the source is stale
    #[arg(long, value_name = "MODE", value_parser = flags::mode(), default_value = "stale-while-refresh")]
    refresh_mode: Mode,

    /// When the source becomes stale
    #[arg(long, value_name = "DURATION", value_parser = flags::duration, default_value = "24h")]
    max_age: Duration,

    /// The least time between automatic refreshes
    #[arg(long, value_name = "DURATION", value_parser = flags::duration, default_value = "15m")]
    min_refresh_interval: Duration,

    /// Keep the bundle in this folder, instead of with the source
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    out: Option<PathBuf>,

    /// Replace a source of this name, and a folder that is not empty
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    crawl: CrawlFlags,
}

impl SourceFlags {
    /// Registers and crawls, with a progress bar and a warning for each missing page. The inner error is the crawl's.
    pub(super) fn add(self, context: &Context, ui: &Ui) -> Result<(Overview, Result<Update, Problem>), Problem> {
        let policy = Policy {
            mode: self.refresh_mode,
            max_age_seconds: self.max_age.as_secs(),
            min_interval_seconds: self.min_refresh_interval.as_secs(),
        };
        let registration = Registration { name: self.name, url: self.url, settings: self.crawl.settings(ui), policy };
        let new = NewSource { registration, bundle: self.out, force: self.force };
        let (source, update) = with_progress(ui, |progress| docs::add(context, &new, network(), progress))?;
        if let Ok(update) = &update {
            crawl::warn(&update.report, ui);
        }
        Ok((source, update))
    }
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let (source, update) = args.source.add(context, ui)?;
    let name = as_argument(&source.name);
    let json = || {
        json!({
            "name": source.name,
            "status": if update.is_ok() { Status::Fresh } else { Status::Failed },
            "bundlePath": source.bundle_path,
            "conceptCount": source.concept_count.unwrap_or_default(),
            "warningCount": source.warning_count.unwrap_or_default(),
            "valid": source.valid.unwrap_or_default(),
            "nextCommand": format!("forge docs serve --mcp --auto-refresh {name}"),
            "error": update.as_ref().err().map(Failure::from),
            "pages": update.as_ref().ok().map(|update| &update.report),
        })
    };
    let text = |update: &Update| {
        let pages = crawl::counts(&update.report);
        let bundle = plain(&source.bundle_path.to_string_lossy());
        format!("Source: {}\nStatus: fresh\n{pages}Concepts: {}\nBundle: {bundle}\n", source.name, update.pages.len())
    };
    report(ui, json, || update.as_ref().map(text).unwrap_or_default());
    let Err(error) = update else {
        ui.hint(&format!("try it with `forge docs search QUERY {name}`, or give it to this project's agents with `forge docs attach {name}`"));
        return Ok(());
    };
    ui.complain(&error);
    ui.hint(match source.status {
        Status::Missing => "the source is registered without pages, so add `--force` when you run this again",
        _ => "the source is as it was",
    });
    ui.fail();
    Ok(())
}
