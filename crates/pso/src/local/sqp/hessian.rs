//! The quasi-Newton approximation to the Hessian of the Lagrangian.

use nalgebra::{DMatrix, DVector};

/// The length of the first step in the unit cube, when nothing is known of the curvature.
const INITIAL_STEP: f64 = 0.1;
/// Powell's damping: an update keeps at least this fraction of the curvature along its step.
const MIN_CURVATURE_RATIO: f64 = 0.2;

/// Returns the multiple of the identity that makes the first step [`INITIAL_STEP`] long.
pub(super) fn create_initial(gradient_norm: f64, dimension_count: usize) -> DMatrix<f64> {
    let scale = if gradient_norm.is_normal() { gradient_norm } else { 1.0 };
    DMatrix::from_diagonal_element(dimension_count, dimension_count, scale / INITIAL_STEP)
}

/// The damped BFGS update, B ← B − B·s·sᵀ·B / sᵀBs + r·rᵀ / sᵀr with r = θ·y + (1 − θ)·B·s, where θ
/// is the largest value up to 1 that keeps B safely positive definite.
pub(super) fn update(hessian: &mut DMatrix<f64>, s: &DVector<f64>, y: &DVector<f64>) {
    let predicted_change = &*hessian * s;
    let predicted_curvature = s.dot(&predicted_change);
    let ratio = s.dot(y) / predicted_curvature;
    if !(predicted_curvature.is_normal() && ratio.is_finite()) {
        return;
    }
    let theta =
        if ratio < MIN_CURVATURE_RATIO { (1.0 - MIN_CURVATURE_RATIO) / (1.0 - ratio) } else { 1.0 };
    let r = y * theta + &predicted_change * (1.0 - theta);
    hessian.ger(-predicted_curvature.recip(), &predicted_change, &predicted_change, 1.0);
    hessian.ger(s.dot(&r).recip(), &r, &r, 1.0);
}
