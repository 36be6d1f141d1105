//! A quadratic model that changes as little as the samples allow.
//!
//! With fewer samples than coefficients, the Hessian is the previous one plus the correction of
//! least Frobenius norm, as in Powell's NEWUOA. That is the mean of a Gaussian process with the
//! kernel (zᵢ·zⱼ)² and a flat prior on the gradient. Cubic and noise terms in the kernel discount
//! distant samples, and the posterior precision of the gradient measures the samples' geometry.

use nalgebra::{DMatrix, DVector};

use crate::covariance::decompose_symmetric;

/// The prior variances, relative to that of the Hessian's correction, of a multiple of the identity,
/// of cubic terms, and of independent errors that grow as distance³.
const ISOTROPIC_VARIANCE: f64 = 0.1;
const CUBIC_VARIANCE: f64 = 0.01;
const NOISE_VARIANCE: f64 = 0.01;
/// Keeps the kernel matrix definite and the gradient finite when samples are degenerate.
const JITTER: f64 = 1e-9;

/// m(z) = g·z + ½·zᵀHz, where z is an offset from the centre in units of the trust radius.
pub(super) struct Model {
    pub(super) gradient: DVector<f64>,
    pub(super) hessian: DMatrix<f64>,
    /// The unit direction in which the gradient is least certain, and its precision there.
    pub(super) uncertain_direction: DVector<f64>,
    pub(super) min_precision: f64,
}

impl Model {
    /// Fits the cost changes at non-zero offsets. Returns `None` if the result is not finite.
    ///
    /// Each equation is divided by ‖z‖², which leaves the kernel a function of the directions u.
    pub(super) fn fit(
        samples: &[(DVector<f64>, f64)],
        prior_hessian: DMatrix<f64>,
    ) -> Option<Self> {
        let d = prior_hessian.nrows();
        let n = samples.len();
        let norms = DVector::from_fn(n, |i, _| samples[i].0.norm());
        let directions = DMatrix::from_fn(d, n, |j, i| samples[i].0[j] / norms[i]);
        let prior_products = &prior_hessian * &directions;
        let residuals = DVector::from_fn(n, |i, _| {
            let prior_curvature = directions.column(i).dot(&prior_products.column(i));
            samples[i].1 / norms[i].powi(2) - prior_curvature / 2.0
        });
        let linear_terms = DMatrix::from_fn(n, d, |i, j| directions[(j, i)] / norms[i]);
        let kernel = (directions.transpose() * &directions).map_with_location(|i, j, cosine| {
            let scale = norms[i] * norms[j];
            let noise = if i == j { NOISE_VARIANCE * scale + JITTER } else { 0.0 };
            ISOTROPIC_VARIANCE + cosine.powi(2) + CUBIC_VARIANCE * scale * cosine.powi(3) + noise
        });

        // Generalised least squares: g = (LᵀK⁻¹L)⁻¹·LᵀK⁻¹r, and then α = K⁻¹(r − L·g).
        let kernel = kernel.cholesky()?;
        let solved_terms = kernel.solve(&linear_terms);
        let precision = decompose_symmetric(linear_terms.transpose() * &solved_terms)?;
        let projections = precision.eigenvectors.tr_mul(&solved_terms.tr_mul(&residuals));
        let components = projections
            .zip_map(&precision.eigenvalues, |value, precision| value / precision.max(JITTER));
        let gradient = &precision.eigenvectors * components;
        let weights = kernel.solve(&(residuals - linear_terms * &gradient));

        // H ← H + 2·Σ αᵢ·(uᵢ·uᵢᵀ + isotropic variance·I)
        let mut hessian = prior_hessian;
        hessian += DMatrix::from_diagonal_element(d, d, 2.0 * ISOTROPIC_VARIANCE * weights.sum());
        for (direction, weight) in directions.column_iter().zip(&weights) {
            hessian.ger(2.0 * weight, &direction, &direction, 1.0);
        }
        let (index, min_precision) = precision.eigenvalues.argmin();
        let uncertain_direction = precision.eigenvectors.column(index).into_owned();
        let is_finite = (gradient.norm() + hessian.norm()).is_finite();
        is_finite.then_some(Self { gradient, hessian, uncertain_direction, min_precision })
    }

    pub(super) fn predict_decrease(&self, step: &DVector<f64>) -> f64 {
        -(self.gradient.dot(step) + step.dot(&(&self.hessian * step)) / 2.0)
    }
}
