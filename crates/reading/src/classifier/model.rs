//! The trained weights, read in place from the bytes of the model file.
//!
//! The file is a header, then an open-addressed table whose slots hold a 16-bit tag of a feature's hash and one
//! signed byte for each label. All numbers are little-endian.

use crate::classifier::features::Features;
use crate::classifier::odds::{LABELS, Odds};

/// Names the format, and ends in its version.
const MAGIC: &[u8; 8] = b"FORGECL1";
const HEADER: usize = 32;
const SLOT: usize = 2 + LABELS;

#[derive(Clone, Copy)]
pub struct Model<'a>(&'a [u8]);

/// The probabilities at which a finding is made, and at which it is recorded.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    pub notice: f32,
    pub record: f32,
}

impl Model<'static> {
    pub const BUILT_IN: Self = Self(include_bytes!("../../model.bin"));
}

impl<'a> Model<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        (bytes.starts_with(MAGIC) && bytes.len() >= HEADER + SLOT).then_some(Self(bytes))
    }

    /// Writes a model file. `fingerprint` identifies the feature code that `weights` belong to.
    pub fn encode(weights: &[(u64, [f32; LABELS])], thresholds: Thresholds, fingerprint: u64) -> Vec<u8> {
        let largest = weights.iter().flat_map(|(_, row)| row).fold(f32::EPSILON, |most, weight| most.max(weight.abs()));
        let step = largest / 127.0;
        // A quarter of the slots stay empty, which ends every search.
        let mut slots = vec![[0; SLOT]; weights.len() * 4 / 3 + 1];
        for (feature, row) in weights {
            let (mut at, tag) = place(*feature, slots.len());
            while slots[at][..2] != [0, 0] {
                at = (at + 1) % slots.len();
            }
            slots[at][..2].copy_from_slice(&tag);
            slots[at][2..].copy_from_slice(&row.map(|weight| ((weight / step).round() as i8).cast_unsigned()));
        }
        let numbers = [step, thresholds.notice, thresholds.record, 0.0].map(f32::to_le_bytes);
        [MAGIC, &fingerprint.to_le_bytes(), numbers.as_flattened(), slots.as_flattened()].concat()
    }

    pub fn fingerprint(self) -> u64 {
        u64::from_le_bytes(self.field(8))
    }

    pub fn thresholds(self) -> Thresholds {
        Thresholds { notice: f32::from_le_bytes(self.field(20)), record: f32::from_le_bytes(self.field(24)) }
    }

    fn field<const N: usize>(self, offset: usize) -> [u8; N] {
        std::array::from_fn(|at| self.0[offset + at])
    }

    /// The odds of each window.
    pub(crate) fn score(self, features: &Features) -> Vec<Odds> {
        let step = f32::from_le_bytes(self.field(16));
        let sums: Vec<_> = features.bags.iter().map(|bag| self.sum(bag)).collect();
        let logits = |parts: &[(usize, f32)]| {
            std::array::from_fn(|label| {
                parts.iter().map(|(bag, weight)| sums[*bag][label] as f32 * weight * step).sum()
            })
        };
        features.windows.iter().map(|window| Odds::from_logits(logits(&window.parts))).collect()
    }

    pub(crate) fn knows(self, feature: u64) -> bool {
        self.weights(feature).is_some()
    }

    fn weights(self, feature: u64) -> Option<&'a [u8]> {
        let (slots, _) = self.0[HEADER..].as_chunks::<SLOT>();
        let (start, tag) = place(feature, slots.len());
        let mut taken = slots[start..].iter().chain(slots).take_while(|slot| slot[..2] != [0, 0]);
        taken.find(|slot| slot[..2] == tag).map(|slot| &slot[2..])
    }

    fn sum(self, bag: &[u64]) -> [i32; LABELS] {
        let mut sum = [0; LABELS];
        for weights in bag.iter().filter_map(|feature| self.weights(*feature)) {
            sum.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += i32::from(weight.cast_signed()));
        }
        sum
    }
}

/// The slot where the search for a feature starts, and its tag, which is never zero.
fn place(feature: u64, slots: usize) -> (usize, [u8; 2]) {
    ((((feature >> 32) * slots as u64) >> 32) as usize, (feature as u16).max(1).to_le_bytes())
}
