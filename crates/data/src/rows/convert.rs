//! Rows from the containers that callers have.

use nalgebra::{DMatrix, Dim, Matrix, RawStorage};

use crate::{DataError, Rows, Scalar};

/// Anything that holds rows of `f32` or `f64`: [`Rows`]; slices, arrays and vectors of rows; nalgebra
/// matrices; and with the `ndarray` feature, two-dimensional arrays and views. Each row of a matrix
/// is one sample.
pub trait AsRows {
    /// Checks the shape and the values. Rows that are contiguous in memory are borrowed. Others are
    /// copied, in their own precision.
    fn as_rows(&self) -> Result<Rows<'_>, DataError>;
}

/// A container of one row's values.
pub trait RowValues {
    /// The type of a value.
    type Value: Scalar;

    /// The value of each feature.
    fn row_values(&self) -> &[Self::Value];
}

macro_rules! implement_row_values {
    ($([$($generics:tt)*] $container:ty),*) => {$(
        impl<Value: Scalar, $($generics)*> RowValues for $container {
            type Value = Value;

            fn row_values(&self) -> &[Value] {
                &self[..]
            }
        }
    )*};
}
implement_row_values!([] [Value], [] Vec<Value>, [] Box<[Value]>, [const N: usize] [Value; N]);

impl<R: RowValues + ?Sized> RowValues for &R {
    type Value = R::Value;

    fn row_values(&self) -> &[R::Value] {
        (**self).row_values()
    }
}

impl AsRows for Rows<'_> {
    fn as_rows(&self) -> Result<Rows<'_>, DataError> {
        Ok(self.view())
    }
}

impl<'a> From<&'a Rows<'_>> for Rows<'a> {
    fn from(rows: &'a Rows<'_>) -> Self {
        rows.view()
    }
}

impl<R: RowValues> AsRows for [R] {
    fn as_rows(&self) -> Result<Rows<'_>, DataError> {
        let expected = self.first().ok_or(DataError::NoRows)?.row_values().len();
        let mut values = Vec::with_capacity(self.len() * expected);
        for (row, entries) in self.iter().map(R::row_values).enumerate() {
            if entries.len() != expected {
                return Err(DataError::RaggedRow { row, found: entries.len(), expected });
            }
            values.extend_from_slice(entries);
        }
        Rows::dense(values, expected)
    }
}

impl<R: RowValues> AsRows for Vec<R> {
    fn as_rows(&self) -> Result<Rows<'_>, DataError> {
        self.as_slice().as_rows()
    }
}

impl<R: RowValues, const N: usize> AsRows for [R; N] {
    fn as_rows(&self) -> Result<Rows<'_>, DataError> {
        self.as_slice().as_rows()
    }
}

impl<Value: Scalar + nalgebra::Scalar, R: Dim, C: Dim, S: RawStorage<Value, R, C>> AsRows
    for Matrix<Value, R, C, S>
{
    fn as_rows(&self) -> Result<Rows<'_>, DataError> {
        let (row_count, feature_count) = self.shape();
        let read_row = |row| (0..feature_count).map(move |feature| self[(row, feature)]);
        Rows::dense((0..row_count).flat_map(read_row).collect::<Vec<_>>(), feature_count)
    }
}

#[cfg(feature = "ndarray")]
impl<S: ndarray::Data<Elem: Scalar>> AsRows for ndarray::ArrayBase<S, ndarray::Ix2> {
    fn as_rows(&self) -> Result<Rows<'_>, DataError> {
        match self.as_slice() {
            Some(values) => Rows::dense(values, self.ncols()),
            None => Rows::dense(Vec::from_iter(self.iter().copied()), self.ncols()),
        }
    }
}

impl Rows<'_> {
    /// These rows as an nalgebra matrix.
    pub fn to_matrix(&self) -> DMatrix<f64> {
        DMatrix::from_row_iterator(self.len(), self.features(), self.to_dense().values().iter())
    }
}
