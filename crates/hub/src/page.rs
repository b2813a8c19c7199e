//! As much of a list as one result holds.

use serde::Serialize;

use crate::error::Result;
use crate::transaction::{FromRow, Parameters, Transaction};

const PAGE_BYTES: usize = 40_000;
/// What a result's text adds to an item's own.
const ITEM_BYTES: usize = 60;

#[derive(Debug, Serialize)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// How many more were asked for than fit.
    pub left_out: usize,
}

pub(crate) trait Item {
    fn bytes(&self) -> usize;
}

/// The items that fit, and whether there are more. The first is always taken whole, so that paging reaches everything.
pub(crate) fn fill<T: Item>(items: impl Iterator<Item = Result<T>>) -> Result<(Vec<T>, bool)> {
    let mut taken = Vec::new();
    let mut bytes = 0;
    for item in items {
        let item = item?;
        bytes += item.bytes() + ITEM_BYTES;
        if bytes > PAGE_BYTES && !taken.is_empty() {
            return Ok((taken, true));
        }
        taken.push(item);
    }
    Ok((taken, false))
}

impl Transaction<'_> {
    /// A page of the rows of `sql`, which are only counted if they do not fit.
    pub(crate) fn page<T: Item>(
        &self,
        sql: &str,
        parameters: Parameters<'_>,
        offset: usize,
        limit: usize,
        read: FromRow<T>,
    ) -> Result<Page<T>> {
        let mut statement = self.db.prepare_cached(sql)?;
        let (items, is_cut) =
            fill(statement.query_map(parameters, read)?.skip(offset).take(limit).map(|row| Ok(row?)))?;
        let left_out = if is_cut { (self.count(sql, parameters)? - offset).min(limit) - items.len() } else { 0 };
        Ok(Page { items, left_out })
    }
}
