//! The crates of a `Cargo.lock`: from a registry, a vendor folder, Git or a path.

use std::path::{Path, PathBuf};

use forge_syntax::Ecosystem;
use toml_edit::{DocumentMut, Table};

use super::{Environment, Installed, children, members, not_downloaded, read};
use crate::Result;

fn field<'a>(package: &'a Table, key: &str) -> &'a str {
    package.get(key).and_then(|item| item.as_str()).unwrap_or_default()
}

pub(super) fn find(environment: &Environment, folder: &Path, wanted: &str) -> Option<Result<Vec<Installed>>> {
    let lock: DocumentMut = read(&folder.join("Cargo.lock"))?.parse().ok()?;
    let all = lock.get("package")?.as_array_of_tables()?;
    let is_wanted = |package: &&Table| field(package, "name").replace('_', "-") == Ecosystem::Cargo.normalise(wanted);
    // Of several versions, the workspace names the one that it uses itself.
    let is_direct = |package: &&Table| {
        let own = all.iter().filter(|member| field(member, "source").is_empty());
        let mut named =
            own.filter_map(|member| member.get("dependencies")?.as_array()).flatten().filter_map(|it| it.as_str());
        named.any(|named| named.split(' ').take(2).eq([field(package, "name"), field(package, "version")]))
    };
    let package = all.iter().filter(is_wanted).find(is_direct).or(all.iter().filter(is_wanted).last())?;
    let [name, version, source] = ["name", "version", "source"].map(|key| field(package, key));
    let cached =
        |part: &str| environment.cargo_home.iter().flat_map(|home| children(&home.join(part))).collect::<Vec<_>>();
    let with_members = |root: PathBuf| [root.clone()].into_iter().chain(members(&root));
    let versioned = format!("{name}-{version}");
    let mut places = vec![folder.join("vendor").join(&versioned), folder.join("vendor").join(name)];
    if let Some((_, commit)) = source.rsplit_once('#') {
        let checkouts = cached("git/checkouts").into_iter().flat_map(|repository| children(&repository));
        let is_locked = |it: &PathBuf| commit.starts_with(&*it.file_name().unwrap_or_default().to_string_lossy());
        places.extend(checkouts.filter(is_locked).flat_map(with_members));
    } else if source.is_empty() {
        places = with_members(folder.to_owned()).collect();
    } else if !versioned.contains(['/', '\\']) {
        places.extend(cached("registry/src").iter().map(|registry| registry.join(&versioned)));
    }
    let is_it = |root: &PathBuf| {
        let manifest = read(&root.join("Cargo.toml")).and_then(|text| text.parse::<DocumentMut>().ok());
        let about = manifest.as_ref().and_then(|manifest| manifest.get("package")?.as_table());
        // A member can inherit its version.
        about.is_some_and(|about| field(about, "name") == name && ["", version].contains(&field(about, "version")))
    };
    let installed = |root: PathBuf| {
        let is_local =
            root.starts_with(folder) && environment.cargo_home.as_ref().is_none_or(|it| !root.starts_with(it));
        let package = Installed::new(Ecosystem::Cargo, name, version, root, source);
        vec![if is_local { package.local() } else { package }]
    };
    Some(places.into_iter().find(is_it).map(installed).ok_or_else(|| not_downloaded(name, version, "cargo fetch")))
}
