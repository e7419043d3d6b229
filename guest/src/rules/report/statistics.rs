//! The statistics of the report: how often a rule was broken, and whether that has changed.

use crate::base::wit::reporting::{Interval, Tally, Trend};

/// Before and after are compared only when each has at least this many sessions.
const MINIMUM_SESSIONS: u32 = 5;

/// The tally for `recurred` of `met` sessions. Its 95% interval is Wilson's score interval, which, unlike the usual
/// approximation, does not shrink to a point at 0 of n or n of n.
pub fn tally(recurred: u32, met: u32) -> Tally {
    const Z: f64 = 1.959_964;
    let (k, n) = (f64::from(recurred), f64::from(met));
    let (centre, spread) = (k + Z * Z / 2.0, Z * (k * (n - k) / n + Z * Z / 4.0).sqrt());
    let bound = |edge: f64| (edge / (n + Z * Z) * 1e4).round().abs() / 1e4;
    Tally {
        met,
        recurred,
        interval: (met > 0).then(|| Interval { low: bound(centre - spread), high: bound(centre + spread) }),
    }
}

/// Reports a rise or a fall only when the two intervals do not overlap.
pub fn trend(before: &Tally, after: &Tally) -> Trend {
    match (before.interval, after.interval) {
        _ if before.met.min(after.met) < MINIMUM_SESSIONS => Trend::NotEnoughData,
        (Some(before), Some(after)) if after.high < before.low => Trend::Fell,
        (Some(before), Some(after)) if after.low > before.high => Trend::Rose,
        _ => Trend::NoClearChange,
    }
}
