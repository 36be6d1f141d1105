//! The size of the next working set or active set.

use widemargin_simd::Real;

use super::state::KktSummary;

/// Larger working sets exceed the processor's caches and gain nothing. Their `f32` rows take 127 MiB.
pub(crate) const MAX_WORKING_SET_SIZE: usize = 5760;
/// A working set holds this fraction of the free variables, within these sizes. At the smaller size,
/// the rows that SMO uses mostly stay in the L2 cache; at the larger one, in the L3 cache.
const FREE_FRACTION: f64 = 0.7;
const SIZE_RANGE: (f64, f64) = (1024.0, 1500.0);
/// Up to this many free variables, a QP that is far from its tolerance gets a working set with all of
/// them, which converges in far fewer rounds.
const MAX_ENCLOSED_FREE_COUNT: f64 = 1800.0;
/// A set that keeps all free variables is this many times their count, to leave room for violators.
const SIZE_PER_FREE_VARIABLE: f64 = 1.4;
/// A KKT violation above this multiple of the tolerance needs several more rounds.
pub(super) const DISTANT_VIOLATION: f64 = 8.0;

/// A QP up to this size starts as a single working set, so that no kernel value is computed twice.
const MAX_UNDECOMPOSED_SIZE: f64 = 1500.0;
/// Only support vectors need a row, so that is tried even if the cache holds only this many rows.
const MIN_CACHED_ROWS: usize = 512;
/// The iterations per variable after which such a QP is decomposed.
const UNDECOMPOSED_ITERATIONS_PER_VARIABLE: f64 = 4.0;
/// A QP within this factor of the working set size is not decomposed.
const MIN_DECOMPOSITION_RATIO: f64 = 1.3;

/// An active set has this many variables per support vector, within these fractions of all variables.
const ACTIVE_PER_SUPPORT_VECTOR: f64 = 12.0;
const ACTIVE_FRACTION_RANGE: (f64, f64) = (1.0 / 32.0, 1.0 / 5.0);
/// Below this growth per round, the free set is stable, and an active set needs little spare room.
const MAX_STABLE_GROWTH: f64 = 1.2;
/// Shrinking must reduce the variable count by this factor, with a growing or a stable free set.
const MIN_SHRINKING_RATIO: f64 = 2.0;
const MIN_STABLE_SHRINKING_RATIO: f64 = 1.15;

/// One outer iteration.
pub(super) enum Round {
    /// SMO on all variables, for at most `max_iterations` or until the cache is full.
    AllVariables { max_iterations: u64 },
    /// SMO on a working set of `size` variables.
    WorkingSet { size: usize },
    /// Shrinking: the decomposition method on an active set of `size` variables.
    ActiveSet { size: usize },
}

/// The largest working set whose rows of `T` may all be cached.
pub(super) const fn get_max_size<T: Real>() -> usize {
    if size_of::<T>() == 4 { MAX_WORKING_SET_SIZE } else { MAX_WORKING_SET_SIZE * 2 / 3 }
}

/// The rounds of one QP. They depend on neither the machine nor the memory limit.
pub(super) struct Schedule {
    variable_count: usize,
    /// The cycles per kernel value. Expensive values are worth keeping in larger sets.
    cost: f64,
    max_size: usize,
    round_count: u64,
    previous_free_count: f64,
}

impl Schedule {
    pub(super) fn new<T: Real>(variable_count: usize, cost: f64) -> Self {
        let max_size = get_max_size::<T>();
        Self {
            variable_count,
            cost: cost.max(1.0),
            max_size,
            round_count: 0,
            previous_free_count: 0.0,
        }
    }

    pub(super) fn plan_round(&mut self, summary: &KktSummary, tolerance: f64) -> Round {
        let size = self.select_working_set_size(summary, tolerance);
        let round = if self.fits_one_working_set(summary, size) {
            let per_round =
                UNDECOMPOSED_ITERATIONS_PER_VARIABLE * self.variable_count as f64 * self.cost;
            let max_iterations = per_round as u64 * (self.round_count + 1);
            Round::AllVariables { max_iterations: max_iterations.max(1000) }
        } else if let Some(size) = self.select_active_set_size(summary, tolerance, size) {
            Round::ActiveSet { size: size as usize }
        } else {
            Round::WorkingSet { size: size as usize }
        };
        self.round_count += 1;
        self.previous_free_count = summary.free_count as f64;
        round
    }

    fn select_working_set_size(&self, summary: &KktSummary, tolerance: f64) -> f64 {
        let free_count = summary.free_count as f64;
        let scale = self.cost.sqrt();
        let mut size =
            (FREE_FRACTION * free_count).clamp(SIZE_RANGE.0 * scale, SIZE_RANGE.1 * scale);
        if summary.violation() > DISTANT_VIOLATION * tolerance
            && free_count <= MAX_ENCLOSED_FREE_COUNT
        {
            size = size.max(SIZE_PER_FREE_VARIABLE * free_count);
        }
        size.min(self.max_size as f64)
    }

    fn fits_one_working_set(&self, summary: &KktSummary, size: f64) -> bool {
        let is_first = self.round_count == 0;
        let cached_rows = self.max_size.pow(2) / self.variable_count.max(1);
        let support_may_fit =
            is_first && cached_rows >= MIN_CACHED_ROWS.max(2 * summary.free_count);
        let initial_size = if is_first { MAX_UNDECOMPOSED_SIZE * self.cost } else { 0.0 };
        (self.variable_count <= self.max_size || support_may_fit)
            && self.variable_count as f64 <= initial_size.max(MIN_DECOMPOSITION_RATIO * size)
    }

    /// `None` if shrinking would not remove enough variables.
    fn select_active_set_size(
        &self,
        summary: &KktSummary,
        tolerance: f64,
        working_set_size: f64,
    ) -> Option<f64> {
        let count = self.variable_count as f64;
        let free_count = summary.free_count as f64;
        let is_stable = free_count <= MAX_STABLE_GROWTH * self.previous_free_count
            && summary.violation() > 2.0 * tolerance;
        let (min_size, min_ratio) = if is_stable {
            let min_size = (SIZE_PER_FREE_VARIABLE * free_count)
                .max(MIN_DECOMPOSITION_RATIO * working_set_size);
            (min_size, MIN_STABLE_SHRINKING_RATIO)
        } else {
            let min_size = (2.0 * free_count + working_set_size / 2.0).max(2.0 * working_set_size);
            (min_size, MIN_SHRINKING_RATIO)
        };
        let size = (ACTIVE_PER_SUPPORT_VECTOR * summary.nonzero_count as f64)
            .clamp(ACTIVE_FRACTION_RANGE.0 * count, ACTIVE_FRACTION_RANGE.1 * count)
            .max(min_size);
        // Before the first round, the gradients do not yet identify the inactive variables.
        (self.round_count > 0 && min_ratio * size <= count).then_some(size)
    }
}
