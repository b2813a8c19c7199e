//! Where the text of one file breaks a rule.

use std::collections::HashMap;
use std::path::Path;

use forge_syntax::pattern::{CodePattern, Grammar, fixed_words};
use forge_syntax::{Format, Unparsable};

use crate::guard::check::Kind;
use crate::guard::finding::quoted;
use crate::guard::pattern::Pattern;
use crate::guard::rule::{Rule, Target};
use crate::guard::uses::{Breach, Use};
use crate::guard::{glob, paths};

pub(super) struct Hit {
    /// The index of the rule.
    pub(super) rule: usize,
    pub(super) line: u32,
    pub(super) breach: Breach,
}

/// It compiles each code pattern once for a language.
pub(super) struct Reader<'a> {
    rules: &'a [Rule],
    root: &'a Path,
    compiled: HashMap<(Grammar, &'a str), Option<CodePattern>>,
}

impl Rule {
    /// Whether it looks into this file.
    pub(super) fn reads(&self, path: &str, format: Option<Format>) -> bool {
        let is_about_prose =
            |limit: &str| limit == path || matches!(paths::name(limit), "doc" | "docs") || paths::is_prose(limit);
        let applies = match &self.target {
            Target::Pattern(_) => !paths::is_prose(path) || self.limits_of(path).any(is_about_prose),
            Target::Check(check) if check.kind == Kind::Text => true,
            Target::Check(check) if matches!(check.kind, Kind::Code | Kind::Import) => paths::is_code(path),
            _ => self.reads_uses() && matches!(format, Some(Format::Manifest(_) | Format::Source(_))),
        };
        applies && self.covers(path) && (!paths::is_foreign(path) || self.limits_of(path).any(paths::is_foreign))
    }

    /// Whether its limits single out this file, so that it counts even if it is generated.
    pub(super) fn names(&self, path: &str) -> bool {
        self.limits_of(path).any(|limit| !glob::is_general(limit))
    }

    /// Whether it is about dependencies or imports.
    pub(super) fn reads_uses(&self) -> bool {
        match &self.target {
            Target::Technology { .. } | Target::Package(_) => true,
            Target::Pattern(_) => false,
            Target::Check(check) => matches!(check.kind, Kind::Dependency | Kind::Import),
        }
    }

    /// What it looks for in single lines.
    pub(super) fn patterns(&self) -> &[Pattern] {
        match &self.target {
            Target::Pattern(pattern) => std::slice::from_ref(pattern),
            Target::Check(check) => &check.patterns,
            Target::Technology { .. } | Target::Package(_) => &[],
        }
    }

    /// Its code patterns whose words are all in `text`.
    fn code_patterns(&self, text: &str) -> impl Iterator<Item = &str> {
        let all = self.check_of(Kind::Code).into_iter().flat_map(|check| &check.values).map(String::as_str);
        all.filter(|source| fixed_words(source).all(|word| text.contains(word)))
    }

    /// Whether the file may break it, in a language that Forge cannot parse.
    pub(super) fn is_in_doubt(&self, path: &str, text: &str) -> bool {
        let may_import = |specifier: &String| fixed_words(specifier).all(|word| text.contains(word));
        match self.check_of(Kind::Import) {
            Some(check) => !matches!(Format::of(path), Some(Format::Source(_))) && check.values.iter().any(may_import),
            None => Grammar::of(path).is_none() && self.code_patterns(text).next().is_some(),
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn new(rules: &'a [Rule], root: &'a Path) -> Self {
        Self { rules, root, compiled: HashMap::new() }
    }

    /// `wanted` are indexes of rules.
    pub(super) fn hits(&mut self, path: &str, text: &str, wanted: &[usize]) -> Result<Vec<Hit>, Unparsable> {
        if text.trim().is_empty() {
            return Ok(Vec::new());
        }
        let mut hits = self.in_uses(path, text, wanted)?;
        hits.append(&mut self.in_code(path, text, wanted)?);
        for &rule in wanted {
            for pattern in self.rules[rule].patterns().iter().filter(|pattern| pattern.may_be_in(text)) {
                let lines = match self.rules[rule].check() {
                    Some(_) => (1..).zip(text.lines()).filter(|(_, line)| pattern.is_in_line(line)).collect(),
                    None => pattern.lines(path, text),
                };
                hits.extend(lines.into_iter().map(|(line, text)| Hit::of_text(rule, line, "the line", text.trim())));
            }
        }
        Ok(hits)
    }

    fn in_uses(&self, path: &str, text: &str, wanted: &[usize]) -> Result<Vec<Hit>, Unparsable> {
        let wanted: Vec<usize> = wanted.iter().copied().filter(|rule| self.rules[*rule].reads_uses()).collect();
        let uses = if wanted.is_empty() { Vec::new() } else { Use::all_in(self.root, path, text)? };
        let mut hits: Vec<Hit> = Vec::new();
        for rule in wanted {
            let first = hits.len();
            for (line, breach) in uses.iter().filter_map(|it| Some((it.line, it.breach(&self.rules[rule].target)?))) {
                if hits[first..].iter().all(|known| known.breach.key != breach.key) {
                    hits.push(Hit { rule, line, breach });
                }
            }
        }
        Ok(hits)
    }

    fn in_code(&mut self, path: &str, text: &str, wanted: &[usize]) -> Result<Vec<Hit>, Unparsable> {
        let Some(grammar) = Grammar::of(path) else { return Ok(Vec::new()) };
        let rules = self.rules;
        let sources: Vec<(usize, &str)> =
            wanted.iter().flat_map(|&rule| rules[rule].code_patterns(text).map(move |it| (rule, it))).collect();
        for (_, source) in &sources {
            self.compiled.entry((grammar, source)).or_insert_with(|| grammar.compile(source));
        }
        // A pattern that this language cannot hold is for another.
        let compiled =
            sources.iter().filter_map(|(rule, source)| Some((*rule, self.compiled[&(grammar, *source)].as_ref()?)));
        let (owners, patterns): (Vec<usize>, Vec<&CodePattern>) = compiled.unzip();
        let found = if patterns.is_empty() { Vec::new() } else { grammar.find(path, text, &patterns)? };
        Ok(found.into_iter().map(|it| Hit::of_text(owners[it.pattern], it.line, "the code", &it.text)).collect())
    }
}

impl Hit {
    fn of_text(rule: usize, line: u32, noun: &str, text: &str) -> Self {
        let key = text.split_whitespace().collect();
        Self { rule, line, breach: Breach { key, evidence: format!("{noun} {}", quoted(text)), disputed_by: None } }
    }
}
