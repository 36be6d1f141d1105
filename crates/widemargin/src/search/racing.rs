//! Racing: a trial stops as soon as its pooled cost is too far above the reference trial's.

use crate::decision::CumulativeScore;

/// With this many validation rows, more folds would not change which candidate wins.
const SUFFICIENT_VALIDATION_ROW_COUNT: f64 = 8000.0;
/// A trial stops when it is this many standard errors behind the reference.
const EARLY_STOPPING_STANDARD_ERRORS: f64 = 0.5;
/// Two good candidates share most of their errors, so the variance of their difference is only this
/// fraction of that of either one's score.
const PAIRED_VARIANCE_FRACTION: f64 = 0.4;

#[derive(Debug, Clone, Copy)]
pub(super) struct Racing {
    /// The number of folds that the rows are split into.
    pub(super) fold_count: usize,
    /// The fraction of the rows that inform the metric: one about a rare class has only those.
    pub(super) effective_fraction: f64,
    pub(super) is_regression: bool,
}

impl Racing {
    /// The number of folds that a trial on `sample_size` rows runs.
    pub(super) fn count_folds(self, sample_size: usize) -> usize {
        let effective_size = sample_size as f64 * self.effective_fraction;
        let sufficient_count =
            SUFFICIENT_VALIDATION_ROW_COUNT * self.fold_count as f64 / effective_size;
        self.fold_count.min(sufficient_count.ceil() as usize)
    }

    /// The highest cumulative cost with which a trial goes on, after each fold but the last.
    pub(super) fn compute_thresholds(
        self,
        reference: &[CumulativeScore],
        sample_size: usize,
    ) -> Vec<f64> {
        let Some((last, earlier)) = reference.split_last() else { return Vec::new() };
        let compute_threshold = |(index, score): (usize, &CumulativeScore)| {
            // Late in the race there are few folds left in which to catch up.
            let remaining_fraction = 1.0 - (index + 1) as f64 / reference.len() as f64;
            let standard_error = self.compute_standard_error(last.error, sample_size, index + 1);
            score.cost()
                + EARLY_STOPPING_STANDARD_ERRORS * (remaining_fraction.sqrt() * standard_error)
        };
        earlier.iter().enumerate().map(compute_threshold).collect()
    }

    /// The standard error of the difference between two candidates with about this `error`, after
    /// `folds_run` folds.
    fn compute_standard_error(self, error: f64, sample_size: usize, folds_run: usize) -> f64 {
        let row_count =
            (sample_size * folds_run) as f64 / self.fold_count as f64 * self.effective_fraction;
        let error = error.max(row_count.recip());
        let variance = if self.is_regression { error * error } else { error };
        (PAIRED_VARIANCE_FRACTION * variance / row_count).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RACING: Racing = Racing { fold_count: 4, effective_fraction: 1.0, is_regression: false };

    fn build_reference(errors: &[f64]) -> Vec<CumulativeScore> {
        errors
            .iter()
            .map(|&error| CumulativeScore { score: 1.0 - error, error, loss: error })
            .collect()
    }

    #[test]
    fn thresholds_are_the_reference_cost_plus_a_shrinking_allowance() {
        let thresholds = RACING.compute_thresholds(&build_reference(&[0.2, 0.15, 0.12, 0.1]), 400);
        // ½ · √(1 − k/4) · √(0.4 · 0.1 / (100·k)) after fold k.
        let expected = [0.2 + 0.008_660_254, 0.15 + 0.005, 0.12 + 0.002_886_751];
        assert_eq!(thresholds.len(), 3);
        assert!(
            thresholds.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9),
            "{thresholds:?}"
        );
    }

    #[test]
    fn a_perfect_reference_still_leaves_an_allowance() {
        assert!(
            RACING
                .compute_thresholds(&build_reference(&[0.0; 4]), 400)
                .iter()
                .all(|&limit| limit > 0.0)
        );
    }

    #[test]
    fn large_samples_run_only_the_folds_that_validate_enough_rows() {
        let rare_class = Racing { effective_fraction: 0.1, ..RACING };
        assert_eq!([1000, 16_000, 64_000].map(|size| RACING.count_folds(size)), [4, 2, 1]);
        assert_eq!(rare_class.count_folds(64_000), 4);
    }
}
