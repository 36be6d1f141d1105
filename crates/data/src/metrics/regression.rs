//! The errors of a regression.

use serde::{Deserialize, Serialize};

use super::{divide_or_zero, get_weight};
use crate::{DataError, check_weights};

/// How far predicted values lie from the true ones.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct RegressionMetrics {
    /// The root mean squared error.
    pub rmse: f64,
    /// The mean absolute error.
    pub mae: f64,
    /// The coefficient of determination, 1 − MSE / variance; 0 if the true values are constant.
    pub r2: f64,
}

impl RegressionMetrics {
    /// Compares predictions with the true values. It fails if the slices differ in length.
    pub fn new(
        true_values: &[f64],
        predicted_values: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<Self, DataError> {
        let rows = 0..true_values.len();
        DataError::check_length("predictions", predicted_values.len(), rows.len())?;
        check_weights(weights, rows.len())?;
        let total_weight: f64 = rows.clone().map(|row| get_weight(weights, row)).sum();
        let average = |term: &dyn Fn(usize) -> f64| {
            let sum = rows.clone().map(|row| get_weight(weights, row) * term(row)).sum();
            divide_or_zero(sum, total_weight)
        };
        // In units of the mean absolute term, the squares neither overflow nor underflow.
        let compute_norms = |term: &dyn Fn(usize) -> f64| {
            let mean_absolute = average(&|row| term(row).abs());
            let mean_square = average(&|row| divide_or_zero(term(row), mean_absolute).powi(2));
            (mean_absolute, mean_absolute * mean_square.sqrt())
        };
        let rounded_mean = average(&|row| true_values[row]);
        // The second pass makes the mean of equal values exactly that value.
        let mean = rounded_mean + average(&|row| true_values[row] - rounded_mean);
        let (_, deviation) = compute_norms(&|row| true_values[row] - mean);
        let (mae, rmse) = compute_norms(&|row| true_values[row] - predicted_values[row]);
        let r2 = if deviation > 0.0 { 1.0 - (rmse / deviation).powi(2) } else { 0.0 };
        Ok(Self { rmse, mae, r2 })
    }
}
