//! Seeded random turns, built from the pieces that the parser treats specially.

use forge_reading::classifier::{Class, Tone, accepts, find_quote, passages, read, read_statement, refers_back};

const PIECES: &str = "We will use|we must never|ruled out|Valkey|Next.js|React Native|orders|yes|no|ok so|maybe|I think|\
    because|since|as|or|not|instead of|from|to|between|and|but|so|if|until|it|that|the second|A)|B)|1.|2)|Should we|For|\
    final decision|Correction|switch|wir nehmen|weil|İẞ|数据库|用|因为|还是|吗|一是|二是|，|。|？|.|...|,|:|;|?|!|-|—|(|)|\"|'|`|“|”|*|\
    ```|\n|\n|\n\n|\r\n|\n- |\n1. |\t|…|の|ł|remember that|<|# Project: x|(dec_7k2m9x)|src/a.rs|a_b|3|👍|\u{301}|\u{a0}";

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn text(&mut self, pieces: &[&str]) -> String {
        let piece = |random: &mut Self| [pieces[random.below(pieces.len())], [" ", " ", ""][random.below(3)]].concat();
        (0..self.below(16)).map(|_| piece(self)).collect()
    }
}

#[test]
fn any_text_gives_a_well_formed_reading() {
    let (pieces, mut random): (Vec<_>, _) = (PIECES.split('|').collect(), Random(7));
    for _ in 0..1500 {
        let (text, previous) = (random.text(&pieces), random.text(&pieces));
        let reply =
            ["yes, for the whole project", "no, rule that out", "the second one, final", &text][random.below(4)];
        for (text, previous) in [(&*text, None), (reply, Some(&*previous))] {
            let reading = read(text, previous, -1.0);
            assert!(reading.class != Class::Noise || reading.findings.is_empty(), "{text:?}");
            for finding in reading.findings {
                let is_one_line =
                    (1..=300).contains(&finding.statement.chars().count()) && !finding.statement.contains('\n');
                assert!(is_one_line && text.contains(&finding.quote), "{text:?}: {finding:?}");
                let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
                let spans = [&finding.statement]
                    .into_iter()
                    .chain(&finding.reason)
                    .chain(&finding.options)
                    .chain(&finding.replaces);
                assert!(
                    spans.into_iter().all(|span| line.contains(span.trim_end_matches(['?', '？', '…']))),
                    "{text:?}: {finding:?}"
                );
                assert!(!finding.is_clear || reading.is_likely && finding.tone == Tone::Plain);
                assert!((0.0..=1.0).contains(&finding.confidence));
                assert!(finding.class != Class::Exploration || finding.tone != Tone::Plain, "{text:?}");
            }
        }
        assert!(text.contains(&read_statement(&text).statement), "{text:?}");
        assert!(passages(&text).iter().all(|passage| text.contains(&passage.sentence)), "{text:?}");
        let _ = (
            accepts(&text),
            refers_back(&text),
            find_quote(&text, &text),
            find_quote(&text, pieces[random.below(pieces.len())]),
        );
    }
}

#[test]
fn huge_turns_are_read_only_in_part() {
    for unit in ["a", "\"", "' ", "a\n", "we must use it, ", "Maybe. ", "\n", "“\n", "(dec_", "数", "a/", "`"] {
        let text = unit.repeat(1_100_000 / unit.len());
        assert!(read(&text, Some(&text), 0.0).findings.len() <= 8);
        let _ = find_quote(&text, &format!("{unit} … {unit}"));
    }
}
