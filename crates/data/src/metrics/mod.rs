//! Metrics that compare predictions with the true targets. Each takes optional row weights.

mod confusion;
mod ranking;
mod regression;

pub use confusion::{Confusion, NORMAL_QUANTILE_975, wilson_interval};
pub use ranking::{OperatingPoint, ThresholdCurve};
pub use regression::RegressionMetrics;

fn get_weight(weights: Option<&[f64]>, row: usize) -> f64 {
    weights.map_or(1.0, |weights| weights[row])
}

/// `numerator / denominator`, or 0 if the denominator is not positive.
fn divide_or_zero(numerator: f64, denominator: f64) -> f64 {
    if denominator > 0.0 { numerator / denominator } else { 0.0 }
}
