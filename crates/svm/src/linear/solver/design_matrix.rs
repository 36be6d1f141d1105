//! The training rows, with a constant last column for the bias.

use std::borrow::Cow;

use rayon::prelude::*;
use widemargin_data::{DataError, Row, Rows, with_values};
use widemargin_simd::Level;

/// The stored values in a parallel task, which outweigh the cost of scheduling it.
const MIN_CHUNK_VALUES: usize = 1 << 16;
/// A task also zeroes and returns a vector of weights, so it needs this many values for each.
const MIN_CHUNK_VALUES_PER_COLUMN: usize = 16;
const MAX_CHUNK_COUNT: usize = 64;

pub(in crate::linear) struct DesignMatrix<'a> {
    rows: Rows<'a>,
    /// The indices in `rows` of the training rows.
    row_indices: Cow<'a, [usize]>,
    /// The caller's feature for each column, if unused features were dropped.
    used_features: Option<Vec<u32>>,
    original_feature_count: usize,
    constant_feature: f64,
    value_count: usize,
    squared_norms: Vec<f64>,
    level: Level,
}

impl<'a> DesignMatrix<'a> {
    /// Borrows the rows at `row_indices`, which is not empty, or copies them into a cheaper layout.
    pub(in crate::linear) fn new(
        original: &'a Rows,
        row_indices: &'a [usize],
        constant_feature: f64,
    ) -> Result<Self, DataError> {
        let count_values = |rows: &Rows, indices: &[usize]| -> usize {
            indices.iter().map(|&row| rows.row(row).values().len()).sum()
        };
        let has_unused_features = original.features() > count_values(original, row_indices);
        let training_rows = row_indices.iter().map(|&row| original.row(row));
        let used_features =
            has_unused_features.then(|| Rows::find_used_features(training_rows.clone()));
        let copy = match &used_features {
            Some(features) => Some(Rows::from_features(training_rows, features)?),
            None if original.prefers_sparse(row_indices.iter().copied()) => {
                Some(Rows::from_entries(training_rows.map(Row::nonzeros), original.features())?)
            }
            None => None,
        };
        let (rows, row_indices): (Rows, Cow<[usize]>) = match copy {
            Some(copy) => (copy, (0..row_indices.len()).collect()),
            None => (original.view(), row_indices.into()),
        };
        let level = Level::best();
        let value_count = count_values(&rows, &row_indices) + row_indices.len();
        let compute_norm = |&row: &usize| {
            let values = rows.row(row).values().to_f64();
            level.dot(&values, &values) + constant_feature.powi(2)
        };
        let min_length = MIN_CHUNK_VALUES.div_ceil(value_count / row_indices.len());
        Ok(Self {
            squared_norms: row_indices
                .par_iter()
                .with_min_len(min_length)
                .map(compute_norm)
                .collect(),
            value_count,
            rows,
            row_indices,
            used_features,
            original_feature_count: original.features(),
            constant_feature,
            level,
        })
    }

    /// Maps weight vectors, concatenated and without the constant column, to the caller's features.
    pub(in crate::linear) fn restore_features(
        &self,
        weights: Vec<f64>,
    ) -> Result<Rows<'static>, DataError> {
        let weights = Rows::dense(weights, self.rows.features())?;
        let Some(features) = &self.used_features else { return Ok(weights) };
        let restore = |(column, weight): (usize, f64)| (features[column] as usize, weight);
        let row_entries = weights.iter().map(|row| row.nonzeros().map(restore));
        Rows::from_entries(row_entries, self.original_feature_count)
    }

    pub(super) fn row_count(&self) -> usize {
        self.row_indices.len()
    }

    pub(in crate::linear) fn column_count(&self) -> usize {
        self.rows.features() + 1
    }

    /// The number of stored values, and so the multiply-adds in one pass over the rows.
    pub(super) fn value_count(&self) -> usize {
        self.value_count
    }

    pub(in crate::linear) fn constant_feature(&self) -> f64 {
        self.constant_feature
    }

    pub(super) fn is_sparse(&self) -> bool {
        self.rows.is_sparse()
    }

    pub(super) fn level(&self) -> Level {
        self.level
    }

    /// The rows in each task of a parallel pass. It is independent of the thread count, and so is
    /// the rounding of a sum over the tasks.
    pub(super) fn chunk_length(&self) -> usize {
        let min_values = MIN_CHUNK_VALUES.max(MIN_CHUNK_VALUES_PER_COLUMN * self.column_count());
        self.row_count().div_ceil((self.value_count / min_values).clamp(1, MAX_CHUNK_COUNT))
    }

    pub(in crate::linear) fn is_parallel(&self) -> bool {
        self.chunk_length() < self.row_count()
    }

    /// A row without its constant column.
    #[inline]
    pub(super) fn row(&self, row: usize) -> Row<'_> {
        self.rows.row(self.row_indices[row])
    }

    /// Calls `visit` with the column and value of each stored entry, the constant one included.
    #[inline]
    pub(super) fn for_each_entry(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        self.row(row).entries().for_each(|(column, value)| visit(column, value));
        visit(self.rows.features(), self.constant_feature);
    }

    #[inline(always)]
    pub(super) fn dot(&self, row: usize, weights: &[f64]) -> f64 {
        let bias = self.constant_feature * weights[self.rows.features()];
        dot_row(self.level, self.row(row), weights) + bias
    }

    /// weights ← weights + factor · row.
    #[inline(always)]
    pub(super) fn add_scaled(&self, factor: f64, row: usize, weights: &mut [f64]) {
        let row = self.row(row);
        with_values!(row.values(), |values| match row {
            Row::Dense(_) => self.level.add_scaled(factor, values, weights),
            Row::Sparse { indices, .. } => {
                self.level.sparse_add_scaled(factor, indices, values, weights);
            }
        });
        weights[self.rows.features()] += factor * self.constant_feature;
    }

    /// Whether the Hessian is free of overflow.
    pub(in crate::linear) fn has_finite_squares(&self) -> bool {
        self.squared_norms().iter().sum::<f64>().is_finite()
    }

    /// ‖xᵢ‖² for each row.
    pub(super) fn squared_norms(&self) -> &[f64] {
        &self.squared_norms
    }
}

#[inline(always)]
pub(in crate::linear) fn dot_row(level: Level, row: Row, weights: &[f64]) -> f64 {
    with_values!(row.values(), |values| match row {
        Row::Dense(_) => level.dot(values, weights),
        Row::Sparse { indices, .. } => level.sparse_dot(indices, values, weights),
    })
}
