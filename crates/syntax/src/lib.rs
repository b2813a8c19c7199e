//! Imports and symbols of source files, by tree-sitter.
