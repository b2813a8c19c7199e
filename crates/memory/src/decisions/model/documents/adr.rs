//! An architecture decision record, in Nygard's form, MADR's or log4brains'.

use std::sync::LazyLock;

use forge_base::budget::{clip, line};
use forge_base::time;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::find::is_numbered;
use super::outline::{Block, Role, section};
use super::{Document, DocumentKind, Parsed};
use crate::decisions::letters::{holds, letters};
use crate::decisions::memos::id_of;
use crate::decisions::model::status::Status;
use crate::decisions::{Commitment, Key, Kind, Record};

const TITLE_BYTES: usize = 300;
const DECISION_BYTES: usize = 1_200;
const CONTEXT_BYTES: usize = 600;
const MOST_OPTIONS: usize = 12;

const STATUS: &[&str] = &["status", "statut", "estado", "stato", "zustand", "状态", "ステータス", "статус"];
const DECISION: &[&str] = &[
    "decisionoutcome",
    "decision",
    "entscheidung",
    "décision",
    "decisión",
    "outcome",
    "resolution",
    "proposal",
    "solution",
    "决策",
    "決定",
];
const CONTEXT: &[&str] = &["context", "kontext", "background", "problem", "motivation", "背景"];
const OPTIONS: &[&str] =
    &["consideredoptions", "optionsconsidered", "options", "rejected", "alternative", "consideredalternatives"];

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^\[?(adr[ _-]*(\d+|x+)\b|adr:|\d+[.:_-]|\d{3,} )[\d\s.:\]_–—-]*").expect("a valid pattern")
});
static DATE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b((?:19|20)\d\d)-?([01]\d)-?([0-3]\d)\b").expect("a valid pattern"));

/// The other ADRs that one names, each by a file's name or a number.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Links {
    replaces: Vec<String>,
    replaced_by: Vec<String>,
}

pub(super) fn read(parsed: &Parsed, document: &mut Document) {
    let path = &document.path;
    let blocks = &parsed.blocks[..];
    let (decision, statuses) = (under(blocks, DECISION), statuses(parsed));
    if decision.is_empty() && statuses.is_empty() && !is_numbered(name(path)) {
        return;
    }
    let prose = || blocks.iter().filter(|block| block.level().is_none());
    if prose().next().is_none() {
        document.fault = Some("it has no text beyond its headings".to_owned());
        return;
    }
    let heading = blocks
        .iter()
        .find(|block| block.level().is_some())
        .filter(|block| !is_named(block, &[STATUS, CONTEXT, DECISION].concat()) || block.level() == Some(1));
    let written = parsed.texts("title").pop().or(heading.map(|block| block.text.as_str())).unwrap_or_default();
    let title = Some(title(written)).filter(|title| !title.is_empty()).unwrap_or_else(|| title(name(path)));

    let hints =
        path.split('/').rev().skip(1).take(1).chain(written.split([':', ']']).next().filter(|first| *first != written));
    let hinted = hints.map(Status::of_word).filter(|status| *status != Status::Unknown);
    let stated = statuses.iter().map(|text| Status::read(text));
    // Where a file says several things, the one that binds least counts.
    let status = stated.chain(hinted).max().unwrap_or(Status::Accepted);
    if status == Status::Unknown {
        let text = statuses.iter().find(|text| Status::read(text) == status).map_or("", String::as_str);
        document.fault = Some(format!("its status \"{}\" is not one that Forge knows", line(text, 60)));
    }
    let commitment = if status.was_decided() { Commitment::Decided } else { Commitment::Leaning };
    let mut record = Record::in_place(Kind::Decision, &title, id_of("adr", path), path, commitment);
    record.import_state(status.state());

    let outcome = join(
        decision.iter().take_while(|block| !is_named(block, &["consequences", "positive", "negative", "confirmation"])),
        DECISION_BYTES,
    );
    let context = join(under(blocks, CONTEXT).iter(), CONTEXT_BYTES);
    record.set_reason(&match (outcome.is_empty(), context.is_empty()) {
        (false, false) => format!("{outcome}\nContext: {context}"),
        (true, true) => join(prose(), DECISION_BYTES),
        _ => outcome.clone() + &context,
    });
    record.add(Key::Alternatives, rejected(under(blocks, OPTIONS), &outcome));
    record.add(Key::Created, date(parsed, name(path)));
    document.links = links(parsed, &statuses);
    document.records = vec![record];
}

/// A file's name without its extensions or, for one such as `index.md`, its folder's.
fn name(path: &str) -> &str {
    let mut parts = path.rsplit('/');
    let file = parts.next().unwrap_or(path);
    let stem = file.trim_end_matches(".erb").rsplit_once('.').map_or(file, |(stem, _)| stem).trim_end_matches(".html");
    if ["index", "readme"].contains(&stem.to_lowercase().as_str()) { parts.next().unwrap_or(stem) } else { stem }
}

fn title(written: &str) -> String {
    let title = NUMBER.replace(written.trim(), "");
    let is_slug = !title.contains(' ') && title.matches(['-', '_']).count() > 1;
    line(&if is_slug { title.replace(['-', '_'], " ") } else { title.into_owned() }, TITLE_BYTES)
}

fn is_named(block: &Block, names: &[&str]) -> bool {
    let text = letters(block.text.trim_start_matches(|c: char| !c.is_alphabetic()));
    let text = text.strip_prefix("the").unwrap_or(&text);
    // The drivers of a decision, and those who made it, are not the decision.
    let is_other = ["driver", "maker", "criteria", "date", "record"].iter().any(|word| text.contains(word));
    block.level().is_some() && !is_other && names.iter().any(|name| text.starts_with(name))
}

/// The section with the first of these names that the ADR has. Its title is none.
fn under<'a>(blocks: &'a [Block], names: &[&str]) -> &'a [Block] {
    let title = blocks.iter().position(|block| block.level() == Some(1));
    let find = |name: &&str| (0..blocks.len()).find(|at| Some(*at) != title && is_named(&blocks[*at], &[name]));
    names.iter().find_map(find).map_or(&[], |at| section(blocks, at))
}

fn join<'a>(blocks: impl Iterator<Item = &'a Block>, bytes: usize) -> String {
    let texts: Vec<String> =
        blocks.filter(|block| block.role != Role::Code).map(|block| line(&block.text, bytes)).take(40).collect();
    clip(&texts.join("\n"), bytes).into_owned()
}

/// What stands before the context or the decision, where an ADR says what it is.
fn head(blocks: &[Block]) -> &[Block] {
    let names = [CONTEXT, DECISION, OPTIONS].concat();
    &blocks[..blocks.iter().take_while(|block| block.level() == Some(1) || !is_named(block, &names)).count()]
}

/// The value of each line such as `Status: accepted` whose label is one of `names`, in a table's column too.
fn labelled(blocks: &[Block], names: &[&str]) -> Vec<String> {
    let is_label = |text: &str| names.contains(&letters(text).as_str());
    let mut values = Vec::new();
    for (at, block) in blocks.iter().enumerate().filter(|(_, block)| block.role != Role::Code) {
        let below = blocks.get(at + 1).filter(|next| next.level().is_none()).map_or("", |next| &next.text);
        let cells: Vec<&str> = block.text.split(": ").collect();
        let is_header = block.role == Role::Row
            && (at == 0 || blocks[at - 1].role != Role::Row)
            && (cells.len() > 2 || cells.iter().any(|cell| letters(cell) == "date"));
        if is_header {
            let column = cells.iter().position(|cell| is_label(cell));
            values.extend(column.and_then(|column| below.split(": ").nth(column)).map(str::to_owned));
            continue;
        }
        let pairs = block
            .text
            .split(['\n', '·'])
            .flat_map(|line| line.split(" | "))
            .filter_map(|line| line.split_once([':', '：']));
        let own = pairs.filter(|(label, _)| is_label(label)).map(|(_, value)| value.trim_matches([' ', ':']));
        values.extend(own.map(|value| if value.is_empty() { below } else { value }.to_owned()));
    }
    values
}

/// Each place in which it gives its status.
fn statuses(parsed: &Parsed) -> Vec<String> {
    let blocks = &parsed.blocks[..];
    let mut statuses: Vec<String> = parsed.texts("status").into_iter().map(str::to_owned).collect();
    statuses.extend(labelled(head(blocks), STATUS));
    if let Some(at) = blocks.iter().position(|block| {
        block.level().is_some()
            && STATUS.contains(&letters(block.text.trim_start_matches(|c: char| !c.is_alphabetic())).as_str())
    }) {
        let texts =
            blocks[at + 1..].iter().take_while(|block| block.level().is_none()).map(|block| block.text.as_str());
        statuses.push(texts.collect::<Vec<_>>().join("\n"));
    }
    let notices = head(blocks).iter().filter(|block| block.level().is_none() && Status::is_notice(&block.text));
    statuses.extend(notices.map(|block| block.text.clone()));
    statuses.retain(|text| !text.trim().is_empty());
    statuses
}

/// A date in which day and month could be swapped is left out.
fn date(parsed: &Parsed, name: &str) -> Option<String> {
    let labelled = labelled(head(&parsed.blocks), &["date", "datum"]);
    let texts = parsed.texts("date").into_iter().chain(labelled.iter().map(String::as_str)).chain([name]);
    let mut days = texts.filter_map(|text| DATE.captures(text));
    days.find_map(|day| time::parse(&format!("{}-{}-{}T00:00:00Z", &day[1], &day[2], &day[3]))).map(time::format)
}

/// The options but for the one that MADR's `Chosen option: "…"` names.
fn rejected(options: &[Block], outcome: &str) -> Vec<String> {
    let role = options
        .iter()
        .map(|block| block.role)
        .filter(|role| matches!(role, Role::Heading(_) | Role::Item(1)))
        .min_by_key(|role| *role == Role::Item(1));
    let chosen =
        outcome.split_once("hosen option").map_or("", |(_, rest)| rest.split([',', '\n']).next().unwrap_or(rest));
    let quoted = outcome.split(['"', '“', '”']).nth(1).filter(|_| !chosen.is_empty()).unwrap_or(chosen);
    let names: Vec<String> =
        options.iter().filter(|block| Some(block.role) == role).map(|block| line(&block.text, 120)).collect();
    let exact = names.iter().position(|name| letters(name) == letters(quoted));
    let taken = exact.or_else(|| names.iter().position(|name| holds(name, quoted) || holds(quoted, name)));
    names
        .into_iter()
        .enumerate()
        .filter(|(at, _)| Some(*at) != taken)
        .map(|(_, name)| name)
        .take(MOST_OPTIONS)
        .collect()
}

fn links(parsed: &Parsed, statuses: &[String]) -> Links {
    let mut links = Links::default();
    let blocks = [head(&parsed.blocks), under(&parsed.blocks, STATUS), under(&parsed.blocks, &["links"])];
    let in_blocks = blocks
        .into_iter()
        .flatten()
        .filter(|block| block.role != Role::Code)
        .map(|block| (block.text.as_str(), &block.links[..]));
    for (text, targets) in in_blocks.chain(statuses.iter().map(|text| (text.as_str(), &[][..]))) {
        let mut start = 0;
        for row in text.split('\n') {
            let range = start..start + row.len();
            start = range.end + 1;
            let Some((is_replaced, rest)) = Status::replacement(row) else { continue };
            let mut named: Vec<&str> = targets
                .iter()
                .filter(|(at, _)| range.contains(at))
                .map(|(_, target)| name(target.split('#').next().unwrap_or(target)))
                .collect();
            named.extend(
                Some(rest.trim_start_matches([' ', ':', '[', '#']))
                    .filter(|rest| named.is_empty() && is_numbered(rest)),
            );
            (if is_replaced { &mut links.replaced_by } else { &mut links.replaces })
                .extend(named.into_iter().map(str::to_owned));
        }
    }
    links
}

fn number(name: &str) -> Option<u64> {
    name.split(|c: char| !c.is_ascii_digit())
        .find(|digits| !digits.is_empty())
        .filter(|_| is_numbered(name))?
        .parse()
        .ok()
}

/// The indexes of each accepted ADR and of one that it replaces, as either of them says.
pub(super) fn replacements(files: &[Document]) -> Vec<(usize, usize)> {
    let adrs =
        || files.iter().enumerate().filter(|(_, file)| file.kind == DocumentKind::Adr && !file.records.is_empty());
    let find = |from: &Document, named: &str| {
        // Each series has its own numbers, and may have a subfolder for what is deprecated.
        let folder = |file: &Document| file.path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
        let is_near =
            |file: &Document| folder(file).starts_with(&folder(from)) || folder(from).starts_with(&folder(file));
        let by_number: Vec<usize> = adrs()
            .filter(|(_, file)| number(named).is_some() && number(name(&file.path)) == number(named) && is_near(file))
            .map(|(at, _)| at)
            .collect();
        adrs()
            .find(|(_, file)| name(&file.path) == named && is_near(file))
            .map(|(at, _)| at)
            .or(by_number.first().copied().filter(|_| by_number.len() == 1))
    };
    let mut pairs = Vec::new();
    for (at, file) in adrs() {
        pairs.extend(file.links.replaces.iter().filter_map(|named| Some((at, find(file, named)?))));
        pairs.extend(file.links.replaced_by.iter().filter_map(|named| Some((find(file, named)?, at))));
    }
    pairs.retain(|(new, old)| new != old && files[*new].records[0].is_firm());
    pairs
}
