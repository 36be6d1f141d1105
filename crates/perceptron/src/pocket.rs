//! Gallant's pocket: the best hyperplane among those that survived the longest runs of rows.

use crate::hyperplane::Hyperplane;

#[derive(Debug, Clone)]
pub(crate) struct Pocket {
    pub(crate) hyperplane: Hyperplane,
    pub(crate) error_rate: f64,
    /// The number of rows since the last mistake.
    run_length: usize,
    longest_run_length: usize,
}

impl Pocket {
    pub(crate) fn new(hyperplane: Hyperplane) -> Self {
        Self { hyperplane, error_rate: f64::INFINITY, run_length: 0, longest_run_length: 0 }
    }

    #[inline]
    pub(crate) fn extend_run(&mut self, row_count: usize) {
        self.run_length += row_count;
    }

    /// Returns whether the run was the longest so far. That becomes rare, so evaluating a candidate
    /// each time is cheap.
    #[inline]
    pub(crate) fn end_run(&mut self) -> bool {
        let run_length = std::mem::take(&mut self.run_length);
        let is_longest = run_length > self.longest_run_length;
        self.longest_run_length = self.longest_run_length.max(run_length);
        is_longest
    }

    /// The ratchet: keeps `candidate` only if it is no worse.
    pub(crate) fn update(&mut self, candidate: &Hyperplane, error_rate: f64) {
        if error_rate <= self.error_rate {
            self.hyperplane.weights.copy_from_slice(&candidate.weights);
            self.hyperplane.bias = candidate.bias;
            self.error_rate = error_rate;
        }
    }
}
