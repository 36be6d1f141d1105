//! The kernel functions.

use std::f64::consts::SQRT_2;
use std::fmt::Debug;
use std::sync::Arc;

use widemargin_data::Row;
use widemargin_simd::{KernelTransform, Pairing};

use super::geometry::Geometry;
use crate::error::SvmError;

/// A user-defined kernel. It must be symmetric, and should be positive semi-definite.
pub trait KernelFunction: Debug + Send + Sync {
    /// K(a, b).
    fn value(&self, a: Row<'_>, b: Row<'_>) -> f64;
}

/// The kernel function K(x, z).
///
/// ```
/// use widemargin_svm::{Kernel, Row};
///
/// let kernel = Kernel::Laplacian { gamma: 0.5 };
/// let value = kernel.value(Row::from(&[0.0, 3.0]), Row::from(&[1.0, 2.0]));
/// assert_eq!(value, (-1.0_f64).exp());
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the symbols of each formula")]
pub enum Kernel {
    /// x·z
    Linear,
    /// (γ x·z + coef0) ^ degree
    Polynomial { gamma: f64, coef0: f64, degree: u32 },
    /// exp(−γ‖x − z‖₂²), the radial basis function (RBF) or Gaussian kernel.
    Rbf { gamma: f64 },
    /// exp(−γ‖x − z‖₁), the Laplacian kernel of the L1 distance.
    Laplacian { gamma: f64 },
    /// exp(−γ‖x − z‖₂), the Laplacian kernel of the L2 distance.
    Exponential { gamma: f64 },
    /// tanh(γ x·z + coef0)
    Sigmoid { gamma: f64, coef0: f64 },
    /// Each row holds its kernel values with all training rows. The model's support vectors are then
    /// unit vectors that each select one of those values.
    Precomputed,
    /// A user-defined function. A model that has one cannot be serialised.
    Custom(Arc<dyn KernelFunction>),
}

impl Kernel {
    /// K(a, b), in scalar `f64` arithmetic.
    pub fn value(&self, a: Row<'_>, b: Row<'_>) -> f64 {
        match self {
            Self::Linear | Self::Precomputed => a.dot(b),
            Self::Polynomial { gamma, coef0, degree } => {
                (gamma * a.dot(b) + coef0).powf(f64::from(*degree))
            }
            Self::Rbf { gamma } => (-gamma * a.squared_distance(b)).exp(),
            Self::Laplacian { gamma } => (-gamma * a.manhattan_distance(b)).exp(),
            Self::Exponential { gamma } => (-gamma * a.squared_distance(b).sqrt()).exp(),
            Self::Sigmoid { gamma, coef0 } => (gamma * a.dot(b) + coef0).tanh(),
            Self::Custom(function) => function.value(a, b),
        }
    }

    /// The variant's name in lower case, such as `"rbf"`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Polynomial { .. } => "polynomial",
            Self::Rbf { .. } => "rbf",
            Self::Laplacian { .. } => "laplacian",
            Self::Exponential { .. } => "exponential",
            Self::Sigmoid { .. } => "sigmoid",
            Self::Precomputed => "precomputed",
            Self::Custom(_) => "custom",
        }
    }

    /// γ, if this kernel has one.
    pub fn gamma(&self) -> Option<f64> {
        self.clone().gamma_mut().copied()
    }

    /// The same kernel with γ = `value`. A kernel without γ is unchanged.
    pub fn with_gamma(mut self, value: f64) -> Self {
        if let Some(gamma) = self.gamma_mut() {
            *gamma = value;
        }
        self
    }

    fn gamma_mut(&mut self) -> Option<&mut f64> {
        match self {
            Self::Polynomial { gamma, .. }
            | Self::Rbf { gamma }
            | Self::Laplacian { gamma }
            | Self::Exponential { gamma }
            | Self::Sigmoid { gamma, .. } => Some(gamma),
            Self::Linear | Self::Precomputed | Self::Custom(_) => None,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), SvmError> {
        if let Self::Polynomial { coef0, .. } | Self::Sigmoid { coef0, .. } = *self {
            SvmError::check("coef0", coef0, true, "a finite number")?;
        }
        let check = |gamma| SvmError::check("gamma", gamma, gamma >= 0.0, "finite and at least 0");
        self.gamma().map_or(Ok(()), check)
    }

    /// The quantity that this kernel is a function of.
    pub(crate) fn geometry(&self) -> Geometry {
        match self {
            Self::Rbf { .. } => Geometry::SquaredEuclidean,
            Self::Laplacian { .. } => Geometry::Manhattan,
            Self::Exponential { .. } => Geometry::Euclidean,
            _ => Geometry::InnerProduct,
        }
    }

    /// Whether it has no formula that a tile can compute.
    pub(crate) fn is_opaque(&self) -> bool {
        matches!(self, Self::Precomputed | Self::Custom(_))
    }

    /// The function from the sums of a tile with this `pairing` to kernel values. For a distance
    /// kernel the sums are −½ of the L1 or squared L2 distance, or the sum of squared differences.
    pub(crate) fn transform(&self, pairing: Pairing) -> KernelTransform {
        match *self {
            Self::Linear | Self::Precomputed | Self::Custom(_) => KernelTransform::Identity,
            Self::Polynomial { gamma, coef0, degree } => {
                KernelTransform::Polynomial { slope: gamma, shift: coef0, degree }
            }
            Self::Rbf { gamma } | Self::Laplacian { gamma } => {
                KernelTransform::Exp { rate: 2.0 * gamma }
            }
            Self::Exponential { gamma } if pairing == Pairing::SquaredDifference => {
                KernelTransform::ExpOfRoot { rate: gamma }
            }
            Self::Exponential { gamma } => KernelTransform::ExpOfRoot { rate: SQRT_2 * gamma },
            Self::Sigmoid { gamma, coef0 } => KernelTransform::Tanh { slope: gamma, shift: coef0 },
        }
    }
}
