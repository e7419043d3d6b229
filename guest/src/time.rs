//! Reading and writing moments.

use jiff::civil::DateTime;
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::tz::TimeZone;

pub use crate::wit::types::Timestamp;

pub const SECOND: Timestamp = 1000;
pub const DAY: Timestamp = 86_400 * SECOND;

/// Reads RFC 3339 and its looser spellings, RFC 2822, git's ISO form, or seconds or milliseconds since 1970.
///
/// A time without an offset is UTC. Spellings that can be read two ways, such as `01/02/2026`, are refused.
pub fn parse(text: &str) -> Option<Timestamp> {
    let text = text.trim();
    if let Ok(moment) = text.parse::<jiff::Timestamp>() {
        return Some(moment.as_millisecond());
    }
    if let Ok(number) = text.parse::<i64>() {
        return from_epoch(number);
    }
    let iso = text.replace('/', "-").replace(" UTC", "Z").replace(" +", "+").replace(" -", "-");
    let moment = (iso.parse::<jiff::Timestamp>().ok())
        .or_else(|| TimeZone::UTC.to_timestamp(iso.parse::<DateTime>().ok()?).ok())
        .or_else(|| DateTimeParser::new().parse_timestamp(text).ok())?;
    Some(moment.as_millisecond())
}

/// Reads seconds or milliseconds since 1970, told apart by size. Numbers too small to be either are refused.
pub fn from_epoch(number: i64) -> Option<Timestamp> {
    match number {
        100_000_000..100_000_000_000 => Some(number * SECOND),
        100_000_000_000..100_000_000_000_000 => Some(number),
        _ => None,
    }
}

/// RFC 3339 in UTC, with milliseconds.
pub fn format(moment: Timestamp) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(moment).unwrap_or_default())
}

/// `2026-12-25 09:30 UTC`.
pub fn format_minute(moment: Timestamp) -> String {
    format!("{} UTC", format(moment)[.."2026-12-25T09:30".len()].replace('T', " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        for spelling in [
            "2026-12-25T09:30:00Z",
            "2026-12-25t10:30:00.000+01:00",
            "2026-12-25 09:30",
            "2026/12/25 09:30:00 UTC",
            "2026-12-25 04:30:00 -0500",
            "Fri, 25 Dec 2026 09:30:00 GMT",
            "1798191000",
            "1798191000000",
        ] {
            assert_eq!(parse(spelling).map(format).as_deref(), Some("2026-12-25T09:30:00.000Z"), "{spelling}");
        }
    }

    #[test]
    fn ambiguous_spellings_are_refused() {
        for spelling in ["01/02/2026", "2026", "yesterday", ""] {
            assert_eq!(parse(spelling), None, "{spelling}");
        }
    }
}
