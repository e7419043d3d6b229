//! The statistics of the report: how often a rule was broken, and whether that has changed.

use crate::base::wit::reporting::{Interval, Tally, Trend};
use crate::base::wit::verdicts::Standing;

/// A share of fewer sessions than this says too little.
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

/// How well a rule is kept, by the tally of the sessions since it was applied.
pub fn standing(&Tally { met, recurred, .. }: &Tally) -> Standing {
    match recurred {
        // Three broken sessions are "often" even if the next ones all keep the rule.
        0..3 if met < MINIMUM_SESSIONS => Standing::NotEnoughData,
        0 => Standing::Kept,
        _ if 3 * recurred >= met => Standing::OftenBroken,
        _ => Standing::SometimesBroken,
    }
}

/// Reports a rise or a fall only when chance would give so large a difference less than one time in twenty.
pub fn trend(before: &Tally, after: &Tally) -> Trend {
    if before.met.min(after.met) < MINIMUM_SESSIONS {
        Trend::NotEnoughData
    } else if fisher_p_value(before, after) >= 0.05 {
        Trend::NoClearChange
    } else if u64::from(after.recurred) * u64::from(before.met) < u64::from(before.recurred) * u64::from(after.met) {
        Trend::Fell
    } else {
        Trend::Rose
    }
}

/// Fisher's exact test of two proportions, two-sided. If the broken sessions were spread over the two periods at
/// random, this is the chance of a split that is no likelier than the one observed.
fn fisher_p_value(before: &Tally, after: &Tally) -> f64 {
    let mut log_factorials = vec![0.0];
    for number in 1..=before.met.max(after.met) {
        log_factorials.push(log_factorials[number as usize - 1] + f64::from(number).ln());
    }
    let log_choose =
        |n: u32, k: u32| log_factorials[n as usize] - log_factorials[k as usize] - log_factorials[(n - k) as usize];
    let broken = before.recurred + after.recurred;
    let log_ways = |in_before: u32| log_choose(before.met, in_before) + log_choose(after.met, broken - in_before);

    let (mut all, mut no_likelier) = (0.0, 0.0);
    for in_before in broken.saturating_sub(after.met)..=broken.min(before.met) {
        let relative_chance = (log_ways(in_before) - log_ways(before.recurred)).exp();
        all += relative_chance;
        // The margin keeps rounding from telling two equally likely splits apart.
        if relative_chance <= 1.0 + 1e-7 {
            no_likelier += relative_chance;
        }
    }
    no_likelier / all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_p_value_is_that_of_fishers_tea_tasting() {
        assert!((fisher_p_value(&tally(3, 4), &tally(1, 4)) - 34.0 / 70.0).abs() < 1e-9);
        assert!((fisher_p_value(&tally(4, 4), &tally(0, 4)) - 2.0 / 70.0).abs() < 1e-9);
    }

    #[test]
    fn a_trend_is_a_difference_that_chance_does_not_explain() {
        for (before, after, expected) in [
            ((6, 41), (8, 174), Trend::Fell),
            ((8, 174), (6, 41), Trend::Rose),
            ((3, 5), (0, 5), Trend::NoClearChange),
            ((0, 9), (0, 9), Trend::NoClearChange),
            ((4, 4), (0, 90), Trend::NotEnoughData),
            ((9_000, 10_000), (1_000, 10_000), Trend::Fell),
        ] {
            assert_eq!(trend(&tally(before.0, before.1), &tally(after.0, after.1)), expected, "{before:?} {after:?}");
        }
    }

    #[test]
    fn a_standing_needs_five_sessions_or_three_that_broke_the_rule() {
        for (recurred, met, expected) in [
            (0, 4, Standing::NotEnoughData),
            (2, 2, Standing::NotEnoughData),
            (3, 3, Standing::OftenBroken),
            (0, 5, Standing::Kept),
            (1, 5, Standing::SometimesBroken),
            (3, 10, Standing::SometimesBroken),
            (46, 65, Standing::OftenBroken),
        ] {
            assert_eq!(standing(&tally(recurred, met)), expected, "{recurred} of {met}");
        }
    }
}
