//! Reading and writing moments.

use jiff::civil::DateTime;
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::tz::{Offset, TimeZone};

pub use crate::base::wit::types::Timestamp;

pub const SECOND: Timestamp = 1000;
pub const DAY: Timestamp = 86_400 * SECOND;

/// Reads RFC 3339 and its looser spellings, RFC 2822, git's ISO form, or seconds or milliseconds since 1970.
///
/// A time without an offset is UTC. Spellings that can be read two ways, such as `01/02/2026`, are refused.
pub fn parse(text: &str) -> Option<Timestamp> {
    from_javascript(text).or_else(|| parse_any(text.trim()))
}

/// Reads `2026-12-25T09:30:00.000Z`, which nearly every row of a transcript has, quicker than the general parser.
fn from_javascript(text: &str) -> Option<Timestamp> {
    let bytes: &[u8; 24] = text.as_bytes().try_into().ok()?;
    let digit = |at: usize| bytes[at].is_ascii_digit().then(|| (bytes[at] - b'0').cast_signed());
    let two = |at: usize| Some(10 * digit(at)? + digit(at + 1)?);
    ([4, 7, 10, 13, 16, 19, 23].map(|at| bytes[at]) == *b"--T::.Z").then_some(())?;
    let year = 100 * i16::from(two(0)?) + i16::from(two(2)?);
    let second = DateTime::new(year, two(5)?, two(8)?, two(11)?, two(14)?, two(17)?, 0).ok()?;
    Some(Offset::UTC.to_timestamp(second).ok()?.as_second() * SECOND + 10 * i64::from(two(20)?) + i64::from(digit(22)?))
}

fn parse_any(text: &str) -> Option<Timestamp> {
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

/// A version 7 UUID starts with the millisecond at which it was made.
pub fn from_uuid(uuid: &str) -> Option<Timestamp> {
    let digits = [uuid.get(..8)?, uuid.get(9..13)?].concat();
    (uuid.len() == 36 && uuid.get(13..15) == Some("-7")).then(|| Timestamp::from_str_radix(&digits, 16).ok())?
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
    fn the_quick_reading_agrees_with_the_general_one() {
        for text in [
            "2026-12-25T09:30:07.123Z",
            "2024-02-29T23:59:59.999Z",
            "2026-02-29T00:00:00.000Z",
            "2026-12-25T09:3x:00.000Z",
        ] {
            assert_eq!(from_javascript(text), parse_any(text), "{text}");
        }
    }

    #[test]
    fn ambiguous_spellings_are_refused() {
        for spelling in ["01/02/2026", "2026", "yesterday", ""] {
            assert_eq!(parse(spelling), None, "{spelling}");
        }
    }
}
