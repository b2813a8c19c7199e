//! An FTS5 row id that says where a term occurs and how often.
//!
//! FTS5's own `bm25()` looks up each matching row's size, which is too slow for common words in a large bundle. So a
//! passage has one row for each field and count, holding the terms that occur that often. Ranking reads only row ids.

use std::ops::RangeInclusive;

const COUNT_BITS: u32 = 5;
const FIELD_BITS: u32 = 2;
const LENGTH_BITS: u32 = 8;
const PASSAGE_BITS: u32 = 16;
const LENGTH_SHIFT: u32 = COUNT_BITS + FIELD_BITS;
const PASSAGE_SHIFT: u32 = LENGTH_SHIFT + LENGTH_BITS;
const PAGE_SHIFT: u32 = PASSAGE_SHIFT + PASSAGE_BITS;

/// Passages are numbered from 1. Number 0 holds the fields of the whole page.
pub(crate) const MAX_PASSAGES: usize = (1 << PASSAGE_BITS) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Body,
    Heading,
    /// The page's title and aliases.
    Name,
    /// Its description, tags, type and path.
    About,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Posting(pub(super) i64);

impl Posting {
    /// `length` is that of the passage, in terms. It and `count` are rounded: both matter less as they grow.
    pub(super) fn new(page: i64, passage: usize, length: usize, field: Field, count: usize) -> Self {
        let length = ((length as f32).sqrt() * 4.0).round().min(255.0) as i64;
        let count = match count {
            0..=3 => count as i64,
            4..=5 => 4,
            6..=9 => 7,
            10..=19 => 14,
            _ => 28,
        };
        Self(passage_key(page, passage) | length << LENGTH_SHIFT | (field as i64) << COUNT_BITS | count)
    }

    pub(crate) fn page(self) -> i64 {
        self.0 >> PAGE_SHIFT
    }

    pub(crate) fn passage(self) -> usize {
        self.bits(PASSAGE_SHIFT, PASSAGE_BITS)
    }

    pub(crate) fn length(self) -> f32 {
        (self.bits(LENGTH_SHIFT, LENGTH_BITS) as f32 / 4.0).powi(2)
    }

    pub(crate) fn field(self) -> Field {
        const FIELDS: [Field; 4] = [Field::Body, Field::Heading, Field::Name, Field::About];
        FIELDS[self.bits(COUNT_BITS, FIELD_BITS)]
    }

    pub(crate) fn count(self) -> f32 {
        self.bits(0, COUNT_BITS) as f32
    }

    fn bits(self, shift: u32, width: u32) -> usize {
        (self.0 >> shift) as usize & ((1 << width) - 1)
    }
}

pub(super) fn passage_key(page: i64, passage: usize) -> i64 {
    page << PAGE_SHIFT | (passage as i64) << PASSAGE_SHIFT
}

/// The keys of a page's postings and passages.
pub(super) fn keys_of(page: i64) -> RangeInclusive<i64> {
    passage_key(page, 0)..=passage_key(page + 1, 0) - 1
}
