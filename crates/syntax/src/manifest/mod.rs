//! The dependencies of each kind of manifest.

mod containers;
mod go;
mod jvm;
mod npm;
mod python;
mod toml;

pub use containers::image_name;
pub(crate) use python::depend as depend_on_requirement;
pub use python::requirement;

use crate::{Facts, Manifest, Unparsable};

pub(crate) fn read(kind: Manifest, text: &str, facts: &mut Facts) -> Result<(), Unparsable> {
    match kind {
        Manifest::PackageJson => npm::read(text, facts)?,
        Manifest::CargoToml => toml::Reader::read(text, facts, toml::cargo)?,
        Manifest::Pyproject => toml::Reader::read(text, facts, toml::pyproject)?,
        Manifest::Pipfile => toml::Reader::read(text, facts, toml::pipfile)?,
        Manifest::GradleCatalog => toml::Reader::read(text, facts, toml::gradle_catalog)?,
        Manifest::Requirements => python::requirements(text, facts),
        Manifest::SetupCfg => python::setup_cfg(text, facts),
        Manifest::GoMod => go::read(text, facts),
        Manifest::Pom => jvm::pom(text, facts)?,
        Manifest::Gradle => jvm::gradle(text, facts),
        Manifest::Dockerfile => containers::dockerfile(text, facts),
        Manifest::Compose => containers::yaml(text, facts)?,
        // Templates are named `.yaml` too, so what does not parse is no fault here.
        Manifest::Yaml if text.contains("image:") || text.contains("channels:") => _ = containers::yaml(text, facts),
        Manifest::Yaml if text.contains("jdbc:") => crate::tools::settings(text, facts),
        Manifest::Yaml => {}
    }
    facts.dependencies.sort_by_key(|dependency| dependency.line);
    Ok(())
}
