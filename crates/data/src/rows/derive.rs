//! New rows from existing ones: subsets, other layouts and other features.

use rayon::prelude::*;

use super::values::{Scalar, ValueBuffer};
use super::{Row, Rows, SparsityPattern};
use crate::{DataError, sample_evenly, with_values};

/// Touching this many values of fresh memory takes a millisecond.
const MIN_PARALLEL_VALUE_COUNT: usize = 1 << 18;
/// Below this density, a product with a vector is faster in the sparse layout.
const MAX_SPARSE_DENSITY: f64 = 0.25;
const DENSITY_SAMPLE_SIZE: usize = 64;

impl Rows<'_> {
    /// A copy of the listed rows, in the order listed, and in the same layout and precision.
    ///
    /// # Panics
    /// Like slice indexing, if a row is out of bounds.
    pub fn select(&self, rows: &[usize]) -> Rows<'static> {
        let feature_count = self.feature_count;
        with_values!(self.values(), |values| match &self.sparse {
            None => Rows::trusted_dense(copy_dense(values, feature_count, rows), feature_count),
            Some(SparsityPattern { offsets, indices }) => {
                let list_entries = |&row: &usize| {
                    let range = offsets[row]..offsets[row + 1];
                    let features = indices[range.clone()].iter().map(|&index| index as usize);
                    features.zip(values[range].iter().copied())
                };
                Rows::collect_sparse(rows.iter().map(list_entries), feature_count)
            }
        })
    }

    /// These rows in the dense layout.
    pub fn to_dense(&self) -> Rows<'_> {
        if !self.is_sparse() {
            return self.view();
        }
        let mut values = vec![0.0; self.len() * self.feature_count];
        for (row, dense) in self.iter().zip(values.chunks_exact_mut(self.feature_count)) {
            row.write_to(dense);
        }
        Rows::trusted_dense(values, self.feature_count)
    }

    /// These rows in the sparse layout.
    pub fn to_sparse(&self) -> Rows<'_> {
        if self.is_sparse() {
            return self.view();
        }
        with_values!(self.values(), |values| {
            let rows = values.chunks_exact(self.feature_count).map(list_nonzeros);
            Rows::collect_sparse(rows, self.feature_count)
        })
    }

    /// Whether the rows are dense, although a sample of those at `indices` has so many zeros that
    /// the sparse layout would be faster.
    pub fn prefers_sparse(&self, indices: impl ExactSizeIterator<Item = usize>) -> bool {
        let sample = sample_evenly(indices, DENSITY_SAMPLE_SIZE).filter(|&row| row < self.len());
        !self.is_sparse() && self.select(&Vec::from_iter(sample)).density() < MAX_SPARSE_DENSITY
    }

    /// The features that are non-zero in any of `rows`, in ascending order. Feature 0 is always
    /// included, since rows need at least one.
    pub fn find_used_features<'r>(rows: impl Iterator<Item = Row<'r>>) -> Vec<u32> {
        let entries = rows.flat_map(Row::nonzeros);
        let mut features: Vec<u32> =
            entries.map(|(feature, _)| feature as u32).chain([0]).collect();
        features.sort_unstable();
        features.dedup();
        features
    }

    /// Sparse rows of only the ascending `features` of `rows`, which are renumbered from 0.
    pub fn from_features<'r>(
        rows: impl Iterator<Item = Row<'r>>,
        features: &[u32],
    ) -> Result<Rows<'static>, DataError> {
        let renumber =
            |(feature, value)| Some((features.binary_search(&(feature as u32)).ok()?, value));
        Rows::from_entries(rows.map(|row| row.nonzeros().filter_map(renumber)), features.len())
    }

    /// Gives each entry the feature that `map` returns for its index and value, or drops it, in the
    /// same memory. The map must keep the order and stay below `feature_count`.
    pub(crate) fn renumber(
        self,
        feature_count: usize,
        mut map: impl FnMut(u32, f64) -> Option<u32>,
    ) -> Rows<'static> {
        let Some(SparsityPattern { offsets, indices }) = self.sparse else {
            return self.to_sparse().renumber(feature_count, map);
        };
        let mut offsets = offsets.into_owned();
        let mut indices = indices.into_owned();
        let mut values = self.values.into_f64();
        let mut start = 0;
        let mut kept_count = 0;
        for end in &mut offsets {
            for position in start..*end {
                if let Some(feature) = map(indices[position], values[position]) {
                    indices[kept_count] = feature;
                    values[kept_count] = values[position];
                    kept_count += 1;
                }
            }
            start = std::mem::replace(end, kept_count);
        }
        indices.truncate(kept_count);
        values.truncate(kept_count);
        let pattern = SparsityPattern { offsets: offsets.into(), indices: indices.into() };
        Rows { feature_count, values: ValueBuffer::new(values), sparse: Some(pattern) }
    }
}

impl Rows<'static> {
    /// Divides each row by its Euclidean norm. A row of zeros is unchanged.
    pub(crate) fn normalize_rows(self) -> Self {
        let lengths: Vec<usize> = self.iter().map(|row| row.values().len()).collect();
        let mut values = self.values.into_f64();
        let mut start = 0;
        for length in lengths {
            let row = &mut values[start..][..length];
            let norm = row.iter().map(|value| value * value).sum::<f64>().sqrt();
            if norm > 0.0 {
                row.iter_mut().for_each(|value| *value /= norm);
            }
            start += length;
        }
        Self { values: ValueBuffer::new(values), ..self }
    }
}

fn copy_dense<T: Scalar>(values: &[T], feature_count: usize, rows: &[usize]) -> Vec<T> {
    let mut output = vec![T::default(); rows.len() * feature_count];
    let copy_row = |(output, &row): (&mut [T], &usize)| {
        output.copy_from_slice(&values[row * feature_count..][..feature_count]);
    };
    if output.len() < MIN_PARALLEL_VALUE_COUNT {
        output.chunks_exact_mut(feature_count).zip(rows).for_each(copy_row);
    } else {
        output.par_chunks_exact_mut(feature_count).zip(rows).for_each(copy_row);
    }
    output
}

fn list_nonzeros<T: Scalar>(row: &[T]) -> impl Iterator<Item = (usize, T)> {
    row.iter().copied().enumerate().filter(|(_, value)| value.widen() != 0.0)
}
