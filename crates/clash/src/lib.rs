//! Notices when two statements about a project clash or repeat each other.

use std::sync::LazyLock;

use forge_language::technology::{Technology, mentions};
use forge_language::{Form, Lexicon, hash, tokenize};

/// Raised whenever [`Statement::keys`] changes.
pub const VERSION: u32 = 1;

const NEGATION: u64 = 1;
static GRAMMAR: LazyLock<Lexicon> =
    LazyLock::new(|| Lexicon::parse(include_str!("../data/grammar.txt"), &["negation", "filler"]));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    Chosen,
    Required,
    RuledOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClashKind {
    Rival,
    RejectedReturns,
    BrokenConstraint,
    Number,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clash {
    pub kind: ClashKind,
    pub explanation: String,
}

#[derive(Clone, Debug, Default)]
pub struct Statement {
    chosen: Vec<Technology>,
    ruled_out: Vec<Technology>,
    words: Vec<String>,
    numbers: Vec<f64>,
    negative: bool,
    choice: Option<(String, String)>,
}

impl Statement {
    pub fn read(text: &str, stance: Stance) -> Self {
        let tokens = tokenize(text);
        let (cues, names) = (GRAMMAR.all(&tokens), mentions(&tokens));
        let negation = cues.iter().find(|cue| cue.value & NEGATION != 0).map(|cue| cue.tokens.start);
        let negation = negation.or((stance == Stance::RuledOut).then_some(0));
        let mut statement = Self::default();
        for name in &names {
            match negation.is_some_and(|at| at <= name.tokens.start) {
                true => statement.ruled_out.push(name.value),
                false => statement.chosen.push(name.value),
            }
        }
        statement.negative = negation.is_some() && statement.chosen.is_empty();
        for (at, token) in tokens.iter().enumerate() {
            let mut known = cues.iter().map(|cue| &cue.tokens).chain(names.iter().map(|name| &name.tokens));
            match token.form {
                _ if known.any(|range| range.contains(&at)) => {}
                Form::Word | Form::Han => statement.words.push(token.text.to_string()),
                Form::Number => statement.numbers.extend(token.text.parse::<f64>()),
                Form::Mark => {}
            }
        }
        statement
    }

    pub fn with_choice(mut self, topic: Option<&str>, choice: Option<&str>) -> Self {
        self.choice = topic.map(str::to_lowercase).zip(choice.map(str::to_lowercase));
        self
    }

    pub fn keys(&self) -> Vec<u32> {
        let technologies = self.chosen.iter().chain(&self.ruled_out).flat_map(|named| named.with_wholes());
        let kinds = technologies.flat_map(Technology::kinds).map(|kind| hash(0, kind.name()));
        let words = self.words.iter().chain(self.choice.iter().map(|(topic, _)| topic)).map(|word| hash(0, word));
        kinds.chain(words).map(|key| key as u32).take(40).collect()
    }

    pub fn chosen(&self) -> Vec<Technology> {
        self.chosen.clone()
    }

    pub fn ruled_out(&self) -> Vec<Technology> {
        self.ruled_out.clone()
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    pub fn is_negative(&self) -> bool {
        self.negative
    }

    pub fn numbers(&self) -> Vec<f64> {
        self.numbers.clone()
    }

    pub fn repeats(&self, other: &Self) -> bool {
        (&self.chosen, &self.ruled_out, &self.words, &self.numbers, self.negative)
            == (&other.chosen, &other.ruled_out, &other.words, &other.numbers, other.negative)
    }

    pub fn clash(&self, earlier: &Self) -> Option<Clash> {
        self.returns(earlier).or_else(|| earlier.returns(self)).or_else(|| self.rivals(earlier))
    }

    fn returns(&self, rule: &Self) -> Option<Clash> {
        let mut used = self.chosen.iter().flat_map(|chosen| chosen.with_wholes());
        let explanation = format!("{} is ruled out", used.find(|used| rule.ruled_out.contains(used))?.name());
        Some(Clash { kind: ClashKind::RejectedReturns, explanation })
    }

    fn rivals(&self, earlier: &Self) -> Option<Clash> {
        let (new, old) = (self.chosen.first()?, earlier.chosen.first()?);
        let kind = new.kinds().find(|kind| new != old && old.kinds().any(|other| other == *kind))?;
        let explanation = format!("{} and {} are rival choices for the {}", new.name(), old.name(), kind.name());
        Some(Clash { kind: ClashKind::Rival, explanation })
    }
}
