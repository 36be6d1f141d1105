//! Metrics, and their values and confidence intervals on predictions with known targets.

mod curves;
mod evaluation;
mod interval;
mod metric;
mod predictions;

pub use curves::{CalibrationBin, ClassCurves, ThresholdRow};
pub use evaluation::{ClassificationMetrics, Evaluation, TaskMetrics};
pub use metric::Metric;
pub use predictions::{ClassPredictions, Outputs, Predictions};
