use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use forge_app::Context;
use forge_app::init::{Init, Share, init};
use serde_json::json;

use super::{Outcome, not_blank};
use crate::ui::Ui;

pub(super) const SHARES: [(Share, &str); 3] = [
    (Share::All, "Git gets all of `.forge/`"),
    (Share::Decisions, "Git does not get the notes, plan, phases and shape"),
    (Share::None, "Git gets nothing of `.forge/`"),
];

/// Make this directory a project
///
/// It creates `.forge/` and, in a Git repository, sets up the merge driver in the local configuration. Run again, it
/// keeps every record and changes only what you name.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The project's name [default: the directory's]
    #[arg(value_parser = not_blank)]
    name: Option<String>,

    /// What goes into Git [default: all]
    #[arg(long, value_name = "WHAT", value_parser = share())]
    share: Option<Share>,
}

pub(super) fn share() -> impl TypedValueParser<Value = Share> {
    PossibleValuesParser::new(SHARES.map(|(share, help)| PossibleValue::new(share.as_str()).help(help))).map(|word| {
        SHARES.into_iter().map(|(share, _)| share).find(|share| share.as_str() == word).expect("a listed value")
    })
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let (store, done) = init(context, Init { name: args.name.as_deref(), share: args.share, ..Init::default() })?;
    let project = store.project();
    let directory = project.forge_directory();
    ui.warn(&done.warnings);
    ui.report(
        || {
            json!({
                "projectRoot": project.root().to_string_lossy(),
                "forgeDirectory": directory.to_string_lossy(),
                "created": done.is_new,
                "share": done.share.as_str(),
            })
        },
        || {
            let sharing = SHARES.iter().find(|(share, _)| *share == done.share && project.repository().is_some());
            let sharing = sharing.map(|(_, what)| format!("{what}\n")).unwrap_or_default();
            format!(
                "{} `{}`\n{sharing}",
                if done.is_new { "Created" } else { "Kept the records in" },
                forge_base::budget::line(&directory.to_string_lossy(), usize::MAX)
            )
        },
    );
    if done.is_new {
        ui.hint("`forge setup` connects your coding agents");
    } else if args.share.is_some_and(|share| share != Share::All) && project.repository().is_some() {
        ui.hint("files that Git tracks already stay tracked until you `git rm --cached` them");
    }
    Ok(())
}
