//! Times as Forge stores and reads them.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

/// Formats a time for storage: UTC, with exactly three digits of fraction.
pub fn format(time: Timestamp) -> String {
    format!("{time:.3}")
}

/// Reads ISO 8601. A time without an offset, or a date alone, is taken as UTC.
pub fn parse(text: &str) -> Option<Timestamp> {
    // Nearly every time is one that Forge wrote, and a large file has thousands.
    if let Ok(time) = text.parse() {
        return Some(time);
    }
    let text = text.trim().trim_end_matches(" UTC").replace(" +", "+").replace(" -", "-");
    text.parse().ok().or_else(|| Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_accepted_form_is_stored_as_utc() {
        for (text, stored) in [
            ("2031-01-01T02:00:00+02:00", "2031-01-01T00:00:00.000Z"),
            ("2031-01-01T02:00Z", "2031-01-01T02:00:00.000Z"),
            ("2031-01-01 02:00:00.123456", "2031-01-01T02:00:00.123Z"),
            ("2031-01-01 02:00:00 UTC", "2031-01-01T02:00:00.000Z"),
            ("2031-01-01 02:00:00 -01:00", "2031-01-01T03:00:00.000Z"),
            ("2031-01-01", "2031-01-01T00:00:00.000Z"),
        ] {
            assert_eq!(parse(text).map(format).as_deref(), Some(stored));
        }
        assert_eq!(parse("2031-02-30"), None);
        assert_eq!(parse("soon"), None);
    }
}
