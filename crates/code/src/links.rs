//! Which file an import means. Each side is reduced to keys on its own, so that one file can change without the others.

use forge_syntax::{Ecosystem, Import};

const FOLDER_MODULES: &[&str] = &["index", "mod", "__init__", "lib", "main", "route", "page", "+page"];

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A file's path without its extension. One that stands for its folder has the folder's.
fn module(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    match () {
        _ if FOLDER_MODULES.contains(&stem) => folder(path),
        _ if forge_syntax::Format::of(name).is_none() => path,
        _ => path.strip_suffix(extension).map_or(path, |path| path.trim_end_matches('.')),
    }
}

pub(crate) fn module_name(path: &str) -> &str {
    module(path).rsplit('/').next().unwrap_or_default()
}

fn join<'a>(base: &'a str, steps: impl IntoIterator<Item = &'a str>) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for step in base.split('/').chain(steps) {
        match step {
            "" | "." => {}
            ".." => _ = parts.pop(),
            step => parts.push(step),
        }
    }
    parts.join("/")
}

/// What comes after the last folder of this name.
fn below<'a>(path: &'a str, name: &str) -> Option<&'a str> {
    let inside = format!("/{name}/");
    path.rsplit_once(&inside).map(|(_, rest)| rest).or_else(|| path.strip_prefix(&inside[1..]))
}

/// The keys of the files that an import in `path` may mean.
pub(crate) fn targets(path: &str, import: &Import) -> Vec<String> {
    let name = import.module.as_str();
    // The last part may name a module, or something in one.
    let or_parent = |key: String| vec![folder(&key).to_owned(), key];
    match (import.ecosystem, import.is_local) {
        (Ecosystem::Npm, true) if name.starts_with('.') => {
            vec![module(&join(folder(path), name.split('/'))).to_owned()]
        }
        (Ecosystem::Npm, true) => vec![format!(":{}", module(name.trim_start_matches(['@', '~', '#', '$', '/'])))],
        (Ecosystem::Pypi, true) => {
            let rest = name.trim_start_matches('.');
            or_parent(join(folder(path), std::iter::repeat_n("..", name.len() - rest.len() - 1).chain(rest.split('.'))))
        }
        (Ecosystem::Pypi | Ecosystem::Maven, _) => or_parent(format!(":{}", name.replace('.', "/"))),
        (Ecosystem::Cargo, true) => {
            let source = below(path, "src").map_or(folder(path), |rest| &path[..path.len() - rest.len()]);
            let (base, name) = name.strip_prefix("crate::").map_or((module(path), name), |rest| (source, rest));
            let steps =
                name.split("::").take_while(|step| !step.starts_with(char::is_uppercase)).map(|step| match step {
                    "super" => "..",
                    "self" => ".",
                    step => step,
                });
            let key = join(base, steps);
            if name.rsplit(':').next().is_some_and(|last| key.ends_with(last)) { or_parent(key) } else { vec![key] }
        }
        (Ecosystem::Go, _) => vec![name.to_owned()],
        _ => Vec::new(),
    }
}

/// The keys by which a file can be imported. `go_module` gives the name in the `go.mod` at a path.
pub(crate) fn keys(path: &str, go_module: impl Fn(&str) -> Option<String>) -> Vec<String> {
    if path.ends_with(".go") {
        let mut folders = std::iter::successors(Some(folder(path)), |at| (!at.is_empty()).then(|| folder(at)));
        let key = folders
            .find_map(|root| Some(join(&go_module(&join(root, ["go.mod"]))?, folder(path)[root.len()..].split('/'))));
        return key.into_iter().collect();
    }
    let module = module(path);
    let mut rooted: Vec<&str> = ["src", "java", "kotlin"].iter().filter_map(|root| below(module, root)).collect();
    // A Python package often stands one folder down, as in `backend/app/models.py`.
    rooted.extend(module.split_once('/').map(|(_, rest)| rest).filter(|rest| rest.contains('/')));
    let rooted = rooted.into_iter().chain([module]).map(|key| format!(":{key}"));
    rooted.chain([module.to_owned()]).filter(|key| !key.trim_start_matches(':').is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_meet_their_files() {
        for (importer, text, file, expected) in [
            ("src/a/b.ts", "import '../db/index.js'", "src/db/index.ts", true),
            ("src/a.ts", "import './user.service'", "src/user.service.ts", true),
            ("web/src/a.tsx", "import '@/lib/db'", "web/src/lib/db.ts", true),
            ("src/a.ts", "import './db'", "other/db.ts", false),
            ("api/app/a.py", "from app.db import pool", "api/app/db.py", true),
            ("app/x/a.py", "from .. import db", "app/db/__init__.py", true),
            ("a.py", "import json", "app/json.py", false),
            ("k/src/a/b.rs", "use crate::db::Pool;", "k/src/db/mod.rs", true),
            ("src/a/b.rs", "use super::c::open;", "src/a/c.rs", true),
            ("src/main.rs", "mod db; fn main() { db::open() }", "src/db.rs", true),
            ("api/main.go", "package a\nimport \"a.org/m/store\"", "api/store/pg.go", true),
            ("api/main.go", "package a\nimport \"b.org/store\"", "api/store/pg.go", false),
            ("A.java", "import a.b.Shop;", "src/main/java/a/b/Shop.java", true),
        ] {
            let targets = targets(importer, &forge_syntax::read(importer, text).unwrap().imports[0]);
            let keys = keys(file, |path| (path == "api/go.mod").then(|| "a.org/m".to_owned()));
            assert_eq!(keys.iter().any(|key| targets.contains(key)), expected, "{text}: {targets:?} {keys:?}");
        }
    }
}
