//! Parses and formats times.

use jiff::civil::{Date, DateTime};
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::tz::TimeZone;

pub use crate::base::wit::types::Timestamp;

pub const SECOND: Timestamp = 1000;
pub const DAY: Timestamp = 86_400 * SECOND;

/// Parses a time in RFC 3339 or a looser form of it, in RFC 2822, in git's default or ISO form, or as seconds or
/// milliseconds since 1970.
///
/// A time without an offset is taken as UTC. An ambiguous date such as `01/02/2026` is refused.
pub fn parse(text: &str) -> Option<Timestamp> {
    let text = text.trim();
    if let Ok(moment) = text.parse::<jiff::Timestamp>() {
        return Some(moment.as_millisecond());
    }
    if let Ok(number) = text.parse::<i64>() {
        return from_epoch(number);
    }
    // Rewrite `2026/12/25`, ` UTC` and git's space before the offset as ISO 8601 spells them.
    let iso = text.replace('/', "-").replace(" UTC", "Z").replace(" +", "+").replace(" -", "-");
    let moment = if let Ok(moment) = iso.parse::<jiff::Timestamp>() {
        moment
    } else if let Ok(without_offset) = iso.parse::<DateTime>() {
        TimeZone::UTC.to_timestamp(without_offset).ok()?
    } else if let Ok(without_zeros) = Date::strptime("%Y-%m-%d", &iso) {
        // With a year of two digits, the order of the parts is unknown.
        TimeZone::UTC.to_timestamp(without_zeros.into()).ok().filter(|_| without_zeros.year() >= 1970)?
    } else if let Ok(of_git) = jiff::Timestamp::strptime("%a %b %e %H:%M:%S %Y %z", text) {
        of_git
    } else {
        DateTimeParser::new().parse_timestamp(text).ok()?
    };
    Some(moment.as_millisecond())
}

/// Converts a count of seconds or of milliseconds since 1970, judging by its size which it is. Returns none if neither
/// gives a plausible date.
pub fn from_epoch(number: i64) -> Option<Timestamp> {
    match number {
        100_000_000..100_000_000_000 => Some(number * SECOND),
        100_000_000_000..100_000_000_000_000 => Some(number),
        _ => None,
    }
}

/// Returns the time at which a version 7 UUID was made, which its first 12 digits hold. Returns none for any other
/// text.
pub fn from_uuid(uuid: &str) -> Option<Timestamp> {
    if uuid.len() != 36 || uuid.get(13..15) != Some("-7") {
        return None;
    }
    let digits = [uuid.get(..8)?, uuid.get(9..13)?].concat();
    Timestamp::from_str_radix(&digits, 16).ok()
}

/// Formats a time as `2026-12-25T09:30:00.000Z`.
pub fn format(moment: Timestamp) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(moment).unwrap_or_default())
}

/// Formats a time as `2026-12-25`.
pub fn format_day(moment: Timestamp) -> String {
    jiff::Timestamp::from_millisecond(moment).unwrap_or_default().strftime("%Y-%m-%d").to_string()
}

/// Formats a time as `2026-12-25 09:30 UTC`.
pub fn format_minute(moment: Timestamp) -> String {
    jiff::Timestamp::from_millisecond(moment).unwrap_or_default().strftime("%Y-%m-%d %H:%M UTC").to_string()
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
            "Fri Dec 25 10:30:00 2026 +0100",
            "1798191000",
            "1798191000000",
        ] {
            assert_eq!(parse(spelling).map(format).as_deref(), Some("2026-12-25T09:30:00.000Z"), "{spelling}");
        }
    }

    #[test]
    fn milliseconds_are_kept_and_impossible_dates_are_refused() {
        assert_eq!(parse("2024-02-29T23:59:59.999Z"), Some(1_709_251_199_999));
        assert_eq!([parse("2026-3-1"), parse("Sun Mar 1 00:00:00 2026 +0000")], [Some(1_772_323_200_000); 2]);
        assert_eq!(parse("2026-02-29T00:00:00.000Z"), None);
        assert_eq!(parse("2026-12-25T09:3x:00.000Z"), None);
    }

    #[test]
    fn ambiguous_spellings_are_refused() {
        for spelling in ["01/02/2026", "1/2/26", "2026", "yesterday", ""] {
            assert_eq!(parse(spelling), None, "{spelling}");
        }
    }
}
