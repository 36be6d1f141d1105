//! SMO restricted to the variables whose kernel rows are loaded, for expensive rows.
//!
//! Unrestricted SMO requests a new row at almost every early iteration, one at a time, and many of
//! them are never used again. Here the largest violators are loaded in batches, which all threads
//! compute.

use widemargin_simd::Real;

use super::Smo;
use crate::kernel::QUERY_BATCH_SIZE;
use crate::solver::state::GradientBounds;

/// The next batch is loaded when the violation among the loaded variables has fallen to this fraction
/// of the violation at the previous batch.
const RELATIVE_BATCH_TOLERANCE: f64 = 0.3;
/// A batch has one query batch from each of I_up and I_low, and one more per this many loaded rows.
const LOADED_ROWS_PER_INCREMENT: usize = 16 * QUERY_BATCH_SIZE;

impl<T: Real> Smo<'_, T> {
    /// As [`run`](Self::run), loading the next batch at `batch_tolerance`.
    pub(super) fn run_in_batches(
        &mut self,
        mut batch_tolerance: f64,
        tolerance: f64,
        max_iterations: u64,
    ) -> u64 {
        let mut iterations = 0;
        loop {
            iterations += self.iterate(batch_tolerance.max(tolerance), max_iterations - iterations);
            if iterations == max_iterations {
                return iterations;
            }
            let mut violation = 0.0_f64;
            let mut batch = Vec::new();
            for group in 0..self.state.group_count {
                let (group_violation, violators) = self.select_violator_batch(group, tolerance);
                violation = violation.max(group_violation);
                batch.extend(violators);
            }
            let has_converged = batch.is_empty() && batch_tolerance <= tolerance;
            if has_converged || self.loaded_count + batch.len() > self.max_loaded_count {
                return iterations;
            }
            self.load_variables(&batch);
            let reference =
                if batch.is_empty() { violation.min(batch_tolerance) } else { violation };
            batch_tolerance = RELATIVE_BATCH_TOLERANCE * reference;
            self.batch_tolerance = Some(batch_tolerance);
        }
    }

    /// The KKT violation of `group` and its largest unloaded violators, or (0, none) within `tolerance`.
    fn select_violator_batch(&self, group: usize, tolerance: f64) -> (f64, Vec<usize>) {
        let mut bounds = GradientBounds::EMPTY;
        let mut loaded_bounds = GradientBounds::EMPTY;
        let mut up_candidates = Vec::new();
        let mut low_candidates = Vec::new();
        let variables = self.state.variables.iter().enumerate();
        for (index, _) in variables.filter(|(_, variable)| usize::from(variable.group) == group) {
            let (up_offset, low_offset) = self.compute_offsets(index);
            let g_up = (self.gradient[index] + up_offset).to_f64();
            let g_low = (self.gradient[index] + low_offset).to_f64();
            bounds.include(g_up, g_low);
            if self.is_loaded(index) {
                loaded_bounds.include(g_up, g_low);
            } else {
                up_candidates.push((g_up, index));
                low_candidates.push((-g_low, index));
            }
        }
        let violation = bounds.g_max - bounds.g_min;
        if !(violation > tolerance && violation.is_finite()) {
            return (0.0, Vec::new());
        }
        // Clamped, so that the maximal violating pair is always loaded.
        let threshold = loaded_bounds.midpoint().clamp(bounds.g_min, bounds.g_max);
        let max_count = QUERY_BATCH_SIZE * (1 + self.loaded_count / LOADED_ROWS_PER_INCREMENT);
        let mut batch = select_largest(up_candidates, threshold, max_count);
        batch.extend(select_largest(low_candidates, -threshold, max_count));
        batch.sort_unstable();
        batch.dedup();
        (violation, batch)
    }
}

/// The indices of the `max_count` largest (score, index) `candidates` with a score of at least `threshold`.
fn select_largest(
    mut candidates: Vec<(f64, usize)>,
    threshold: f64,
    max_count: usize,
) -> Vec<usize> {
    candidates.retain(|&(score, _)| score >= threshold);
    if candidates.len() > max_count {
        candidates
            .select_nth_unstable_by(max_count, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    }
    candidates.into_iter().take(max_count).map(|(_, index)| index).collect()
}
