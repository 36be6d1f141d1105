//! The trust-region subproblem: the minimum of the model in the unit ball, within the bounds.

use nalgebra::{DMatrix, DVector, Dyn, SymmetricEigen};

use crate::quadratic_program::{self, Inequalities};

const BISECTION_COUNT: usize = 50;
/// Bounds shorten a step. Its shift is reduced, up to this many times, until it is this long.
const MAX_SHIFT_REDUCTIONS: usize = 6;
const MIN_BOUNDED_LENGTH: f64 = 0.8;

/// Returns the step z = −(H + λI)⁻¹·g with the smallest shift λ that gives ‖z‖ ≤ 1 (Moré and
/// Sorensen). If centre + transform·z leaves the cube, it minimises the shifted model within it.
pub(super) fn compute_step(
    gradient: &DVector<f64>,
    hessian: &SymmetricEigen<f64, Dyn>,
    centre: &DVector<f64>,
    transform: &DMatrix<f64>,
) -> DVector<f64> {
    let SymmetricEigen { eigenvectors, eigenvalues } = hessian;
    let slopes = eigenvectors.tr_mul(gradient);
    let solve_shifted =
        |shift: f64| slopes.zip_map(eigenvalues, |slope, curvature| -slope / (curvature + shift));
    let min_shift = (-eigenvalues.min()).max(0.0);
    let mut too_small = min_shift;
    let mut shift = min_shift + gradient.norm();
    for _ in 0..BISECTION_COUNT {
        let middle = too_small.midpoint(shift);
        if solve_shifted(middle).norm() <= 1.0 { shift = middle } else { too_small = middle }
    }
    let mut step = eigenvectors * solve_shifted(shift);
    if (centre + transform * &step).iter().all(|coordinate| (0.0..=1.0).contains(coordinate)) {
        return step;
    }

    let mut bounds = Inequalities::default();
    for (row, coordinate) in transform.row_iter().zip(centre) {
        bounds.push_row(row.transpose(), -coordinate, 1.0 - coordinate);
    }
    for _ in 0..MAX_SHIFT_REDUCTIONS {
        let scales = eigenvalues.map(|curvature| (curvature + shift).sqrt().recip());
        let inverse_factor = eigenvectors * DMatrix::from_diagonal(&scales);
        let Some(optimum) = quadratic_program::solve(inverse_factor, gradient, &bounds) else {
            break;
        };
        step = optimum.step;
        if step.norm() > MIN_BOUNDED_LENGTH {
            break;
        }
        shift = min_shift + (shift - min_shift) * step.norm().max(0.1);
    }
    step
}
