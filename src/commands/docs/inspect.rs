use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use forge_app::Context;
use forge_app::docs::{self, Stats};
use serde_json::json;

use super::{Outcome, plain, report};
use crate::ui::Ui;

const SHOWN_NAMES: usize = 10;

/// Show a bundle's figures: concepts, links, types and tags
#[derive(clap::Args)]
pub(super) struct Args {
    /// A bundle or a folder of Markdown, or else the name of a source
    #[arg(value_hint = clap::ValueHint::DirPath)]
    bundle: PathBuf,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let summary = docs::inspect(context, &args.bundle)?;
    report(ui, || json!(summary.stats), || show(&summary.stats));
    if !summary.is_valid() {
        ui.hint("the bundle has errors, which `forge docs validate` lists");
    }
    Ok(())
}

pub(super) fn show(stats: &Stats) -> String {
    let mut out = format!(
        "Title: {}\nConcepts: {}\nLinks: {}\nBroken links: {}\nOrphans: {}\nWarnings: {}\n",
        plain(&stats.title),
        stats.concept_count,
        stats.link_count,
        stats.broken_links,
        stats.orphan_concepts.len(),
        stats.warning_count,
    );
    let linked = stats.top_linked_concepts.iter().filter(|linked| linked.count > 0);
    let linked: BTreeMap<String, usize> = linked.map(|linked| (linked.id.clone(), linked.count)).collect();
    let lists = [
        ("Types", &stats.type_distribution),
        ("Tags", &stats.tag_distribution),
        ("Source domains", &stats.source_domains),
        ("Most linked", &linked),
    ];
    for (label, counts) in lists.into_iter().filter(|(_, counts)| !counts.is_empty()) {
        let mut names = Vec::from_iter(counts);
        names.sort_by_key(|(_, count)| Reverse(**count));
        let mut shown: Vec<String> =
            names.iter().take(SHOWN_NAMES).map(|(name, count)| format!("{} ({count})", plain(name))).collect();
        if names.len() > SHOWN_NAMES {
            shown.push(format!("and {} more", names.len() - SHOWN_NAMES));
        }
        let _ = writeln!(out, "{label}: {}", shown.join(", "));
    }
    out
}
