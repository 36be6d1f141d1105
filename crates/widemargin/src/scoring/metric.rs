//! What a model is judged by.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A measure of a model's quality. Higher is better, unless it [`is_loss`](Self::is_loss).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Metric {
    /// The fraction of rows predicted correctly.
    Accuracy,
    /// The mean of the classes' recalls.
    BalancedAccuracy,
    /// F1 of the [positive](crate::Pipeline::positive) class, or the mean over all classes.
    F1,
    /// Matthews' correlation coefficient.
    Mcc,
    /// The area under the ROC curve of the positive class against the rest, or the mean over all.
    Auc,
    /// The area under the precision-recall curve, for the same classes as `Auc`.
    AveragePrecision,
    /// The mean of −ln P(true class). It implies probabilities.
    LogLoss,
    /// The coefficient of determination, 1 − MSE / variance.
    R2,
    /// The mean absolute error.
    Mae,
    /// The root mean squared error.
    Rmse,
}

impl Metric {
    /// Whether lower is better.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::LogLoss | Self::Mae | Self::Rmse)
    }

    /// Whether it measures a regression.
    pub fn is_for_regression(self) -> bool {
        matches!(self, Self::R2 | Self::Mae | Self::Rmse)
    }

    /// Whether it is about one class, where there is a positive one.
    pub fn has_positive_class(self) -> bool {
        matches!(self, Self::F1 | Self::Auc | Self::AveragePrecision)
    }

    /// The lowest and the highest possible value.
    pub(crate) fn range(self) -> (f64, f64) {
        match self {
            Self::Mcc => (-1.0, 1.0),
            Self::R2 => (f64::NEG_INFINITY, 1.0),
            Self::LogLoss | Self::Mae | Self::Rmse => (0.0, f64::INFINITY),
            _ => (0.0, 1.0),
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Accuracy => "accuracy",
            Self::BalancedAccuracy => "balanced accuracy",
            Self::F1 => "F1",
            Self::Mcc => "MCC",
            Self::Auc => "AUC",
            Self::AveragePrecision => "average precision",
            Self::LogLoss => "log loss",
            Self::R2 => "R²",
            Self::Mae => "MAE",
            Self::Rmse => "RMSE",
        })
    }
}
