//! Conversions between NumPy arrays and rows. The Python modules set the dtype and memory order.

use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArray};
use pyo3::prelude::*;
use widemargin::data::{Rows, Scalar};

use crate::value_error;

/// A borrowed one-dimensional `float64` array.
pub(crate) type FloatArray<'py> = PyReadonlyArray1<'py, f64>;
/// A borrowed one-dimensional `uint32` array.
pub(crate) type IndexArray<'py> = PyReadonlyArray1<'py, u32>;
/// A two-dimensional `float64` array that is returned to Python.
pub(crate) type OutputMatrix<'py> = Bound<'py, PyArray2<f64>>;

/// A borrowed feature matrix of either precision.
pub(crate) enum Matrix<'py> {
    F64(TypedMatrix<'py, f64>),
    F32(TypedMatrix<'py, f32>),
}

pub(crate) enum TypedMatrix<'py, T: Element> {
    Dense(PyReadonlyArray2<'py, T>),
    Csr {
        offsets: PyReadonlyArray1<'py, usize>,
        indices: IndexArray<'py>,
        values: PyReadonlyArray1<'py, T>,
        feature_count: usize,
    },
}

impl<'py> FromPyObject<'_, 'py> for Matrix<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let as_f32 = |_| TypedMatrix::borrow(object).map(Self::F32);
        TypedMatrix::borrow(object).map(Self::F64).or_else(as_f32)
    }
}

impl Matrix<'_> {
    /// Borrows the same memory as [`Rows`], which validates that every value is finite.
    pub(crate) fn as_rows(&self) -> PyResult<Rows<'_>> {
        match self {
            Self::F64(matrix) => matrix.as_rows(),
            Self::F32(matrix) => matrix.as_rows(),
        }
    }
}

impl<'py, T: Element + Scalar> TypedMatrix<'py, T> {
    fn borrow(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyUntypedArray>() {
            return Ok(Self::Dense(object.extract()?));
        }
        let (offsets, indices, values, feature_count) = object.extract()?;
        Ok(Self::Csr { offsets, indices, values, feature_count })
    }

    fn as_rows(&self) -> PyResult<Rows<'_>> {
        let rows = match self {
            // `as_slice` also accepts Fortran order, which would transpose the values.
            Self::Dense(array) if !array.is_c_contiguous() => {
                return Err(value_error("the matrix must be C-contiguous"));
            }
            Self::Dense(array) => Rows::dense(array.as_slice()?, array.shape()[1]),
            Self::Csr { offsets, indices, values, feature_count } => Rows::sparse(
                offsets.as_slice()?,
                indices.as_slice()?,
                values.as_slice()?,
                *feature_count,
            ),
        };
        rows.map_err(value_error)
    }
}

/// Moves row-major `values` into a NumPy array of the given shape.
pub(crate) fn into_matrix(
    py: Python<'_>,
    values: Vec<f64>,
    shape: [usize; 2],
) -> PyResult<OutputMatrix<'_>> {
    PyArray1::from_vec(py, values).reshape(shape)
}
