//! Python's environments, and what a wheel says of itself.

use std::path::{Path, PathBuf};

use forge_syntax::Ecosystem;
use serde_json::Value;
use url::Url;

use super::{Environment, Installed, children, read};
use crate::Result;
use crate::okf::files::File;
use crate::okf::format::Format;
use crate::okf::site::SourceText;

/// In any environment that the folder holds, `.venv` first.
pub(super) fn find(_: &Environment, folder: &Path, name: &str) -> Option<Result<Vec<Installed>>> {
    let is_environment = |it: &PathBuf| it.join("pyvenv.cfg").is_file() || it.join("conda-meta").is_dir();
    let mut environments = [folder.join(".venv")].into_iter().chain(children(folder)).filter(is_environment);
    environments.find_map(|environment| in_environment(&environment, name)).map(|package| Ok(vec![package]))
}

fn normalised(name: &str) -> String {
    name.to_lowercase().replace(['-', '.'], "_")
}

/// By its own name, or else by that of a module that it installs, as `yaml` for PyYAML.
pub(super) fn in_environment(environment: &Path, name: &str) -> Option<Installed> {
    let libraries = children(&environment.join("lib")).into_iter().chain([environment.join("Lib")]);
    let all = libraries.flat_map(|library| children(&library.join("site-packages")));
    let all: Vec<PathBuf> = all.filter(|path| path.extension().is_some_and(|it| it == "dist-info")).collect();
    let is_named = |about: &&PathBuf| {
        let stem = about.file_stem().unwrap_or_default().to_string_lossy();
        stem.rsplit_once('-').is_some_and(|(own, _)| normalised(own) == normalised(name))
    };
    let modules = [format!("{name}/__init__.py,"), format!("{name}.py,")];
    let installs = |about: &&PathBuf| {
        let is_there =
            [name.to_owned(), format!("{name}.py")].iter().any(|module| about.with_file_name(module).exists());
        let has_it = |record: String| record.lines().any(|row| modules.iter().any(|module| row.starts_with(module)));
        is_there && read(&about.join("RECORD")).is_some_and(has_it)
    };
    let about = all.iter().find(is_named).or_else(|| all.iter().find(installs))?;
    let metadata = read(&about.join("METADATA"))?;
    let origin = read(&about.join("direct_url.json")).unwrap_or_default();
    let (name, version) = (header(&metadata, "Name")?, header(&metadata, "Version")?);
    let package =
        Installed::new(Ecosystem::Pypi, name, version, about.parent()?.to_owned(), &(origin.clone() + &metadata));
    let origin: Value = serde_json::from_str(&origin).unwrap_or_default();
    let source = origin["url"].as_str().and_then(|url| Url::parse(url).ok()?.to_file_path().ok());
    Some(match source.filter(|root| origin["dir_info"]["editable"] == true && super::has_manifest(root)) {
        Some(root) => Installed { root, ..package }.local(),
        None => Installed { record: Some(about.join("RECORD")), ..package },
    })
}

fn header<'a>(metadata: &'a str, name: &str) -> Option<&'a str> {
    let mut headers = metadata.lines().take_while(|line| !line.is_empty());
    headers.find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

/// The files that a `RECORD` lists and that really lie below `root`, and the `METADATA` beside it.
pub(crate) fn files(root: &Path, record: &Path) -> Vec<File> {
    let root = forge_base::paths::real_path(root);
    let listed = read(record).unwrap_or_default();
    let about = record.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let paths = listed.lines().filter_map(|row| Some(row.rsplitn(3, ',').last()?.trim_matches('"').to_owned()));
    let paths =
        paths.filter(|path| !path.starts_with(&*about) && !path.ends_with(".pyc")).chain([format!("{about}/METADATA")]);
    let file = |path: String| {
        let location = root.join(&path);
        (location.canonicalize().ok()? == location && location.starts_with(&root)).then_some(File { path, location })
    };
    paths.filter_map(file).collect()
}

/// A wheel's README, which is reStructuredText unless it says otherwise.
pub(crate) fn description(metadata: &str) -> SourceText {
    let is_markdown = header(metadata, "Description-Content-Type").is_some_and(|kind| !kind.contains("x-rst"));
    let body = metadata.split_once("\n\n").map_or("", |(_, body)| body);
    SourceText::new(if is_markdown { Format::Markdown } else { Format::Rst }, body.to_owned())
}
