//! Reads quantities from tokens: amounts, rates, periods and versions.

use std::sync::LazyLock;

use forge_language::technology::Technology;
use forge_language::{Form, PhraseTable, Token};

use crate::sentence::quantity::{Bound, CURRENCIES, Quantity, Unit};

static UNITS: LazyLock<PhraseTable<(&'static str, f64)>> = LazyLock::new(|| {
    let mut table = PhraseTable::default();
    for line in include_str!("../../data/units.txt").lines().filter(|line| !line.starts_with('#')) {
        let Some((meaning, spellings)) = line.split_once(':') else { continue };
        let (name, factor) = meaning.split_once(' ').expect("a meaning has a factor");
        let meaning = (name, factor.parse().expect("a factor is a number"));
        spellings.split(',').for_each(|spelling| *table.entry(spelling) = meaning);
    }
    table
});

const EVERY: &[&str] = &["every", "each", "per", "alle", "jede", "jeden", "jedes", "pro", "每"];
const PER: &[&str] = &["per", "a", "an", "/", "each", "every", "pro", "je", "im", "am", "每"];

/// The quantity that starts at token `start`, and the index after it. `versioned` is a name that directly precedes it.
pub(crate) fn quantity_at(
    tokens: &[Token<'_>],
    start: usize,
    versioned: Option<Technology>,
) -> Option<(Quantity, usize)> {
    let mut reader = Reader { tokens, at: start };
    let quantity = reader
        .attempt(Reader::period)
        .or_else(|| reader.attempt(|reader| reader.version(versioned?)))
        .or_else(|| reader.attempt(Reader::amount))?;
    (quantity.low.is_finite() && quantity.high.is_finite()).then_some((quantity, reader.at))
}

struct Reader<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
}

impl<'a> Reader<'a> {
    /// Runs `read`, and goes back if it finds nothing.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let found = read(self);
        if found.is_none() {
            self.at = start;
        }
        found
    }

    fn take(&mut self, accept: impl Fn(&Token<'_>) -> bool) -> Option<&'a Token<'a>> {
        self.tokens.get(self.at).filter(|token| accept(token)).inspect(|_| self.at += 1)
    }

    fn word(&mut self, words: &[&str]) -> Option<&'a Token<'a>> {
        self.take(|token| words.contains(&&*token.text))
    }

    fn entry(&mut self, accept: impl Fn(&str) -> bool) -> Option<(&'static str, f64)> {
        let found = UNITS.starting_at(self.tokens, self.at).last().filter(|found| accept(found.value.0))?;
        self.at = found.tokens.end;
        Some(found.value)
    }

    fn factor(&mut self, meaning: &str) -> Option<f64> {
        self.entry(|name| name == meaning).map(|(_, factor)| factor)
    }

    fn digits(&mut self) -> Option<f64> {
        self.attempt(|reader| parse_digits(&reader.take(|token| token.form == Form::Number)?.text))
    }

    fn number(&mut self) -> Option<f64> {
        let value = self.digits().or_else(|| self.spelt())?;
        let Some(multiplier) = self.factor("multiplier") else { return Some(value) };
        // The `八十` of `一百八十`.
        let rest = self.attempt(|reader| reader.spelt().filter(|rest| *rest < multiplier));
        Some(value * multiplier + rest.unwrap_or(0.0))
    }

    /// `five`, `twenty-five`, `二十五`.
    fn spelt(&mut self) -> Option<f64> {
        let mut value = self.factor("numeral")?;
        if value < 10.0 && self.word(&["十"]).is_some() {
            value *= 10.0;
        }
        let ones = |reader: &mut Self| {
            reader.word(&["-"]);
            reader.factor("numeral").filter(|ones| value >= 10.0 && *ones < 10.0)
        };
        Some(value + self.attempt(ones).unwrap_or(0.0))
    }

    fn amount(&mut self) -> Option<Quantity> {
        if let Some(times) = self.factor("times") {
            return self.per().map(|seconds| Quantity::new(times, seconds / times, Unit::Period)).or_else(|| {
                (times > 1.0 || self.tokens.get(self.at).is_none_or(|next| next.form == Form::Mark))
                    .then(|| Quantity::new(times, times, Unit::Count))
            });
        }
        if self.factor("article").is_some() {
            let is_ordinal = self.tokens.get(self.at)?.is("second") && self.at + 2 < self.tokens.len();
            return Some(Quantity::new(1.0, self.factor("duration").filter(|_| !is_ordinal)?, Unit::Duration));
        }
        let currency = self.entry(|name| CURRENCIES.contains(&name));
        let first = self.tokens.get(self.at)?;
        let low = self.number()?;
        let upper_end = |reader: &mut Self| {
            let is_between = reader.follows(first, &["between", "zwischen"]);
            reader.word(if is_between { &["and", "und"] } else { &["-", "—", "to", "bis", "到", "至", "~"] })?;
            // `From 5 to 10` is a change and no range.
            reader.number().filter(|high| *high > low && !reader.follows(first, &["from", "从"]))
        };
        let high = self.attempt(upper_end).unwrap_or(low);
        let (name, factor) = match currency.or_else(|| self.attempt(Self::unit)) {
            Some(unit) => unit,
            // `一` and `one` are mostly parts of other words, or pronouns.
            None if first.form == Form::Han || first.is("null") => return None,
            None => ("count", 1.0),
        };
        let (unit, per) = match name {
            "duration" => {
                let rest = self.attempt(|reader| reader.smaller_duration(factor)).unwrap_or(0.0);
                let high = high * factor + rest;
                let per = self.per();
                return Some(Quantity { high, per, ..Quantity::new(low, low * factor + rest, Unit::Duration) });
            }
            "count" => (Unit::Count, self.per()),
            "rate" => (Unit::Count, Some(1.0)),
            other => (Unit::Other(other), self.per()),
        };
        Some(Quantity { high: high * factor, per, ..Quantity::new(low, low * factor, unit) })
    }

    /// The `30 minutes` of `1 hour 30 minutes`, in seconds.
    fn smaller_duration(&mut self, unit: f64) -> Option<f64> {
        self.word(&["and", "und"]);
        Some(self.number()? * self.factor("duration").filter(|smaller| *smaller < unit)?)
    }

    fn follows(&self, number: &Token<'_>, words: &[&str]) -> bool {
        let mut pairs = self.tokens[..self.at].windows(2).rev().take(6);
        pairs.any(|pair| pair[1].span == number.span && words.contains(&&*pair[0].text))
    }

    fn unit(&mut self) -> Option<(&'static str, f64)> {
        const NO_UNITS: &[&str] = &["numeral", "article", "times", "multiplier", "period"];
        self.word(&["-"]);
        self.entry(|name| !NO_UNITS.contains(&name))
    }

    fn per(&mut self) -> Option<f64> {
        self.factor("period")
            .or_else(|| self.attempt(|reader| reader.word(PER).and_then(|_| reader.factor("duration"))))
    }

    fn period(&mut self) -> Option<Quantity> {
        if let Some(seconds) = self.factor("period") {
            return Some(Quantity::new(1.0, seconds, Unit::Period));
        }
        self.word(if self.tokens.get(self.at + 1)?.form == Form::Word { PER } else { EVERY })
            .filter(|word| !word.is("a") && !word.is("an") && !word.is("am") && !word.is("im"))?;
        self.word(&["隔"]);
        let count = self.number().unwrap_or(1.0);
        Some(Quantity::new(count, count * self.factor("duration")?, Unit::Period))
    }

    fn version(&mut self, of: Technology) -> Option<Quantity> {
        if self.word(&["version", "版"]).is_some() {
            self.word(&["本"]);
        }
        self.word(&["is", "ist", "为", "是"]);
        let is_bounded = self.word(&[">", "≥"]).is_some();
        self.word(&["="]);
        let text = self.take(|token| token.form != Form::Mark)?.text.trim_start_matches('v');
        let parts: Vec<f64> =
            text.split('.').take(3).map(|part| part.parse::<u16>().ok().map(f64::from)).collect::<Option<_>>()?;
        if self.attempt(Self::unit).is_some() {
            return None;
        }
        self.attempt(|reader| reader.word(&["."]).and_then(|_| reader.word(&["x"])));
        let low: f64 = parts.iter().zip([1e6, 1e3, 1.0]).map(|(part, weight)| part * weight).sum();
        let high = low + [999_999.0, 999.0, 0.0][parts.len() - 1];
        let bound = if is_bounded { Bound::AtLeast } else { Bound::Exact };
        Some(Quantity { high, bound, ..Quantity::new(text.parse().unwrap_or(parts[0]), low, Unit::Version(of)) })
    }
}

/// Reads `1,000.5`, `1.000,5`, `0,5` and `99.999`, which is no whole number of thousands.
fn parse_digits(text: &str) -> Option<f64> {
    let Some(last) = text.rfind(['.', ',']) else { return text.parse().ok() };
    let whole = &text[..last];
    let tail = &text[last + 1..];
    let groups = tail.len() == 3 && whole != "0" && (text[last..].starts_with(',') || tail.ends_with("00"));
    let whole = whole.replace(['.', ','], "");
    format!("{whole}{}{tail}", if groups { "" } else { "." }).parse().ok()
}
