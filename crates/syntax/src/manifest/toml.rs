//! The manifests in TOML: Cargo's, Python's and Gradle's catalogue.

use std::ops::Range;

use toml_edit::{Document, Item};

use super::{jvm, python};
use crate::lines::Lines;
use crate::{Ecosystem, Facts, Unparsable};

pub(super) struct Reader<'a> {
    lines: Lines,
    facts: &'a mut Facts,
}

impl<'a> Reader<'a> {
    pub(super) fn read(text: &str, facts: &'a mut Facts, kind: fn(&mut Self, &Item)) -> Result<(), Unparsable> {
        let document = Document::parse(text).map_err(|_| Unparsable("it is not valid TOML"))?;
        kind(&mut Self { lines: Lines::of(text), facts }, document.as_item());
        Ok(())
    }

    fn line(&self, span: Option<Range<usize>>) -> u32 {
        self.lines.at(span.map_or(0, |span| span.start))
    }

    /// The tables at `paths` whose keys are packages.
    fn keyed(&mut self, ecosystem: Ecosystem, root: &Item, paths: &[&str]) {
        for table in paths.iter().flat_map(|path| select(root, path)).filter_map(Item::as_table_like) {
            for (key, item) in table.iter().filter_map(|(name, _)| table.get_key_value(name)) {
                if item.get("path").is_some() || ecosystem == Ecosystem::Pypi && key.get() == "python" {
                    continue;
                }
                let name = item.get("package").and_then(Item::as_str).unwrap_or(key.get());
                let features =
                    item.get("features").or(item.get("extras")).and_then(Item::as_array).into_iter().flatten();
                let features = features.filter_map(|feature| feature.as_str().map(str::to_owned)).collect();
                self.facts.depend(ecosystem, name, features, self.line(key.span()));
            }
        }
    }

    fn name(&mut self, root: &Item, paths: &[&str]) {
        self.facts.package = paths.iter().flat_map(|path| select(root, path)).find_map(Item::as_str).map(str::to_owned);
    }
}

/// The items at a dotted path, in which `*` is any key.
fn select<'a>(root: &'a Item, path: &str) -> Vec<&'a Item> {
    path.split('.').fold(vec![root], |items, step| {
        let entries = items.into_iter().filter_map(Item::as_table_like).flat_map(|table| table.iter());
        entries.filter(|(key, _)| step == "*" || *key == step).map(|(_, item)| item).collect()
    })
}

pub(super) fn cargo(reader: &mut Reader<'_>, root: &Item) {
    reader.name(root, &["package.name"]);
    for owner in [vec![root], select(root, "workspace"), select(root, "target.*")].concat() {
        reader.keyed(Ecosystem::Cargo, owner, &["dependencies", "dev-dependencies", "build-dependencies"]);
    }
}

pub(super) fn pyproject(reader: &mut Reader<'_>, root: &Item) {
    const LISTS: &[&str] = &[
        "project.dependencies",
        "project.optional-dependencies.*",
        "dependency-groups.*",
        "tool.uv.dev-dependencies",
        "tool.pdm.dev-dependencies.*",
        "tool.hatch.envs.*.dependencies",
    ];
    reader.name(root, &["project.name", "tool.poetry.name"]);
    for value in LISTS.iter().flat_map(|path| select(root, path)).filter_map(Item::as_array).flatten() {
        python::depend(value.as_str().unwrap_or_default(), reader.line(value.span()), reader.facts);
    }
    let poetry = ["tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies"];
    reader.keyed(Ecosystem::Pypi, root, &poetry);
}

pub(super) fn pipfile(reader: &mut Reader<'_>, root: &Item) {
    reader.keyed(Ecosystem::Pypi, root, &["packages", "dev-packages"]);
}

pub(super) fn gradle_catalog(reader: &mut Reader<'_>, root: &Item) {
    for library in select(root, "libraries.*") {
        let field = |key| library.get(key).and_then(Item::as_str);
        let name = match (library.as_str().or(field("module")), field("group"), field("name")) {
            (Some(coordinates), ..) => jvm::artifact(coordinates).map(str::to_owned),
            (None, Some(group), Some(name)) => Some(format!("{group}:{name}")),
            _ => None,
        };
        reader.facts.depend(Ecosystem::Maven, &name.unwrap_or_default(), Vec::new(), reader.line(library.span()));
    }
}
