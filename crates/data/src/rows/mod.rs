//! A matrix of finite numbers, dense or sparse, with one sample in each row.

mod convert;
mod derive;
mod row;
mod values;

use std::borrow::Cow;

use crate::{DataError, with_values};
pub use convert::{AsRows, RowValues};
pub use row::Row;
use values::ValueBuffer;
pub use values::{Scalar, Values};

/// Rows of finite numbers, owned or borrowed, dense or sparse, in `f32` or `f64`.
#[derive(Debug, Clone, PartialEq)]
pub struct Rows<'a> {
    feature_count: usize,
    values: ValueBuffer<'a>,
    sparse: Option<SparsityPattern<'a>>,
}

/// Compressed sparse rows: row `r` has the entries `offsets[r]..offsets[r + 1]`.
#[derive(Debug, Clone, PartialEq)]
struct SparsityPattern<'a> {
    offsets: Cow<'a, [usize]>,
    indices: Cow<'a, [u32]>,
}

impl<'a> Rows<'a> {
    /// Dense rows from their values, one row after another.
    pub fn dense<T: Scalar>(
        values: impl Into<Cow<'a, [T]>>,
        feature_count: usize,
    ) -> Result<Self, DataError> {
        let values = values.into();
        if feature_count == 0 {
            return Err(DataError::NoFeatures);
        }
        if !values.len().is_multiple_of(feature_count) {
            return Err(DataError::PartialRow { values: values.len(), features: feature_count });
        }
        Self { feature_count, values: ValueBuffer::new(values), sparse: None }.check_finite()
    }

    /// Compressed sparse rows: row `r` has the entries `offsets[r]..offsets[r + 1]` of `indices`
    /// and `values`. A row's indices must be in ascending order.
    pub fn sparse<T: Scalar>(
        offsets: impl Into<Cow<'a, [usize]>>,
        indices: impl Into<Cow<'a, [u32]>>,
        values: impl Into<Cow<'a, [T]>>,
        feature_count: usize,
    ) -> Result<Self, DataError> {
        let offsets = offsets.into();
        let indices = indices.into();
        let values = values.into();
        let fail = |row, cause| Err(DataError::BadSparseRow { row, cause });
        if feature_count == 0 {
            return Err(DataError::NoFeatures);
        }
        if offsets.first() != Some(&0)
            || offsets.last() != Some(&values.len())
            || indices.len() != values.len()
        {
            return fail(0, "the offsets, indices and values disagree in length");
        }
        for (row, &[start, end]) in offsets.array_windows().enumerate() {
            let Some(row_indices) = indices.get(start..end) else {
                return fail(row, "the offsets are not in ascending order");
            };
            if !row_indices.is_sorted_by(|a, b| a < b) {
                return fail(row, "the feature indices are not in ascending order");
            }
            if row_indices.last().is_some_and(|&last| last as usize >= feature_count) {
                return fail(row, "an index lies beyond the last feature");
            }
        }
        let sparse = Some(SparsityPattern { offsets, indices });
        Self { feature_count, values: ValueBuffer::new(values), sparse }.check_finite()
    }

    fn check_finite(self) -> Result<Self, DataError> {
        // A fold without an early exit vectorises; the search below runs only on bad input.
        if self.values().iter().fold(true, |finite, value| finite & value.is_finite()) {
            return Ok(self);
        }
        let error = self.iter().enumerate().find_map(|(row, entries)| {
            let (feature, value) = entries.entries().find(|(_, value)| !value.is_finite())?;
            Some(DataError::NotFinite { row, feature, value })
        });
        error.map_or(Ok(self), Err)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        match &self.sparse {
            None => self.values().len() / self.feature_count,
            Some(pattern) => pattern.offsets.len() - 1,
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of features; at least one.
    pub fn features(&self) -> usize {
        self.feature_count
    }

    /// Whether only listed entries are stored.
    pub fn is_sparse(&self) -> bool {
        self.sparse.is_some()
    }

    /// Every stored value, one row after another.
    #[inline(always)]
    pub fn values(&self) -> Values<'_> {
        self.values.as_values()
    }

    /// One row.
    ///
    /// # Panics
    /// Like slice indexing, if `row` is out of bounds.
    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_> {
        match &self.sparse {
            None => {
                let start = row * self.feature_count;
                Row::Dense(self.values().slice(start..start + self.feature_count))
            }
            Some(SparsityPattern { offsets, indices }) => {
                let range = offsets[row]..offsets[row + 1];
                Row::Sparse { indices: &indices[range.clone()], values: self.values().slice(range) }
            }
        }
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.len()).map(|row| self.row(row))
    }

    /// The same rows, borrowed.
    pub fn view(&self) -> Rows<'_> {
        let sparse = self.sparse.as_ref().map(|pattern| SparsityPattern {
            offsets: Cow::Borrowed(&pattern.offsets),
            indices: Cow::Borrowed(&pattern.indices),
        });
        let values = with_values!(self.values(), |values| ValueBuffer::new(values));
        Rows { feature_count: self.feature_count, values, sparse }
    }

    /// The same rows, owned.
    pub fn into_owned(self) -> Rows<'static> {
        let sparse = self.sparse.map(|pattern| SparsityPattern {
            offsets: pattern.offsets.into_owned().into(),
            indices: pattern.indices.into_owned().into(),
        });
        Rows { feature_count: self.feature_count, values: self.values.into_owned(), sparse }
    }

    /// The fraction of all values that are not zero.
    pub fn density(&self) -> f64 {
        let nonzero_count = self.values().iter().filter(|&value| value != 0.0).count();
        nonzero_count as f64 / (self.len() as f64 * self.feature_count as f64).max(1.0)
    }

    /// Checks that a model fitted to `expected` features applies. Narrower sparse rows do: the
    /// features that they lack are zero.
    pub fn check_features(&self, expected: usize) -> Result<(), DataError> {
        let found = self.feature_count;
        if found == expected || (self.is_sparse() && found < expected) {
            Ok(())
        } else {
            Err(DataError::FeatureCount { found, expected })
        }
    }

    /// The offsets and indices of sparse rows.
    pub(crate) fn sparsity_pattern(&self) -> Option<(&[usize], &[u32])> {
        self.sparse.as_ref().map(|pattern| (&*pattern.offsets, &*pattern.indices))
    }

    pub(crate) fn trusted_dense<T: Scalar>(values: Vec<T>, feature_count: usize) -> Rows<'static> {
        Rows { feature_count, values: ValueBuffer::new(values), sparse: None }
    }

    /// Sparse rows from each row's `(feature, value)` entries, checked as by [`sparse`](Self::sparse).
    pub fn from_entries(
        rows: impl Iterator<Item = impl Iterator<Item = (usize, f64)>>,
        feature_count: usize,
    ) -> Result<Rows<'static>, DataError> {
        let (pattern, values) = SparsityPattern::collect(rows);
        Rows::sparse(pattern.offsets, pattern.indices, values, feature_count)
    }

    pub(crate) fn collect_sparse<T: Scalar>(
        rows: impl Iterator<Item = impl Iterator<Item = (usize, T)>>,
        feature_count: usize,
    ) -> Rows<'static> {
        let (pattern, values) = SparsityPattern::collect(rows);
        Rows { feature_count, values: ValueBuffer::new(values), sparse: Some(pattern) }
    }
}

impl SparsityPattern<'static> {
    fn collect<T>(rows: impl Iterator<Item = impl Iterator<Item = (usize, T)>>) -> (Self, Vec<T>) {
        let mut offsets = vec![0];
        let mut indices = Vec::new();
        let mut values = Vec::new();
        for row in rows {
            row.for_each(|(feature, value)| {
                indices.push(u32::try_from(feature).unwrap_or(u32::MAX));
                values.push(value);
            });
            offsets.push(values.len());
        }
        (Self { offsets: offsets.into(), indices: indices.into() }, values)
    }
}
