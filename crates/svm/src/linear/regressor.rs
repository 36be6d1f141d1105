//! A fitted linear regressor.

use widemargin_data::AsRows;

use super::model::LinearModel;
use crate::SvmError;

/// The result of [`LinearSvr::fit`](super::LinearSvr::fit).
#[derive(Debug, Clone, PartialEq)]
pub struct LinearRegressor {
    model: LinearModel,
}

impl LinearRegressor {
    /// A regressor that predicts the score of `model`.
    ///
    /// # Errors
    /// If `model` has more than one score.
    pub fn new(model: LinearModel) -> Result<Self, SvmError> {
        match model.biases().len() {
            1 => Ok(Self { model }),
            count => Err(SvmError::InvalidModel(format!(
                "there are {count} weight vectors, but a regressor needs 1"
            ))),
        }
    }

    /// The predicted target of each row.
    pub fn predict(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<f64>, SvmError> {
        self.model.decision_function(rows)
    }

    /// The weights, the bias and the solver's report.
    pub fn model(&self) -> &LinearModel {
        &self.model
    }
}
