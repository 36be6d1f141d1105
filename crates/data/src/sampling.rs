//! Reproducible random numbers and samples.

use std::iter::StepBy;

/// The generator behind every seeded choice. Its stream is fixed, unlike that of `StdRng`.
pub fn seeded_rng(seed: u64) -> rand::rngs::Xoshiro256PlusPlus {
    rand::SeedableRng::seed_from_u64(seed)
}

/// At most `max_count` evenly spaced items, from the first on: a systematic sample.
pub fn sample_evenly<I: ExactSizeIterator>(items: I, max_count: usize) -> StepBy<I> {
    let step = items.len().div_ceil(max_count.max(1));
    items.step_by(step.max(1))
}
