//! Amounts with units and bounds, and when two of them cannot both hold.

use std::fmt;

use forge_language::technology::Technology;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Count,
    /// In seconds.
    Duration,
    /// The seconds between two occurrences.
    Period,
    /// A million for each major version, a thousand for each minor one.
    Version(Technology),
    /// Any other line of `data/units.txt`.
    Other(&'static str),
}

pub(crate) const CURRENCIES: &[&str] = &["dollars", "euros", "pounds", "yuan", "francs"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bound {
    Exact,
    AtMost,
    /// A limit that is set: values up to it are allowed.
    Ceiling,
    AtLeast,
    Floor,
}

#[derive(Clone, Debug)]
pub(crate) struct Quantity {
    /// The ends differ for a range, or for a version such as `3`, which stands for every `3.x`.
    pub(crate) low: f64,
    pub(crate) high: f64,
    pub(crate) unit: Unit,
    pub(crate) bound: Bound,
    /// The seconds that a rate refers to.
    pub(crate) per: Option<f64>,
    /// The number as written, before its unit is applied.
    pub(crate) written: f64,
    pub(crate) label: String,
}

impl Bound {
    /// `not over 5` is `at most 5`.
    pub(crate) fn negated(self) -> Self {
        match self {
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            other => other,
        }
    }

    fn is_upper(self) -> bool {
        matches!(self, Self::AtMost | Self::Ceiling)
    }

    fn is_lower(self) -> bool {
        matches!(self, Self::AtLeast | Self::Floor)
    }
}

impl Quantity {
    pub(crate) fn new(written: f64, value: f64, unit: Unit) -> Self {
        Self { low: value, high: value, unit, bound: Bound::Exact, per: None, written, label: String::new() }
    }

    pub(crate) fn is_money(&self) -> bool {
        matches!(self.unit, Unit::Other(name) if CURRENCIES.contains(&name))
    }

    /// This amount in each `period`, if that makes a rate.
    pub(crate) fn over(&self, period: &Self) -> Option<Self> {
        let is_rate =
            period.unit == Unit::Period && self.per.is_none() && matches!(self.unit, Unit::Count | Unit::Other(_));
        is_rate.then(|| Self {
            per: Some(period.low),
            label: format!("{} {}", self.label, period.label),
            ..self.clone()
        })
    }

    /// A monthly and a yearly price can stand side by side, and so can a limit per minute and one per day.
    pub(crate) fn is_comparable(&self, other: &Self) -> bool {
        let lacks_period = self.is_money() && (self.per.is_none() || other.per.is_none());
        self.unit == other.unit && (self.per == other.per || lacks_period)
    }

    /// Whether its value lies wholly below the value of `other`, whatever the bounds.
    fn is_below(&self, other: &Self) -> bool {
        // 12 months are a year, and 1,024 MB a gigabyte.
        let is_rounded = matches!(self.unit, Unit::Duration | Unit::Period | Unit::Other("size"));
        let slack = if is_rounded && self.low / self.written != other.low / other.written { 1.03 } else { 1.0 };
        self.high * slack < other.low
    }

    /// Whether no value satisfies both.
    pub(crate) fn excludes(&self, other: &Self) -> bool {
        let falls_short =
            |low: &Self, high: &Self| low.is_below(high) && !low.bound.is_lower() && !high.bound.is_upper();
        falls_short(self, other) || falls_short(other, self)
    }

    /// Whether this sets a limit that allows values which the bound `other` forbids.
    pub(crate) fn loosens(&self, other: &Self) -> bool {
        match self.bound {
            Bound::Ceiling => other.bound.is_upper() && other.is_below(self),
            Bound::Floor => other.bound.is_lower() && self.is_below(other),
            _ => false,
        }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = match self.bound {
            Bound::Exact => "",
            Bound::AtMost | Bound::Ceiling => "at most ",
            Bound::AtLeast | Bound::Floor => "at least ",
        };
        match self.unit {
            Unit::Version(of) => {
                write!(f, "{bound}{} {}", of.name(), self.label.trim_start_matches(|c: char| !c.is_ascii_digit()))
            }
            _ => write!(f, "{bound}{}", self.label),
        }
    }
}
