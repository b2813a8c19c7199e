//! Cuts a page into the pieces that are searched: one for each heading, and several for a long section.

use super::posting::MAX_PASSAGES;
use crate::okf::markdown::{BlockKind, Heading};
use crate::okf::page::Page;

const PASSAGE_BYTES: usize = 3000;

pub(super) struct Segment<'a> {
    pub(super) heading: Option<&'a Heading>,
    /// The characters of its section that come before it.
    pub(super) skip: usize,
    pub(super) text: String,
}

pub(super) fn of(page: &Page) -> Vec<Segment<'_>> {
    let mut passages = Vec::new();
    let mut headings = page.scan.headings.iter();
    let mut open = Segment { heading: None, skip: 0, text: String::new() };
    // The byte of the body up to which `open.skip` has counted.
    let mut counted = 0;
    for block in &page.scan.blocks {
        if let Some(heading) = (block.kind == BlockKind::Heading).then(|| headings.next()).flatten() {
            let next = Segment { heading: Some(heading), skip: 0, text: String::new() };
            let closed = std::mem::replace(&mut open, next);
            if closed.heading.is_some() || !closed.text.is_empty() {
                passages.push(closed);
            }
            counted = heading.start;
            continue;
        }
        let mut offset = block.start;
        for piece in pieces(&block.text) {
            if !open.text.is_empty() && open.text.len() + piece.len() > PASSAGE_BYTES {
                let start = page.body.floor_char_boundary(offset).max(counted);
                let skip = open.skip + page.body[counted..start].chars().count();
                let next = Segment { heading: open.heading, skip, text: String::new() };
                passages.push(std::mem::replace(&mut open, next));
                counted = start;
            }
            open.text.extend([piece, "\n"]);
            offset += piece.len();
        }
    }
    passages.push(open);
    // What is past the last number that a posting can hold is searched as one.
    let rest = passages.split_off(passages.len().min(MAX_PASSAGES));
    if let Some(last) = passages.last_mut() {
        last.text.extend(
            rest.iter().flat_map(|passage| [passage.heading.map_or("", |heading| &heading.text), "\n", &passage.text]),
        );
    }
    passages
}

/// A block's text, cut at spaces where it is longer than a passage.
fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let head = &rest[..rest.floor_char_boundary(PASSAGE_BYTES)];
        let space = head.rfind([' ', '\n']).filter(|at| head.len() < rest.len() && *at > PASSAGE_BYTES / 2);
        let piece;
        (piece, rest) = rest.split_at(space.unwrap_or(head.len()));
        (!piece.is_empty()).then_some(piece)
    })
}
