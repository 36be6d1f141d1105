//! What to train, and within which limits.

use serde::{Deserialize, Serialize};
use widemargin_data::Observer;
use widemargin_perceptron::Perceptron;
use widemargin_svm::Kernel;

/// How a kernel SVM is trained.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Solver {
    /// Exactly, unless the counted work of that is too great.
    #[default]
    Auto,
    /// One SVM on all rows. The time grows with the rows times the support vectors.
    Exact,
    /// Local SVMs in the leaves of a few trees, averaged. The time is linear in the rows.
    Partitioned,
}

#[derive(Debug, Clone)]
pub(crate) struct EstimatorConfig {
    pub(crate) algorithm: Algorithm,
    pub(crate) seed: u64,
}

#[derive(Debug, Clone)]
pub(crate) enum Algorithm {
    Exact(SvmConfig),
    Partitioned(SvmConfig),
    Linear { c: f64, epsilon: f64 },
    Perceptron(Perceptron),
}

/// The hyperparameters of a kernel SVM. `epsilon` is for the standardized target.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SvmConfig {
    pub(crate) kernel: Kernel,
    pub(crate) c: f64,
    pub(crate) epsilon: f64,
}

/// How closely a fit approaches its optimum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Tolerance {
    /// Enough to rank candidates.
    Loose,
    /// Enough that a closer fit predicts no better.
    Moderate,
    /// LIBSVM's default.
    Tight,
}

#[derive(Debug, Clone)]
pub(crate) struct FitLimits {
    /// The bytes of the kernel cache.
    pub(crate) memory: usize,
    pub(crate) observer: Observer,
    pub(crate) tolerance: Tolerance,
    pub(crate) max_iterations: Option<u64>,
}
