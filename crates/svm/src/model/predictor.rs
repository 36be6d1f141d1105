//! Prediction of one row at a time.

use widemargin_data::{DataError, Row, Values};

use super::blocked::Reducer;
use super::evaluator::{Evaluator, Scratch};
use super::parameters::ModelParameters;
use crate::error::SvmError;
use crate::output::are_all_finite;

/// Scores one row at a time, without allocation or threads. The results equal those of a batch.
#[derive(Debug)]
pub struct Predictor<'a> {
    parameters: &'a ModelParameters,
    evaluator: &'a Evaluator,
    scratch: Scratch,
    decisions: Vec<f64>,
}

impl<'a> Predictor<'a> {
    pub(super) fn new(parameters: &'a ModelParameters, evaluator: &'a Evaluator) -> Self {
        let decisions = vec![0.0; parameters.biases.len()];
        let mut predictor = Self { parameters, evaluator, scratch: Scratch::new(1), decisions };
        // The first evaluation allocates the buffers.
        predictor.evaluate_row(Row::Sparse { indices: &[], values: Values::F64(&[]) });
        predictor
    }

    /// The row's decision values. A regressor has one, which is the prediction.
    pub fn decision_function<'r>(&mut self, row: impl Into<Row<'r>>) -> Result<&[f64], SvmError> {
        let row = row.into();
        validate_row(row, self.parameters.support_vectors.features())?;
        self.evaluate_row(row);
        if are_all_finite(&self.decisions) { Ok(&self.decisions) } else { Err(SvmError::Overflow) }
    }

    fn evaluate_row(&mut self, row: Row) {
        let reducer = Reducer::identity(self.decisions.len());
        self.evaluator.evaluate_batch(
            self.parameters,
            &[row],
            &mut self.scratch,
            reducer,
            &mut self.decisions,
        );
    }
}

fn validate_row(row: Row, feature_count: usize) -> Result<(), DataError> {
    match row {
        Row::Dense(values) if values.len() != feature_count => {
            return Err(DataError::FeatureCount { found: values.len(), expected: feature_count });
        }
        Row::Sparse { indices, values } if indices.len() != values.len() => {
            let cause = "the feature indices and the values differ in length";
            return Err(DataError::BadSparseRow { row: 0, cause });
        }
        Row::Sparse { indices, .. } if !indices.is_sorted_by(|a, b| a < b) => {
            let cause = "the feature indices are not strictly ascending";
            return Err(DataError::BadSparseRow { row: 0, cause });
        }
        _ => {}
    }
    match row.entries().find(|(_, value)| !value.is_finite()) {
        Some((feature, value)) => Err(DataError::NotFinite { row: 0, feature, value }),
        None => Ok(()),
    }
}
