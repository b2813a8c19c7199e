//! The flags that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use forge_app::docs::{self, Filter, Mode, Settings, Timestamps};
use forge_base::Problem;
use strum::VariantNames;

use crate::ui::Ui;

#[derive(clap::Args)]
pub(super) struct Targets {
    /// Names of sources, bundles or folders of Markdown [default: the project's attached docs]
    #[arg(value_name = "TARGET", value_hint = clap::ValueHint::DirPath)]
    named: Vec<PathBuf>,

    /// Every registered source
    #[arg(long, conflicts_with = "named")]
    all: bool,
}

impl From<Targets> for docs::Targets {
    fn from(Targets { named, all }: Targets) -> Self {
        match (all, named.is_empty()) {
            (true, _) => Self::All,
            (false, true) => Self::Attached,
            (false, false) => Self::Named(named),
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Crawl")]
pub(super) struct CrawlFlags {
    /// The most addresses to try
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_pages)]
    max_pages: NonZeroUsize,

    /// The most links between the start page and another
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_depth)]
    max_depth: usize,

    /// The most requests at a time
    #[arg(long, value_name = "N", default_value_t = Settings::default().concurrency)]
    concurrency: NonZeroUsize,

    /// Take only addresses that match this glob or /regex/, such as '**/docs/**'
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,

    /// Leave out addresses that match this glob or /regex/
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,

    /// Stay under the start address's path
    #[arg(long)]
    same_path: bool,

    /// Stay on the start address's origin [default]
    #[arg(long, overrides_with = "no_same_origin")]
    same_origin: bool,

    /// Follow links to other sites too
    #[arg(long)]
    no_same_origin: bool,

    /// Obey robots.txt [default]
    #[arg(long, overrides_with = "no_respect_robots")]
    respect_robots: bool,

    /// Ignore robots.txt
    #[arg(long)]
    no_respect_robots: bool,

    /// Follow links only, and read neither sitemaps nor llms.txt
    #[arg(long)]
    no_sitemap: bool,

    /// Allow addresses of this machine and of local networks
    #[arg(long)]
    allow_private_network: bool,
}

impl CrawlFlags {
    pub(super) fn settings(self, ui: &Ui) -> Settings {
        filter(&self.include, &self.exclude, ui);
        Settings {
            max_pages: self.max_pages,
            max_depth: self.max_depth,
            include: self.include,
            exclude: self.exclude,
            same_origin: !self.no_same_origin,
            respect_robots: !self.no_respect_robots,
            concurrency: self.concurrency,
            allow_private_network: self.allow_private_network,
            same_path: self.same_path,
            no_sitemap: self.no_sitemap,
        }
    }
}

/// Warns of patterns that cannot be read.
pub(super) fn filter(include: &[String], exclude: &[String], ui: &Ui) -> Filter {
    let filter = Filter::new(include, exclude);
    ui.warn(&filter.faults().map(Problem::new).collect::<Vec<_>>());
    filter
}

pub(super) fn timestamps(are_stable: bool) -> Timestamps {
    if are_stable { Timestamps::Fixed } else { Timestamps::OfChange }
}

pub(super) fn mode() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(Mode::VARIANTS).try_map(|word| word.parse::<Mode>())
}

/// Digits and one of `s`, `m`, `h` and `d`.
pub(super) fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = [('s', 1), ('m', 60), ('h', 60 * 60), ('d', 24 * 60 * 60)].into_iter().find_map(|(unit, seconds)| {
        let digits = text.strip_suffix(unit).filter(|digits| !digits.starts_with('+'))?;
        Some(u64::from(digits.parse::<u32>().ok()?) * seconds)
    });
    seconds.map(Duration::from_secs).ok_or("give a whole number and one of s, m, h and d, such as `24h`")
}
