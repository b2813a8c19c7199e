use std::path::PathBuf;

use forge_app::{Context, docs};
use forge_base::Problem;
use forge_docs::crawl::Serving;
use forge_docs::okf::{Search, Workspace};
use forge_store::Config;
use serde_json::json;

use super::targets::Target;
use super::{Outcome, plain, report, shell_word, sources};
use crate::ui::{Ui, count};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A bundle, a folder of Markdown, or the name of one of your sources
    #[arg(value_hint = clap::ValueHint::DirPath)]
    target: PathBuf,
}

pub(super) fn attach(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store()?;
    let (project, given) = (store.project(), Target::of(&args.target, context, &Serving::default())?);
    let entry = given.website.map(|website| website.name).or_else(|| docs::entry_for(project, &given.source.folder));
    let entry = entry.ok_or_else(|| {
        let command = format!(
            "forge docs import {} --out vendor/{}",
            shell_word(&args.target.to_string_lossy()),
            given.source.name
        );
        Problem::new(format!("`{}` is outside the project, where a clone would not find it", args.target.display()))
            .with_hint(format!("bring it in with `{command}`, or serve it by itself with `forge docs serve`"))
    })?;
    let source_of = |entry: &str| docs::source(project, entry, &context.home, &Serving::default());
    let (source, config) = (source_of(&entry)?, Config::read(project));
    let others = config.docs.iter().filter_map(|other| source_of(other).ok());
    let (same, others): (Vec<_>, Vec<_>) = others.partition(|other| other.folder == source.folder);

    // This builds the index, so that an agent's first search need not.
    let mut workspace = Workspace::new([others, vec![source.clone()]].concat(), context.home.forge.as_deref())?;
    let pages = workspace.search(&Search { source: Some(&source.name), ..Search::default() })?.total;
    if same.is_empty() {
        Config::set_attached(&store, &entry, true)?;
    }
    report(
        ui,
        || json!({"attached": entry, "name": source.name, "conceptCount": pages}),
        || {
            format!(
                "{} `{}`: {}\n",
                if same.is_empty() { "Attached" } else { "Already attached" },
                plain(&entry),
                count(pages, "page")
            )
        },
    );
    ui.hint(
        "`forge recall` and `forge docs search` find them now; `forge serve` offers the docs tools from its next start",
    );
    if same.is_empty() {
        hint_at_reversal(ui, "detach", &entry);
    }
    Ok(())
}

pub(super) fn detach(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store()?;
    let (project, folder) = (store.project(), context.directory.join(&args.target));
    let (attached, real) = (Config::read(project).docs, folder.canonicalize().ok());
    // The folder may be gone, and then only its spelling can match.
    let is_meant = |entry: &&String| {
        let path = project.root().join(entry);
        path == folder
            || path == project.root().join(&args.target)
            || real.is_some() && path.canonicalize().ok() == real
    };
    // A source and a folder can share a name, and then only the exact spelling tells them apart.
    let as_typed = attached.iter().find(|entry| args.target.as_os_str() == entry.as_str());
    let entry = as_typed.or_else(|| attached.iter().find(is_meant)).ok_or_else(|| {
        let hint = if attached.is_empty() {
            "no docs are".to_owned()
        } else {
            format!("these are: `{}`", attached.join("`, `"))
        };
        Problem::new(format!("`{}` is not attached", args.target.display())).with_hint(hint)
    })?;
    Config::set_attached(&store, entry, false)?;
    report(ui, || json!({"detached": entry}), || format!("Detached `{}`; its files are as they were\n", plain(entry)));
    hint_at_reversal(ui, "attach", &args.target.to_string_lossy());
    Ok(())
}

/// The list is a setting, so `forge undo` would take back something else.
fn hint_at_reversal(ui: &Ui, verb: &str, target: &str) {
    let target = sources::as_argument(&shell_word(target));
    ui.hint(&format!("`forge docs {verb} {target}` reverses this; `forge undo` does not"));
}
