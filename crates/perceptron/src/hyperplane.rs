//! A hyperplane, and the one-vs-rest decision rule.

use std::borrow::Borrow;

use rayon::prelude::*;
use widemargin_data::one_vs_rest::count_scores;
use widemargin_data::{Row, with_values};
use widemargin_simd::Level;

use crate::error::PerceptronError;

/// The multiply-adds in a parallel task, which outweigh the cost of scheduling it.
const MIN_TASK_WORK: usize = 1 << 17;

/// The stored values in a batch of rows, which stays in the L2 cache while each hyperplane scores it.
const MIN_BATCH_VALUES: usize = 1 << 15;

/// A hyperplane is loaded into the cache for each batch, so each weight should be used this often.
const MIN_USES_PER_WEIGHT: usize = 16;

/// The hyperplane w·x + b = 0.
#[derive(Debug, Clone, PartialEq)]
pub struct Hyperplane {
    /// w, one weight for each feature.
    pub weights: Vec<f64>,
    /// b.
    pub bias: f64,
}

impl Hyperplane {
    pub(crate) fn constant(feature_count: usize, bias: f64) -> Self {
        Self { weights: vec![0.0; feature_count], bias }
    }

    /// w·x.
    #[inline(always)]
    pub(crate) fn dot(&self, level: Level, row: Row) -> f64 {
        with_values!(row.values(), |values| match row {
            Row::Dense(_) => level.dot(values, &self.weights),
            Row::Sparse { indices, .. } => level.sparse_dot(indices, values, &self.weights),
        })
    }

    #[inline(always)]
    pub(crate) fn compute_score(&self, level: Level, row: Row) -> f64 {
        self.dot(level, row) + self.bias
    }

    /// w ← w + factor · row.
    #[inline(always)]
    pub(crate) fn add_scaled(&mut self, level: Level, factor: f64, row: Row) {
        with_values!(row.values(), |values| match row {
            Row::Dense(_) => level.add_scaled(factor, values, &mut self.weights),
            Row::Sparse { indices, .. } => {
                level.sparse_add_scaled(factor, indices, values, &mut self.weights);
            }
        });
    }

    pub(crate) fn is_finite(&self) -> bool {
        // A fold without an early exit vectorises.
        self.weights.iter().fold(self.bias.is_finite(), |all, weight| all & weight.is_finite())
    }
}

pub(crate) fn validate_hyperplanes(
    hyperplanes: &[Hyperplane],
    class_count: usize,
    feature_count: usize,
) -> Result<(), PerceptronError> {
    let expected = count_scores(class_count);
    if hyperplanes.len() != expected {
        let found = hyperplanes.len();
        return Err(PerceptronError::HyperplaneCount { found, expected, class_count });
    }
    for (index, hyperplane) in hyperplanes.iter().enumerate() {
        let found = hyperplane.weights.len();
        if found != feature_count {
            return Err(PerceptronError::WeightCount { index, found, feature_count });
        }
        if !hyperplane.is_finite() {
            return Err(PerceptronError::NonFiniteHyperplane { index });
        }
    }
    Ok(())
}

/// The rows that one hyperplane processes before the next one does, given their mean stored length.
pub(crate) fn choose_batch_length(feature_count: usize, row_length: usize) -> usize {
    MIN_BATCH_VALUES.max(MIN_USES_PER_WEIGHT * feature_count).div_ceil(row_length.max(1))
}

/// Each hyperplane's score of each row, in row-major order.
pub(crate) fn compute_scores<'a>(
    hyperplanes: &[impl Borrow<Hyperplane> + Sync],
    row_count: usize,
    row_length: usize,
    get_row: impl Fn(usize) -> Row<'a> + Sync,
) -> Vec<f64> {
    let level = Level::best();
    let feature_count = hyperplanes[0].borrow().weights.len();
    let rows_per_thread = row_count.div_ceil(rayon::current_num_threads());
    let min_task_rows = MIN_TASK_WORK.div_ceil(hyperplanes.len() * row_length.max(1));
    let batch_length = choose_batch_length(feature_count, row_length).min(rows_per_thread);
    let batch_length = batch_length.max(min_task_rows);
    let score_batch = |(batch, scores): (usize, &mut [f64])| {
        for (index, hyperplane) in hyperplanes.iter().enumerate() {
            let column = scores[index..].iter_mut().step_by(hyperplanes.len());
            for (row, score) in (batch * batch_length..).zip(column) {
                *score = hyperplane.borrow().compute_score(level, get_row(row));
            }
        }
    };
    let mut scores = vec![0.0; row_count * hyperplanes.len()];
    scores.par_chunks_mut(batch_length * hyperplanes.len()).enumerate().for_each(score_batch);
    scores
}
