//! Finding the few entries that have changed without reading the rows of all: each range of digests has a sum.

use std::collections::BTreeMap;

/// A digest's first byte chooses its bucket.
const SHIFT: u32 = 56;

pub(super) struct Bucket {
    /// The bounds of its digests. It goes by the first.
    pub(super) first: i64,
    pub(super) last: i64,
    pub(super) sum: i64,
    /// Each digest with its first place in the corpus.
    pub(super) entries: BTreeMap<i64, usize>,
}

/// The buckets of `digests` whose sum is not the `stored` one.
pub(super) fn changed(digests: &[i64], stored: BTreeMap<i64, i64>) -> Vec<Bucket> {
    let number = |digest: i64| (digest.cast_unsigned() >> SHIFT) as usize;
    let mut sums = [0i64; 1 << (i64::BITS - SHIFT)];
    for &digest in digests {
        sums[number(digest)] = sums[number(digest)].wrapping_add(digest);
    }
    let bucket = |(number, sum): (i64, i64)| {
        let first = number << SHIFT;
        let bucket = Bucket { first, last: first + ((1 << SHIFT) - 1), sum, entries: BTreeMap::new() };
        (*stored.get(&first).unwrap_or(&0) != sum).then_some(bucket)
    };
    let mut buckets: Vec<Option<Bucket>> = (0..).zip(sums).map(bucket).collect();
    for (at, &digest) in digests.iter().enumerate() {
        if let Some(bucket) = &mut buckets[number(digest)] {
            bucket.entries.entry(digest).or_insert(at);
        }
    }
    buckets.into_iter().flatten().collect()
}

#[test]
fn only_the_ranges_that_gained_or_lost_an_entry_are_changed() {
    let sums = |buckets: Vec<Bucket>| buckets.iter().map(|bucket| (bucket.first, bucket.sum)).collect();
    let stored = sums(changed(&[7, -7, i64::MAX], BTreeMap::new()));
    let found = changed(&[-7, 9, 7, 9], stored);
    let found = Vec::from_iter(found.into_iter().map(|bucket| (bucket.last, Vec::from_iter(bucket.entries))));
    assert_eq!(found, [((1 << SHIFT) - 1, vec![(7, 2), (9, 1)]), (i64::MAX, vec![])]);
}
