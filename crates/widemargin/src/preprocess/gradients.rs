//! The gradients of an SVM's decision functions at some of its training rows.

use nalgebra::DMatrix;
use widemargin_data::table::Targets;
use widemargin_data::{Rows, sample_evenly};
use widemargin_svm::{KernelExpansion, class_pairs};

use crate::Error;
use crate::dataset::count_scores;

/// The most gradient components that are held at once.
const MAX_BATCH_VALUE_COUNT: usize = 1 << 22;

pub(super) struct Gradients {
    /// One row for each gradient.
    pub(super) matrix: DMatrix<f64>,
    /// The preprocessed row that each gradient was taken at.
    pub(super) rows: Rows<'static>,
}

impl Gradients {
    /// Differentiates `svm` at evenly spaced `rows`. A decision function means nothing at a row of a
    /// third class, so with k classes a row gives only the k − 1 gradients of its own pairs, and
    /// `row_count` / √(k − 1) rows are used.
    pub(super) fn compute(
        svm: &KernelExpansion,
        rows: &Rows,
        targets: &Targets,
        row_count: usize,
    ) -> Result<Self, Error> {
        let class_count = count_scores(targets);
        let pairs: Vec<(usize, usize)> = class_pairs(class_count).collect();
        let is_relevant = |row: usize, function: usize| match targets {
            Targets::Classes { indices, .. } => {
                <[usize; 2]>::from(pairs[function]).contains(&(indices[row] as usize))
            }
            Targets::Continuous(_) => true,
        };
        let row_count = row_count as f64 / (class_count.max(2) as f64 - 1.0).sqrt();
        let sample: Vec<usize> = sample_evenly(0..rows.len(), row_count as usize).collect();

        let function_count = svm.biases().len();
        let batch_size = MAX_BATCH_VALUE_COUNT / (function_count * rows.features()) + 1;
        let mut values = Vec::new();
        let mut gradient_rows = Vec::new();
        for batch in sample.chunks(batch_size) {
            let gradients = svm.decision_gradients(&rows.select(batch))?;
            for (index, gradient) in gradients.chunks(rows.features()).enumerate() {
                let row = batch[index / function_count];
                if is_relevant(row, index % function_count) {
                    values.extend(gradient);
                    gradient_rows.push(row);
                }
            }
        }
        let matrix = DMatrix::from_row_slice(gradient_rows.len(), rows.features(), &values);
        Ok(Self { matrix, rows: rows.select(&gradient_rows) })
    }

    /// The squared gradient along `feature`, as a function of that feature's value.
    pub(super) fn build_profile(&self, feature: usize) -> GradientProfile {
        let values = self.rows.iter().map(|row| row.get(feature));
        let mut entries: Vec<(f64, f64)> =
            values.zip(self.matrix.column(feature).iter().copied()).collect();
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut cumulative_squares = vec![0.0];
        for (index, (_, gradient)) in entries.iter().enumerate() {
            cumulative_squares.push(cumulative_squares[index] + gradient * gradient);
        }
        GradientProfile {
            values: entries.into_iter().map(|entry| entry.0).collect(),
            cumulative_squares,
        }
    }
}

/// One feature's values in ascending order, with the running sum of their squared gradients.
pub(super) struct GradientProfile {
    values: Vec<f64>,
    cumulative_squares: Vec<f64>,
}

impl GradientProfile {
    pub(super) fn mean_square(&self) -> f64 {
        self.cumulative_squares[self.values.len()] / self.values.len() as f64
    }

    /// The mean over the values from `low` to `high`, and the nearest `margin_fraction` of all
    /// values on either side.
    pub(super) fn compute_local_mean_square(
        &self,
        low: f64,
        high: f64,
        margin_fraction: f64,
    ) -> f64 {
        let margin = (margin_fraction * self.values.len() as f64).ceil() as usize;
        let start = self.values.partition_point(|&value| value < low).saturating_sub(margin);
        let end =
            (self.values.partition_point(|&value| value <= high) + margin).min(self.values.len());
        (self.cumulative_squares[end] - self.cumulative_squares[start]) / (end - start) as f64
    }
}
