//! Finds the lines of a turn that the user wrote as prose.

use std::ops::Range;

use crate::pasted;

const MOST_PROSE: usize = 32 * 1024;
const MOST_SCANNED: usize = 1024 * 1024;
const MOST_LINES: usize = 30_000;
const LONGEST_QUOTATION: usize = 4096;

#[derive(Default)]
pub(crate) struct Prose {
    /// Each line without its list marker, in bytes.
    pub(crate) lines: Vec<Line>,
    /// Something was left out as code, a log or a quotation.
    pub(crate) has_paste: bool,
    /// The last line stops at a size limit, so its last sentence may lack its hedge.
    pub(crate) is_cut: bool,
}

pub(crate) struct Line {
    pub(crate) span: Range<usize>,
    pub(crate) is_item: bool,
}

/// What the lines so far have opened.
#[derive(Clone, Copy, PartialEq)]
enum Block {
    None,
    Fence(&'static str),
    Diff,
    Brief,
}

pub(crate) fn find(whole: &str) -> Prose {
    let text = &whole[..whole.floor_char_boundary(MOST_SCANNED)];
    let mut prose = Prose::default();
    if text.contains('\0') {
        return prose;
    }
    let (mut block, mut room, mut lines) = (Block::None, MOST_PROSE, 0);
    let mut at = 0;
    while at < text.len() {
        lines += 1;
        if lines > MOST_LINES {
            prose.is_cut = true;
            return prose;
        }
        let rest = &text[at..];
        let line = rest.split('\n').next().unwrap_or_default();
        if let Some(length) = quotation_over_lines(rest, line).filter(|_| block == Block::None) {
            prose.has_paste = true;
            at += length;
            continue;
        }
        let start = at;
        at += line.len() + 1;
        let Some(kept) = own_part(line, &mut block) else {
            prose.has_paste |= !line.trim().is_empty();
            continue;
        };
        let body = without_marker(kept.trim());
        let start = start + kept.trim_end().len() - body.len();
        let length = body.floor_char_boundary(room);
        prose.lines.push(Line { span: start..start + length, is_item: body.len() < kept.trim().len() });
        // A line costs more than its bytes, since it is at least one sentence to score.
        room = room.saturating_sub(length.max(32));
        if length < body.len() || at > text.len() && text.len() < whole.len() {
            prose.is_cut = true;
            return prose;
        }
    }
    prose
}

/// The start of `line`, as far as it is the user's.
fn own_part<'a>(line: &'a str, block: &mut Block) -> Option<&'a str> {
    let trimmed = line.trim();
    match *block {
        Block::Fence(fence) => {
            if trimmed.starts_with(fence) || trimmed.ends_with(fence) {
                *block = Block::None;
            }
            return None;
        }
        Block::Diff if line.starts_with(['+', '-', ' ', '@', '\\']) => return None,
        Block::Brief if pasted::continues_brief(line) => return None,
        _ => *block = Block::None,
    }
    if trimmed.starts_with("# Project: ") {
        *block = Block::Brief;
        return None;
    }
    if ["diff --git", "@@ ", "--- a/", "+++ "].iter().any(|opening| line.starts_with(opening)) {
        *block = Block::Diff;
        return None;
    }
    let is_unpaired =
        |fence: &&str| line.as_bytes().contains(&fence.as_bytes()[0]) && line.matches(fence).count() % 2 == 1;
    let fence = ["```", "~~~", "\"\"\""].into_iter().find(is_unpaired);
    let own = fence.and_then(|fence| line.split(fence).next()).unwrap_or(line);
    *block = fence.map_or(Block::None, Block::Fence);
    (!own.trim().is_empty() && !pasted::is_pasted(own)).then_some(own)
}

fn without_marker(line: &str) -> &str {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match line.len() - after_number.len() {
        0 => line.strip_prefix(['-', '*', '•']).or_else(|| line.starts_with('#').then(|| line.trim_start_matches('#'))),
        1 | 2 => after_number.strip_prefix(['.', ')']),
        _ => None,
    };
    rest.filter(|rest| rest.starts_with(' ')).map_or(line, str::trim_start)
}

/// The length of a quotation that opens `line` and closes on a later one.
fn quotation_over_lines(rest: &str, line: &str) -> Option<usize> {
    let (open, close) = [('"', '"'), ('“', '”'), ('„', '“')].into_iter().find(|(open, _)| line.starts_with(*open))?;
    if line[open.len_utf8()..].contains(close) {
        return None;
    }
    let near = &rest[..rest.floor_char_boundary(LONGEST_QUOTATION)];
    Some(line.len() + near.get(line.len()..)?.find(close)? + close.len_utf8())
}
