//! The dependencies of each kind of manifest.

mod containers;
mod dotnet;
mod go;
mod json;
mod jvm;
mod python;
mod scripts;
mod toml;
mod yaml;

pub use containers::image_name;
pub(crate) use python::depend as depend_on_requirement;
pub use python::{conda_requirement, requirement};
pub use scripts::swift_package;

use crate::{Facts, Manifest, Unparsable};

pub(crate) fn read(kind: Manifest, text: &str, facts: &mut Facts) -> Result<(), Unparsable> {
    match kind {
        Manifest::PackageJson => json::package(text, facts)?,
        Manifest::ComposerJson => json::composer(text, facts)?,
        Manifest::Gemfile => scripts::gemfile(text, facts),
        Manifest::Mix => scripts::mix(text, facts),
        Manifest::SwiftPackage => scripts::swift(text, facts),
        Manifest::MsBuild => dotnet::read(text, facts)?,
        Manifest::Pubspec => yaml::pubspec(text, facts)?,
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
        Manifest::Compose => yaml::services(text, facts)?,
        // Templates are named `.yaml` too, so what does not parse is no fault here.
        Manifest::Yaml
            if ["image:", "services:", "container:", "dependencies:"].iter().any(|key| text.contains(key)) =>
        {
            _ = yaml::services(text, facts)
        }
        Manifest::Yaml => {}
    }
    if kind == Manifest::Yaml && text.contains("jdbc:") && !text.contains("image:") {
        crate::tools::settings(text, facts);
    }
    facts.dependencies.sort_by_key(|dependency| dependency.line);
    Ok(())
}
