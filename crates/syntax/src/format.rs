//! What a file is, by its name.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Manifest(Manifest),
    Source(Language),
    Sql,
    Prisma,
    Dotenv,
    /// A tool's own file, Terraform or Java's properties.
    Settings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manifest {
    PackageJson,
    CargoToml,
    Pyproject,
    Pipfile,
    Requirements,
    SetupCfg,
    GoMod,
    Pom,
    Gradle,
    GradleCatalog,
    Gemfile,
    ComposerJson,
    /// A project file of .NET, or one of its lists of packages.
    MsBuild,
    Mix,
    Pubspec,
    SwiftPackage,
    Dockerfile,
    Compose,
    /// Any other YAML, which may be for Kubernetes, a CI service or Conda.
    Yaml,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    TypeScript,
    Tsx,
    JavaScript,
    /// Vue, Svelte or Astro, of which the scripts are read.
    Component,
    Python,
    Go,
    /// Java or Kotlin, of which imports and types are read by line.
    Jvm,
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        let mut parts = path.rsplit('/');
        let name = parts.next()?.to_ascii_lowercase();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let in_requirements = parts.next().is_some_and(|folder| folder.eq_ignore_ascii_case("requirements"));
        let (manifest, source) = (Self::Manifest, Self::Source);
        Some(match (stem, extension) {
            ("package", "json") => manifest(Manifest::PackageJson),
            ("cargo", "toml") => manifest(Manifest::CargoToml),
            ("pyproject", "toml") => manifest(Manifest::Pyproject),
            ("pipfile", "") => manifest(Manifest::Pipfile),
            ("setup", "cfg") => manifest(Manifest::SetupCfg),
            ("go", "mod") => manifest(Manifest::GoMod),
            ("gemfile", "") | ("gems", "rb") | (_, "gemspec") => manifest(Manifest::Gemfile),
            ("composer", "json") => manifest(Manifest::ComposerJson),
            (_, "csproj" | "fsproj" | "vbproj")
            | ("directory.packages" | "directory.build", "props")
            | ("packages", "config") => manifest(Manifest::MsBuild),
            ("mix", "exs") => manifest(Manifest::Mix),
            ("pubspec", "yaml") => manifest(Manifest::Pubspec),
            ("package", "swift") => manifest(Manifest::SwiftPackage),
            ("pom", "xml") => manifest(Manifest::Pom),
            (_, "txt" | "in")
                if in_requirements || stem.starts_with("requirements") || stem.ends_with("requirements") =>
            {
                manifest(Manifest::Requirements)
            }
            (_, "gradle") => manifest(Manifest::Gradle),
            (_, "kts") if stem.ends_with(".gradle") => manifest(Manifest::Gradle),
            (_, "toml") if stem.ends_with(".versions") => manifest(Manifest::GradleCatalog),
            (_, "yml" | "yaml") if stem.ends_with("-lock") || stem.ends_with(".lock") => return None,
            (_, "yml" | "yaml")
                if stem.starts_with("docker-compose") || stem.split('.').any(|part| part == "compose") =>
            {
                manifest(Manifest::Compose)
            }
            (_, "yml" | "yaml") => manifest(Manifest::Yaml),
            (_, "rs") => source(Language::Rust),
            (_, "ts" | "mts" | "cts") => source(Language::TypeScript),
            (_, "tsx") => source(Language::Tsx),
            (_, "js" | "jsx" | "mjs" | "cjs") => source(Language::JavaScript),
            (_, "vue" | "svelte" | "astro") => source(Language::Component),
            (_, "py" | "pyi") => source(Language::Python),
            (_, "go") => source(Language::Go),
            (_, "java" | "kt") => source(Language::Jvm),
            (_, "sql") => Self::Sql,
            (_, "prisma") => Self::Prisma,
            (_, "md" | "dockerignore") => return None,
            ("dockerfile" | "containerfile", _) | (_, "dockerfile") => manifest(Manifest::Dockerfile),
            (_, "env") | ("env", "example" | "sample") => Self::Dotenv,
            _ if name.starts_with(".env.") || stem.ends_with(".env") => Self::Dotenv,
            _ if extension == "properties" || crate::tools::of_path(path).is_some() => Self::Settings,
            _ => return None,
        })
    }
}

/// Whether a file is a step in a database's schema, by the conventions of the usual tools.
pub fn is_migration(path: &str) -> bool {
    let lower = path.to_ascii_lowercase();
    let (folder, name) = lower.rsplit_once('/').unwrap_or(("", &lower));
    let is_in = |names: &[&str]| folder.split('/').any(|part| names.contains(&part));
    let is_numbered = |name: &str| name.trim_start_matches(['v', 'm']).starts_with(|c: char| c.is_ascii_digit());
    match Format::of(path) {
        Some(Format::Sql) => {
            is_in(&["migrations", "migration", "migrate", "changelog", "drizzle"])
                || name.ends_with(".up.sql")
                || name.ends_with(".down.sql")
                || is_numbered(name) && name.contains("__")
        }
        Some(Format::Source(_)) if name == "__init__.py" => false,
        Some(Format::Source(_)) => {
            folder.ends_with("versions") && is_in(&["alembic", "migrations"])
                || is_in(&["migrations", "migration", "migrate"]) && is_numbered(name)
        }
        _ => false,
    }
}

/// Whether a program wrote or minified a file. Manifests and migrations never count: tools write those for people.
pub fn is_generated(path: &str, text: &str) -> bool {
    const ENDINGS: &[&str] = &[
        ".min.js",
        ".min.mjs",
        ".bundle.js",
        ".pb.go",
        "_pb2.py",
        "_pb2_grpc.py",
        "_pb.js",
        ".gen.ts",
        ".generated.ts",
    ];
    if !matches!(Format::of(path), Some(Format::Source(_))) || is_migration(path) {
        return false;
    }
    let says_so = |line: &str| {
        let line = line.trim_start().to_ascii_lowercase();
        let remark = line.trim_start_matches(['/', '*', '#', '!', ' ']);
        let opens =
            ["auto-generated", "autogenerated", "automatically generated", "this file was automatically generated"];
        remark.len() < line.len()
            && (remark.contains("@generated")
                || remark.contains("generated") && remark.contains("do not edit")
                || opens.iter().any(|opening| remark.starts_with(opening)))
    };
    ENDINGS.iter().any(|ending| path.ends_with(ending))
        || text[..text.floor_char_boundary(1000)].lines().take(8).any(says_so)
        || text.len() > 5000 && text.len() / text.lines().count() > 400
}
