use std::path::PathBuf;
use std::time::Duration;

use forge_app::Context;
use forge_base::Problem;
use forge_docs::crawl::{Access, Crawl, Miss, Progress, Report};
use forge_docs::okf::{Mirror, Output};
use serde_json::json;

use super::flags::{self, CrawlFlags};
use super::{Outcome, network, plain, report, shell_word};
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
    let output = args
        .out
        .filter(|_| !args.dry_run)
        .map(|out| Output { allow_unsafe, ..flags::output(out, args.force, context) });
    let mirror = output.as_ref().map(Mirror::at).transpose()?;
    let settings = args.crawl.settings(ui);
    let crawled = watched(ui, |access, progress| Crawl { url: &args.url, settings: &settings, access }.run(progress))?;
    warn(&crawled.report, ui);
    let (pages, count) = (&crawled.report, crawled.pages.len());

    let (Some(output), Some(mirror)) = (&output, mirror) else {
        let urls: Vec<&str> = crawled.pages.iter().map(|page| page.url().as_str()).collect();
        let lines = || urls.iter().map(|url| format!("{url}\n")).collect::<String>();
        report(
            ui,
            || json!({"dryRunPages": urls, "pages": pages}),
            || format!("Dry run: these pages would be written\n{}", lines()),
        );
        return Ok(());
    };
    let now = (!args.stable_timestamps).then(|| (context.options.clock)());
    let edition = crawled.edition(&mirror, args.title.as_ref().unwrap_or(&args.url), now);
    edition.write(|_| Ok::<_, forge_docs::okf::Error>(()))?;
    let out = output.folder.to_string_lossy();
    report(
        ui,
        || json!({"conceptCount": count, "outDir": out, "pages": pages}),
        || format!("{}Concepts: {count} written\nOutput: {}\n", counts(pages), plain(&out)),
    );
    ui.hint(&format!("try it with `forge docs search QUERY {}`", shell_word(&out)));
    Ok(())
}

/// Runs a crawl with this machine's network and a progress bar.
pub(super) fn watched<T>(ui: &Ui, crawl: impl FnOnce(&Access, &dyn Fn(Progress)) -> T) -> T {
    let bar = ui.count_bar("Crawling", 1);
    let outcome = crawl(&Access::new(network()), &|Progress { done, total }| {
        if done == 0 && !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    outcome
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
