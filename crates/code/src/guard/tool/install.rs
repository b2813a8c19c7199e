//! The packages that a command would add to a project.

use std::path::PathBuf;

use forge_syntax::{Dependency, Ecosystem};

use crate::guard::command::Invocation;

/// With these, nothing is added to the project.
const NOT_FOR_THE_PROJECT: [&str; 7] = ["-g", "--global", "--location=global", "--dry-run", "--help", "-h", "--path"];
const FOLDER_FLAGS: [&str; 7] = ["--prefix", "--cwd", "--dir", "-C", "--directory", "--project", "--working-dir"];
/// Other flags whose value is the next word.
const VALUE_FLAGS: &str = "--filter -F --features --workspace --registry --tag -p --package --rename --git --branch --rev \
    --target --manifest-path -r --requirement --requirements -c --constraint -e --editable -i --index --index-url \
    --extra-index-url -f --find-links -t --group -G --optional --extra --extras --python --source -n --name --channel \
    --no-binary --only-binary --loglevel --reporter --cache --cache-dir --omit --include --version --from --exact";

#[derive(Debug)]
pub(super) struct Install {
    pub(super) directory: PathBuf,
    pub(super) dependency: Dependency,
}

/// The manifests that may list such a package, the usual one first.
pub(super) fn manifests(ecosystem: Ecosystem) -> &'static [&'static str] {
    match ecosystem {
        Ecosystem::Pypi => {
            &["pyproject.toml", "requirements.txt", "requirements-dev.txt", "Pipfile", "environment.yml"]
        }
        Ecosystem::Cargo => &["Cargo.toml"],
        Ecosystem::Go => &["go.mod"],
        Ecosystem::Gem => &["Gemfile"],
        Ecosystem::Composer => &["composer.json"],
        Ecosystem::NuGet => &["Directory.Packages.props"],
        Ecosystem::Pub => &["pubspec.yaml"],
        Ecosystem::Swift => &["Package.swift"],
        Ecosystem::Npm | Ecosystem::Maven | Ecosystem::Docker | Ecosystem::Hex => &["package.json"],
    }
}

pub(super) fn added(form: &Invocation, locate: &dyn Fn(&str) -> Option<PathBuf>) -> Vec<Install> {
    let program = form.name();
    let mut plain = Vec::new();
    let mut features = Vec::new();
    let mut folder = ".";
    let mut words = form.arguments.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let (flag, joined) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
        let takes_value = match (program, flag) {
            ("npm", "-w") | ("dotnet" | "bundle", "-v") => true,
            ("pnpm", "-r" | "--workspace")
            | ("npm" | "pnpm" | "bun" | "yarn", "-f" | "-p" | "-t" | "--optional" | "--exact") => false,
            _ => FOLDER_FLAGS.contains(&flag) || VALUE_FLAGS.split_whitespace().any(|it| it == flag),
        };
        let value = if takes_value { joined.or_else(|| words.next()).unwrap_or_default() } else { "" };
        match flag {
            _ if NOT_FOR_THE_PROJECT.contains(&word) => return Vec::new(),
            _ if FOLDER_FLAGS.contains(&flag) => folder = value,
            "-F" | "--features" if program == "cargo" => features.extend(value.split([',', ' ']).map(str::to_owned)),
            _ if word.starts_with(['-', '+']) => {}
            _ => plain.push(word),
        }
    }
    let (ecosystem, packages) = match (program, &plain[..]) {
        ("npm" | "pnpm" | "bun" | "deno" | "expo", ["install" | "add", packages @ ..])
        | ("yarn", ["add", packages @ ..]) => (Ecosystem::Npm, packages),
        ("pip" | "pipenv" | "conda" | "mamba" | "micromamba", ["install", packages @ ..])
        | ("uv", ["pip", "install", packages @ ..])
        | ("uv" | "poetry" | "pdm" | "rye" | "pixi", ["add", packages @ ..]) => (Ecosystem::Pypi, packages),
        ("cargo", ["add", packages @ ..]) => (Ecosystem::Cargo, packages),
        ("go", ["get", packages @ ..]) => (Ecosystem::Go, packages),
        ("bundle", ["add", packages @ ..]) => (Ecosystem::Gem, packages),
        ("composer", ["require", packages @ ..]) => (Ecosystem::Composer, packages),
        (
            "dotnet",
            ["add", "package", packages @ ..]
            | ["add", _, "package", packages @ ..]
            | ["package", "add", packages @ ..],
        ) => (Ecosystem::NuGet, packages),
        ("dart" | "flutter", ["pub", "add", packages @ ..]) => (Ecosystem::Pub, packages),
        ("swift", ["package", "add-dependency", packages @ ..]) => (Ecosystem::Swift, packages),
        _ => return Vec::new(),
    };
    let Some(directory) = locate(folder) else { return Vec::new() };
    let install = |written: &&str| {
        let mut features = features.clone();
        let name = match ecosystem {
            Ecosystem::Pypi => {
                let (name, extras) = forge_syntax::requirement(forge_syntax::conda_requirement(written))?;
                features = extras;
                name.to_owned()
            }
            // This is how Go removes a module.
            Ecosystem::Go if written.ends_with("@none") => return None,
            Ecosystem::Composer | Ecosystem::Pub => written.trim_start_matches("dev:").split(':').next()?.to_owned(),
            Ecosystem::Swift => forge_syntax::swift_package(written),
            _ => without_version(written.rsplit("npm:").next()?).to_owned(),
        };
        let is_name = name.starts_with(|c: char| c == '@' || c.is_ascii_alphanumeric()) && name.len() <= 200;
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"@/._-".contains(&byte));
        let dependency = Dependency { ecosystem, name, features, line: 0 };
        (is_name && is_plain).then(|| Install { directory: directory.clone(), dependency })
    };
    packages.iter().filter_map(install).collect()
}

fn without_version(package: &str) -> &str {
    package.rfind('@').filter(|at| *at > 0).map_or(package, |at| &package[..at])
}
