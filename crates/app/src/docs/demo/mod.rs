//! A small manual that is built in, imported and searched.

use std::path::PathBuf;

use forge_base::Problem;
use forge_docs::okf::{Import, Search, Summary, Timestamps};

use super::bundles::{OutputFolder, import, validate};
use super::targets::{Searched, Targets, search};
use crate::Context;

const NOTES: &[(&str, &str)] = &[
    ("Mounting.md", include_str!("mounting.md")),
    ("Calibration.md", include_str!("calibration.md")),
    ("Reference/Settings.md", include_str!("settings.md")),
    ("Troubleshooting.md", include_str!("troubleshooting.md")),
];
pub const DEMO_QUESTIONS: [&str; 3] = [
    "Why does the level stay flat at low tide?",
    "What does sample_interval default to?",
    "How often should the gauge be calibrated?",
];

pub struct Demo {
    /// It stays in Forge's cache, so that a client can be pointed at it.
    pub bundle: PathBuf,
    pub summary: Summary,
    /// For the first of [`DEMO_QUESTIONS`].
    pub searched: Searched,
}

pub fn demo(context: &Context) -> Result<Demo, Problem> {
    let home = context.home.forge.as_deref().ok_or_else(|| {
        Problem::new("there is no home directory to keep the demo's bundle in").with_hint("set HOME or FORGE_HOME")
    })?;
    let bundle = home.join("cache").join("demo").join("tide-gauge");
    let vault = tempfile::tempdir()?;
    std::fs::create_dir(vault.path().join("Reference"))?;
    NOTES.iter().try_for_each(|(path, text)| std::fs::write(vault.path().join(path), text))?;
    let notes = Import {
        input: vault.path().to_owned(),
        title: Some("Tide gauge".to_owned()),
        timestamps: Timestamps::Fixed,
        ..Import::default()
    };
    let out = OutputFolder { path: bundle.clone(), force: true, allow_unsafe: false };
    import(&context.enter(Some(vault.path()))?, &notes, &out, &|_| {})?;
    let question = Search { query: DEMO_QUESTIONS[0], limit: 1, ..Search::default() };
    let searched = search(context, &Targets::Named(vec![bundle.clone()]), &question)?;
    Ok(Demo { summary: validate(context, &bundle), bundle, searched })
}
