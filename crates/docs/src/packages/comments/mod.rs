//! What source code documents: each declaration with its doc comment or docstring.
//!
//! It is read by lines and indentation. A parser would be ten times as slow, and see nothing inside Rust's macros.

mod python;
mod slashes;

use forge_syntax::Ecosystem;

const SIGNATURE_LINES: usize = 60;
const SIGNATURE_BYTES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Language {
    /// TypeScript's `.d.ts`, where an undocumented declaration counts too.
    Declarations,
    Script,
    Python,
    Rust,
    Go,
}

#[derive(Debug)]
pub(super) struct Entry {
    /// After its owner's, as in `Client.get`. Empty for the file's own docs.
    pub(super) name: String,
    pub(super) line: u32,
    /// How many owners it has.
    pub(super) depth: u32,
    pub(super) signature: String,
    pub(super) doc: String,
}

impl Language {
    /// Tests and minified scripts have none.
    pub(super) fn of(ecosystem: Ecosystem, name: &str) -> Option<Self> {
        let (stem, extension) = name.rsplit_once('.')?;
        let language = match (ecosystem, extension) {
            (Ecosystem::Npm, "ts" | "mts" | "cts") if stem.ends_with(".d") => Self::Declarations,
            (Ecosystem::Npm, "ts" | "mts" | "tsx" | "js" | "mjs" | "cjs" | "jsx") => Self::Script,
            (Ecosystem::Pypi, "py" | "pyi") => Self::Python,
            (Ecosystem::Cargo, "rs") => Self::Rust,
            (Ecosystem::Go, "go") => Self::Go,
            _ => return None,
        };
        let is_aside = [".min", ".test", ".spec", "_test"].iter().any(|end| stem.ends_with(end));
        (!is_aside).then_some(language)
    }

    /// As a fenced block names it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Declarations | Self::Script => "ts",
            Self::Python => "python",
            Self::Rust => "rust",
            Self::Go => "go",
        }
    }
}

pub(super) fn read(language: Language, text: &str) -> Vec<Entry> {
    let lines: Vec<&str> = text.lines().collect();
    if language == Language::Python { python::read(&lines) } else { slashes::read(language, &lines) }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// Without the indentation that the lines share.
fn dedented(lines: &[&str]) -> String {
    let common = lines.iter().filter(|line| !line.trim().is_empty()).map(|line| indent(line)).min().unwrap_or(0);
    let lines: Vec<&str> = lines.iter().map(|line| line.get(common..).unwrap_or_default().trim_end()).collect();
    lines.join("\n").trim_matches('\n').to_owned()
}

fn signature(lines: &[&str]) -> String {
    let text = dedented(&lines[..lines.len().min(SIGNATURE_LINES)]);
    forge_base::budget::clip(text.trim_end_matches([' ', '{']), SIGNATURE_BYTES).into_owned()
}

fn identifier(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').unwrap_or(text.len())]
}

/// The types and classes that a line lies within, each with its indentation.
#[derive(Default)]
struct Owners<'a>(Vec<(usize, &'a str)>);

impl Owners<'_> {
    fn leave(&mut self, indent: usize) {
        self.0.retain(|(own, _)| *own < indent);
    }

    fn qualify(&self, name: &str, separator: &str) -> String {
        self.0.last().map_or_else(|| name.to_owned(), |(_, owner)| [owner, separator, name].concat())
    }

    fn depth(&self) -> u32 {
        self.0.len() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::Language::{self, *};

    fn read(language: Language, text: &str) -> Vec<String> {
        let entries = super::read(language, text).into_iter();
        entries.map(|entry| format!("{} | {} | {}", entry.name, entry.signature, entry.doc)).collect()
    }

    #[test]
    fn rust_gives_what_is_public_also_inside_macros() {
        let text = "//! Tides.\ncfg_io! {\n    /// A gauge.\n    #[derive(\n        Debug,\n    )]\n    pub struct Gauge {\n        \
            /// Hidden.\n        raw: u8,\n    }\n}\nimpl<T: Into<u8>> Read for Gauge<T> {\n    /// Reads.\n    /// ```\n    /// # use a;\n    \
            /// go();\n    /// ```\n    pub async fn read(\n        &self,\n    ) -> u8 {\n    }\n    /// Ours.\n    pub(crate) fn reset() {}\n}\n\
            pub enum Tide {\n    /// High water.\n    High,\n}";
        assert_eq!(
            read(Rust, text),
            [
                " |  | Tides.",
                "Gauge | pub struct Gauge | A gauge.",
                "Gauge::read | pub async fn read(\n    &self,\n) -> u8 | Reads.\n```\ngo();\n```",
                "Tide::High | High, | High water.",
            ]
        );
    }

    #[test]
    fn declarations_count_without_a_comment() {
        let text = "export interface Options {\n  port: number;\n  /**\n   * In ms.\n   */\n  readonly wait?: number;\n}\n\
            /** Opens it. */ export declare function open(o: Options): void;";
        assert_eq!(
            read(Declarations, text),
            [
                "Options | export interface Options {\n  port: number; | ",
                "Options.wait | readonly wait?: number; | In ms.",
                "open | export declare function open(o: Options): void; | Opens it.",
            ]
        );
        assert_eq!(
            read(Script, "/** Sends. */\nres.send = function (body) {\n};"),
            ["res.send | res.send = function (body) | Sends."]
        );
    }

    #[test]
    fn go_gives_what_is_exported() {
        let text = "// Copyright.\n\n// Package tide reads.\npackage tide\n\n// Read reads.\nfunc (g *Gauge[T]) Read() int {\n\t\
            // Step.\n\tGo()\n}\n// ours\nfunc reset() {}\ntype Gauge struct {\n\t// In ms.\n\tWait int\n}";
        assert_eq!(
            read(Go, text),
            [
                " |  | Package tide reads.",
                "Gauge.Read | func (g *Gauge[T]) Read() int | Read reads.",
                "Gauge.Wait | Wait int | In ms."
            ]
        );
    }

    #[test]
    fn python_gives_docstrings_and_nothing_from_inside_strings() {
        let text = "r\"\"\"Tides.\n\ndef no():\n    'x'\n\"\"\"\nclass Gauge(Base):  # why\n    #: In ms.\n    wait = 5\n    port: int\n    \
            '''Where.'''\n    def read(\n        self,\n    ) -> int:\n        \"\"\"Reads.\n\n        Twice.\n        \"\"\"\n        \
            def inner():\n            \"\"\"No.\"\"\"\n    def _own(self):\n        \"\"\"No.\"\"\"";
        assert_eq!(
            read(Python, text),
            [
                " |  | Tides.\n\ndef no():\n    'x'",
                "Gauge.wait | wait = 5 | In ms.",
                "Gauge.port | port: int | Where.",
                "Gauge.read | def read(\n    self,\n) -> int: | Reads.\n\nTwice.",
            ]
        );
    }
}
