//! Code patterns in ast-grep's language: code in which `$NAME` stands for one node, and `$$$NAME` for any number.

use std::borrow::Cow;
use std::collections::BTreeSet;

use ast_grep_core::matcher::{MatcherExt, PatternBuilder, PatternNode};
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc, TSLanguage};
use ast_grep_core::{AstGrep, Matcher, Pattern, PatternError};

use crate::{Format, Language, Unparsable, source, tree};

/// Stands for `$` in languages whose names cannot hold one.
const EXPANDO: char = 'µ';

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Grammar {
    JavaScript,
    TypeScript,
    Tsx,
    Python,
    Go,
    Rust,
}

/// A pattern as one grammar reads it, in each of its spellings.
pub struct CodePattern(Vec<Pattern>);

pub struct Found {
    /// The index of the pattern.
    pub pattern: usize,
    pub line: u32,
    pub text: String,
}

impl Grammar {
    pub const ALL: [Self; 6] = [Self::TypeScript, Self::Python, Self::Rust, Self::Go, Self::Tsx, Self::JavaScript];

    pub fn of(path: &str) -> Option<Self> {
        let Format::Source(language) = Format::of(path)? else { return None };
        match language {
            Language::Rust => Some(Self::Rust),
            Language::TypeScript | Language::Component => Some(Self::TypeScript),
            Language::Tsx => Some(Self::Tsx),
            Language::JavaScript => Some(Self::JavaScript),
            Language::Python => Some(Self::Python),
            Language::Go => Some(Self::Go),
            Language::Jvm => None,
        }
    }

    /// `None` unless `source` is one whole piece of code in this language, and more than a variable.
    pub fn compile(self, source: &str) -> Option<CodePattern> {
        let mut spellings = vec![self.compile_as_written(source)?];
        if !matches!(self, Self::Go | Self::Rust) && source.contains('"') != source.contains('\'') {
            let swapped = if source.contains('"') { source.replace('"', "'") } else { source.replace('\'', "\"") };
            spellings.extend(self.compile_as_written(&swapped));
        }
        Some(CodePattern(spellings))
    }

    fn compile_as_written(self, source: &str) -> Option<Pattern> {
        let source = ast_grep_core::Language::pre_process_pattern(&self, source.trim());
        // At the top of a file, Go takes a call for a conversion.
        let in_function = (self == Self::Go).then(|| self.read_between("func _() {\n", &source, "\n}"));
        let pattern = in_function.flatten().or_else(|| self.read_between("", &source, "\n"))?;
        (!matches!(pattern.node, PatternNode::MetaVar { .. })).then_some(pattern)
    }

    fn read_between(self, before: &str, source: &str, after: &str) -> Option<Pattern> {
        let document = self.parse(&[before, source, after].concat())?;
        let root = document.root();
        if root.dfs().any(|node| node.is_error()) {
            return None;
        }
        let range = before.len()..before.len() + source.len();
        let innermost = root.dfs().filter(|node| node.range() == range).last()?;
        let is_several = innermost.parent().is_none() || innermost.kind() == "statement_list";
        (!is_several).then(|| Pattern::from(innermost))
    }

    fn parse(self, text: &str) -> Option<AstGrep<StrDoc<Self>>> {
        let tree = tree::parse(&self.get_ts_language(), text)?;
        Some(AstGrep::doc(StrDoc { src: text.to_owned(), lang: self, tree }))
    }

    /// Where the file at `path` has each of `patterns`, which this grammar compiled.
    pub fn find(self, path: &str, text: &str, patterns: &[&CodePattern]) -> Result<Vec<Found>, Unparsable> {
        let is_component = Format::of(path) == Some(Format::Source(Language::Component));
        let text = if is_component { Cow::Owned(source::scripts(text)) } else { Cow::Borrowed(text) };
        let document = self.parse(&text).ok_or(Unparsable("it has too many syntax errors"))?;
        let calls = (self == Self::Rust).then(|| macros_as_calls(&text)).flatten().and_then(|text| self.parse(&text));
        let spellings = patterns.iter().enumerate().flat_map(|(at, pattern)| pattern.0.iter().map(move |it| (at, it)));
        let spellings: Vec<_> = spellings.map(|(at, pattern)| (at, pattern, pattern.potential_kinds())).collect();
        let mut places = BTreeSet::new();
        let roots: Vec<_> = [&document].into_iter().chain(&calls).map(AstGrep::root).collect();
        for node in roots.iter().flat_map(|root| root.dfs()) {
            for (at, pattern, kinds) in &spellings {
                let may_match = kinds.as_ref().is_none_or(|kinds| kinds.contains(node.kind_id().into()));
                if may_match && pattern.match_node(node.clone()).is_some() {
                    places.insert((node.range().start, node.range().end, *at, node.start_pos().line()));
                }
            }
        }
        // Matches may nest, so each keeps only its start.
        let start = |code: &str| code[..code.floor_char_boundary(300)].to_owned();
        Ok(places
            .into_iter()
            .map(|(from, to, pattern, line)| Found { pattern, line: line as u32 + 1, text: start(&text[from..to]) })
            .collect())
    }
}

/// Rust's grammar leaves a macro's arguments unparsed. With `_` for each `!`, most of them are a call's.
fn macros_as_calls(text: &str) -> Option<String> {
    let mut bytes = text.as_bytes().to_vec();
    for (at, _) in text.match_indices('!') {
        if text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(['(', '[']) {
            bytes[at] = b'_';
        }
    }
    String::from_utf8(bytes).ok().filter(|calls| calls != text)
}

/// The words that any match of a pattern holds.
pub fn fixed_words(source: &str) -> impl Iterator<Item = &str> {
    let words = source.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c));
    words.filter(|word| !word.is_empty() && !word.contains('$'))
}

impl ast_grep_core::Language for Grammar {
    fn pre_process_pattern<'q>(&self, query: &'q str) -> Cow<'q, str> {
        let is_variable = |at: usize| {
            let name = query[at..].trim_start_matches('$');
            name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
                || query[..query.len() - name.len()].ends_with("$$$")
        };
        query.char_indices().map(|(at, c)| if c == '$' && is_variable(at) { self.expando_char() } else { c }).collect()
    }

    fn expando_char(&self) -> char {
        if matches!(self, Self::Python | Self::Go | Self::Rust) { EXPANDO } else { '$' }
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.get_ts_language().id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.get_ts_language().field_id_for_name(field).map(|id| id.get())
    }

    fn build_pattern(&self, builder: &PatternBuilder) -> Result<Pattern, PatternError> {
        builder.build(|source| StrDoc::try_new(source, *self))
    }
}

impl LanguageExt for Grammar {
    fn get_ts_language(&self) -> TSLanguage {
        match self {
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
        }
        .into()
    }
}
