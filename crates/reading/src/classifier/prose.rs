//! Finds the lines of a turn that the user wrote as prose.

use std::ops::Range;

use crate::classifier::pasted::{self, Look, without_marker};

const MOST_SCANNED: usize = 2 * 1024 * 1024;
const MOST_LINES: usize = 60_000;
const LONGEST_QUOTATION: usize = 4096;

#[derive(Default)]
pub(crate) struct Prose {
    pub(crate) lines: Vec<Line>,
    /// Something was left out as code, a log or a quotation.
    pub(crate) has_paste: bool,
    /// The last line stops at a size limit, so its last sentence may lack its hedge.
    pub(crate) is_cut: bool,
}

#[derive(Clone)]
pub(crate) struct Line {
    /// In bytes, without any list marker.
    pub(crate) span: Range<usize>,
    pub(crate) is_item: bool,
    /// It may be typed or pasted. The reader passes over it, but an agent may quote it.
    pub(crate) is_unclear: bool,
}

/// What the lines so far have opened.
#[derive(Clone, Copy, PartialEq)]
enum Block {
    None,
    Fence(&'static str),
    Diff,
    Brief,
    /// The paragraph of a brief that addresses the agent.
    Instruction,
}

pub(crate) fn find(whole: &str) -> Prose {
    let text = &whole[..whole.floor_char_boundary(MOST_SCANNED)];
    let mut prose = Prose::default();
    if text.contains('\0') {
        return prose;
    }
    let mut block = Block::None;
    let mut at = 0;
    for _ in 0..MOST_LINES {
        let Some(rest) = text.get(at..) else { break };
        let line = rest.split('\n').next().unwrap_or_default();
        if let Some(length) = quotation_over_lines(rest, line).filter(|_| block == Block::None) {
            prose.has_paste = true;
            at += length;
            continue;
        }
        let own = outside_blocks(line, &mut block).unwrap_or_default();
        let kept = &line[own.clone()];
        match if kept.trim().is_empty() { Look::Pasted } else { pasted::look(kept) } {
            Look::Pasted => prose.has_paste |= !line.trim().is_empty(),
            look => {
                let body = without_marker(kept.trim());
                let end = at + own.start + kept.trim_end().len();
                let is_item = body.len() < kept.trim().len();
                prose.lines.push(Line { span: end - body.len()..end, is_item, is_unclear: look == Look::Unclear });
            }
        }
        at += line.len() + 1;
    }
    prose.is_cut = at < whole.len();
    prose
}

impl Prose {
    /// The first lines that are surely typed, up to `room` bytes.
    pub(crate) fn typed(self, text: &str, mut room: usize) -> Self {
        let mut typed = Self { lines: Vec::new(), ..self };
        for line in self.lines {
            typed.has_paste |= line.is_unclear;
            if !line.is_unclear {
                let end = line.span.start + text[line.span.clone()].floor_char_boundary(room);
                typed.lines.push(Line { span: line.span.start..end, ..line });
                if end < line.span.end {
                    return Self { is_cut: true, ..typed };
                }
                // A line costs more than its bytes, since it is at least one sentence to score.
                room = room.saturating_sub(line.span.len().max(32));
            }
        }
        typed
    }

    /// The prose among some bytes of the text.
    pub(crate) fn within(&self, bytes: Range<usize>) -> Self {
        let first = self.lines.partition_point(|line| line.span.end <= bytes.start);
        let lines = self.lines[first..].iter().take_while(|line| line.span.start < bytes.end);
        let clipped =
            |line: &Line| Line { span: line.span.start.max(bytes.start)..line.span.end.min(bytes.end), ..*line };
        let is_cut = self.is_cut && self.lines.last().is_some_and(|last| last.span.end <= bytes.end);
        Self { lines: lines.map(clipped).collect(), has_paste: self.has_paste, is_cut }
    }
}

/// The part of `line` that lies outside fenced code, a diff and a pasted brief.
fn outside_blocks(line: &str, block: &mut Block) -> Option<Range<usize>> {
    let trimmed = line.trim();
    match *block {
        Block::Fence(fence) => {
            if trimmed.starts_with(fence) || trimmed.ends_with(fence) {
                *block = Block::None;
            }
            return trimmed
                .strip_prefix(fence)?
                .starts_with(' ')
                .then_some(line.find(fence)? + fence.len()..line.len());
        }
        Block::Diff if line.starts_with(['+', '-', ' ', '@', '\\']) => return None,
        Block::Brief if line.starts_with("For the agent: ") => {
            *block = Block::Instruction;
            return None;
        }
        Block::Instruction => {
            *block = if trimmed.is_empty() { Block::Brief } else { Block::Instruction };
            return None;
        }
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
    *block = fence.map_or(Block::None, Block::Fence);
    Some(0..fence.and_then(|fence| line.find(fence)).unwrap_or(line.len()))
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
