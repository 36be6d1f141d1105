//! Encoded class labels with their sample and class weights.

use pyo3::prelude::*;
use widemargin::data::{ClassWeights, Classes};

use crate::arrays::{FloatArray, IndexArray};
use crate::value_error;

/// The Python dataclass `Labels`. The original label values stay in Python.
#[derive(FromPyObject)]
pub(crate) struct Labels<'py> {
    indices: IndexArray<'py>,
    weights: FloatArray<'py>,
    class_factors: Vec<f64>,
}

impl Labels<'_> {
    /// The class index of each row.
    pub(crate) fn class_indices(&self) -> PyResult<&[u32]> {
        Ok(self.indices.as_slice()?)
    }

    pub(crate) fn sample_weights(&self) -> PyResult<&[f64]> {
        Ok(self.weights.as_slice()?)
    }

    pub(crate) fn class_count(&self) -> usize {
        self.class_factors.len()
    }

    pub(crate) fn class_weights(&self) -> ClassWeights {
        let factors = (0_u32..).zip(self.class_factors.iter().copied());
        ClassWeights::given(factors.filter(|&(_, factor)| factor != 1.0))
    }
}

/// Returns the class weights that give every class the same total sample weight.
#[pyfunction]
pub(crate) fn compute_balanced_weights(
    class_indices: IndexArray,
    sample_weights: FloatArray,
) -> PyResult<Vec<f64>> {
    let (classes, indices) = Classes::encode(class_indices.as_slice()?).map_err(value_error)?;
    let sample_weights = Some(sample_weights.as_slice()?);
    ClassWeights::Balanced.factors(&classes, &indices, sample_weights).map_err(value_error)
}
