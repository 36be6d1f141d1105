//! The Python names of the pipeline's enums, used to read parameters and to report results.

use widemargin::{Effort, Metric, Scaling, Solver, SplitPolicy};

pub(super) const EFFORTS: [(&str, Effort); 3] =
    [("fast", Effort::Fast), ("standard", Effort::Standard), ("thorough", Effort::Thorough)];

pub(super) const SCALINGS: [(&str, Scaling); 6] = [
    ("minmax", Scaling::MinMax),
    ("standard", Scaling::Standard),
    ("rank", Scaling::Rank),
    ("robust", Scaling::Robust),
    ("unit_norm", Scaling::UnitNorm),
    ("none", Scaling::None),
];

pub(super) const SOLVERS: [(&str, Solver); 3] =
    [("auto", Solver::Auto), ("exact", Solver::Exact), ("partitioned", Solver::Partitioned)];

pub(super) const SPLITS: [(&str, SplitPolicy); 4] = [
    ("auto", SplitPolicy::Auto),
    ("random", SplitPolicy::Random),
    ("group", SplitPolicy::Group),
    ("time", SplitPolicy::Time),
];

/// scikit-learn's scorer names.
pub(super) const CLASSIFICATION_METRICS: [(&str, Metric); 7] = [
    ("accuracy", Metric::Accuracy),
    ("balanced_accuracy", Metric::BalancedAccuracy),
    ("f1", Metric::F1),
    ("matthews_corrcoef", Metric::Mcc),
    ("roc_auc", Metric::Auc),
    ("average_precision", Metric::AveragePrecision),
    ("neg_log_loss", Metric::LogLoss),
];

pub(super) const REGRESSION_METRICS: [(&str, Metric); 3] = [
    ("r2", Metric::R2),
    ("neg_mean_absolute_error", Metric::Mae),
    ("neg_root_mean_squared_error", Metric::Rmse),
];

pub(super) fn find_name<T: PartialEq>(
    options: &[(&'static str, T)],
    value: &T,
) -> Option<&'static str> {
    options.iter().find(|(_, option)| option == value).map(|&(name, _)| name)
}
