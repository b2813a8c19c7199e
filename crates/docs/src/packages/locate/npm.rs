//! `node_modules`, as npm, Yarn, pnpm and Bun lay it out.

use std::path::Path;

use forge_syntax::Ecosystem;
use serde_json::Value;

use super::{Environment, Installed, read};
use crate::Result;

/// With its types, where those are a package of their own.
pub(super) fn find(_: &Environment, folder: &Path, name: &str) -> Option<Result<Vec<Installed>>> {
    let types = format!("@types/{}", name.trim_start_matches('@').replace('/', "__"));
    // pnpm hoists there what the project does not ask for itself.
    let in_modules = |name: &str| {
        ["node_modules", "node_modules/.pnpm/node_modules"]
            .iter()
            .find_map(|modules| at(&folder.join(modules).join(name), name))
    };
    let package = in_modules(name).or_else(|| in_modules(&name.to_lowercase()));
    Some(Ok(package.into_iter().chain(in_modules(&types)).collect()))
}

fn at(folder: &Path, name: &str) -> Option<Installed> {
    let root = folder.canonicalize().ok()?;
    let text = read(&root.join("package.json"))?;
    let manifest: Value = serde_json::from_str(&text).ok()?;
    let is_linked = root.iter().all(|part| part != "node_modules");
    let package = Installed::new(Ecosystem::Npm, name, manifest["version"].as_str().unwrap_or("0.0.0"), root, &text);
    Some(if is_linked { package.local() } else { package })
}
