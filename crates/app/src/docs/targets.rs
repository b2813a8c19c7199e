//! Opening and searching the docs that a user names.

use std::path::PathBuf;

use forge_base::Problem;
use forge_docs::crawl::{Serving, Sources};
use forge_docs::library::{Library, Source};
use forge_docs::okf::{Results, Search};
use forge_store::Config;

use super::attached::{attached, named};
use crate::Context;

pub enum Targets {
    /// Names of sources, or folders.
    Named(Vec<PathBuf>),
    /// Every registered source.
    All,
    Attached,
}

pub struct Searched {
    /// It names the hits' sources.
    pub library: Library,
    pub results: Results,
    pub warnings: Vec<Problem>,
}

/// At least one source, and a warning for each attached one that is left out.
pub fn open(context: &Context, targets: &Targets, serving: &Serving) -> Result<(Library, Vec<Problem>), Problem> {
    let registered = Sources::of(&context.home).and_then(|sources| sources.all());
    let library_of = |sources| Library::new(sources, context.home.forge.as_deref());
    let (library, warnings) = match targets {
        Targets::Named(words) => {
            let sources = words.iter().map(|word| named(context, word, serving)).collect::<Result<_, _>>()?;
            (library_of(sources)?, Vec::new())
        }
        Targets::All => {
            let sources = Vec::from_iter(registered.clone()?.into_iter().map(|site| Source::of_website(site, serving)));
            if sources.is_empty() {
                return Err(
                    Problem::new("no source is registered").with_hint("`forge docs add NAME URL` registers one")
                );
            }
            (library_of(sources)?, Vec::new())
        }
        Targets::Attached => open_attached(context, serving)?,
    };
    if !matches!(targets, Targets::All) && !library.has_several() {
        return Ok((library, warnings));
    }
    Ok((library.among(registered.into_iter().flatten().map(|website| website.name).collect()), warnings))
}

fn open_attached(context: &Context, serving: &Serving) -> Result<(Library, Vec<Problem>), Problem> {
    let mut message = "no docs are named, and none are attached here".to_owned();
    if let Some(store) = context.store_if_any()? {
        let config = Config::read(store.project());
        let (library, left_out) = attached(store.project(), &config, &context.home, serving);
        let warnings = [config.problems, left_out].concat();
        if !library.sources().is_empty() {
            return Ok((library, warnings));
        }
        if !config.docs.is_empty() {
            message = "no docs are named, and none of the attached ones can be used".to_owned();
        }
        message.extend(warnings.iter().map(|warning| format!("; {}", warning.message)));
    }
    let hint = "name a source or a folder, or attach one to the project with `forge docs attach TARGET`";
    Err(Problem::new(message).with_hint(hint))
}

pub fn search(context: &Context, targets: &Targets, search: &Search<'_>) -> Result<Searched, Problem> {
    let is_stray_word = |word: &PathBuf| word.components().count() == 1 && !context.directory.join(word).exists();
    let (mut library, warnings) = open(context, targets, &Serving::default()).map_err(|problem| match targets {
        Targets::Named(words) if words.first().is_some_and(is_stray_word) => {
            problem.with_hint("if it is part of the query, put the query in quotes")
        }
        _ => problem,
    })?;
    Ok(Searched { results: library.search(search)?, library, warnings })
}
