//! A convex quadratic model of the trend of a cost, with estimates of its statistical error.
//!
//! The error estimates treat the residuals as independent noise, and the offsets as N(0, I). Each
//! entry of the gradient and each off-diagonal entry of the Hessian then has the same variance.

use nalgebra::{DMatrix, DVector, Dyn, SymmetricEigen};

use crate::covariance::decompose_symmetric;
use crate::quadratic_fit::{QuadraticFit, count_coefficients};
use crate::score::Score;

/// A cost's excess over the minimum is clipped at this multiple of the median excess, so that a few
/// penalty values cannot dominate the least squares.
const MAX_RELATIVE_EXCESS: f64 = 3.0;
/// Keeps the Hessian definite when the fit is exact.
const MIN_CURVATURE: f64 = 1e-12;

pub(super) struct Model {
    pub(super) gradient: DVector<f64>,
    /// Positive definite.
    pub(super) hessian: SymmetricEigen<f64, Dyn>,
    /// The standard error of each coordinate of the minimum.
    pub(super) standard_error: f64,
    /// The mean curvature over a coefficient's standard error: about 0 without a convex trend.
    pub(super) signal_to_noise: f64,
}

impl Model {
    /// Fits a row of `offsets` for each of `costs`, which must outnumber the coefficients. Returns
    /// `None` if half of the costs equal the minimum, or if the fit is not finite.
    pub(super) fn fit(offsets: &DMatrix<f64>, costs: &[f64]) -> Option<Self> {
        let fit = QuadraticFit::new(offsets, &normalize_costs(costs)?)?;
        let degrees_of_freedom = (costs.len() - count_coefficients(offsets.ncols())) as f64;
        let coefficient_variance = fit.residual_sum_of_squares / degrees_of_freedom.powi(2);
        let coefficient_error = coefficient_variance.sqrt();

        // James–Stein shrinkage of the Hessian towards a multiple of the identity. Noise alone adds
        // d·(d + 1) coefficient variances to its squared Frobenius norm.
        let d = offsets.ncols() as f64;
        let mut hessian = decompose_symmetric(fit.hessian)?;
        let mean_curvature = hessian.eigenvalues.mean();
        let deviations = hessian.eigenvalues.add_scalar(-mean_curvature);
        let noise_fraction = d * (d + 1.0) * coefficient_variance / deviations.norm_squared();
        let retained_fraction = (1.0 - noise_fraction).max(0.0);
        // A curvature below its own standard error is indistinguishable from 0.
        let curvature_error = coefficient_error * (1.0 + retained_fraction * d).sqrt();
        let min_curvature = curvature_error.max(MIN_CURVATURE);
        hessian.eigenvalues = deviations
            .map(|deviation| (mean_curvature + retained_fraction * deviation).max(min_curvature));

        let geometric_mean_curvature = hessian.eigenvalues.map(f64::ln).mean().exp();
        Some(Self {
            gradient: fit.gradient,
            hessian,
            standard_error: coefficient_error / geometric_mean_curvature,
            signal_to_noise: mean_curvature / coefficient_error,
        })
    }
}

/// Maps the minimum to 0 and the median to 1, and clips outliers.
fn normalize_costs(costs: &[f64]) -> Option<DVector<f64>> {
    let mut sorted = costs.to_vec();
    sorted.sort_by(f64::total_cmp);
    let min = sorted[0];
    let median = sorted[sorted.len() / 2];
    if !Score::from_cost(min).is_significantly_below(Score::from_cost(median)) {
        return None;
    }
    Some(DVector::from_fn(costs.len(), |index, _| {
        ((costs[index] - min) / (median - min)).min(MAX_RELATIVE_EXCESS)
    }))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_distr::StandardNormal;

    use super::*;
    use crate::Rng;

    /// Fits ½·`curvature`·‖z‖² plus standard normal noise, at 2,000 offsets in 4 dimensions.
    fn fit_noisy_sphere(curvature: f64) -> Model {
        let mut rng = Rng::seed_from_u64(0);
        let mut sample_normal = || rng.sample::<f64, _>(StandardNormal);
        let offsets = DMatrix::from_fn(2000, 4, |_, _| sample_normal());
        let costs: Vec<f64> = offsets
            .row_iter()
            .map(|z| curvature * z.norm_squared() / 2.0 + sample_normal())
            .collect();
        Model::fit(&offsets, &costs).unwrap()
    }

    #[test]
    fn standard_error_matches_the_noise_level() {
        let model = fit_noisy_sphere(0.5);
        let expected = 1.0 / (0.5 * 2000_f64.sqrt());
        assert!((model.standard_error / expected - 1.0).abs() < 0.15, "{}", model.standard_error);
        assert!(model.signal_to_noise > 15.0, "{}", model.signal_to_noise);
    }

    #[test]
    fn pure_noise_has_no_trend_and_a_definite_hessian() {
        let model = fit_noisy_sphere(0.0);
        assert!(model.signal_to_noise.abs() < 2.0, "{}", model.signal_to_noise);
        assert!(model.hessian.eigenvalues.min() > 0.0);
    }
}
