//! What holds for any text. The texts are seeded mutations of the tables, so that many of them reach the rules.

use forge_language::hash;
use forge_reading::clash::{Stance, Statement};

use crate::clash::{CLASHING, COMPATIBLE, DISTINCT, REPEATING, pairs, read};

const ODD_WORDS: &[&str] = &[
    "",
    "\0",
    "\n",
    "İ",
    "ß's",
    "’s",
    "🙂",
    "e\u{301}",
    "-",
    ".",
    "...",
    "、",
    "$",
    "0",
    "1e999",
    "1.2.3.4",
    "99999999999999999999",
    "0 times a day",
    "every 0 days",
    "31.12.2026",
    "24:59",
    "not",
    "only",
    "without",
    "instead of",
    "except",
    "from",
    "to",
    "because",
    "十",
    "每",
    "换成",
];

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = hash(self.0, "next").rotate_left(29);
        (self.0 % limit as u64) as usize
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn mutate(&mut self, text: &str, vocabulary: &[&str]) -> String {
        let mut words: Vec<String> = text.split(' ').map(str::to_owned).collect();
        for _ in 0..self.below(4) {
            let at = self.below(words.len());
            match self.below(5) {
                0 => words[at].clear(),
                1 => words.insert(at, self.pick(ODD_WORDS).to_owned()),
                2 => words.insert(at, self.pick(vocabulary).to_owned()),
                3 => words[at].extend(char::from_u32(self.below(0x1_0000) as u32)),
                _ => words.rotate_left(at),
            }
        }
        words.join(" ")
    }
}

#[test]
fn verdicts_are_symmetric_and_found_by_key() {
    let seeds: Vec<(&str, &str)> = [CLASHING, COMPATIBLE, REPEATING, DISTINCT].into_iter().flat_map(pairs).collect();
    let vocabulary: Vec<&str> = seeds.iter().flat_map(|(one, other)| one.split(' ').chain(other.split(' '))).collect();
    let (mut random, mut clashes) = (Random(1), 0);
    for _ in 0..2500 {
        let texts = <[&str; 2]>::from(random.pick(&seeds)).map(|text| random.mutate(text, &vocabulary));
        let [one, other] = texts.each_ref().map(|text| {
            let stance = random.pick(&[Stance::Chosen, Stance::Required, Stance::RuledOut]);
            let topic = random.pick(&[None, None, None, Some("database")]);
            Statement::read(text, stance).with_choice(topic, Some(random.pick(&vocabulary)))
        });
        let (clash, repeats) = (one.clash(&other).is_some(), one.repeats(&other));
        assert_eq!((clash, repeats), (other.clash(&one).is_some(), other.repeats(&one)), "{texts:?}");
        assert!(!(clash && repeats) && one.clash(&one).is_none() && one.keys().len() <= 48, "{texts:?}");
        assert!(!(clash || repeats) || one.keys().iter().any(|key| other.keys().contains(key)), "{texts:?}");
        clashes += usize::from(clash);
    }
    assert!(clashes > 250, "only {clashes} pairs reached a rule");
}

#[test]
fn a_long_text_is_read_but_never_merged() {
    for phrase in ["Use Redis for 5 days, ", "no ", "数据", "1 ", "Stripe or "] {
        let statement = read(&format!("{}logs", phrase.repeat(2500)));
        assert!(statement.keys().len() <= 48 && !statement.repeats(&statement), "{phrase}");
    }
}
