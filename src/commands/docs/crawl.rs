use std::path::PathBuf;

use forge_app::Context;
use forge_app::docs::{self, Crawling, Miss, OutputFolder, Report, shell_word};
use forge_base::Problem;
use serde_json::json;

use super::flags::{self, CrawlFlags};
use super::{Outcome, plain, report, with_progress};
use crate::commands::network;
use crate::ui::Ui;

/// Of each kind. `--json` has them all.
const SHOWN_MISSES: usize = 20;

/// Make a bundle from a website, once
///
/// To keep the bundle fresh, register the site with `forge docs add` instead.
#[derive(clap::Args)]
pub(super) struct Args {
    /// The page to start from
    #[arg(value_hint = clap::ValueHint::Url)]
    url: String,

    /// The folder to write the bundle to
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath, required_unless_present = "dry_run")]
    out: Option<PathBuf>,

    /// Replace that folder if it is not empty
    #[arg(long)]
    force: bool,

    /// The bundle's title [default: the start address]
    #[arg(long)]
    title: Option<String>,

    /// List the pages, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Give every concept the same fixed timestamp
    #[arg(long)]
    stable_timestamps: bool,

    /// With --force, replace even a folder that holds the project or your home
    #[arg(long)]
    dangerously_allow_unsafe_output: bool,

    #[command(flatten)]
    crawl: CrawlFlags,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let allow_unsafe = args.dangerously_allow_unsafe_output;
    let job = Crawling {
        url: args.url,
        settings: args.crawl.settings(ui),
        title: args.title,
        timestamps: flags::timestamps(args.stable_timestamps),
        out: args.out.filter(|_| !args.dry_run).map(|path| OutputFolder { path, force: args.force, allow_unsafe }),
    };
    let crawled = with_progress(ui, |progress| docs::crawl(context, &job, network(), progress))?;
    let pages = &crawled.report;
    warn(pages, ui);
    let urls: Vec<&str> = crawled.pages.iter().map(|page| page.url().as_str()).collect();
    let Some(out) = job.out.as_ref().map(|out| out.path.to_string_lossy()) else {
        let text = || format!("Dry run: these pages would be written\n{}\n", urls.join("\n"));
        report(ui, || json!({"dryRunPages": urls, "pages": pages}), text);
        return Ok(());
    };
    let text = || format!("{}Concepts: {} written\nOutput: {}\n", counts(pages), urls.len(), plain(&out));
    report(ui, || json!({"conceptCount": urls.len(), "outDir": out, "pages": pages}), text);
    ui.hint(&format!("try it with `forge docs search QUERY {}`", shell_word(&out)));
    Ok(())
}

pub(super) fn counts(report: &Report) -> String {
    format!("Pages: {} fetched, {} skipped, {} failed\n", report.fetched, report.skipped.len(), report.failed.len())
}

/// Says why each page is missing, and which limit was reached. Under `--json` the report does.
pub(super) fn warn(report: &Report, ui: &Ui) {
    if ui.is_json() {
        return;
    }
    for (verb, misses) in [("skipped", &report.skipped), ("cut short", &report.cut_short), ("failed", &report.failed)] {
        let problem = |miss: &Miss| {
            let kept = if miss.kept { "; its earlier copy is kept" } else { "" };
            Problem::new(format!("{verb} {}: {}{kept}", plain(&miss.url), plain(&miss.reason)))
        };
        ui.warn(&misses.iter().take(SHOWN_MISSES).map(problem).collect::<Vec<_>>());
        if misses.len() > SHOWN_MISSES {
            let more = Problem::new(format!("{verb} {} more", misses.len() - SHOWN_MISSES));
            ui.warn(&[more.with_hint("`--json` lists them all")]);
        }
    }
    if report.reached_max_pages {
        ui.hint("the site has more pages than `--max-pages` allows; raise it, or narrow the crawl with `--same-path`");
    } else if report.reached_max_depth {
        ui.hint("some pages lie deeper than `--max-depth` allows");
    }
}
