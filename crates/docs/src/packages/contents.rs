//! Which of a package's files are docs, and the sections that each gives.

use std::collections::HashMap;
use std::time::UNIX_EPOCH;

use encoding_rs::UTF_8;
use forge_base::budget;
use forge_syntax::Ecosystem;

use super::comments::{self, Language};
use super::locate::{Installed, python};
use crate::okf::convert::Draft;
use crate::okf::fields::Fields;
use crate::okf::files::{self, File, Listing};
use crate::okf::format::Format;
use crate::okf::markdown::{Block, BlockKind, Scan, fenced};
use crate::okf::page::{Card, Page};
use crate::okf::paths;
use crate::okf::site::{Site, SourceText};

const MOST_BYTES: u64 = 48 << 20;
const MOST_FILES: usize = 10_000;
const PAST_THE_LIMIT: &str = "it is past the limit of 10,000 files or 48 MiB for a package";
/// What these folders hold is no part of what the package offers.
const ASIDE: &str = "__pycache__ __tests__ _vendor benches fixtures internal target test testdata tests vendor";
const NOT_DOCS: [&str; 9] =
    ["authors", "code_of_conduct", "contribut", "copying", "licen", "notice", "patents", "security", "third"];
const CHANGELOGS: [&str; 5] = ["change", "history", "news", "release", "whatsnew"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// A wheel's `METADATA`, which holds its README.
    Description,
    Prose,
    Code(Language),
}

pub(super) struct Contents {
    /// Prose first, which is what a huge package keeps.
    files: Vec<(Role, File)>,
    site: Site,
}

pub(super) struct Part {
    pub(super) anchor: String,
    pub(super) level: u32,
    pub(super) line: Option<u32>,
    pub(super) title: String,
    /// Markdown.
    pub(super) text: String,
    /// What is searched. A bare heading has none.
    pub(super) page: Option<Page>,
}

pub(super) fn is_changelog(path: &str) -> bool {
    path.split('#')
        .next()
        .unwrap_or(path)
        .to_lowercase()
        .split('/')
        .any(|part| CHANGELOGS.iter().any(|it| part.starts_with(it)))
}

pub(super) fn is_internal(path: &str) -> bool {
    paths::split(path)
        .0
        .split('/')
        .any(|part| ["deprecated", "internal", "legacy"].contains(&part.trim_start_matches('_')))
}

fn role(package: &Installed, site: &Site, path: &str) -> Option<Role> {
    let (folder, name) = paths::split(path);
    let lower = name.to_lowercase();
    let is_in = |names: &str| folder.split('/').any(|part| names.split(' ').any(|name| name == part));
    let is_plain = matches!(paths::extension(path).as_str(), "" | "txt");
    // Rust and Python export from anywhere, also from a folder named `internal`.
    if is_in(ASIDE) && !(is_in("internal") && package.ecosystem != Ecosystem::Go) {
        None
    } else if folder.ends_with(".dist-info") && name == "METADATA" {
        Some(Role::Description)
    } else if let Some(language) = Language::of(package.ecosystem, name) {
        (!is_in("docs doc examples") || language == Language::Rust && !is_in("examples"))
            .then_some(Role::Code(language))
    } else if NOT_DOCS.iter().any(|start| lower.starts_with(start)) && !is_in("docs doc") {
        None
    } else {
        let is_named = lower.starts_with("readme") || is_changelog(name) || lower.starts_with("llms");
        let is_page = |format: Format| format.is_markup() || format == Format::Html && is_in("docs doc");
        (site.format(path).is_some_and(is_page) || is_plain && is_named).then_some(Role::Prose)
    }
}

impl Contents {
    pub(super) fn of(package: &Installed) -> Self {
        let root = &package.root;
        let listing = match &package.record {
            Some(record) => Listing { files: python::files(root, record), ..Listing::default() },
            None => {
                let is_other =
                    |folder: &std::path::Path| folder.join("pyvenv.cfg").exists() || folder.ends_with("target");
                Listing::of(root, is_other).unwrap_or_default()
            }
        };
        // A wheel's root holds other packages too.
        let site = if package.record.is_some() { Site::default() } else { Site::of(root, &listing).confined() };
        let with_role = |file: File| Some((role(package, &site, &file.path)?, file));
        let mut files: Vec<(Role, File)> = listing.files.into_iter().filter_map(with_role).collect();
        // Declarations have the comments of the scripts that they describe.
        if files.iter().any(|(role, _)| *role == Role::Code(Language::Declarations)) {
            files.retain(|(role, _)| *role != Role::Code(Language::Script));
        }
        files.sort_by_key(|(role, file)| {
            (*role, file.path.matches('/').count(), !file.path.to_lowercase().starts_with("readme"))
        });
        Self { files, site }
    }

    /// Changes with any of the files.
    pub(super) fn stamps(&self) -> String {
        let stamp = |file: &File| {
            let metadata = file.location.metadata().ok()?;
            Some(format!("{} {} {:?}", file.path, metadata.len(), metadata.modified().ok()?.duration_since(UNIX_EPOCH)))
        };
        self.files.iter().filter_map(|(_, file)| stamp(file)).collect()
    }

    /// Each file's path with its sections, or with why it has none.
    pub(super) fn read(&self) -> impl Iterator<Item = (String, Result<Vec<Part>, String>)> {
        let mut bytes = 0;
        self.files.iter().enumerate().map(move |(number, (role, file))| {
            bytes += file.location.metadata().map_or(0, |metadata| metadata.len().min(files::MAX_FILE_BYTES));
            let is_within = number < MOST_FILES && bytes <= MOST_BYTES;
            let path = if *role == Role::Description { "METADATA" } else { &file.path };
            (path.to_owned(), if is_within { self.parts(*role, path, file) } else { Err(PAST_THE_LIMIT.to_owned()) })
        })
    }

    fn parts(&self, role: Role, path: &str, file: &File) -> Result<Vec<Part>, String> {
        let text = || files::decode(&files::read(&file.location)?, UTF_8);
        let source = match role {
            Role::Code(language) => return Ok(of_code(path, language, &text()?)),
            Role::Description => python::description(&text()?),
            Role::Prose => match self.site.read(path, &file.location)? {
                // A README without an extension is prose too.
                SourceText { format: Format::Text, text, .. } => SourceText::new(Format::Markdown, text),
                source => source,
            },
        };
        let name = if role == Role::Description { "README" } else { path };
        Ok(of_page(path, Draft::of(name, source)?))
    }
}

fn part(path: &str, anchor: String, title: String, about: &str, blocks: Vec<Block>) -> Part {
    let page = (!blocks.is_empty()).then(|| {
        let fields = Fields::from_iter(
            [("title", &*title), ("description", about)].map(|(key, text)| (key.into(), text.into())),
        );
        let place = format!("{path}#{anchor}");
        let card = Card { id: place.clone(), kind: String::new(), ..Card::of(&place, &fields) };
        let mut scan = Scan::default();
        scan.blocks = blocks;
        Page { card: Some(card), scan, ..Page::default() }
    });
    Part { anchor, level: 0, line: None, title, text: String::new(), page }
}

fn of_page(path: &str, Draft { body, scan, .. }: Draft) -> Vec<Part> {
    let mut blocks = scan.blocks.into_iter().peekable();
    let mut above: Vec<(usize, &str)> = Vec::new();
    let mut parts = Vec::new();
    for (number, heading) in scan.headings.iter().enumerate() {
        let end = scan.headings.get(number + 1).map_or(body.len(), |next| next.start);
        let own = std::iter::from_fn(|| blocks.next_if(|block| block.start < end));
        let own = own.filter(|block| block.kind != BlockKind::Heading).collect();
        above.retain(|(level, _)| *level < heading.level);
        let about = above.iter().map(|(_, text)| *text).collect::<Vec<_>>().join(" ");
        above.push((heading.level, &heading.text));
        let text = body[heading.start..end].trim_end().to_owned();
        parts.push(Part {
            level: heading.level as u32,
            text,
            ..part(path, heading.anchor.clone(), heading.text.clone(), &about, own)
        });
    }
    parts
}

fn of_code(path: &str, language: Language, text: &str) -> Vec<Part> {
    let mut repeats: HashMap<String, usize> = HashMap::new();
    let of_entry = |comments::Entry { name, line, depth, signature, doc }| {
        let title = if name.is_empty() { module_name(path).to_owned() } else { budget::line(&name, 200) };
        let count = repeats.entry(title.clone()).and_modify(|count| *count += 1).or_default();
        let anchor = title.replace(['#', ' '], "-") + &if *count > 0 { format!("-{count}") } else { String::new() };
        // The first paragraph says what it is for.
        let summary = doc.split("\n\n").next().unwrap_or_default();
        let texts =
            [(BlockKind::Prose, &doc), (BlockKind::Code, &signature)].into_iter().filter(|(_, it)| !it.is_empty());
        let blocks = texts.map(|(kind, text)| Block { kind, start: 0, text: text.clone() }).collect();
        let code = if signature.is_empty() { String::new() } else { fenced(language.name(), &signature) + "\n\n" };
        let text = format!("## {title}\n\n{code}{doc}").trim_end().to_owned();
        Part { level: 1 + depth, line: Some(line), text, ..part(path, anchor, title, summary, blocks) }
    };
    comments::read(language, text).into_iter().map(of_entry).collect()
}

fn module_name(path: &str) -> &str {
    let (folder, file) = paths::split(path);
    let stem = file.split('.').next().unwrap_or(file);
    let is_folders = ["__init__", "doc", "index", "mod"].contains(&stem) && !folder.is_empty();
    if is_folders { paths::split(folder).1 } else { stem }
}
