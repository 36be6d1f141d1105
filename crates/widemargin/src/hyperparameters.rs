//! Everything that the search chooses.

use std::fmt;

use serde::{Deserialize, Serialize};
use widemargin_data::Scaling;
use widemargin_svm::Kernel;

/// One point of the search: a model [`Family`] and its continuous hyperparameters.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hyperparameters {
    /// The regularization parameter C. It applies to row weights scaled to a mean of 1 and, in
    /// regression, to the standardized target.
    pub c: f64,
    /// The kernel's γ, if it has one, for the preprocessed features.
    pub gamma: Option<f64>,
    /// In regression, the half-width of the ε-insensitive tube, in the units of the target after
    /// the family's [`TargetTransform`].
    pub epsilon: Option<f64>,
    /// The estimator and the preprocessing.
    pub family: Family,
}

impl From<Family> for Hyperparameters {
    /// The family at C = 1, without γ or ε.
    fn from(family: Family) -> Self {
        Self { c: 1.0, gamma: None, epsilon: None, family }
    }
}

/// The categorical hyperparameters: which estimator is trained, on which representation.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Family {
    /// The estimator.
    pub estimator: EstimatorKind,
    /// How the features are scaled.
    pub scaling: Scaling,
    /// How the scaled features are weighted.
    pub metric_learning: MetricLearning,
    /// How a regression's target is transformed.
    pub target_transform: TargetTransform,
    /// Each class's cost is multiplied by its frequency to the power of minus this: 0 leaves the
    /// costs as given, and 1 balances the classes.
    pub class_balance: f64,
}

impl Family {
    /// An estimator on scaled features, with no other preprocessing.
    pub(crate) fn new(estimator: EstimatorKind, scaling: Scaling) -> Self {
        Self {
            estimator,
            scaling,
            metric_learning: MetricLearning::None,
            target_transform: TargetTransform::Identity,
            class_balance: 0.0,
        }
    }

    /// The kernel, unless the estimator is a linear one.
    pub fn kernel(self) -> Option<KernelKind> {
        match self.estimator {
            EstimatorKind::KernelSvm(kernel) => Some(kernel),
            EstimatorKind::LinearSvm | EstimatorKind::Perceptron => None,
        }
    }
}

/// A kind of estimator.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum EstimatorKind {
    /// An SVM with this kernel, trained by SMO.
    KernelSvm(KernelKind),
    /// A linear SVM, whose model is a weight vector.
    LinearSvm,
    /// A perceptron.
    Perceptron,
}

/// A [`Kernel`] without its parameters. It serializes as the name that the command takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum KernelKind {
    /// x·z
    Linear,
    /// (γ x·z + coef0) ^ degree
    Polynomial,
    /// exp(−γ‖x − z‖₂²)
    Rbf,
    /// exp(−γ‖x − z‖₁)
    Laplacian,
    /// exp(−γ‖x − z‖₂)
    Exponential,
    /// tanh(γ x·z + coef0)
    Sigmoid,
    /// A kernel that the caller supplies.
    Custom,
}

impl KernelKind {
    pub(crate) fn has_gamma(self) -> bool {
        !matches!(self, Self::Linear | Self::Custom)
    }

    /// The kernel of this kind. `template` supplies the parameters that are not searched.
    pub(crate) fn build_kernel(self, gamma: f64, template: Option<&Kernel>) -> Kernel {
        match (self, template) {
            (_, Some(template)) if Self::from(template) == self => {
                template.clone().with_gamma(gamma)
            }
            (Self::Laplacian, _) => Kernel::Laplacian { gamma },
            (Self::Exponential, _) => Kernel::Exponential { gamma },
            (Self::Linear, _) => Kernel::Linear,
            _ => Kernel::Rbf { gamma },
        }
    }
}

impl From<&Kernel> for KernelKind {
    fn from(kernel: &Kernel) -> Self {
        match kernel {
            Kernel::Linear => Self::Linear,
            Kernel::Polynomial { .. } => Self::Polynomial,
            Kernel::Rbf { .. } => Self::Rbf,
            Kernel::Laplacian { .. } => Self::Laplacian,
            Kernel::Exponential { .. } => Self::Exponential,
            Kernel::Sigmoid { .. } => Self::Sigmoid,
            _ => Self::Custom,
        }
    }
}

impl fmt::Display for KernelKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Linear => "linear",
            Self::Polynomial => "polynomial",
            Self::Rbf => "RBF",
            Self::Laplacian => "Laplacian",
            Self::Exponential => "exponential",
            Self::Sigmoid => "sigmoid",
            Self::Custom => "custom",
        })
    }
}

/// How a distance metric is learned from the labels.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum MetricLearning {
    /// All features have the same weight.
    None,
    /// Each feature is weighted by the mean squared gradient of a trained SVM along it.
    Diagonal {
        /// How many times an SVM is trained and the weights are updated.
        round_count: u8,
    },
    /// The features are projected by the square root of the mean outer product of the gradients.
    Full {
        /// How many times an SVM is trained and the projection is updated.
        round_count: u8,
    },
    /// Each feature is weighted by its mutual information with the target.
    MutualInformation {
        /// The power of the mutual information that is the weight.
        exponent: f64,
    },
}

impl MetricLearning {
    /// The learned metric that this one refines, unless it starts from the scaled features.
    pub(crate) fn previous_round(self) -> Option<Self> {
        match self {
            Self::Diagonal { round_count: count @ 2.. } => {
                Some(Self::Diagonal { round_count: count - 1 })
            }
            Self::Full { round_count: count @ 2.. } => Some(Self::Full { round_count: count - 1 }),
            _ => None,
        }
    }

    /// The learned metric that refines this one, if it is learned in rounds.
    pub(crate) fn next_round(self) -> Option<Self> {
        match self {
            Self::Diagonal { round_count } => Some(Self::Diagonal { round_count: round_count + 1 }),
            Self::Full { round_count } => Some(Self::Full { round_count: round_count + 1 }),
            _ => None,
        }
    }
}

/// The function of a regression's target that the estimator is trained on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TargetTransform {
    /// The target itself.
    Identity,
    /// asinh(y / s), for a low quantile s of |y|: a logarithm that also takes 0 and negative values.
    Log,
}
