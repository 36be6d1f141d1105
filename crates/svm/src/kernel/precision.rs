//! Estimates of the rounding error in kernel values, and the precision that they require.

use std::ops::Range;

use widemargin_data::Rows;
use widemargin_simd::Pairing;

use super::function::Kernel;
use crate::error::SvmError;

/// Standard deviations of rounding error that an error bound covers.
const SAFETY_FACTOR: f64 = 6.0;
/// Magnitudes whose squares and reciprocals are still normal numbers in `f32`.
const F32_RANGE: Range<f64> = 1e-12..1e12;
/// Larger kernel values overflow in the solver's products.
const MAX_KERNEL_VALUE: f64 = 1e140;
/// Below this exponent, K ≈ 1 − γ‖x − z‖ differs between points only in the last bits of an `f32`.
const MIN_F32_EXPONENT: f64 = 1e-3;
/// The largest error in a distance kernel's value for which tiles of each type are used.
const MAX_F32_ERROR: f64 = 1e-3;
const MAX_F64_ERROR: f64 = 1e-6;

/// The arithmetic for kernel values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    /// Tiles in `f32`.
    F32,
    /// Tiles in `f64`.
    F64,
    /// One pair at a time, because ‖x‖² + ‖z‖² − 2x·z cancels even in `f64`.
    Direct,
}

/// The statistics of a set of points that determine cost and rounding error.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct NormStatistics {
    pub(crate) pairing: Pairing,
    /// The largest ‖x‖₂², or ‖x‖₁ for the L1 distance.
    pub(crate) max_norm: f64,
    /// The mean number of stored features.
    pub(crate) mean_term_count: f64,
}

impl NormStatistics {
    /// The approximate cycles per kernel value in a tile of `T`: its terms and one exponential.
    pub(crate) fn estimate_cost<T>(self) -> f64 {
        (self.mean_term_count + 12.0) / 24.0 * size_of::<T>() as f64 / 4.0
    }

    fn estimate_max_value(self, kernel: &Kernel) -> f64 {
        match *kernel {
            Kernel::Linear | Kernel::Precomputed | Kernel::Custom(_) => self.max_norm,
            Kernel::Polynomial { gamma, coef0, degree } => {
                (gamma * self.max_norm + coef0.abs()).powf(f64::from(degree))
            }
            _ => 1.0,
        }
    }

    /// The error of one kernel value, in units of the machine `epsilon`.
    fn estimate_value_error(self, kernel: &Kernel, epsilon: f64) -> f64 {
        let norm = self.max_norm;
        // The errors of a sum's terms accumulate as a random walk.
        let sum_error = 1.0 + self.mean_term_count.sqrt() / 2.0;
        match *kernel {
            Kernel::Exponential { gamma } if self.pairing == Pairing::SquaredDifference => {
                2.0 + sum_error / 2.0 + gamma * norm.sqrt()
            }
            // An error of δ in a squared distance near zero is an error of √δ in the distance.
            Kernel::Exponential { gamma } => 2.0 + gamma * (norm * sum_error / epsilon).sqrt(),
            Kernel::Rbf { gamma } | Kernel::Laplacian { gamma } | Kernel::Sigmoid { gamma, .. } => {
                2.0 + gamma * norm * sum_error
            }
            Kernel::Polynomial { degree, .. } => {
                self.estimate_max_value(kernel) * f64::from(degree) * sum_error
            }
            Kernel::Linear | Kernel::Precomputed | Kernel::Custom(_) => norm * sum_error,
        }
    }

    /// A conservative bound on the error of Σ βⱼ K(xⱼ, x) per unit of ‖β‖₂, for the machine `epsilon`.
    /// The errors of the terms are independent, so their variances add.
    pub(crate) fn estimate_unit_error(self, kernel: &Kernel, epsilon: f64) -> f64 {
        SAFETY_FACTOR * self.estimate_value_error(kernel, epsilon) * epsilon / 2.0
    }

    /// The cheapest arithmetic in which the kernel's values are accurate enough to iterate with.
    pub(crate) fn select_precision(self, kernel: &Kernel) -> Result<Precision, SvmError> {
        let max_value = self.estimate_max_value(kernel);
        let fits_f32 = F32_RANGE.contains(&self.max_norm) && F32_RANGE.contains(&max_value);
        // `rate` multiplies `max_norm`.
        let (rate, max_exponent) = match *kernel {
            Kernel::Rbf { gamma } | Kernel::Laplacian { gamma } => (gamma, gamma * self.max_norm),
            Kernel::Exponential { gamma } => (gamma * gamma, gamma * self.max_norm.sqrt()),
            _ if max_value < MAX_KERNEL_VALUE && self.max_norm < MAX_KERNEL_VALUE => {
                return Ok(if fits_f32 { Precision::F32 } else { Precision::F64 });
            }
            _ => return Err(SvmError::Overflow),
        };
        let estimate_error = |epsilon| self.estimate_value_error(kernel, epsilon) * epsilon;
        let fits_f64 = (1.0 / MAX_KERNEL_VALUE..MAX_KERNEL_VALUE).contains(&rate);
        if fits_f32
            && max_exponent > MIN_F32_EXPONENT
            && estimate_error(f32::EPSILON.into()) < MAX_F32_ERROR
        {
            Ok(Precision::F32)
        } else if fits_f64 && estimate_error(f64::EPSILON) < MAX_F64_ERROR {
            Ok(Precision::F64)
        } else {
            Ok(Precision::Direct)
        }
    }
}

/// The approximate cycles per kernel value of `rows` without a tile.
pub(crate) fn estimate_direct_cost(rows: &Rows) -> f64 {
    let term_count = rows.values().len() / rows.len().max(1);
    30.0 + 2.0 * term_count as f64
}
