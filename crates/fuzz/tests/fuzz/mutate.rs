//! Small random changes to an input.

use std::ops::Range;

/// What parsers treat specially, and characters whose length changes with their case.
const PIECES: &str = "\n¦\n\n¦\r\n¦\r¦\t¦ ¦    ¦\"¦'¦`¦```¦~~~¦\\¦\\\"¦\\n¦\\u0000¦\\ud83d¦\\u001f¦\\u001b[31m¦{¦}¦[¦]¦[[¦]]¦![[¦](¦(¦)¦<¦>¦</¦/>¦<!--¦-->¦\
    :¦: ¦,¦.¦...¦;¦=¦#¦# ¦ #¦|¦^¦*¦&¦&amp;¦&#x¦%¦%2¦%e9¦@¦$¦/¦//¦../¦-¦- ¦---\n¦_¦?¦!¦0¦-1¦1.10¦1e999¦99999999999999999999¦null¦\
    é¦ß¦İ¦ẞ¦ſ¦K¦ǅ¦ﬃ¦½¦数据¦。¦한¦ก¦👍¦\u{301}¦\u{a0}¦\u{85}¦\u{2028}¦\u{200b}¦\u{202e}¦\u{feff}¦\0¦\u{1b}[¦\
    \n<<<<<<< ours\n¦\n=======\n¦\n>>>>>>> theirs\n";
/// Stand-ins for a quoted string, so that JSON stays valid while its shape changes.
const VALUES: &str = r#"null¦true¦0¦-1¦1.5¦1e999¦[]¦{}¦[[]]¦[null]¦{"id":"a"}¦[{"id":"a"},{"id":"a"}]¦""¦" "¦"[]"¦"id"¦"a"¦"\u001f"¦"\ud83d""#;

/// SplitMix64.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    /// For the choices within one case, which must be the same whenever its input is.
    pub(crate) fn of(input: &[u8]) -> Self {
        Self(forge_language::hash(0, &String::from_utf8_lossy(input)))
    }

    pub(crate) fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit.max(1) as u64) as usize
    }

    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    fn piece(&mut self, pieces: &str) -> Vec<u8> {
        Vec::from(*self.pick(&pieces.split('¦').collect::<Vec<_>>()))
    }

    /// A stretch of whole characters.
    fn stretch(&mut self, input: &[u8]) -> Range<usize> {
        let boundary = |at: usize| (at..input.len()).find(|at| input[*at] & 0xc0 != 0x80).unwrap_or(input.len());
        let (start, longest) = (boundary(self.below(input.len() + 1)), *self.pick(&[2, 8, 60]));
        start..boundary(start + self.below(longest))
    }

    fn line(&mut self, input: &[u8]) -> Range<usize> {
        let at = self.below(input.len());
        let start = input[..at].iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        start..input[at..].iter().position(|byte| *byte == b'\n').map_or(input.len(), |end| at + end + 1)
    }

    /// A string with its quotation marks.
    fn quoted(&mut self, input: &[u8]) -> Range<usize> {
        let is_mark = |at: &usize| input[*at] == b'"' && input[..*at].last() != Some(&b'\\');
        let marks: Vec<usize> = (0..input.len()).filter(is_mark).collect();
        let pair = marks.chunks_exact(2).nth(self.below(marks.len() / 2));
        pair.map_or_else(|| self.stretch(input), |pair| pair[0]..pair[1] + 1)
    }

    /// `input` after one to eight changes, some of which bring in parts of `donor`.
    pub(crate) fn mutate(&mut self, input: &[u8], donor: &[u8]) -> Vec<u8> {
        let mut input = input.to_vec();
        for _ in 0..*self.pick(&[1, 1, 2, 2, 3, 4, 8]) {
            let (stretch, line, quoted) = (self.stretch(&input), self.line(&input), self.quoted(&input));
            let (place, new) = match self.below(24) {
                0..=4 => (stretch.start..stretch.start, self.piece(PIECES)),
                5..=6 => (stretch, self.piece(PIECES)),
                7..=8 => (stretch, Vec::new()),
                9..=10 => (stretch, donor[self.stretch(donor)].to_vec()),
                11 => (stretch.clone(), input[stretch].repeat(*self.pick(&[2, 5, 70]))),
                12 => (stretch.clone(), input[stretch].to_ascii_uppercase()),
                13..=14 => (line, Vec::new()),
                15..=16 => (line.start..line.start, donor[self.line(donor)].to_vec()),
                17..=18 => (quoted, self.piece(VALUES)),
                19..=21 => (quoted, donor[self.quoted(donor)].to_vec()),
                22 => (stretch, vec![self.below(256) as u8]),
                _ => (stretch.start..input.len(), Vec::new()),
            };
            input.splice(place, new);
        }
        input
    }
}
