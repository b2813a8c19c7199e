use std::path::PathBuf;
use std::time::Duration;

use forge_app::Context;
use forge_base::Problem;
use forge_docs::crawl::{Error, Failure, Mode, Policy, Refresh, Registration, Sources, Status, Update, Website};
use serde_json::json;

use super::flags::{self, CrawlFlags};
use super::{Outcome, crawl, plain, report, sources};
use crate::ui::Ui;

/// Register a website as a source, and crawl it
///
/// Sources are kept in `~/.okfy`, or in OKFY_HOME. The name then works wherever a folder of docs does.
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    source: NewSource,
}

#[derive(clap::Args)]
pub(super) struct NewSource {
    /// Lower-case letters, digits, `.`, `_` and `-`
    pub(super) name: String,

    /// The page to start from
    #[arg(value_hint = clap::ValueHint::Url)]
    pub(super) url: String,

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

impl NewSource {
    /// Registers and crawls, with a progress bar and a warning for each missing page. The inner error is the crawl's:
    /// a new source stays registered even so, and one that `--force` would have replaced stays as it was.
    pub(super) fn add(
        &self,
        context: &Context,
        ui: &Ui,
    ) -> Result<(Website, forge_docs::crawl::Result<Update>), Problem> {
        let registration = Registration {
            name: &self.name,
            url: &self.url,
            settings: self.crawl.settings(ui),
            policy: Policy {
                mode: self.refresh_mode,
                max_age_seconds: self.max_age.as_secs(),
                min_interval_seconds: self.min_refresh_interval.as_secs(),
            },
            output: self.out.clone().map(|out| flags::output(out, self.force, context)),
        };
        let sources = Sources::of(&context.home)?;
        let added = crawl::watched(ui, |access, progress| {
            sources.add(
                registration,
                &Refresh { force: self.force, ..Refresh::new(access, &*context.options.clock, progress) },
            )
        });
        let is_empty = |name: &str| sources.find(name).is_some_and(|website| !website.bundle().is_dir());
        let (website, update) = added.map_err(|error| match &error {
            // `update` would only repeat the crawl that failed.
            Error::Exists(name) if is_empty(name) => {
                Problem::from(error).with_hint("it has no pages; add `--force` to replace it")
            }
            _ => error.into(),
        })?;
        update.iter().for_each(|update| crawl::warn(&update.report, ui));
        Ok((website, update))
    }
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let (website, update) = args.source.add(context, ui)?;
    let row = website.row((context.options.clock)(), Some(Duration::MAX));
    let name = sources::as_argument(&row.name);
    let json = || {
        json!({
            "name": row.name,
            "status": if update.is_ok() { Status::Fresh } else { Status::Failed },
            "bundlePath": row.bundle_path,
            "conceptCount": row.concept_count.unwrap_or_default(),
            "warningCount": row.warning_count.unwrap_or_default(),
            "valid": row.valid.unwrap_or_default(),
            "nextCommand": format!("forge docs serve --mcp --auto-refresh {name}"),
            "error": update.as_ref().err().map(Failure::of),
            "pages": update.as_ref().ok().map(|update| &update.report),
        })
    };
    let text = |update: &Update| {
        let (pages, bundle) = (crawl::counts(&update.report), plain(&row.bundle_path.to_string_lossy()));
        format!("Source: {}\nStatus: fresh\n{pages}Concepts: {}\nBundle: {bundle}\n", row.name, update.pages.len())
    };
    report(ui, json, || update.as_ref().map(text).unwrap_or_default());
    let Err(error) = update else {
        ui.hint(&format!("try it with `forge docs search QUERY {name}`, or give it to this project's agents with `forge docs attach {name}`"));
        return Ok(());
    };
    ui.complain(&error.into());
    ui.hint(match row.status {
        Status::Missing => "the source is registered without pages, so add `--force` when you run this again",
        _ => "the source is as it was",
    });
    ui.fail();
    Ok(())
}
