//! Default values of γ.

use widemargin_data::{Rows, Scalar, with_values};

use super::geometry::Geometry;
use super::summation::sum_terms;
use crate::error::SvmError;

/// A bound on the relative rounding error of a mean.
const MEAN_ROUNDING_ERROR: f64 = 1e-13;

/// A rule that derives γ from the training rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GammaRule {
    /// 1 / feature count: LIBSVM's default, and scikit-learn's `"auto"`.
    Features,
    /// 1 / (feature count · the variance of all values), or 1 if they are all equal: scikit-learn's
    /// `"scale"`. The Laplacian kernels use the standard deviation σ, so that they are independent of
    /// the features' unit too: 1 / (feature count · σ) for L1, and 1 / (√feature count · σ) for L2.
    Variance,
}

impl GammaRule {
    pub(crate) fn compute_gamma(
        self,
        geometry: Geometry,
        rows: &Rows,
        weights: Option<&[f64]>,
    ) -> Result<f64, SvmError> {
        let feature_count = rows.features() as f64;
        if self == Self::Features {
            return Ok(1.0 / feature_count);
        }
        let mean = compute_weighted_mean(rows, weights, |x| x);
        let variance = compute_weighted_mean(rows, weights, |x| (x - mean) * (x - mean));
        if !(feature_count * variance).is_finite() {
            return Err(SvmError::Overflow);
        }
        let typical_distance = match geometry {
            Geometry::InnerProduct | Geometry::SquaredEuclidean => feature_count * variance,
            Geometry::Euclidean => (feature_count * variance).sqrt(),
            Geometry::Manhattan => feature_count * variance.sqrt(),
        };
        // Equal values differ from their computed mean by its rounding error.
        let is_constant = variance.sqrt() <= MEAN_ROUNDING_ERROR * mean.abs();
        Ok(if is_constant { 1.0 } else { 1.0 / typical_distance })
    }
}

/// The mean of term(x) over all values x, including the implicit zeros of sparse rows.
fn compute_weighted_mean(rows: &Rows, weights: Option<&[f64]>, term: impl Fn(f64) -> f64) -> f64 {
    let feature_count = rows.features() as f64;
    let mut weight_sum = 0.0;
    let mut sum = 0.0;
    for (index, row) in rows.iter().enumerate() {
        let weight = weights.map_or(1.0, |weights| weights[index]);
        if weight > 0.0 {
            let zero_count = feature_count - row.values().len() as f64;
            let zero_sum = if zero_count > 0.0 { zero_count * term(0.0) } else { 0.0 };
            let stored_sum =
                with_values!(row.values(), |values| sum_terms(values, |x| term(x.widen())));
            sum += weight * (stored_sum + zero_sum);
            weight_sum += weight;
        }
    }
    sum / (weight_sum * feature_count)
}
