//! Formats times, which the component gives as milliseconds since 1970. All are shown in UTC.

use jiff::Timestamp;

/// Formats a time as the stored rows do: `2026-12-25T09:30:00.000Z`.
pub fn timestamp(milliseconds: i64) -> String {
    format!("{:.3}", instant(milliseconds))
}

/// Formats a time to the minute: `2026-12-25 09:30 UTC`.
pub fn moment(milliseconds: i64) -> String {
    instant(milliseconds).strftime("%F %R UTC").to_string()
}

/// Formats only the date: `2026-12-25`.
pub fn day(milliseconds: i64) -> String {
    instant(milliseconds).strftime("%F").to_string()
}

/// Says how long ago a time was, in the largest unit that fits twice: `40 s`, `90 min`, `5 h`, `3 days`.
pub fn age(milliseconds: i64) -> String {
    let seconds = Timestamp::now().duration_since(instant(milliseconds)).as_secs().max(0);
    for (length, unit) in [(86_400, "days"), (3600, "h"), (60, "min")] {
        if seconds >= 2 * length {
            return format!("{} {unit}", seconds / length);
        }
    }
    format!("{seconds} s")
}

fn instant(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timestamp_always_has_three_decimals() {
        assert_eq!([0, 59_100].map(timestamp), ["1970-01-01T00:00:00.000Z", "1970-01-01T00:00:59.100Z"]);
    }
}
