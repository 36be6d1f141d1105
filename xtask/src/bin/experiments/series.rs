//! The results of one method on the splits of one data set.

use serde::Serialize;

use crate::method::{Method, RbfParameters};
use crate::statistics::Statistics;

/// The result on one split. The row counts are of training rows.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Run {
    pub(crate) seed: u64,
    pub(crate) accuracy: f64,
    pub(crate) seconds: f64,
    pub(crate) parameters: Option<RbfParameters>,
    pub(crate) support_vector_count: usize,
    pub(crate) row_count: usize,
    pub(crate) removed_row_count: usize,
    pub(crate) flipped_row_count: usize,
    pub(crate) removed_flipped_row_count: usize,
}

impl Run {
    pub(crate) fn removed_percent(&self) -> f64 {
        to_percent(self.removed_row_count, self.row_count)
    }

    pub(crate) fn removed_flipped_percent(&self) -> f64 {
        to_percent(self.removed_flipped_row_count, self.flipped_row_count)
    }

    pub(crate) fn removed_unflipped_percent(&self) -> f64 {
        let removed_count = self.removed_row_count - self.removed_flipped_row_count;
        to_percent(removed_count, self.row_count - self.flipped_row_count)
    }
}

fn to_percent(part: usize, total: usize) -> f64 {
    100.0 * part as f64 / total as f64
}

#[derive(Clone, Serialize)]
pub(crate) struct Series {
    pub(crate) data_set_name: String,
    pub(crate) method: Method,
    /// The fraction of the training labels that were flipped.
    pub(crate) label_noise: f64,
    pub(crate) runs: Vec<Run>,
}

impl Series {
    pub(crate) fn summarize_runs(&self, quantity: impl Fn(&Run) -> f64) -> Statistics {
        self.runs.iter().map(quantity).collect()
    }

    pub(crate) fn accuracy_percent(&self) -> Statistics {
        self.summarize_runs(|run| 100.0 * run.accuracy)
    }

    /// Returns the paired difference in accuracy from `baseline`, in percentage points.
    pub(crate) fn compute_gain(&self, baseline: &Self) -> Statistics {
        let pairs = self.runs.iter().zip(&baseline.runs);
        pairs.map(|(run, baseline)| 100.0 * (run.accuracy - baseline.accuracy)).collect()
    }
}
