//! Amounts with units and bounds, and when two of them cannot both hold.

use crate::id::Id;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Count,
    /// In seconds.
    Duration,
    /// The seconds between two occurrences.
    Period,
    /// Of the term with this id; a million for each major version, a thousand for each minor one.
    Version(Id),
    /// In days, with 31 to a month. Without a year, it is year 0.
    Date,
    /// In minutes after midnight.
    Clock,
    /// Any other line of `data/units.txt`.
    Other(&'static str),
}

pub(crate) const CURRENCIES: &[&str] = &["dollars", "euros", "pounds", "yuan", "francs"];
pub(crate) const DAYS_IN_YEAR: f64 = 12.0 * 31.0;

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
    /// The ends differ for a range, a month, or a version such as `3`, which stands for every `3.x`.
    pub(crate) low: f64,
    pub(crate) high: f64,
    pub(crate) unit: Unit,
    pub(crate) bound: Bound,
    /// The seconds that a rate refers to.
    pub(crate) per: Option<f64>,
    /// What is counted.
    pub(crate) noun: Option<Id>,
    /// A noun follows, as in `a 30-day trial`.
    pub(crate) qualifies: bool,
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

    pub(crate) fn is_upper(self) -> bool {
        matches!(self, Self::AtMost | Self::Ceiling)
    }

    pub(crate) fn is_lower(self) -> bool {
        matches!(self, Self::AtLeast | Self::Floor)
    }
}

impl Quantity {
    pub(crate) fn new(written: f64, value: f64, unit: Unit) -> Self {
        Self {
            low: value,
            high: value,
            unit,
            bound: Bound::Exact,
            per: None,
            noun: None,
            qualifies: false,
            written,
            label: String::new(),
        }
    }

    pub(crate) fn is_money(&self) -> bool {
        matches!(self.unit, Unit::Other(name) if CURRENCIES.contains(&name))
    }

    pub(crate) fn is_comparable(&self, other: &Self) -> bool {
        // A monthly and a yearly price can stand side by side; a budget holds for any period.
        let periods_fit = match (self.per, other.per) {
            _ if self.unit == Unit::Duration => self.per == other.per,
            (Some(mine), Some(theirs)) => mine == theirs || self.bound != Bound::Exact || other.bound != Bound::Exact,
            (None, None) => true,
            _ => self.unit != Unit::Count,
        };
        self.unit == other.unit && periods_fit
    }

    /// Its ends, on the scale that it shares with `other`.
    fn ends(&self, other: &Self) -> (f64, f64) {
        let lacks_year = self.unit == Unit::Date && self.low.min(other.low) < DAYS_IN_YEAR;
        let scaled = |value: f64| match other.per.and(self.per) {
            Some(seconds) => value / seconds,
            None if lacks_year => value % DAYS_IN_YEAR,
            None => value,
        };
        (scaled(self.low), scaled(self.high))
    }

    /// Whether its value lies wholly below the value of `other`, whatever the bounds.
    pub(crate) fn is_below(&self, other: &Self) -> bool {
        // 12 months are a year, and 1,024 MB a gigabyte.
        let is_rounded =
            self.per != other.per || matches!(self.unit, Unit::Duration | Unit::Period | Unit::Other("size"));
        let slack = if is_rounded && self.low / self.written != other.low / other.written { 1.03 } else { 1.0 };
        self.ends(other).1 * slack < other.ends(self).0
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
            _ if self.per != other.per => false,
            Bound::Ceiling => other.bound.is_upper() && other.is_below(self),
            Bound::Floor => other.bound.is_lower() && self.is_below(other),
            _ => false,
        }
    }

    pub(crate) fn equals(&self, other: &Self) -> bool {
        let shape = |it: &Self| (it.low, it.high, it.unit, it.per, it.bound.is_upper(), it.bound.is_lower());
        shape(self) == shape(other)
    }

    pub(crate) fn bound_in_words(&self) -> &'static str {
        match (self.bound, self.unit) {
            (Bound::Exact, _) => "",
            (Bound::AtMost | Bound::Ceiling, Unit::Date | Unit::Clock) => "by ",
            (Bound::AtLeast | Bound::Floor, Unit::Date | Unit::Clock) => "from ",
            (Bound::AtMost | Bound::Ceiling, _) => "at most ",
            (Bound::AtLeast | Bound::Floor, _) => "at least ",
        }
    }
}
