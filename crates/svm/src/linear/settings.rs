//! The hyperparameters that classification and regression share.

use widemargin_data::Observer;

use super::solver::Penalty;
use crate::SvmError;

#[derive(Debug, Clone)]
pub(super) struct Settings {
    pub(super) c: f64,
    pub(super) penalty: Penalty,
    pub(super) fit_intercept: bool,
    pub(super) intercept_scaling: f64,
    pub(super) tolerance: f64,
    pub(super) max_iterations: u64,
    pub(super) seed: u64,
    pub(super) observer: Observer,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            c: 1.0,
            penalty: Penalty::L2,
            fit_intercept: true,
            intercept_scaling: 1.0,
            tolerance: 1e-4,
            max_iterations: 1000,
            seed: 0,
            observer: Observer::default(),
        }
    }
}

impl Settings {
    pub(super) fn validate(&self) -> Result<(), SvmError> {
        SvmError::check_positive("C", self.c)?;
        SvmError::check_positive("intercept_scaling", self.intercept_scaling)?;
        SvmError::check_positive("tolerance", self.tolerance)
    }

    /// The value of the constant feature whose weight gives the bias.
    pub(super) fn constant_feature(&self) -> f64 {
        if self.fit_intercept { self.intercept_scaling } else { 0.0 }
    }
}

/// Defines the builder methods of a type that has a field `settings`.
macro_rules! define_setters {
    () => {
        /// The regularization parameter C, which multiplies the loss. Default: 1.
        pub fn c(mut self, c: f64) -> Self {
            self.settings.c = c;
            self
        }

        /// The norm that penalises the weights. Default: [`Penalty::L2`].
        pub fn penalty(mut self, penalty: Penalty) -> Self {
            self.settings.penalty = penalty;
            self
        }

        /// Whether to fit a bias; otherwise it is zero. Default: `true`.
        pub fn fit_intercept(mut self, fit_intercept: bool) -> Self {
            self.settings.fit_intercept = fit_intercept;
            self
        }

        /// The bias is fitted as the weight of a constant feature of this value, so a larger value
        /// penalises it less. Default: 1.
        pub fn intercept_scaling(mut self, intercept_scaling: f64) -> Self {
            self.settings.intercept_scaling = intercept_scaling;
            self
        }

        /// The duality gap at which to stop, as a fraction of the objective. Default: 0.0001.
        pub fn tolerance(mut self, tolerance: f64) -> Self {
            self.settings.tolerance = tolerance;
            self
        }

        /// The limit on [`LinearReport::iterations`](super::LinearReport::iterations) in each
        /// problem. Default: 1,000.
        pub fn max_iterations(mut self, max_iterations: u64) -> Self {
            self.settings.max_iterations = max_iterations;
            self
        }

        /// The seed of the row order in coordinate descent. It changes the objective by at most
        /// the tolerance. Default: 0.
        pub fn seed(mut self, seed: u64) -> Self {
            self.settings.seed = seed;
            self
        }

        /// Receives progress, and may cancel the fit, which then returns the current model.
        pub fn observer(mut self, observer: widemargin_data::Observer) -> Self {
            self.settings.observer = observer;
            self
        }
    };
}
pub(super) use define_setters;
