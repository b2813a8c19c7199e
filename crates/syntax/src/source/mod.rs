//! Imports and symbols of source code.
//!
//! One cursor walks each tree. Compiling a tree-sitter query would take longer than a whole hook may.

mod go;
mod javascript;
mod jvm;
mod python;
mod rust;
mod walk;

pub(crate) use javascript::scripts;

use self::walk::Walk;
use crate::{Facts, Language, Unparsable};

pub(crate) fn read(language: Language, path: &str, text: &str, facts: &mut Facts) -> Result<(), Unparsable> {
    let typescript = tree_sitter_typescript::LANGUAGE_TYPESCRIPT;
    let scripts;
    let (grammar, text, visit): (_, _, walk::Visit) = match language {
        Language::Rust => (tree_sitter_rust::LANGUAGE, text, rust::visit),
        Language::TypeScript => (typescript, text, javascript::visit),
        Language::Tsx => (tree_sitter_typescript::LANGUAGE_TSX, text, javascript::visit),
        Language::JavaScript => (tree_sitter_javascript::LANGUAGE, text, javascript::visit),
        Language::Component => {
            scripts = javascript::scripts(text);
            (typescript, &scripts, javascript::visit)
        }
        Language::Python if path.rsplit('/').next() == Some("setup.py") => {
            (tree_sitter_python::LANGUAGE, text, python::visit_setup)
        }
        Language::Python => (tree_sitter_python::LANGUAGE, text, python::visit),
        Language::Go => (tree_sitter_go::LANGUAGE, text, go::visit),
        Language::Jvm => {
            jvm::read(text, facts);
            return Ok(());
        }
    };
    let bound = Walk::run(&grammar.into(), text, visit, facts)?;
    if language == Language::Rust {
        rust::settle(&bound, facts);
    }
    Ok(())
}
