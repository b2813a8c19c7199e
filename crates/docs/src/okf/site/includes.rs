//! Puts included files in their places: MkDocs' snippets, mdBook's, Sphinx's and AsciiDoc's.

use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;

use super::{Site, SourceText};
use crate::okf::files;
use crate::okf::format::Format;
use crate::okf::issue::{Code, Issue};
use crate::okf::{markdown, paths};

const MOST_NESTING: usize = 8;
const MOST_FILES: usize = 1000;
const MOST_BYTES: usize = 16 << 20;
const SNIPPET: &str = "--8<--";

/// One line that asks for a file.
struct Include<'a> {
    path: &'a str,
    /// A section's name, or `first:last` lines.
    part: Option<&'a str>,
    is_code: bool,
}

struct Expansion<'a> {
    site: &'a Site,
    page: &'a str,
    out: SourceText,
    files: usize,
}

pub(super) fn expand(site: &Site, page: &str, source: SourceText) -> SourceText {
    let may_include = [SNIPPET, "{!", "{* ", "#include ", "include::"].iter().any(|mark| source.text.contains(mark));
    if !may_include || !source.format.is_markup() || source.format == Format::Notebook {
        return source;
    }
    let mut expansion = Expansion { site, page, out: SourceText::new(source.format, String::new()), files: 0 };
    expansion.add(&source.text, &site.root.join(page), "", 0);
    expansion.out
}

impl<'a> Include<'a> {
    fn of(format: Format, line: &'a str) -> Option<Self> {
        let between = |open: &str, close: &str| Some(line.strip_prefix(open)?.strip_suffix(close)?.trim());
        let whole = |path, is_code| Self { path, part: None, is_code };
        let include = match format {
            Format::Rst => (between(".. include::", "").map(|path| whole(path, false)))
                .or_else(|| between(".. literalinclude::", "").map(|path| whole(path, true))),
            Format::AsciiDoc => between("include::", "]")?.split_once('[').map(|(path, _)| whole(path, false)),
            _ => (between(SNIPPET, "").filter(|path| path.starts_with(['"', '\''])))
                .or_else(|| between("{{#include ", "}}").or(between("{{#rustdoc_include ", "}}")))
                .map(|target| Self::with_part(target.trim_matches(['"', '\''])))
                .or_else(|| between("{!", "!}").map(|path| whole(path.trim_start_matches(['>', ' ']), false)))
                .or_else(|| Some(whole(between("{* ", "*}")?.split(' ').next()?, true))),
        };
        // Docutils has files of its own, such as `<isonum.txt>`.
        include.filter(|include| !include.path.is_empty() && !include.path.starts_with('<'))
    }

    fn with_part(target: &'a str) -> Self {
        let (path, part) = target.split_once(':').filter(|_| !target.contains("://")).unzip();
        Self { path: path.unwrap_or(target), part, is_code: false }
    }
}

impl Expansion<'_> {
    fn add(&mut self, text: &str, file: &Path, margin: &str, depth: usize) {
        let format = self.out.format;
        let mut lines = text.lines().peekable();
        let mut is_in_list = false;
        while let Some(line) = lines.next() {
            let content = line.trim();
            // Between two bare marks, each line names a snippet.
            if content == SNIPPET && format == Format::Markdown {
                is_in_list = !is_in_list;
                continue;
            }
            let listed = (is_in_list && !content.is_empty() && !content.starts_with(';')).then_some(content);
            let include = listed.map(Include::with_part).or_else(|| Include::of(format, content));
            let found = include.and_then(|include| Some((self.read(&include, file, depth)?, include)));
            let Some(((location, included), include)) = found else {
                if depth == 0 || !is_section_mark(line) {
                    self.out.text.extend([margin, line, "\n"]);
                }
                continue;
            };
            let margin = format!("{margin}{}", &line[..line.len() - line.trim_start().len()]);
            while format == Format::Rst && lines.next_if(|option| option.trim_start().starts_with(':')).is_some() {}
            let language = paths::extension(include.path);
            match (include.is_code, format) {
                (false, _) => self.add(&included, &location, &margin, depth + 1),
                (true, Format::Rst) => {
                    self.copy(&margin, &format!(".. code-block:: {language}\n\n"));
                    self.copy(&format!("{margin}   "), &included);
                }
                (true, _) => self.copy(&margin, &markdown::fenced(&language, included.trim_end())),
            }
        }
    }

    fn copy(&mut self, margin: &str, text: &str) {
        text.lines().for_each(|line| self.out.text.extend([margin, line, "\n"]));
    }

    /// A file that cannot be included gets a warning, and its line stays.
    fn read(&mut self, include: &Include<'_>, from: &Path, depth: usize) -> Option<(PathBuf, String)> {
        self.out.has_includes = true;
        self.files += 1;
        let read = || {
            if depth == MOST_NESTING || self.files > MOST_FILES || self.out.text.len() > MOST_BYTES {
                return Err("the page is past the limit of 8 levels, 1,000 files or 16 MiB".to_owned());
            }
            let location = self.locate(include.path, from).ok_or("it is not among the site's files")?;
            let text = files::decode(&files::read(&location)?, UTF_8)?;
            let part = include.part.map_or(Some(text.clone()), |part| select(&text, part));
            Ok((location, part.ok_or("it has no such section")?))
        };
        let warning = |reason| format!("`{}` is not included: {reason}", include.path);
        let warn = |reason| Issue::warning(Code::MissingInclude, self.page, warning(reason)).about(include.path);
        read().map_err(warn).map_err(|issue| self.out.warnings.push(issue)).ok()
    }

    /// Generators differ in where a path starts. A hidden file, such as `.env`, is never read.
    fn locate(&self, path: &str, from: &Path) -> Option<PathBuf> {
        let Site { root, reach, .. } = Some(self.site).filter(|site| site.reach.is_absolute())?;
        let is_visible = |inner: &Path| inner.iter().all(|part| !part.as_encoded_bytes().starts_with(b"."));
        let starts = from.ancestors().skip(1).take_while(|folder| folder.starts_with(reach)).chain([root.as_path()]);
        let mut places = starts.filter_map(|start| start.join(path.trim_start_matches('/')).canonicalize().ok());
        places.find(|place| place.is_file() && place.strip_prefix(reach).is_ok_and(is_visible))
    }
}

fn is_section_mark(line: &str) -> bool {
    [" [start:", " [end:"].iter().any(|mark| line.contains(&format!("{SNIPPET}{mark}")))
        || ["ANCHOR: ", "ANCHOR_END: "].iter().any(|mark| line.contains(mark))
}

fn select(text: &str, part: &str) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    if part.chars().all(|c| c.is_ascii_digit() || c == ':') {
        let (first, last) = part.split_once(':').unwrap_or((part, ""));
        let lines = lines.into_iter().take(last.parse().unwrap_or(usize::MAX));
        return Some(lines.skip(first.parse().unwrap_or(1_usize).saturating_sub(1)).collect::<Vec<_>>().join("\n"));
    }
    let marked = |snippet: &str, book: &str| {
        let (snippet, book) = (format!("[{snippet}:{part}]"), format!("{book}: {part}"));
        lines.iter().position(|line| line.contains(&snippet) || line.trim_end_matches([' ', '-', '>']).ends_with(&book))
    };
    Some(lines.get(marked("start", "ANCHOR")? + 1..marked("end", "ANCHOR_END").unwrap_or(lines.len()))?.join("\n"))
}
