//! Helpers for the tests of several modules.

use proptest::test_runner::{Config, RngSeed};

/// A proptest configuration that generates the same cases on every run. Set `PROPTEST_RNG_SEED` or `PROPTEST_CASES` to
/// try others.
pub fn seeded() -> Config {
    let config = Config { failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random { Config { rng_seed: RngSeed::Fixed(1), ..config } } else { config }
}
