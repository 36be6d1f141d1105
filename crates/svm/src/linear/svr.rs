//! Linear support vector regression.

use widemargin_data::{AsRows, DataError, check_weights};

use super::regressor::LinearRegressor;
use super::settings::{Settings, define_setters};
use super::solver::{Exponent, Penalty, RowLoss};
use super::training::train_model;
use crate::SvmError;

/// The loss of a row with target y and prediction z.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RegressionLoss {
    /// max(0, |y − z| − ε), which is robust to outliers.
    #[default]
    EpsilonInsensitive,
    /// max(0, |y − z| − ε)². With ε = 0 this is ridge regression, or the lasso.
    SquaredEpsilonInsensitive,
}

/// The settings of a linear support vector regressor, with the defaults of scikit-learn's
/// `LinearSVR`.
///
/// ```
/// use widemargin_svm::linear::LinearSvr;
///
/// // y = 2x + 1, with one outlier.
/// let rows = [[0.0], [1.0], [2.0], [3.0], [4.0]];
/// let regressor = LinearSvr::new().c(10.0).fit(&rows, &[1.0, 3.0, 9.0, 7.0, 9.0])?;
///
/// assert!((regressor.predict(&[[2.0]])?[0] - 5.0).abs() < 0.01);
/// # Ok::<(), widemargin_svm::SvmError>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct LinearSvr {
    settings: Settings,
    loss: RegressionLoss,
    epsilon: f64,
}

impl LinearSvr {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The loss function. Default: [`RegressionLoss::EpsilonInsensitive`].
    pub fn loss(self, loss: RegressionLoss) -> Self {
        Self { loss, ..self }
    }

    /// The largest residual that has no loss. Default: 0.
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }

    define_setters!();

    /// Fits a regressor.
    ///
    /// # Errors
    /// If a setting or the data is invalid, or the objective overflows.
    pub fn fit(
        &self,
        rows: &(impl AsRows + ?Sized),
        targets: &[f64],
    ) -> Result<LinearRegressor, SvmError> {
        self.fit_weighted(rows, targets, &vec![1.0; targets.len()])
    }

    /// Fits a regressor to weighted rows. A weight of 2 equals a repeated row, and the solver never
    /// reads a row of weight 0.
    pub fn fit_weighted(
        &self,
        rows: &(impl AsRows + ?Sized),
        targets: &[f64],
        weights: &[f64],
    ) -> Result<LinearRegressor, SvmError> {
        self.settings.validate()?;
        let allowed = "a finite number of at least 0";
        SvmError::check("epsilon", self.epsilon, self.epsilon >= 0.0, allowed)?;
        let rows = rows.as_rows()?;
        DataError::check_length("targets", targets.len(), rows.len())?;
        check_weights(Some(weights), rows.len())?;
        if rows.is_empty() {
            return Err(DataError::NoRows.into());
        }
        if let Some(row) = targets.iter().position(|target| !target.is_finite()) {
            return Err(DataError::BadTarget { row, value: targets[row].to_string() }.into());
        }

        let exponent = match self.loss {
            RegressionLoss::EpsilonInsensitive => Exponent::One,
            RegressionLoss::SquaredEpsilonInsensitive => Exponent::Two,
        };
        let build_loss = |&row: &usize| {
            RowLoss::for_target(targets[row], self.epsilon, self.settings.c * weights[row])
        };
        let build_losses =
            |_, row_indices: &[usize]| Some(row_indices.iter().map(build_loss).collect());
        let model = train_model(&self.settings, exponent, &rows, weights, 1, &build_losses)?;
        LinearRegressor::new(model)
    }
}
