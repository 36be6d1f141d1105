//! Early stopping on a plateau of the validation error or the training loss.

use serde::{Deserialize, Serialize};

use crate::error::{Domain, PerceptronError};

/// Stops a hyperplane after `max_stalled_epochs` consecutive epochs that do not improve on its best
/// by `tolerance`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct EarlyStopping {
    /// The fraction of each class to hold out and measure the error rate on. With `None`, every row
    /// is trained on, and the measure is the mean training loss plus the penalty. Default: 0.1.
    pub validation: Option<f64>,
    /// The smallest decrease that counts as an improvement. Default: 0.001.
    pub tolerance: f64,
    /// The number of consecutive epochs without an improvement that ends training. Default: 5.
    pub max_stalled_epochs: usize,
}

impl Default for EarlyStopping {
    fn default() -> Self {
        Self { validation: Some(0.1), tolerance: 1e-3, max_stalled_epochs: 5 }
    }
}

impl EarlyStopping {
    pub(crate) fn validate(self) -> Result<(), PerceptronError> {
        Domain::NonNegative.validate("tolerance", self.tolerance)?;
        Domain::Positive.validate("max_stalled_epochs", self.max_stalled_epochs as f64)?;
        self.validation.map_or(Ok(()), |fraction| {
            Domain::OpenUnitInterval.validate("the validation fraction", fraction)
        })
    }
}

/// One hyperplane's state under an [`EarlyStopping`] rule.
#[derive(Debug, Clone, Default)]
pub(crate) struct StallCounter {
    best_loss: Option<f64>,
    stalled_epochs: usize,
}

impl StallCounter {
    /// Records an epoch's loss, and returns whether training should stop.
    pub(crate) fn update(&mut self, rule: EarlyStopping, loss: f64) -> bool {
        let best_loss = self.best_loss.unwrap_or(f64::INFINITY);
        let is_stalled = loss > best_loss - rule.tolerance;
        self.stalled_epochs = if is_stalled { self.stalled_epochs + 1 } else { 0 };
        self.best_loss = Some(best_loss.min(loss));
        self.stalled_epochs >= rule.max_stalled_epochs
    }
}
